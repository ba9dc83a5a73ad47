"""One column of a table, and the role that its values and its name suggest. Each fact is worked out once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from engines.files import column_names as names
from engines.files.cells import CellValue, as_list_if_written_so, looks_categorical, most, plain_name, tidy
from engines.files.report import Role
from engines.files.values import GAPS, is_number, is_time, to_numbers
from engines.runtime.arrow import pa, pc

SAMPLE_ROWS = 2000  # enough to tell what a column holds


@lru_cache(4)
def _spread(rows: int, count: int) -> np.ndarray:
    """Up to `count` rows in order. They are drawn at random, since every tenth row may be of one class."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, count), replace=False))


@dataclass(eq=False)
class Column:
    """The cells stay text, in Arrow's memory, so that `00101` survives and a cell costs no Python object."""

    name: str
    cells: pa.Array
    declared: Role | None = None  # what the file itself says that it is
    stores_numbers: bool = False  # as Excel, JSON and Parquet can, so that leading zeros may be gone
    stores_lists: bool = False  # which `cells` holds as JSON
    decimal_comma: bool = False
    place: int = 0  # in its table, from 1
    heading: str | None = None  # as the file has it, where `name` may have been made unique or matched to another

    @cached_property
    def plain_name(self) -> str:
        return plain_name(self.name)

    @property
    def is_named_as_id(self) -> bool:
        return self.plain_name in names.ID or self.plain_name.endswith((" id", ".id"))

    def values(self, rows: np.ndarray | None = None) -> list[CellValue]:
        """The cells of these rows, or of all, exactly as the file has them."""
        cells = (self.cells if rows is None else self.cells.take(rows)).to_pylist()
        return [() if cell == "[]" else as_list_if_written_so(cell) for cell in cells] if self.stores_lists else cells

    def texts(self, rows: np.ndarray | None = None) -> list[str]:
        """The same as text, without the spaces at its ends."""
        return [cell.strip() if isinstance(cell, str) else " ".join(cell) for cell in self.values(rows)]

    @cached_property
    def sample(self) -> list[str]:
        """Some texts, from the same rows in every column."""
        return self.texts(_spread(len(self.cells), SAMPLE_ROWS))

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.sample))

    @cached_property
    def is_gap(self) -> np.ndarray:
        """Which cells say that there is no number."""
        return np.asarray(pc.is_in(pc.ascii_lower(pc.utf8_trim_whitespace(self.cells)), pa.array(GAPS)))

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each cell as a number, or NaN."""
        texts = pc.if_else(self.is_gap, None, self.cells) if self.is_gap.any() else self.cells
        return to_numbers(texts, self.decimal_comma and not self.stores_numbers)

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether nine in ten cells are numbers, gaps aside."""
        some = {text[:100].lower() for text in self.texts(_spread(len(self.cells), 20))}.difference(GAPS)
        if len(some) > 1 and not any(map(is_number, some)):
            return False  # so that words are not searched for numbers
        return bool(np.isfinite(self.numbers).sum() >= max(0.9 * (~self.is_gap).sum(), 1))

    @cached_property
    def holds_fractions(self) -> bool:
        return self.holds_numbers and bool((self.numbers % 1 > 0).any())

    @cached_property
    def distinct(self) -> int:
        """How many different values there are, gaps aside: numbers by their value, and words whatever their case."""
        if self.holds_numbers:
            return len(np.unique(self.numbers[np.isfinite(self.numbers)]))
        return len({tidy(text).casefold() for text in self.cells.unique().to_pylist()} - {"", "?"})

    @cached_property
    def role(self) -> Role:
        """A number, category, text, time or id; unused if it is empty."""
        if self.declared == Role.CATEGORY:
            return Role.CATEGORY
        if self.holds_numbers:
            return Role.ID if self.declared or self.is_named_as_id or self._counts_the_rows() else Role.NUMBER
        some = [text for text in dict.fromkeys(self.sample) if text][:50]
        if not some or most(map(is_time, some)):
            return Role.TIME if some else Role.UNUSED
        are_phrases = most(" " in text or not text.isascii() for text in some)
        are_odd_remarks = are_phrases and not most(self.sample)
        if looks_categorical(self.sample) and not (are_odd_remarks or self.is_named_as_id):
            return Role.CATEGORY
        return Role.TEXT if are_phrases and not self.is_named_as_id else Role.ID

    def _counts_the_rows(self) -> bool:
        """Whole numbers, all different, in ten rows or more: they stand first and rise, or chance would repeat one.

        Of n draws from r numbers, none repeats with the chance (1 − 1/r)(1 − 2/r) ⋯ (1 − (n − 1)/r).
        """
        if len(self.cells) < 10 or self.holds_fractions or self.distinct < len(self.cells):
            return False
        chance_of_no_repeat = np.prod(1 - np.arange(len(self.cells)) / (np.ptp(self.numbers) + 1))
        return bool(chance_of_no_repeat < 0.001 or (self.place == 1 and (np.diff(self.numbers) > 0).all()))
