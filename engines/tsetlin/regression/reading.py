"""A trained regressor as a base and rules with amounts, which add up to its prediction.

The machines of several stages are averaged, and many of their clauses ask the same. Those are one rule here.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from jaxtyping import Float, Int
from scipy import sparse

from engines.answers import LazyAnswers
from engines.tables.measurements import Measurements, in_round_figures
from engines.tables.thresholds import Thresholds
from engines.tsetlin.kernels.prediction import Predictor, total_votes
from engines.tsetlin.regression.machine import TargetScale

Literals: TypeAlias = tuple[int, ...]  # of m features, literal i is feature i, and m + i its negation

_already_read: WeakKeyDictionary[Predictor, Counter[Literals]] = WeakKeyDictionary()  # snapshots share predictors


class AmountRule(NamedTuple):
    """`AmountRule(12_400, ["area > 90"], …)` reads "adds 12,400 if area > 90"."""

    amount: float  # in the target's own units
    conditions: list[str]
    literals: Literals

    @property
    def effect(self) -> str:
        """As in "adds 12,400" or "subtracts 0.25"."""
        return f"{'adds' if self.amount > 0 else 'subtracts'} {in_round_figures(abs(self.amount))}"

    def __str__(self) -> str:
        return f"{self.effect} if {' AND '.join(self.conditions)}"

    def record(self) -> dict[str, object]:
        """As it is exported. The amount is exact, and the words round it."""
        return {"amount": self.amount, "rule": str(self), "conditions": self.conditions}


def _column_of_each_feature(thresholds: Thresholds) -> Int[np.ndarray, " feature"]:
    return np.repeat(np.arange(len(thresholds.columns)), [len(each.names) for each in thresholds.columns])


def _essential_literals(predictor: Predictor, thresholds: Thresholds) -> list[Literals]:
    """Each clause's literals, less those that follow from another.

    x > 1 follows from x > 2, NOT x > 7 from NOT x > 5, and NOT colour = red from colour = blue.
    """
    columns, features = thresholds.columns, len(thresholds.names)
    column_of = _column_of_each_feature(thresholds)
    is_cut = np.concatenate([np.arange(len(each.names)) < len(each.cuts) for each in columns])
    is_of_categories = np.array([bool(each.categories) for each in columns])[column_of]

    bits = np.unpackbits(predictor.included.view(np.uint8), axis=-1, count=features, bitorder="little").view(bool)
    clause, literal = np.divmod(np.flatnonzero(bits), 2 * features)
    is_negated, feature = literal >= features, literal % features
    place = clause * len(columns) + column_of[feature]  # equal for one clause's literals of one column

    are_cuts_in_a_row = (np.diff(2 * place + is_negated) == 0) & is_cut[feature[:-1]] & is_cut[feature[1:]]
    follows = np.zeros(len(literal), bool)
    follows[:-1] |= are_cuts_in_a_row & ~is_negated[:-1]
    follows[1:] |= are_cuts_in_a_row & is_negated[1:]
    has_its_category = np.isin(place, place[is_of_categories[feature] & ~is_negated])
    follows |= is_negated & has_its_category & ~bits[clause, 0, feature]

    kept, starts = literal[~follows].tolist(), np.searchsorted(clause[~follows], np.arange(len(bits) + 1)).tolist()
    return [tuple(kept[start:end]) for start, end in pairwise(starts)]


def _weights_by_rule(predictor: Predictor, thresholds: Thresholds) -> Counter[Literals]:
    if predictor not in _already_read:
        weights = Counter[Literals]()
        for literals, weight in zip(
            _essential_literals(predictor, thresholds), predictor.weights[:, 0].tolist(), strict=True
        ):
            weights[literals] += weight
        _already_read[predictor] = weights
    return _already_read[predictor]


@dataclass(frozen=True, eq=False)
class RuleSum:
    """prediction = base + Σ amount, over the rules whose conditions hold."""

    thresholds: Thresholds
    scale: TargetScale
    voters: tuple[Predictor, ...]

    def _amount(self, votes: int | np.ndarray) -> Float[np.ndarray, "..."]:
        return np.multiply(votes, self.scale.per_vote / len(self.voters))

    @cached_property
    def base(self) -> float:
        """The target's mean, and what the empty clauses add to every row."""
        votes = sum(int(each.weights[~each.included.any(axis=(1, 2))].sum()) for each in self.voters)
        return self.scale.mean + float(self._amount(votes))

    def of_votes(self, votes: Int[np.ndarray, " row"]) -> Float[np.ndarray, " row"]:
        """The predictions, given the sum of all voters' votes."""
        return self.base + self._amount(votes)

    def predict(self, matrix: sparse.csr_array, threads: int = 0) -> Float[np.ndarray, " row"]:
        """For the rows of `thresholds.transform(table)`."""
        return self.of_votes(total_votes(self.voters, matrix, threads)[:, 0])

    def predict_all(self, answers: LazyAnswers, threads: int = 0) -> Float[np.ndarray, " row"]:
        """`predict`, for any number of rows."""
        return np.concatenate([self.predict(answers.of(rows), threads) for rows in answers.pieces(1)])

    @cached_property
    def amounts(self) -> dict[Literals, float]:
        """By each rule's literals, the largest first. The few that contradict themselves are still among them."""
        weights = Counter[Literals]()
        for voter in self.voters:
            weights.update(_weights_by_rule(voter, self.thresholds))
        per_vote = float(self._amount(1))
        largest_first = sorted(weights.items(), key=lambda item: -abs(item[1]))
        return {literals: weight * per_vote for literals, weight in largest_first if literals and weight * per_vote}

    @cached_property
    def _column_of_each_literal(self) -> list[int]:
        return 2 * _column_of_each_feature(self.thresholds).tolist()

    def columns_in(self, literals: Literals) -> frozenset[int]:
        """The places of the columns that a rule asks about."""
        return frozenset(self._column_of_each_literal[literal] for literal in literals)

    def rule(self, literals: Literals) -> AmountRule | None:
        """One of `amounts` in the table's own words; None if it contradicts itself."""
        features, every = len(self.thresholds.names), np.array(literals)
        conditions = self.thresholds.conditions(every[every < features], every[every >= features] - features)
        return None if conditions is None else AmountRule(self.amounts[literals], conditions, literals)

    def rules(self) -> Iterator[AmountRule]:
        """Every rule that can hold, the largest amount first."""
        return filter(None, map(self.rule, self.amounts))

    def holding(self, table: Measurements, row: int) -> list[Literals]:
        """The rules that hold for one row, the largest amount first. None does that asks what is unknown."""
        (answers,) = self.thresholds.answers_or_unknown(table.part(slice(row, row + 1)))
        true = set(np.flatnonzero(np.concatenate([answers == 1, answers == 0])).tolist())
        return list(filter(true.issuperset, self.amounts))

    def explain(self, table: Measurements, most_rules: int) -> list[dict[str, object]]:
        """For each row: "value" = "base" + the amounts of the largest "rules" that hold + that of the "others"."""

        def explained(row: int) -> dict[str, object]:
            holding = self.holding(table, row)
            amounts = [self.amounts[literals] for literals in holding]
            return {
                "value": self.base + math.fsum(amounts),
                "base": self.base,
                "rules": [rule.record() for rule in map(self.rule, holding[:most_rules]) if rule],
                "others": math.fsum(amounts[most_rules:]),
            }

        return list(map(explained, range(len(table))))

    def records(self) -> list[dict[str, object]]:
        """The base, as a rule without conditions, and then every rule."""
        base = {
            "amount": self.base,
            "rule": f"starts from {in_round_figures(self.base, self.scale.spread)}",
            "conditions": [],
        }
        return [base, *(rule.record() for rule in self.rules())]
