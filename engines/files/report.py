"""How an upload was read: what a person needs to see before trusting it."""

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from engines.files.cells import Row

PREVIEW_ROWS = 100
PREVIEW_CHARACTERS = 500  # of one cell

_SEPARATOR_WORDS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}


class Role(StrEnum):
    """What a column is used for."""

    TEXT = "text"
    LABEL = "label"
    INPUT = "input"
    OUTPUT = "output"
    SESSION = "session"
    ORDER = "order"
    NUMBER = "number"
    CATEGORY = "category"
    ID = "id"
    UNUSED = "unused"


class Skipped(NamedTuple):
    """A row that was left out. `line` is None where a whole file was."""

    file: str
    line: int | None
    reason: str


@dataclass(kw_only=True)
class Report:
    """Readers fill this in as they go. The columns and first rows are those of the first file that has any."""

    format: str = ""
    encoding: str = ""
    separator: str = ""
    has_header: bool = False
    columns: tuple[str, ...] = ()  # empty unless the data is a table
    roles: tuple[Role, ...] = ()  # one for each column
    first_rows: tuple[Row, ...] = ()
    notes: Counter[str] = field(default_factory=Counter)  # what happened → to how many rows
    _skipped_lines: dict[tuple[str, str], array] = field(default_factory=dict, repr=False)  # by file and reason

    def note(self, what: str, rows: int = 1) -> None:
        """Record something that was done to rows which were kept."""
        if rows:
            self.notes[what] += rows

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
        """How many items `skipped` gives."""
        return sum(map(len, self._skipped_lines.values()))

    def columns_used_as(self, role: Role) -> str:
        """The names of the columns that have a role, as its option takes them."""
        return ", ".join(name for name, used_as in zip(self.columns, self.roles, strict=True) if used_as == role)

    @property
    def choices(self) -> str:
        """Every choice that was made in reading, in one line."""
        chosen = {
            "Format": self.format,
            "Encoding": self.encoding,
            "Separator": _SEPARATOR_WORDS.get(self.separator, self.separator),
            "Header row": ("yes" if self.has_header else "no") if self.columns else "",
        }
        chosen |= {f"{role.capitalize()} column": self.columns_used_as(role) for role in Role if role != Role.UNUSED}
        return " ".join(f"{name}: {value}." for name, value in chosen.items() if value)
