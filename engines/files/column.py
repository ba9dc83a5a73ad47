"""One column of a table, and the role that its values and its name suggest. Each fact is worked out once."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engines.files import column_names as names
from engines.files.cells import Cell, as_list_if_written_so, cell_text, looks_categorical, most, plain_name, tidy
from engines.files.report import Role
from engines.files.values import GAPS, is_number, is_time, to_numbers, without_gaps

SAMPLE_ROWS = 2000  # enough to tell what a column holds

_NEARLY_ALL = 0.9
_FEWEST_COUNTED = 10  # fewer rows may be numbered 1, 2, 3 by chance
_SENTENCE_WORDS = 5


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

    @cached_property
    def plain_name(self) -> str:
        """As `column_names` spells them."""
        return plain_name(self.name)

    def values(self, rows: np.ndarray | None = None) -> list[Cell]:
        """The cells of these rows, or of all, exactly as the file has them."""
        cells = (self.cells if rows is None else self.cells.take(rows)).to_pylist()
        if self.stores_lists:
            return [() if cell == "[]" else as_list_if_written_so(cell) for cell in cells]
        return cells

    def texts(self, rows: np.ndarray | None = None) -> list[str]:
        """The same as text, without the spaces at its ends."""
        return [cell_text(cell) for cell in self.values(rows)]

    @cached_property
    def sample(self) -> list[str]:
        """Up to `SAMPLE_ROWS` texts, from the same rows in every column. Long texts are cut short."""
        rows = _spread(len(self.cells), SAMPLE_ROWS)
        if self.stores_lists:
            return self.texts(rows)
        return pc.utf8_slice_codeunits(pc.utf8_trim_whitespace(self.cells.take(rows)), 0, 500).to_pylist()

    @cached_property
    def filled(self) -> list[str]:
        """Those of the sample that are not empty."""
        return list(filter(None, self.sample))

    @cached_property
    def _read_as_numbers(self) -> tuple[np.ndarray, int]:
        known = without_gaps(self.cells)
        return to_numbers(known, self.decimal_comma and not self.stores_numbers), len(known) - known.null_count

    @property
    def numbers(self) -> np.ndarray:
        """Each cell as a number, or NaN."""
        return self._read_as_numbers[0]

    @property
    def stray_words(self) -> int:
        """How many cells are neither numbers nor gaps."""
        numbers, known = self._read_as_numbers
        return known - int(np.isfinite(numbers).sum())

    @cached_property
    def holds_numbers(self) -> bool:
        """Numbers and gaps, the odd remark aside."""
        some = {text[:100].lower() for text in self.texts(_spread(len(self.cells), 20))}.difference(GAPS)
        if len(some) > 1 and not any(map(is_number, some)):
            return False  # so that words are not searched for numbers
        count = int(np.isfinite(self.numbers).sum())
        return count > 0 and count >= _NEARLY_ALL * (count + self.stray_words)

    @cached_property
    def holds_fractions(self) -> bool:
        """Whether it holds numbers, and not only whole ones."""
        return self.holds_numbers and bool((self.numbers % 1 > 0).any())

    @cached_property
    def holds_sentences(self) -> bool:
        """Whether most texts have several words. In a script without spaces, each character counts as one."""

        def words(text: str) -> int:
            return len(text.split()) + sum(character >= "\u2e80" for character in text[:20])

        return self.role != Role.TIME and most(words(text) >= _SENTENCE_WORDS for text in self.filled)

    def categories(self) -> tuple[np.ndarray, np.ndarray]:
        """The different texts, tidied, and each row's place among them."""
        encoded = pc.dictionary_encode(self.cells)
        return np.array([tidy(text) for text in encoded.dictionary.to_pylist()], object), encoded.indices.to_numpy()

    @cached_property
    def distinct(self) -> int:
        """How many different values there are, gaps aside: numbers by their value, and words whatever their case."""
        if self.holds_numbers:
            return len(np.unique(self.numbers[np.isfinite(self.numbers)]))
        return len({text.casefold() for text in self.categories()[0]} - {"", "?"})

    @cached_property
    def role(self) -> Role:
        """A number, category, text, time or id; unused if it is empty."""
        is_named_as_id = self.plain_name in names.ID or self.plain_name.endswith((" id", ".id"))
        if self.declared == Role.CATEGORY:
            return Role.CATEGORY
        if self.holds_numbers:
            return Role.ID if self.declared or is_named_as_id or self._counts_the_rows() else Role.NUMBER
        if not self.filled:
            return Role.UNUSED
        some = list(dict.fromkeys(self.filled))[:50]
        if most(map(is_time, some)):
            return Role.TIME
        are_phrases = most(" " in text or not text.isascii() for text in some)
        are_odd_remarks = are_phrases and not most(self.sample)
        if is_named_as_id:
            return Role.ID
        if looks_categorical(self.filled) and not are_odd_remarks:
            return Role.CATEGORY
        return Role.TEXT if are_phrases else Role.ID

    def _counts_the_rows(self) -> bool:
        """Whole numbers, all different, which leave few out or only rise."""
        rows = len(self.cells)
        if rows < _FEWEST_COUNTED or self.holds_fractions or self.distinct < rows:
            return False
        return bool(np.ptp(self.numbers) < 1.5 * rows or (np.diff(self.numbers) > 0).all())
