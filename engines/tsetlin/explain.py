"""Reading clauses, and why a document got its class."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int, UInt

from engines.text.words import strip_markup, word_spans
from engines.tsetlin.bank import NEGATED, ORIGINAL, pack_bits
from engines.wording import counted

if TYPE_CHECKING:
    from engines.tsetlin.prediction import Predictor
    from engines.tsetlin.snapshot import ClassifierSnapshot
    from engines.tsetlin.text_classifier import TextClassifierSnapshot

_LITERALS_SHOWN = 5


class Rule(NamedTuple):
    """A clause's strongest few literals of each kind, and how many it has."""

    required: list[str]
    forbidden: list[str]
    originals: int
    negations: int

    @property
    def rest(self) -> list[str]:
        """What is not listed, in words: ["298 more negations"]."""
        counts = {
            "word": self.originals - len(self.required),
            "negation": self.negations - len(self.forbidden),
        }
        return [counted(count, f"more {kind}") for kind, count in counts.items() if count]


def _rule(originals: np.ndarray, negations: np.ndarray, terms: tuple[str, ...], shown: int) -> Rule:
    required = [terms[feature] for feature in originals[:shown]]
    forbidden = [terms[feature] for feature in negations[:shown]]
    return Rule(required, forbidden, len(originals), len(negations))


def read_clause(
    states: UInt[np.ndarray, "half feature"], n: int, terms: tuple[str, ...], shown: int = _LITERALS_SHOWN
) -> Rule:
    """The literals at state `n` or above, highest first: `Rule(["good"], ["bad"], 1, 1)` is good AND NOT bad."""

    def included(half: int) -> np.ndarray:
        features = np.flatnonzero(states[half] >= n)
        heights = states[half, features].astype(int)
        return features[np.argsort(-heights, kind="stable")]

    return _rule(included(ORIGINAL), included(NEGATED), terms, shown)


class FiredClause(NamedTuple):
    weight: int
    for_class: int
    age: int  # 0 for the current machine, 1 for the epoch before, and so on
    clause: int
    rule: Rule


class Highlight(NamedTuple):
    """A stretch of the text that silenced clauses in favour of other classes."""

    start: int
    end: int
    term: str
    eliminated: int  # the class it cost most
    votes: float


class Explanation(NamedTuple):
    text: str  # without markup; marks index this
    winner: int
    votes_for: Int[np.ndarray, " class"]
    votes_against: Int[np.ndarray, " class"]  # zero or below
    fired: list[FiredClause]  # the heaviest
    fired_count: int
    marks: list[Highlight]
    known_terms: int


def _fired_and_blame(
    predictor: "Predictor", present: np.ndarray, features: int
) -> tuple[Bool[np.ndarray, " clause"], Float[np.ndarray, "clause present"]]:
    """Which clauses fire; and each present feature's share in silencing a clause that would otherwise have."""
    is_present = np.zeros(features, bool)
    is_present[present] = True
    false = pack_bits(np.stack([~is_present, is_present]))
    has_false = np.array([(clause & false).any(axis=1) for clause in predictor.included])
    nonempty = predictor.literal_counts().sum(axis=1) > 0
    fired = nonempty & ~has_false.any(axis=1)
    silencers = predictor.includes(NEGATED, present) & ~has_false[:, [ORIGINAL]]
    return fired, silencers / np.maximum(silencers.sum(axis=1, keepdims=True), 1)


def _rule_at_age(snapshot: "ClassifierSnapshot", age: int, clause: int) -> Rule:
    """Of earlier epochs only the included literals are kept, so theirs are in the features' order."""
    if age == 0:
        bank, clause_in_bank = divmod(clause, snapshot.config.clauses)
        return read_clause(snapshot.states[bank, clause_in_bank], snapshot.config.N, snapshot.terms)
    originals, negations = snapshot.voters[-1 - age].literals(clause)
    return _rule(originals, negations, snapshot.terms, _LITERALS_SHOWN)


def explain(snapshot: "TextClassifierSnapshot", text: str, most_clauses: int = 30) -> Explanation:
    """The votes for a text, the clauses that cast them, and the words that eliminated the other classes.

    A word eliminates a class by silencing clauses for it that hold NOT word. A clause of weight 6 that two words
    silenced costs its class 3 votes for each. A word's cost is net of the clauses against the class that it also
    silenced, and of what it cost the winner.
    """
    present = snapshot.features_in([text]).indices
    classes = len(snapshot.classes)
    votes_for = np.zeros(classes, np.int64)
    votes_against = np.zeros(classes, np.int64)
    votes_lost = np.zeros((classes, len(present)))
    firing = []
    for age, predictor in enumerate(reversed(snapshot.voters)):
        fired, blame = _fired_and_blame(predictor, present, len(snapshot.terms))
        for class_ in range(classes):
            weights = predictor.weights_for(class_)
            voting = np.flatnonzero(weights)
            votes_for[class_] += weights[fired & (weights > 0)].sum()
            votes_against[class_] += weights[fired & (weights < 0)].sum()
            votes_lost[class_] += weights[voting] @ blame[voting]
            firing += [(int(weights[clause]), class_, age, int(clause)) for clause in voting if fired[clause]]
    winner = int((votes_for + votes_against).argmax())

    firing.sort(key=lambda entry: -abs(entry[0]))
    heaviest = [
        FiredClause(weight, class_, age, clause, _rule_at_age(snapshot, age, clause))
        for weight, class_, age, clause in firing[:most_clauses]
    ]
    net_lost = votes_lost - np.maximum(votes_lost[winner], 0)
    costs = {
        snapshot.terms[feature]: (int(by_class.argmax()), float(by_class.max()))
        for feature, by_class in zip(present, net_lost.T, strict=True)
        if by_class.max() > 0 and by_class.argmax() != winner
    }
    plain = strip_markup(text)
    marks = _highlights(plain, costs, snapshot.config.ngrams)
    return Explanation(plain, winner, votes_for, votes_against, heaviest, len(firing), marks, len(present))


def _highlights(text: str, costs: dict[str, tuple[int, float]], longest: int) -> list[Highlight]:
    """Where the costly terms stand. Of two that overlap, the costlier is kept."""
    words = list(word_spans(text))
    found = []
    for first in range(len(words)):
        for last in range(first, min(first + longest, len(words))):
            term = " ".join(span.word for span in words[first : last + 1])
            if term in costs:
                found.append(Highlight(words[first].start, words[last].end, term, *costs[term]))
    taken = np.zeros(len(text), bool)
    kept = []
    for mark in sorted(found, key=lambda mark: -mark.votes):
        if not taken[mark.start : mark.end].any():
            taken[mark.start : mark.end] = True
            kept.append(mark)
    return sorted(kept)


def planted_found(snapshot: "ClassifierSnapshot", planted: int) -> int:
    """How many of the artificial set's planted features are among the `planted` that count most for their class.

    A feature x counts by Σ weight × (includes x - includes NOT x) over the class's clauses, less the classes' mean.
    """
    predictor = snapshot.voters[-1]
    features = np.arange(len(snapshot.terms))
    direction = predictor.includes(ORIGINAL, features).astype(np.int8) - predictor.includes(NEGATED, features)
    support = np.array([predictor.weights_for(class_) @ direction for class_ in range(len(snapshot.classes))])
    found = 0
    for label, lead in zip(snapshot.classes, support - support.mean(axis=0), strict=True):
        strongest = np.argsort(-lead, kind="stable")[:planted]
        names = [snapshot.terms[feature] for feature in strongest if lead[feature] > 0]
        found += sum(name.startswith(f"{label}_") for name in names)
    return found
