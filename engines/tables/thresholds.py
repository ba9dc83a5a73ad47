"""The featuriser for tables: whether a number is above a threshold, which category a row has, and its gaps.

A clause of such features and their negations keeps each column within a range. In two columns, that is a rectangle.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Self

import numpy as np
from jaxtyping import Bool, Int8
from scipy import sparse

from engines.answers import UNKNOWN, LazyAnswers, sparse_answers
from engines.dataset import Labels
from engines.tables.column_features import ColumnFeatures
from engines.tables.measurements import Layout, Measurements, Range, gaps_in


@dataclass(frozen=True)
class Thresholds:
    """With a column x cut at 1 and 2, the value 1.5 becomes [1 0]."""

    columns: tuple[ColumnFeatures, ...]

    @classmethod
    def of(cls, columns: Mapping[str, np.ndarray], labels: Labels | None, most_cuts: int) -> Self:
        """Fitted on all of these rows."""
        return cls(
            tuple(
                ColumnFeatures.of_numbers(name, values, labels, most_cuts)
                if values.dtype.kind == "f"
                else ColumnFeatures.of_categories(name, values, most_cuts)
                for name, values in columns.items()
            )
        )

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.names)

    @property
    def notes(self) -> list[str]:
        """What training's rows held that the features cannot tell apart."""
        return [
            f"In {column.name!r}, the rules cannot name the rarest {column.rare_categories:,} "
            f"of the {len(column.categories) + column.rare_categories:,} categories."
            for column in self.columns
            if column.rare_categories
        ]

    @cached_property
    def _owners(self) -> list[tuple[int, int]]:
        """Each feature's column, and its place among that column's features."""
        return [(at, place) for at, column in enumerate(self.columns) for place in range(len(column.names))]

    def answers(self, columns: Mapping[str, np.ndarray]) -> Bool[np.ndarray, "row feature"]:
        """Which features each row has."""
        return np.hstack([column.answers(columns[column.name]) for column in self.columns])

    def unknown(self, examples: Measurements) -> Bool[np.ndarray, "row feature"] | None:
        """Which answers are about a gap in a column that had none in training. None if there are no such answers."""
        gaps = [gaps_in(examples.columns[column.name]) & column.gaps_are_unknown for column in self.columns]
        if not np.any(gaps):
            return None
        return np.repeat(np.column_stack(gaps), [len(column.names) for column in self.columns], axis=1)

    def answers_or_unknown(self, examples: Measurements) -> Int8[np.ndarray, "row feature"]:
        """`answers` as 1 and 0, with UNKNOWN for those that are `unknown`."""
        answers = self.answers(examples.columns).view(np.int8)
        if (is_unknown := self.unknown(examples)) is not None:
            answers[is_unknown] = UNKNOWN
        return answers

    def transform(self, examples: Measurements) -> sparse.csr_array:
        """`answers_or_unknown`, as the machine takes them."""
        shape = len(examples), len(self.names)
        return sparse_answers(lambda rows: self.answers_or_unknown(examples.part(rows)), shape)

    def lazy_answers(self, examples: Measurements) -> LazyAnswers:
        """`transform`, for any number of rows."""
        most_ones = sum(len(column.cuts) + 1 for column in self.columns)
        return LazyAnswers(lambda rows: self.transform(examples.part(rows)), np.full(len(examples), most_ones))

    def check(self, layout: Layout, terms: tuple[str, ...]) -> None:
        """Raise ValueError unless these are the features that are named `terms`, and are of the layout's columns."""
        fit_their_kinds = all(
            not (each.categories if each.name in layout.numbers else each.cuts) for each in self.columns
        )
        names = tuple(column.name for column in self.columns)
        if self.names != terms or names != layout.features or not fit_their_kinds:
            raise ValueError("the thresholds do not fit the features")

    def _by_column(
        self, required: np.ndarray, forbidden: np.ndarray
    ) -> Iterator[tuple[ColumnFeatures, list[int], list[int]]]:
        """The columns that a clause speaks of, each with the places of its required and its forbidden features."""
        places = defaultdict[int, tuple[list[int], list[int]]](lambda: ([], []))
        for half, features in enumerate((required, forbidden)):
            for feature in np.sort(features).tolist():
                column, place = self._owners[feature]
                places[column][half].append(place)
        return ((self.columns[at], *places[at]) for at in sorted(places))

    def ranges(self, required: np.ndarray, forbidden: np.ndarray, fuzzy: int = 1) -> list[Range] | None:
        """Each column's range, for a clause that requires and forbids these features.

        None if the clause holds for no row that is without gaps. A fuzzy one can vote though a range is empty.
        """
        ranges = {column.name: Range(-np.inf, np.inf) for column in self.columns}
        for column, wanted, unwanted in self._by_column(required, forbidden):
            if fuzzy == 1 and not column.admits_a_value(wanted, unwanted):
                return None
            ranges[column.name] = column.range(wanted, unwanted)
        return list(ranges.values())

    def conditions(self, required: np.ndarray, forbidden: np.ndarray, fuzzy: int = 1) -> list[str] | None:
        """The same clause in the table's own words: ["2.5 < petal length ≤ 4.8", "skin = red"].

        None if the clause contradicts itself. Lists of excluded categories come last, where they hide nothing else.
        A fuzzy clause counts the conditions that fail, so each stands alone, and every column's strictest come first.
        """
        if fuzzy > 1:
            ranked = []
            for column, wanted, unwanted in self._by_column(required, forbidden):
                ranked += column.fuzzy_conditions(wanted, unwanted, fuzzy)
            return [condition for _, condition in sorted(ranked, key=itemgetter(0))]
        by_column = []
        for column, wanted, unwanted in self._by_column(required, forbidden):
            of_column = column.conditions(wanted, unwanted)
            if of_column is None:
                return None
            by_column.append(of_column)
        return [condition for of_column in sorted(by_column, key=len) for condition in of_column]
