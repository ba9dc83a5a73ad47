"""The featuriser for tables: whether a number is above a threshold, which category a row has, and its gaps.

A clause of such features and their negations keeps each column within a range. In two columns, that is a rectangle.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Bool
from scipy import sparse

from engines import limits
from engines.dataset import Indices, Labels
from engines.errors import InputError
from engines.tables.cuts import choose_cuts
from engines.tables.measurements import Measurements, Range, in_digits

_MOST_CATEGORIES = 50  # of one column
BYTES_PER_ANSWER = 12  # while the matrix is built and split


@dataclass(frozen=True)
class Column:
    """One column's features, in this order: one per cut, one per category, and one for gaps if training had any.

    A gap among numbers is compared with the cuts as if it were the median.
    """

    name: str
    cuts: tuple[float, ...] = ()
    median: float = 0
    categories: tuple[str, ...] = ()
    has_gaps: bool = False

    @classmethod
    def of_numbers(cls, name: str, numbers: np.ndarray, labels: Labels | None, most_cuts: int) -> Self:
        """Fitted on training rows."""
        known = ~np.isnan(numbers)
        if not known.any():
            return cls(name)
        cuts = choose_cuts(numbers[known], None if labels is None else labels[known], most_cuts)
        return cls(name, cuts, float(np.median(numbers[known])), has_gaps=not known.all())

    @classmethod
    def of_categories(cls, name: str, texts: np.ndarray) -> Self:
        """The commonest categories, each in its commonest spelling. Of only two, one says it all."""
        spellings: dict[str, str] = {}
        for text, _ in Counter(texts.tolist()).most_common():
            spellings.setdefault(text.casefold(), text)
        count = len(spellings) - 1 if len(spellings) <= 2 and "" not in spellings else _MOST_CATEGORIES
        categories = [text for text in spellings.values() if text][:count]
        return cls(name, categories=tuple(categories), has_gaps="" in spellings)

    @property
    def names(self) -> list[str]:
        """["weight > 2.5", "weight > 4", "weight is missing"]."""
        return [
            *(f"{self.name} > {in_digits(cut)}" for cut in self.cuts),
            *(f"{self.name} = {category}" for category in self.categories),
            *([f"{self.name} is missing"] if self.has_gaps else []),
        ]

    def answers(self, values: np.ndarray) -> Bool[np.ndarray, "row feature"]:
        """Which features each value has."""
        if values.dtype.kind == "f":
            gaps = np.isnan(values)
            answers = np.where(gaps, self.median, values)[:, None] > np.array(self.cuts)
        else:
            gaps = values == ""
            places = {category.casefold(): place for place, category in enumerate(self.categories)}
            found = np.array([places.get(text.casefold(), -1) for text in values], int)
            answers = found[:, None] == np.arange(len(self.categories))
        return np.column_stack([answers, gaps]) if self.has_gaps else answers

    def range(self, required: list[int], forbidden: list[int]) -> Range:
        """Only the tightest cuts count: x > 1 AND x > 2 AND NOT x > 5 AND NOT x > 7 is 2 < x ≤ 5."""
        low = max((self.cuts[place] for place in required if place < len(self.cuts)), default=-math.inf)
        high = min((self.cuts[place] for place in forbidden if place < len(self.cuts)), default=math.inf)
        return Range(low, high)

    def conditions(self, required: list[int], forbidden: list[int]) -> Iterator[str]:
        """What a clause asks of this column, in the fewest words."""
        low, high = self.range(required, forbidden)
        if high <= low:  # the clause contradicts itself, which a range would hide
            yield from (f"{self.name} > {in_digits(low)}", f"{self.name} ≤ {in_digits(high)}")
        elif high < math.inf:
            yield f"{in_digits(low)} < " * (low > -math.inf) + f"{self.name} ≤ {in_digits(high)}"
        elif low > -math.inf:
            yield f"{self.name} > {in_digits(low)}"
        wanted = [place for place in required if place >= len(self.cuts)]
        yield from (self.names[place] for place in wanted)
        for place in forbidden:
            goes_without_saying = wanted and place not in wanted  # having one category, a row has no other
            if place >= len(self.cuts) and not goes_without_saying:
                is_category = place < len(self.categories)
                yield f"{self.name} ≠ {self.categories[place]}" if is_category else f"{self.name} is not missing"


@dataclass(frozen=True)
class Thresholds:
    """With a column x cut at 1 and 2, the value 1.5 becomes [1 0]."""

    columns: tuple[Column, ...]

    @classmethod
    def of(cls, columns: Mapping[str, np.ndarray], labels: Labels | None, most_cuts: int) -> Self:
        """Fitted on all of these rows."""
        return cls(
            tuple(
                Column.of_numbers(name, values, labels, most_cuts)
                if values.dtype.kind == "f"
                else Column.of_categories(name, values)
                for name, values in columns.items()
            )
        )

    @classmethod
    def fit(cls, table: Measurements, rows: Indices, labels: Labels, most_cuts: int) -> tuple[Self, sparse.csr_array]:
        """Fitted on `rows` alone; and all rows' matrix."""
        fitted = cls.of({name: values[rows] for name, values in table.columns.items()}, labels, most_cuts)
        if not fitted.names:
            raise InputError("Every training row has the same values, so there is nothing to learn. Check the table.")
        return fitted, fitted.transform(table)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each feature in words."""
        return tuple(name for column in self.columns for name in column.names)

    @cached_property
    def _owners(self) -> list[tuple[int, int]]:
        """Each feature's column, and its place among that column's features."""
        return [(at, place) for at, column in enumerate(self.columns) for place in range(len(column.names))]

    def answers(self, columns: Mapping[str, np.ndarray]) -> Bool[np.ndarray, "row feature"]:
        """Which features each row has."""
        return np.hstack([column.answers(columns[column.name]) for column in self.columns])

    def transform(self, examples: Measurements) -> sparse.csr_array:
        """`answers`, as the machine takes them."""
        limits.check_memory(len(examples) * len(self.names) * BYTES_PER_ANSWER, "the thresholds or the number of rows")
        return sparse.csr_array(self.answers(examples.columns))

    def _by_column(self, required: np.ndarray, forbidden: np.ndarray) -> Iterator[tuple[Column, list[int], list[int]]]:
        places: list[tuple[list[int], list[int]]] = [([], []) for _ in self.columns]
        for half, features in enumerate((required, forbidden)):
            for feature in np.sort(features).tolist():
                column, place = self._owners[feature]
                places[column][half].append(place)
        return ((column, *halves) for column, halves in zip(self.columns, places, strict=True))

    def ranges(self, required: np.ndarray, forbidden: np.ndarray) -> list[Range]:
        """Each column's range, for a clause that requires and forbids these features."""
        return [column.range(wanted, unwanted) for column, wanted, unwanted in self._by_column(required, forbidden)]

    def conditions(self, required: np.ndarray, forbidden: np.ndarray) -> list[str]:
        """The same clause in the table's own words: ["2.5 < petal length ≤ 4.8", "skin = red"]."""
        parts = self._by_column(required, forbidden)
        return [condition for column, wanted, unwanted in parts for condition in column.conditions(wanted, unwanted)]
