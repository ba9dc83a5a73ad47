"""What the Tsetlin learners show at one moment."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int, UInt
from scipy import sparse

from engines.errors import InputError
from engines.stream import Snapshot, require
from engines.text.ngrams import transform
from engines.text.tokens import tokenise
from engines.tsetlin.bank import half_words, state_type
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig
from engines.tsetlin.states import evidence
from engines.tsetlin.voters import Voters

# The columns of `curves`. All but the accuracies are means over positive clauses; events are running totals.
CURVES = (
    *("position", "included_original", "included_negated", "state_original", "state_negated"),
    *("memorise", "forget", "invalidate", "validation_accuracy", "accuracy", "plain_accuracy"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class TsetlinSnapshot(Snapshot):
    config: AutoencoderConfig | ClassifierConfig
    terms: tuple[str, ...]
    states: UInt[np.ndarray, "bank clause half feature"]
    weights: Int[np.ndarray, "bank output clause"]
    events: Int[np.ndarray, "bank clause feedback"]
    curves: Float[np.ndarray, "snapshot column"]

    def of_class(self, number: int = 0) -> tuple[UInt[np.ndarray, "clause half feature"], Int[np.ndarray, " clause"]]:
        bank, output = divmod(number, self.weights.shape[1])
        return self.states[bank], self.weights[bank, output]

    def positive_clauses(self) -> Iterator[UInt[np.ndarray, "half feature"]]:
        return (self.states[bank, clause] for bank, clause in np.argwhere((self.weights >= 0).any(axis=1)))

    def curve(self, name: str) -> np.ndarray:
        return self.curves[:, CURVES.index(name)]

    def summary(self) -> dict[str, float | None]:
        latest = zip(CURVES[1:], self.curves[-1, 1:].tolist(), strict=True)
        return {name: None if math.isnan(value) else value for name, value in latest}

    def check_vocabulary(self, terms: tuple[str, ...]) -> None:
        if terms != self.terms:
            raise InputError(
                "This corpus gives another vocabulary than the saved run's. Use the one it was trained on."
            )

    def _check_shapes(self, banks: int, outputs: int) -> None:
        clauses = self.config.clauses
        require(self.states, state_type(self.config.N), banks, clauses, 2, len(self.terms))
        require(self.weights, np.dtype(np.int32), banks, outputs, clauses)
        require(self.events, np.dtype(np.int64), banks, clauses, 3)
        require(self.curves, "f", max(len(self.curves), 1), len(CURVES))
        if self.states.max() >= 2 * self.config.N or len(set(self.terms)) < len(self.terms):
            raise ValueError("the automata do not fit the settings")


def curve_row(
    position: float,
    states: np.ndarray,
    weights: np.ndarray,
    events: np.ndarray,
    sizes: np.ndarray,
    *accuracies: float,
) -> np.ndarray:
    """One row of `curves`. `sizes` counts each clause's included literals; missing accuracies are NaN."""
    wide = np.uint32 if states.shape[-1] * 2 ** (8 * states.itemsize) < 2**32 else np.uint64
    depth = states.sum(axis=-1, dtype=wide) / states.shape[-1]
    per_clause = np.concatenate([sizes.reshape(depth.shape), depth, events], axis=-1)
    times_positive = (weights >= 0).sum(axis=1)
    row = np.full(len(CURVES), np.nan)
    row[0], row[8 : 8 + len(accuracies)] = position, accuracies
    if times_positive.any():
        row[1:8] = (per_clause * times_positive[..., None]).sum(axis=(0, 1)) / times_positive.sum()
    return row


@dataclass(frozen=True, eq=False, kw_only=True)
class AutoencoderSnapshot(TsetlinSnapshot):
    config: AutoencoderConfig
    target: int

    def context(self, count: int = 25) -> list[tuple[str, float]]:
        """The words that most suggest the target, with their evidence, strongest first."""
        strength = evidence(*self.of_class())
        strength[self.target] = 0
        best = np.argsort(-strength, kind="stable")[:count]
        return [(self.terms[word], float(strength[word])) for word in best if strength[word] > 0]

    def check(self) -> None:
        self._check_shapes(1, 1)
        if not 0 <= self.target < len(self.terms):
            raise ValueError("the target word is not in the vocabulary")


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassifierSnapshot(TsetlinSnapshot):
    config: ClassifierConfig
    classes: tuple[str, ...]
    voters: tuple[Voters, ...]  # the machines whose votes are added; the last is the current one
    confusion: Int[np.ndarray, "true predicted"]
    epoch_seconds: tuple[float, ...]
    majority_accuracy: float
    regression_accuracy: float | None

    def features_in(self, texts: Sequence[str]) -> sparse.csr_array:
        return transform(tokenise(texts), self.terms)

    def predict(self, texts: Sequence[str]) -> list[str]:
        matrix = self.features_in(texts)
        votes = np.sum([voters.votes(matrix) for voters in self.voters], axis=0)
        return [self.classes[winner] for winner in votes.argmax(axis=1)]

    def check(self) -> None:
        count, clauses = len(self.classes), self.config.clauses
        banks, outputs = (1, count) if self.config.coalesced else (count, 1)
        self._check_shapes(banks, outputs)
        require(self.confusion, "i", count, count)
        for voters in self.voters:
            require(voters.included, np.dtype(np.uint64), banks * clauses, 2, half_words(len(self.terms)))
            require(voters.weights, np.dtype(np.int32), banks * clauses, outputs)
        owners = np.repeat(np.arange(banks), clauses)
        if not self.voters or not all(np.array_equal(voters.first_class, owners) for voters in self.voters):
            raise ValueError("the clauses do not fit the classes")
