"""Rows of cells from any tabular file, and finding the header among them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from engines.errors import InputError

Cell = str | tuple[str, ...]
_SAMPLE = 2000


class Number(str):
    """A cell that the file stored as a number, so that leading zeros may be gone."""


class Row(NamedTuple):
    line: int
    cells: Sequence[Cell]


@dataclass
class Grid:
    """A file's rows before any of them is taken for a header. Formats with keys give `names`."""

    rows: list[Row]
    names: list[str] | None = None
    delimiter: str = ""
    notes: Counter[str] = field(default_factory=Counter)


def as_text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else " ".join(cell)


def plain_name(cell: Cell) -> str:
    """A header without case, spacing or punctuation at its ends."""
    return re.sub(r"[\s_-]+", " ", as_text(cell)).strip(" \"'#:*").casefold()


def filled_width(row: Row) -> int:
    width = len(row.cells)
    while width and not as_text(row.cells[width - 1]):
        width -= 1
    return width


def looks_categorical(values: Sequence[str]) -> bool:
    """Few, short values, which repeat."""
    filled = [value.casefold() for value in values if value]
    distinct = set(filled)
    repeat = len(distinct) <= len(filled) * (0.75 if len(filled) < 40 else 0.5)
    return bool(filled) and repeat and 2 * len(filled) >= len(values) and sum(map(len, distinct)) <= 50 * len(distinct)


@dataclass
class Table:
    names: list[str]
    has_header: bool
    rows: list[Row]
    delimiter: str
    notes: Counter[str]

    def sample(self, column: int) -> list[str]:
        return _column(self.rows, column)

    def named(self, names: Collection[str]) -> list[int]:
        return [column for column, name in enumerate(self.names) if plain_name(name) in names]

    def find(self, wanted: str, file: str) -> int:
        """A column by name, or by number counting from 1."""
        for matches in (
            [i for i, name in enumerate(self.names) if name == wanted],
            self.named([plain_name(wanted)]),
        ):
            if len(matches) == 1:
                return matches[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.names):
            return int(wanted) - 1
        raise InputError(f"{file} has no single column {wanted!r}. Choose from: {', '.join(self.names[:30])}.")


def _column(rows: Sequence[Row], column: int) -> list[str]:
    spread = rows[:: max(len(rows) // _SAMPLE, 1)]
    return [as_text(row.cells[column]) if column < len(row.cells) else "" for row in spread]


def _stands_apart(first: Row, rest: Sequence[Row]) -> bool:
    """Whether a first row with unfamiliar words is a header: short, and unlike what is under it."""
    cells = [as_text(cell) for cell in first.cells[: filled_width(first)]]
    if len(rest) < 3 or any(len(cell.split()) > 4 or len(cell) > 40 for cell in cells):
        return False
    unlike = []
    for column, cell in enumerate(cells):
        values = _column(rest, column)
        if looks_categorical(values):
            everything = (as_text(row.cells[column]).casefold() for row in rest if column < len(row.cells))
            if cell.casefold() in everything:
                return False
            unlike.append(True)
        else:
            unlike.append(len(cell.split()) == 1 and all(len(value.split()) > 2 for value in values if value))
    return any(unlike)


def _header_row(rows: Sequence[Row], width: int, familiar: Collection[str], header: str) -> int | None:
    def is_familiar(row: Row) -> bool:
        return any(plain_name(cell) in familiar for cell in row.cells)

    if header == "no":
        return None
    full = [at for at, row in enumerate(rows[:20]) if sum(map(bool, map(as_text, row.cells))) >= min(width, 2)]
    for at in full[:8]:
        # A label such as "review" may be a familiar word too, but then it comes again and again.
        recurs = sum(map(is_familiar, rows[at + 1 : at + 200])) > max(len(rows[at + 1 : at + 200]) // 8, 1)
        names = sum(plain_name(cell) in familiar for cell in rows[at].cells)
        if names >= 2 or (names and not recurs and at == full[0]):
            return at
    if full and (header == "yes" or _stands_apart(rows[full[0]], rows[full[0] + 1 :])):
        return full[0]
    return None


def to_table(grid: Grid, familiar: Collection[str], header: str = "auto") -> Table:
    """Find the header, given the column names that the caller knows, and drop what is not data."""
    notes, widths = grid.notes, [filled_width(row) for row in grid.rows]
    rows = [row for row, width in zip(grid.rows, widths, strict=True) if width]
    notes["skipped: empty row"] += len(grid.rows) - len(rows)
    if grid.names is not None:
        return Table(grid.names, True, rows, "", notes)
    width = max(Counter(filter(None, widths)).items(), key=lambda item: (item[1], item[0]), default=(0, 0))[0]
    at = _header_row(rows, width, familiar, header)
    names: list[str] = []
    if at is not None:
        heading = [plain_name(cell) for cell in rows[at].cells]
        names = [as_text(cell) for cell in rows[at].cells[: filled_width(rows[at])]]
        body = [
            row
            for row in rows[at + 1 :]
            if len(row.cells) != len(heading)
            or any(plain_name(a) != b for a, b in zip(row.cells, heading, strict=True))
        ]
        notes["skipped: title above the header"] += at
        notes["skipped: repeated header"] += len(rows) - at - 1 - len(body)
        rows = body
        if grid.delimiter:  # cells past the header's last are text that spilled, not columns
            width = min(width, len(heading))
    names += [""] * (width - len(names))
    names = [name or f"column {number}" for number, name in enumerate(names, start=1)]
    return Table(names, at is not None, rows, grid.delimiter, notes)
