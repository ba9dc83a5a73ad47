"""Why an example got its class: the clauses that fired, and what each of its features did to the votes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from jaxtyping import Bool, Float, Int

from engines.text.pieces import MORE
from engines.tsetlin.fuzzy import strength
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
    strongest: VotingClause | None  # the heaviest of those that fired for the winner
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

    def record(self, classes: Sequence[object], features: Sequence[str]) -> dict[str, object]:
        """For programs. A feature's number is what it added to the winner's lead over the runner-up."""
        leads = zip(self.present, self.lead_over(self.rival()).tolist(), strict=True)
        return {
            "class": classes[self.ranking[0]],
            "votes": dict(zip(classes, self.votes.tolist(), strict=True)),
            "clauses": [clause.record(classes) for clause in self.fired],
            "features": {features[feature]: lead for feature, lead in leads if lead},
        }


def _shares(involved: Bool[np.ndarray, "clause present"]) -> Float[np.ndarray, "clause present"]:
    return involved / np.maximum(involved.sum(axis=1, keepdims=True), 1)


class VoterTally(NamedTuple):
    """What one machine makes of one example."""

    cast: Int[np.ndarray, "class clause"]  # each clause's weight × strength, by its place in its bank
    silenced: Float[np.ndarray, "class present"]
    enabled: Float[np.ndarray, "class present"]


def _tally(predictor: "Predictor", answers: np.ndarray) -> VoterTally:
    present = np.flatnonzero(answers == 1)
    false = pack_bits(np.stack([answers != 1, answers != 0]))  # an unknown answer makes both literals false
    false_literals = np.bitwise_count(predictor.included & false).sum(axis=2, dtype=np.int64)  # clause, half
    strengths = strength(predictor.fuzzy, false_literals.sum(axis=1)) * predictor.included.any(axis=(1, 2))
    lost = strength(predictor.fuzzy, false_literals[:, ORIGINAL]) - strengths  # to its negations

    classes, clauses = predictor.class_count, predictor.clauses_per_bank
    banks = len(strengths) // clauses
    weights = predictor.weights.reshape(banks, clauses, -1).transpose(0, 2, 1)  # bank, output, clause

    def shared_among(half: int, amounts: Int[np.ndarray, " clause"]) -> Float[np.ndarray, "class present"]:
        shares = amounts[:, None] * _shares(predictor.includes(half, present))
        return (weights @ shares.reshape(banks, clauses, len(present))).reshape(classes, len(present))

    cast = (weights * strengths.reshape(banks, 1, clauses)).reshape(classes, clauses)
    return VoterTally(cast, shared_among(NEGATED, lost), shared_among(ORIGINAL, strengths))


class Explainer:
    """One example, given as its answer to each feature, through the snapshots of a run.

    Snapshots share all their voters but the newest, so what each voter made of the example is kept.
    """

    def __init__(self, answers: np.ndarray) -> None:
        self._answers = answers
        self._tallies: WeakKeyDictionary[Predictor, VoterTally] = WeakKeyDictionary()

    def _tally(self, predictor: "Predictor") -> VoterTally:
        return _tally(predictor, self._answers)

    def explain(self, voters: Sequence["Predictor"], wording: Wording, most_clauses: int = 30) -> Explanation:
        """The votes, and where they come from.

        A clause's weight is shared equally among the features that decided it. One of weight 6 that two words
        silenced costs its class 3 votes for each; one that fires and requires two words brings 3 votes for each.
        """
        newest_first = list(reversed(voters))
        tallies = [self._tallies.get(predictor) or self._tally(predictor) for predictor in newest_first]
        self._tallies = WeakKeyDictionary(zip(newest_first, tallies, strict=True))
        cast = np.stack([tally.cast for tally in tallies])  # age, class, clause

        def in_words(age: int, class_: int, clause: int) -> VotingClause:
            predictor = newest_first[age]
            bank = class_ // predictor.weights.shape[1]
            rule = wording(*predictor.literals(bank * predictor.clauses_per_bank + clause))
            return VotingClause(class_, int(cast[age, class_, clause]), age, clause, rule)

        firing = np.argwhere(cast)
        firing = firing[np.argsort(-np.abs(cast[cast != 0]), kind="stable")]
        winner = cast.sum(axis=(0, 2)).argmax()
        for_the_winner = firing[(firing[:, 1] == winner) & (cast[tuple(firing.T)] > 0)]
        return Explanation(
            votes_for=np.maximum(cast, 0).sum(axis=(0, 2), dtype=np.int64),
            votes_against=np.minimum(cast, 0).sum(axis=(0, 2), dtype=np.int64),
            fired=[in_words(*place) for place in firing[:most_clauses].tolist()],
            fired_count=len(firing),
            strongest=in_words(*for_the_winner[0].tolist()) if len(for_the_winner) else None,
            present=np.flatnonzero(self._answers == 1),
            silenced=np.sum([tally.silenced for tally in tallies], axis=0),
            enabled=np.sum([tally.enabled for tally in tallies], axis=0),
        )


def explain(
    voters: Sequence["Predictor"], answers: np.ndarray, wording: Wording, most_clauses: int = 30
) -> Explanation:
    """`Explainer.explain`, for an example that is explained only once."""
    return Explainer(answers).explain(voters, wording, most_clauses)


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
