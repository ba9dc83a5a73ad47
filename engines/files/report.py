"""How an upload was read: what a person needs to see before trusting it."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from engines.files.cells import Row
from engines.files.options import SEPARATOR_NAMES
from engines.wording import counted, quoted, shortened

PREVIEW_ROWS = 100
PREVIEW_CHARACTERS = 500  # of one cell

_MOST_NAMED = 12  # columns, in one line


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
    TIME = "time"
    ID = "id"
    UNUSED = "unused"


def in_words(names: Sequence[str]) -> str:
    """Columns by name, or by their number if they are many."""
    return quoted(shortened(name, 40) for name in names) if len(names) <= _MOST_NAMED else counted(len(names), "column")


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
    left_out: dict[str, str] = field(default_factory=dict)  # column → why it is not used
    learning: str = ""  # what is learned from what: "'survived' from 'sex', 'age'"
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

    def having(self, *roles: Role) -> list[str]:
        """The names of the columns that have one of these roles."""
        return [name for name, role in zip(self.columns, self.roles, strict=True) if role in roles]

    def columns_used_as(self, role: Role) -> str:
        """The same as an option takes them."""
        return ", ".join(self.having(role))

    @property
    def account(self) -> str:
        """In one line: what is learned, from what, and what was left out and why."""
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(name)
        left_out = [f"{in_words(names)} ({reason})" for reason, names in by_reason.items()]
        skipped: Counter[tuple[str, str]] = Counter()
        for (_, reason), lines in self._skipped_lines.items():
            skipped["row" if lines[0] else "file", reason] += len(lines)
        left_out += [f"{counted(count, noun)} ({reason})" for (noun, reason), count in skipped.items()]
        return f"Learning {self.learning}." + (f" Left out: {'; '.join(left_out)}." if left_out else "")

    @property
    def choices(self) -> str:
        """Every choice that was made in reading, in one line."""
        chosen = {
            "Format": self.format,
            "Encoding": self.encoding,
            "Separator": SEPARATOR_NAMES.get(self.separator, self.separator),
            "Header row": ("yes" if self.has_header else "no") if self.columns else "",
        }
        chosen |= {f"{role.capitalize()} column": self.columns_used_as(role) for role in Role if role != Role.UNUSED}
        return " ".join(f"{name}: {value}." for name, value in chosen.items() if value)
