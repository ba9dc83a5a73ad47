"""How an upload was read: what a person needs to see before trusting it."""

import unicodedata
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from engines.files.cells import Row
from engines.wording import counted, quoted, shortened

PREVIEW_ROWS = 100
PREVIEW_CHARACTERS = 500  # of one cell


class Role(StrEnum):
    """What a column is used for."""

    TEXT = "text"
    LABEL = "label"
    INPUT = "input"
    OUTPUT = "output"
    EVENT = "event"
    SESSION = "session"
    ORDER = "order"
    NUMBER = "number"
    CATEGORY = "category"
    TIME = "time"
    ID = "id"
    UNUSED = "unused"


class Skipped(NamedTuple):
    """A row that was left out. `line` is None where a whole file was."""

    file: str
    line: int | None
    reason: str


def in_words(names: Sequence[str]) -> str:
    """Columns by name, or by their number if they are many."""
    return quoted(shortened(name, 40) for name in names) if len(names) <= 12 else counted(len(names), "column")


@dataclass(kw_only=True)
class Report:
    """Readers fill this in as they go. The columns and first rows are those of the first file that has any."""

    format: str = ""
    encoding: str = ""
    separator: str = ""  # by its name
    has_header: bool = False
    columns: tuple[str, ...] = ()  # empty unless the data is a table
    roles: tuple[Role, ...] = ()  # one for each column
    left_out: dict[str, str] = field(default_factory=dict)  # column → why it is not used
    learning: str = ""  # what is learned from what: "'survived' from 'sex', 'age'"
    first_rows: tuple[Row, ...] = ()
    notes: Counter[str] = field(default_factory=Counter)  # what happened → to how many rows
    _skipped_lines: dict[tuple[str, str], array] = field(default_factory=dict, repr=False)  # by file and reason

    def note(self, what: str, rows: int = 1) -> None:
        """Record something that was done to rows which were kept."""
        if rows:
            self.notes[what] += rows

    def note_lookalikes(self, alphabet: Iterable[str], count: Callable[[str], int]) -> None:
        """`Error` beside `error` is probably a slip, but symbols are taken exactly as they are written."""
        first_spelling: dict[str, str] = {}
        for symbol in alphabet:
            plain = unicodedata.normalize("NFKC", symbol).casefold().strip(" .")
            other = first_spelling.setdefault(plain, symbol)
            if other != symbol and len(plain) > 1:
                rarer = min(count(other), count(symbol))
                self.note(f"{other!r} and {symbol!r} look alike, but count as two symbols", rarer)

    def skip(self, file: str, line: int | None, reason: str) -> None:
        """Record a row, or with no line a whole file, that was left out. A row costs four bytes."""
        self.note(f"skipped: {reason}")
        self._skipped_lines.setdefault((file, reason), array("I")).append(line or 0)

    def skipped(self) -> Iterator[Skipped]:
        """Every row that was left out, grouped by file and reason. There may be millions: take what you show."""
        for (file, reason), lines in self._skipped_lines.items():
            yield from (Skipped(file, line or None, reason) for line in lines)

    @property
    def skipped_count(self) -> int:
        return sum(map(len, self._skipped_lines.values()))

    def having(self, role: Role) -> list[str]:
        """The names of the columns that have a role."""
        return [name for name, used_as in zip(self.columns, self.roles, strict=True) if used_as == role]

    @property
    def named_roles(self) -> dict[str, tuple[str, ...]]:
        """Each role's columns, by which another file can be read in the same way. Empty unless a header names them."""
        return {role.value: tuple(self.having(role)) for role in sorted(set(self.roles)) if self.has_header}

    @property
    def account(self) -> str:
        """In one line: what is learned, from what, and what was left out and why."""
        parts = [
            f"{in_words([name for name, why in self.left_out.items() if why == reason])} ({reason})"
            for reason in dict.fromkeys(self.left_out.values())
        ]
        nouns = {reason: "row" if lines[0] else "file" for (_, reason), lines in self._skipped_lines.items()}
        parts += [f"{counted(self.notes[f'skipped: {reason}'], noun)} ({reason})" for reason, noun in nouns.items()]
        return f"Learning {self.learning}." + (f" Left out: {'; '.join(parts)}." if parts else "")

    @property
    def choices(self) -> str:
        """How the bytes became rows, in one line."""
        header = ("yes" if self.has_header else "no") if self.columns else ""
        chosen = {"Format": self.format, "Encoding": self.encoding, "Separator": self.separator, "Header row": header}
        return " ".join(f"{name}: {value}." for name, value in chosen.items() if value)
