"""A table of measurements: columns of numbers and of categories, perhaps labelled."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from engines.runtime.cache import on_disk
from engines.runtime.memo import Built, Memo

_MOST_DECIMALS = 6


@dataclass(frozen=True)
class Layout:
    """What a table's columns are for. Other files are read by it, so that their columns mean the same."""

    names: tuple[str, ...]  # all, in the file's order
    label: str
    numbers: tuple[str, ...]
    categories: tuple[str, ...] = ()
    # What stands for a gap among categories, in lower case. It is how cells are read, and changes no column's role.
    gap_marks: tuple[str, ...] = field(default=(), compare=False)
    has_amounts: bool = False  # whether the label column holds numbers to predict, and not classes

    @property
    def features(self) -> tuple[str, ...]:
        """The columns that are learned from, in the file's order."""
        used = {*self.numbers, *self.categories}
        return tuple(name for name in self.names if name in used)


class Range(NamedTuple):
    """low < x ≤ high."""

    low: float
    high: float


def in_digits(number: float) -> str:
    """A number as a person would write it: 3 for 3.0, and 0.3 for 0.1 + 0.2."""
    return f"{number:.15g}"


def decimals_for(spread: float) -> int:
    """The decimal places that give `spread` three significant digits: 1 for 12.34, and -2 for 12,345."""
    return 2 - math.floor(math.log10(abs(spread))) if spread else 0


def in_round_figures(number: float, spread: float = 0) -> str:
    """Three significant digits: 12,400 or −0.00125. Of numbers that differ by about `spread`, as many as show that."""
    decimals = decimals_for(spread or number)
    rounded = round(float(number), decimals) + 0.0  # which is never -0.0
    if decimals > _MOST_DECIMALS or abs(rounded) >= 1e15:
        written = in_digits(rounded)
    else:
        written = f"{rounded:,.{max(decimals, 0)}f}"
        written = written.rstrip("0").rstrip(".") if "." in written else written
    return written.replace("-", "−")


def as_measured(number: float, spread: float) -> str:
    """A value from the data, finely enough for both its own size and the `spread` of the others: 1,234,567 or 0.125."""
    return in_round_figures(number, min(abs(number), spread) / 1000)


def gaps_in(values: np.ndarray) -> np.ndarray:
    """Which of a column's cells are gaps."""
    return np.isnan(values) if values.dtype.kind == "f" else values == ""


@dataclass(frozen=True, eq=False)
class Measurements:
    """A column of numbers holds floats, with NaN for a gap. One of categories holds texts, with "" for a gap.

    `test` is an optional second table that a model is scored on and never trained on. If the layout `has_amounts`,
    those take the place of the labels. Only new rows may lack one, and have NaN.
    """

    layout: Layout
    columns: Mapping[str, np.ndarray] = field(repr=False)  # one for each of `layout.features`
    labels: tuple[str, ...] | None = field(default=None, repr=False)
    test: "Measurements | None" = None
    amounts: np.ndarray | None = field(default=None, repr=False)
    builtin: bool = False  # so its scores may be kept on disk
    _derived: Memo = field(default_factory=lambda: Memo(4), init=False, repr=False)

    @classmethod
    def of_numbers(
        cls, names: Sequence[str], rows: np.ndarray, labels: Sequence[str] | None = None, test: Self | None = None
    ) -> Self:
        """`of_numbers(["x", "y"], np.array([[0.5, 2]]), ["a"])` is one labelled point."""
        layout = Layout((*names, "label"), "label", tuple(names))
        columns = dict(zip(names, np.asarray(rows, float).T, strict=True))
        return cls(layout, columns, None if labels is None else tuple(map(str, labels)), test)

    @classmethod
    def of_amounts(cls, columns: Mapping[str, np.ndarray], target: str, amounts: np.ndarray) -> Self:
        """The columns of floats are numbers, and the others are categories."""
        numbers = tuple(name for name, values in columns.items() if values.dtype.kind == "f")
        categories = tuple(name for name in columns if name not in numbers)
        return cls(Layout((*columns, target), target, numbers, categories, has_amounts=True), columns, amounts=amounts)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @property
    def is_empty(self) -> np.ndarray:
        """Which rows have nothing but gaps."""
        return np.all([gaps_in(values) for values in self.columns.values()], axis=0)

    def part(self, rows: slice | np.ndarray) -> "Measurements":
        """Some of the rows, without their labels."""
        return Measurements(self.layout, {name: values[rows] for name, values in self.columns.items()})

    def cells(self, row: int) -> dict[str, str]:
        """One row in words, by column."""

        def written(value: float | str) -> str:
            if isinstance(value, str):
                return value or "missing"
            return "missing" if np.isnan(value) else in_digits(value)

        return {name: written(values[row]) for name, values in self.columns.items()}

    def derived(self, key: Hashable, build: Callable[[], Built]) -> Built:
        """A matrix or a score made from this table. The last few are kept, and are freed with it."""
        return self._derived.get(key, build)

    def score(self, key: Hashable, build: Callable[[], Built]) -> Built:
        """`derived`, for what is small and slow to find. That of a built-in table is kept for later runs too."""
        return self.derived(key, lambda: on_disk((self.fingerprint, key), build, "tables") if self.builtin else build())

    @cached_property
    def balance(self) -> dict[str, int]:
        """Rows per label, by label."""
        return dict(sorted(Counter(self.labels or ()).items()))

    @cached_property
    def different_values(self) -> dict[str, int]:
        """How many each column has. A gap counts as one."""
        return {
            name: len(np.unique(values) if name in self.layout.numbers else set(values))
            for name, values in self.columns.items()
        }

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the content, whatever file it came from."""
        digest = hashlib.sha256(repr((self.test and self.test.fingerprint, self.labels)).encode())
        if self.amounts is not None:
            digest.update(self.amounts.tobytes())
        for name, values in self.columns.items():
            digest.update(repr(name).encode())
            digest.update(values.tobytes() if name in self.layout.numbers else repr(values.tolist()).encode())
        return digest.hexdigest()[:16]
