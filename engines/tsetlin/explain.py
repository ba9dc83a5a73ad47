"""Reading clauses, and why a document got its class."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from jaxtyping import Int, UInt

from engines.text.words import clean, spans
from engines.tsetlin.bank import pack
from engines.wording import counted

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import ClassifierSnapshot


class Rule(NamedTuple):
    """A clause's strongest few literals of each kind, and how many it has."""

    required: list[str]
    forbidden: list[str]
    originals: int
    negations: int

    @property
    def rest(self) -> list[str]:
        """What is not listed, in words."""
        counts = {
            "word": self.originals - len(self.required),
            "negation": self.negations - len(self.forbidden),
        }
        return [counted(count, f"more {kind}") for kind, count in counts.items() if count]


def read_clause(states: UInt[np.ndarray, "half feature"], n: int, terms: tuple[str, ...], shown: int = 5) -> Rule:
    """The strongest literals are those whose automata stand highest."""
    included = [np.flatnonzero(half >= n) for half in states]
    strongest = [
        [terms[feature] for feature in features[np.argsort(-half[features].astype(int), kind="stable")[:shown]]]
        for half, features in zip(states, included, strict=True)
    ]
    return Rule(strongest[0], strongest[1], len(included[0]), len(included[1]))


class Fired(NamedTuple):
    weight: int
    for_class: int
    age: int  # 0 for the current machine, 1 for the epoch before, and so on
    clause: int
    rule: Rule


class Mark(NamedTuple):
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
    fired: list[Fired]  # the heaviest
    fired_count: int
    marks: list[Mark]
    known_terms: int


def explain(snapshot: "ClassifierSnapshot", text: str, most_clauses: int = 30) -> Explanation:
    """A word eliminates a class by silencing clauses for it that hold NOT word.

    A silenced clause's weight is shared among the words that silenced it. What a word costs a class
    is net of the clauses against the class that it also silenced.
    """
    present = snapshot.features_in([text]).indices
    truth = np.zeros(len(snapshot.terms), bool)
    truth[present] = True
    false = pack(np.stack([~truth, truth]))
    count = len(snapshot.classes)
    votes, lost, firing = np.zeros((2, count), np.int64), np.zeros((count, len(present))), []
    for age, voters in enumerate(reversed(snapshot.voters)):
        unmet: np.ndarray = np.array([(clause & false).any(axis=1) for clause in voters.included])
        fired = (unmet.sum(axis=1) == 0) & (voters.sizes().sum(axis=1) > 0)
        blockers = np.where(unmet[:, :1], False, voters.holding(1, present))
        shares = blockers / np.maximum(blockers.sum(axis=1, keepdims=True), 1)
        for number in range(count):
            weights = voters.weights_for(number)
            mine = np.flatnonzero(weights)
            votes[:, number] += weights[fired & (weights > 0)].sum(), weights[fired & (weights < 0)].sum()
            lost[number] += weights[mine] @ shares[mine]
            firing += [(int(weights[clause]), number, age, int(clause)) for clause in mine[fired[mine]]]
    winner = int(votes.sum(axis=0).argmax())

    def rule(age: int, clause: int) -> Rule:
        if age == 0:
            bank, row = divmod(clause, snapshot.config.clauses)
            return read_clause(snapshot.states[bank, row], snapshot.config.N, snapshot.terms)
        halves = snapshot.voters[-1 - age].literals(clause)
        required, forbidden = ([snapshot.terms[feature] for feature in half[:5]] for half in halves)
        return Rule(required, forbidden, *map(len, halves))

    heaviest = sorted(firing, key=lambda item: -abs(item[0]))[:most_clauses]
    harm = lost - np.maximum(lost[winner], 0)
    costs = {
        snapshot.terms[feature]: (int(column.argmax()), float(column.max()))
        for feature, column in zip(present, harm.T, strict=True)
        if column.max() > 0 and column.argmax() != winner
    }
    fired_clauses = [Fired(*item, rule(*item[2:])) for item in heaviest]
    marks = _marks(clean(text), costs, snapshot.config.ngrams)
    return Explanation(clean(text), winner, votes[0], votes[1], fired_clauses, len(firing), marks, len(present))


def _marks(text: str, costs: dict[str, tuple[int, float]], longest: int) -> list[Mark]:
    """Where the costly terms stand. Of two that overlap, the costlier is kept."""
    words, found = list(spans(text)), []
    for first in range(len(words)):
        for last in range(first, min(first + longest, len(words))):
            term = " ".join(span.word for span in words[first : last + 1])
            if term in costs:
                found.append(Mark(words[first].start, words[last].end, term, *costs[term]))
    taken, kept = np.zeros(len(text), bool), []
    for mark in sorted(found, key=lambda mark: -mark.votes):
        if not taken[mark.start : mark.end].any():
            taken[mark.start : mark.end] = True
            kept.append(mark)
    return sorted(kept)


def planted_found(snapshot: "ClassifierSnapshot", planted: int) -> int:
    """How many of the artificial set's planted features are among the `planted` that count most for their class.

    A feature counts for a class by the weight of the clauses that include it in that class's favour.
    """
    voters, features = snapshot.voters[-1], np.arange(len(snapshot.terms))
    direction = voters.holding(0, features).astype(np.int8) - voters.holding(1, features)
    support = np.array([voters.weights_for(number) @ direction for number in range(len(snapshot.classes))])
    return sum(
        bool(lead[feature] > 0) and snapshot.terms[feature].startswith(f"{label}_")
        for label, lead in zip(snapshot.classes, support - support.mean(axis=0), strict=True)
        for feature in np.argsort(-lead, kind="stable")[:planted]
    )
