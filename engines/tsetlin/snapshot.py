"""What the Tsetlin learners show at one moment. The fields' names are part of the saved format."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from jaxtyping import Float, Int, UInt
from scipy import sparse

from engines.answers import LazyAnswers
from engines.errors import InputError
from engines.scores import Baseline, Comparison, ErrorComparison
from engines.settings import AUTO
from engines.stream import Progress, Snapshot, Stream, require
from engines.text.pieces import MORE, spelled_out, word_lines
from engines.tsetlin.classifier.probabilities import probabilities
from engines.tsetlin.config import MACHINE_SETTINGS, AutoencoderConfig, ClassifierConfig
from engines.tsetlin.kernels.bank import state_type, words_per_half
from engines.tsetlin.kernels.prediction import Predictor, all_votes, total_votes
from engines.tsetlin.reading import Rule, rule_of_terms
from engines.tsetlin.state_statistics import feature_evidence

# Means over the positive clauses. The three kinds of feedback are running totals.
_CLAUSE_MEANS = (
    *("included_original", "included_negated"),
    *("state_original", "state_negated"),
    *("memorise", "forget", "invalidate"),
)
CURVES = ("position", *_CLAUSE_MEANS, "validation_accuracy", "accuracy", "plain_accuracy")


@dataclass(frozen=True, eq=False, kw_only=True)
class TsetlinSnapshot(Snapshot):
    TERMS_BY_MERIT: ClassVar[bool] = False  # whether words are in order of how well they tell classes apart

    config: AutoencoderConfig | ClassifierConfig
    terms: tuple[str, ...]  # each feature's name
    states: UInt[np.ndarray, "bank clause half feature"]
    weights: Int[np.ndarray, "bank output clause"]
    events: Int[np.ndarray, "bank clause feedback"]
    curves: Float[np.ndarray, "snapshot column"]  # the columns are CURVES

    @property
    def fuzzy(self) -> int:
        """How many false literals silence a clause."""
        return getattr(self.config, "fuzzy", 1)

    def states_and_weights(
        self, class_: int = 0
    ) -> tuple[UInt[np.ndarray, "clause half feature"], Int[np.ndarray, " clause"]]:
        """The clauses that vote on one class, whether it has its own bank or an output of a coalesced one."""
        bank, output = divmod(class_, self.weights.shape[1])
        return self.states[bank], self.weights[bank, output]

    def positive_clauses(self) -> Iterator[UInt[np.ndarray, "half feature"]]:
        """The states of each clause whose weight is at least 0 for some class."""
        positive = (self.weights >= 0).any(axis=1)
        return (self.states[bank, clause] for bank, clause in np.argwhere(positive))

    def rule(self, required: np.ndarray, forbidden: np.ndarray, shown: int | None = None) -> Rule:
        """A clause in words, given the features that it requires and forbids. It lists `shown` of each, or all."""
        return rule_of_terms(self.terms, required, forbidden, shown)

    @cached_property
    def _word_lines(self) -> str:
        return word_lines(self.terms)

    def in_full(self, term: str) -> str:
        """A piece of a word also names a word that it comes from. Any other term stays as it is."""
        return spelled_out(term, self._word_lines) if MORE in term else term

    def curve(self, name: str) -> Float[np.ndarray, " snapshot"]:
        """One of CURVES, from the first snapshot to this one: `curve("accuracy")[-1]` is the accuracy now."""
        return self.curves[:, CURVES.index(name)]

    def summary(self) -> dict[str, float | None]:
        """The latest value of each curve, or None where it was not measured."""
        latest = zip(CURVES[1:], self.curves[-1, 1:].tolist(), strict=True)
        return {name: None if math.isnan(value) else value for name, value in latest}

    def check_same_features(self, names: tuple[str, ...]) -> None:
        """Refuse to resume on data whose columns would mean something else."""
        if names != self.terms:
            raise InputError("This data gives other features than the saved run's. Use the data it was trained on.")

    def _check_shapes(self, banks: int, outputs: int) -> None:
        clauses = self.config.clauses
        require(self.states, state_type(self.config.N), banks, clauses, 2, len(self.terms))
        require(self.weights, np.dtype(np.int32), banks, outputs, clauses)
        require(self.events, np.dtype(np.int64), banks, clauses, 3)
        require(self.curves, "f", max(len(self.curves), 1), len(CURVES))
        if self.states.max() >= 2 * self.config.N or len(set(self.terms)) < len(self.terms):
            raise ValueError("the automata do not fit the settings")


def _mean_states(states: UInt[np.ndarray, "... feature"]) -> Float[np.ndarray, "..."]:
    features = states.shape[-1]
    largest_sum = features * np.iinfo(states.dtype).max
    sum_type = np.uint32 if largest_sum < 2**32 else np.uint64  # the narrower is the faster
    return states.sum(axis=-1, dtype=sum_type) / features


def curve_row(
    position: float,
    states: UInt[np.ndarray, "bank clause half feature"],
    weights: Int[np.ndarray, "bank output clause"],
    events: Int[np.ndarray, "bank clause feedback"],
    literal_counts: Int[np.ndarray, "any_clause half"],
    **accuracies: float,
) -> Float[np.ndarray, " column"]:
    """One value for each of CURVES; NaN for an accuracy not given, and for the means if no clause is positive.

    A coalesced clause counts once for each class that it votes for.
    """
    values = {"position": position, **accuracies}
    times_positive = (weights >= 0).sum(axis=1)
    if times_positive.any():
        mean_states = _mean_states(states)
        per_clause = np.concatenate([literal_counts.reshape(mean_states.shape), mean_states, events], axis=-1)
        totals = (per_clause * times_positive[..., None]).sum(axis=(0, 1))
        values.update(zip(_CLAUSE_MEANS, totals / times_positive.sum(), strict=True))
    return np.array([values.get(name, math.nan) for name in CURVES])


@dataclass(frozen=True, eq=False, kw_only=True)
class AutoencoderSnapshot(TsetlinSnapshot):
    config: AutoencoderConfig
    target: int  # the word's place in `terms`

    def context(self, count: int = 25) -> list[tuple[str, float]]:
        """The words that most suggest the target, with their `feature_evidence`: [("gore", 41.5), ...]."""
        evidence = feature_evidence(*self.states_and_weights())
        evidence[self.target] = 0
        place = min(count, len(evidence))
        contenders = np.flatnonzero(evidence >= np.partition(evidence, -place)[-place])  # sorting all is slow
        strongest = contenders[np.argsort(-evidence[contenders], kind="stable")][:count]
        return [(self.terms[word], float(evidence[word])) for word in strongest if evidence[word] > 0]

    def check(self) -> None:
        """There must be one bank with one output, and a target among the words."""
        self._check_shapes(banks=1, outputs=1)
        if not 0 <= self.target < len(self.terms):
            raise ValueError("the target word is not in the vocabulary")


@dataclass(frozen=True, eq=False, kw_only=True)
class ComparedSnapshot(TsetlinSnapshot):
    """Of a machine that is scored beside other models, its `baselines`."""

    awaits_baselines: bool = False  # the machine is finished, and will come again with them

    @property
    def is_last(self) -> bool:
        """Whether its stream has ended."""
        return self.done and not self.awaits_baselines

    def then_compared(self, baselines: Comparison | ErrorComparison | None) -> Stream[Self]:
        """This result, and again with the `baselines` if any are still to be fitted."""
        yield replace(self, awaits_baselines=True) if baselines else self
        if baselines:
            yield Progress("Fitting the baselines", 1)
            yield replace(self, baselines=baselines.fit())  # type: ignore[call-arg]


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassifierSnapshot(ComparedSnapshot):
    TERMS_BY_MERIT: ClassVar[bool] = True

    config: ClassifierConfig
    classes: tuple[str, ...]
    voters: tuple[Predictor, ...]  # one per epoch whose votes are added; the last is the current machine
    confusion: Int[np.ndarray, "true predicted"]
    epoch_seconds: tuple[float, ...]
    majority_accuracy: float
    baselines: tuple[Baseline, ...] = ()
    temperature: float | None = None  # of the probabilities; fitted when the run ends
    spread_power: float = 0  # likewise
    rivals: np.ndarray | None = None  # each training row's wrong class, if an epoch that chose them is under way

    def votes(self, matrix: sparse.csr_array) -> Int[np.ndarray, "row class"]:
        """For each row of `featuriser.transform(examples)`, Σ weight over the clauses that fire."""
        return total_votes(self.voters, matrix)

    def all_votes(self, answers: LazyAnswers) -> Int[np.ndarray, "row class"]:
        """`votes`, for any number of examples."""
        return all_votes(self.voters, answers)

    def classify(self, answers: LazyAnswers) -> list[str]:
        """The class with the most votes, for any number of examples; of tied ones, the first."""
        pieces = (answers.of(rows) for rows in answers.pieces(len(self.classes)))
        return [self.classes[winner] for piece in pieces for winner in self.votes(piece).argmax(axis=1)]

    @property
    def best_baseline(self) -> Baseline | None:
        """The most accurate of the other models, once they have been fitted."""
        return max((Baseline(*each) for each in self.baselines), key=lambda each: each.accuracy, default=None)

    @property
    def notes(self) -> list[str]:
        """What the features leave out of the data, for whoever reads the result."""
        return []

    def probabilities(self, votes: Int[np.ndarray, "row class"]) -> Float[np.ndarray, "row class"]:
        """Each class's chance. Until a temperature is fitted the margin stands in, which is only a rough guide."""
        return probabilities(votes, self.temperature or self.config.T * len(self.voters), self.spread_power)

    def check(self) -> None:
        """There must be a bank per class, or one with an output per class; and predictors of that shape."""
        if any(getattr(self.config, name) == AUTO for name in MACHINE_SETTINGS):
            raise ValueError("its settings are incomplete")
        classes, clauses = len(self.classes), self.config.clauses
        if self.temperature is not None and not 0 < self.temperature < math.inf:
            raise ValueError("its temperature is impossible")
        if not 0 <= self.spread_power < 1:
            raise ValueError("its power of the spread is impossible")
        if self.rivals is not None:
            require(self.rivals, np.dtype(np.int64), len(self.rivals))
            if not np.isin(self.rivals, range(classes)).all():
                raise ValueError("a wrong class is not among the classes")
        banks, outputs = (1, classes) if self.config.coalesced else (classes, 1)
        self._check_shapes(banks, outputs)
        require(self.confusion, "i", classes, classes)
        for predictor in self.voters:
            require(predictor.included, np.dtype(np.uint64), banks * clauses, 2, words_per_half(len(self.terms)))
            require(predictor.weights, np.dtype(np.int32), banks * clauses, outputs)
            if predictor.fuzzy != self.config.fuzzy:
                raise ValueError("the clauses do not fit the settings")
        first_class = np.repeat(np.arange(banks), clauses)
        if not self.voters or not all(np.array_equal(each.first_class, first_class) for each in self.voters):
            raise ValueError("the clauses do not fit the classes")
