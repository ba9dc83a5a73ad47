"""Clauses in words."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from jaxtyping import UInt

from engines.tsetlin.kernels.bank import NEGATED, ORIGINAL
from engines.wording import counted

if TYPE_CHECKING:
    from engines.tsetlin.kernels.prediction import Predictor

LITERALS_SHOWN = 5


class Rule(NamedTuple):
    """A clause's strongest few literals of each kind, and how many it has."""

    required: list[str]
    forbidden: list[str]
    originals: int
    negations: int
    can_hold: bool = True  # or else it contradicts itself, and lists nothing

    @property
    def rest(self) -> list[str]:
        """What is not listed, in words: ["298 more negations"]."""
        counts = {
            "condition": self.originals - len(self.required),
            "negation": self.negations - len(self.forbidden),
        }
        return [counted(count, f"more {kind}") for kind, count in counts.items() if count]

    def __str__(self) -> str:
        return " AND ".join([*self.required, *(f"NOT {term}" for term in self.forbidden), *self.rest])


Wording = Callable[[np.ndarray, np.ndarray], Rule]  # from the features that a clause requires and forbids


def rule_of_terms(terms: Sequence[str], required: np.ndarray, forbidden: np.ndarray, shown: int | None = None) -> Rule:
    """`Rule(["good"], ["bad"], 1, 1)` is good AND NOT bad."""
    required_terms = [terms[feature] for feature in required[:shown].tolist()]
    forbidden_terms = [terms[feature] for feature in forbidden[:shown].tolist()]
    return Rule(required_terms, forbidden_terms, len(required), len(forbidden))


def rule_of_conditions(conditions: list[str] | None, shown: int | None = None) -> Rule:
    """Conditions such as "x ≤ 3" have their negations built in. Twice `shown` are listed, as of a rule of terms.

    None stands for conditions that contradict each other.
    """
    if conditions is None:
        return Rule([], [], 0, 0, can_hold=False)
    return Rule(conditions[: shown and 2 * shown], [], len(conditions), 0)


def strongest_first(states: UInt[np.ndarray, "half feature"], n: int) -> tuple[np.ndarray, np.ndarray]:
    """The features that a clause requires, and those it forbids: the literals at state `n` or above, highest first."""

    def included(half: int) -> np.ndarray:
        features = np.flatnonzero(states[half] >= n)
        heights = states[half, features].astype(int)
        return features[np.argsort(-heights, kind="stable")]

    return included(ORIGINAL), included(NEGATED)


class VotingClause(NamedTuple):
    """A clause, as it votes on one class."""

    for_class: int
    weight: int
    age: int  # 0 for the current machine, 1 for the voting one before it, and so on
    clause: int  # its place in its bank
    rule: Rule
    fuzzy: int = 1  # above 1, it votes its weight × (fuzzy - the conditions that fail), and never less than 0 times

    def record(self, classes: Sequence[object]) -> dict[str, object]:
        """As it is exported. Clauses count from 1, as on the pages."""
        place = {"class": classes[self.for_class], "clause": self.clause + 1, "machine": self.age}
        literals = {"required": self.rule.required, "forbidden": self.rule.forbidden}
        fuzziness = {"fuzzy": self.fuzzy} if self.fuzzy > 1 else {}
        return place | {"weight": self.weight, "rule": str(self.rule)} | fuzziness | literals


def all_clauses(voters: Sequence["Predictor"], wording: Wording) -> Iterator[VotingClause]:
    """Every clause that can vote, in full. What they cast for an example adds up to its votes."""
    for age, predictor in enumerate(reversed(voters)):
        for clause in np.flatnonzero(predictor.literal_counts().any(axis=1)).tolist():
            rule, place = wording(*predictor.literals(clause)), clause % predictor.clauses_per_bank
            if not rule.can_hold:
                continue
            for output in np.flatnonzero(predictor.weights[clause]).tolist():
                for_class = int(predictor.first_class[clause]) + output
                yield VotingClause(for_class, int(predictor.weights[clause, output]), age, place, rule, predictor.fuzzy)
