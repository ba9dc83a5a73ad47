"""Why an example got its class: the clauses that fired, and what each of its features did to the votes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from engines.text.pieces import MORE
from engines.tsetlin.kernels.bank import NEGATED, ORIGINAL, pack_bits
from engines.tsetlin.reading import VotingClause, Wording

if TYPE_CHECKING:
    from engines.tsetlin.kernels.prediction import Predictor
    from engines.tsetlin.snapshot import ClassifierSnapshot


class Explanation(NamedTuple):
    votes_for: Int[np.ndarray, " class"]
    votes_against: Int[np.ndarray, " class"]  # zero or below
    fired: list[VotingClause]  # the heaviest
    fired_count: int
    present: Int[np.ndarray, " present"]  # the example's features
    silenced: Float[np.ndarray, "class present"]  # the votes that each one took away, by making NOT x false
    enabled: Float[np.ndarray, "class present"]  # the votes that each one brought, by making x true

    @property
    def votes(self) -> Int[np.ndarray, " class"]:
        """Each class's total."""
        return self.votes_for + self.votes_against

    @property
    def ranking(self) -> list[int]:
        """The classes, the winner first. In a tie the earlier class goes first."""
        return np.argsort(-self.votes, kind="stable").tolist()

    @property
    def tied(self) -> list[int]:
        """The classes that have as many votes as the winner, the winner included."""
        return np.flatnonzero(self.votes == self.votes.max()).tolist()

    def rival(self, true_class: int | None = None) -> int:
        """The class to set against the winner: the true one if it lost, and otherwise the runner-up."""
        winner, runner_up, *_ = self.ranking
        return runner_up if true_class in (None, winner) else true_class

    def lead_over(self, rival: int) -> Float[np.ndarray, " present"]:
        """What each feature added to the winner's lead over `rival`. Below 0, it spoke against the winner."""
        effect = self.enabled - self.silenced
        return effect[self.ranking[0]] - effect[rival]


def _shares(involved: Bool[np.ndarray, "clause present"]) -> Float[np.ndarray, "clause present"]:
    return involved / np.maximum(involved.sum(axis=1, keepdims=True), 1)


def _fired_and_shares(predictor: "Predictor", answers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which clauses fire; each present feature's share in silencing a clause; and its share in one that fires."""
    present = np.flatnonzero(answers == 1)
    false = pack_bits(np.stack([answers != 1, answers != 0]))  # an unknown answer makes both literals false
    has_false = (predictor.included & false).any(axis=2)
    fired = predictor.included.any(axis=(1, 2)) & ~has_false.any(axis=1)
    silencers = predictor.includes(NEGATED, present) & ~has_false[:, [ORIGINAL]]
    enablers = predictor.includes(ORIGINAL, present) & fired[:, None]
    return fired, _shares(silencers), _shares(enablers)


def explain(
    voters: Sequence["Predictor"], answers: np.ndarray, wording: Wording, most_clauses: int = 30
) -> Explanation:
    """The votes for one example, given its answer to each feature, and where they come from.

    A clause's weight is shared equally among the features that decided it. One of weight 6 that two words
    silenced costs its class 3 votes for each; one that fires and requires two words brings 3 votes for each.
    """
    classes, present = voters[-1].class_count, np.flatnonzero(answers == 1)
    votes_for, votes_against = np.zeros((2, classes), np.int64)
    silenced, enabled = np.zeros((2, classes, len(present)))
    firing = []
    for age, predictor in enumerate(reversed(voters)):
        fired, silencing, enabling = _fired_and_shares(predictor, answers)
        for class_ in range(classes):
            weights = predictor.weights_for(class_)
            voting = np.flatnonzero(weights)
            votes_for[class_] += weights[fired & (weights > 0)].sum()
            votes_against[class_] += weights[fired & (weights < 0)].sum()
            silenced[class_] += weights[voting] @ silencing[voting]
            enabled[class_] += weights[voting] @ enabling[voting]
            firing += [(class_, int(weights[clause]), age, clause) for clause in voting[fired[voting]].tolist()]

    firing.sort(key=lambda entry: -abs(entry[1]))
    heaviest = []
    for class_, weight, age, clause in firing[:most_clauses]:
        predictor = voters[-1 - age]
        rule = wording(*predictor.literals(clause))
        heaviest.append(VotingClause(class_, weight, age, clause % predictor.clauses_per_bank, rule))
    return Explanation(votes_for, votes_against, heaviest, len(firing), present, silenced, enabled)


def planted_found(snapshot: "ClassifierSnapshot", planted: int) -> int:
    """How many of the artificial set's planted words are among the `planted` that count most for their class.

    A word x counts by Σ weight × (includes x - includes NOT x) over the class's clauses, less the classes' mean.
    """
    predictor = snapshot.voters[-1]
    words = np.flatnonzero([MORE not in term for term in snapshot.terms])
    direction = predictor.includes(ORIGINAL, words).astype(np.int8) - predictor.includes(NEGATED, words)
    support = np.array([predictor.weights_for(class_) @ direction for class_ in range(len(snapshot.classes))])
    found = 0
    for label, lead in zip(snapshot.classes, support - support.mean(axis=0), strict=True):
        strongest = np.argsort(-lead, kind="stable")[:planted]
        names = [snapshot.terms[words[at]] for at in strongest if lead[at] > 0]
        found += sum(name.startswith(f"{label}_") for name in names)
    return found
