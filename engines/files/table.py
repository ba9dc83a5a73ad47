"""A table held in columns, and building one from the rows of any format."""

from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from engines import limits
from engines.errors import InputError
from engines.files.cells import Cell, Row, cell_text, filled_width, plain_name
from engines.files.header import find_header, usual_width
from engines.files.report import PREVIEW_CHARACTERS, PREVIEW_ROWS, Report, Role

SAMPLE_ROWS = 2000  # enough to tell what a column holds


@dataclass
class Grid:
    """A file's rows, read one at a time, before any is taken for a header.

    Formats with keys give `names`. The list grows if later rows bring new keys.
    """

    file: str
    rows: Iterator[Row]
    names: list[str] | None = None
    separator: str = ""

    def peek(self) -> list[Row]:
        """The first rows that hold something. They are still to come from `rows`."""
        first = list(islice(self.rows, SAMPLE_ROWS))
        while first and not any(filled_width(row.cells) for row in first[-SAMPLE_ROWS:]):
            more = list(islice(self.rows, SAMPLE_ROWS))
            if not more:
                break
            first += more
            limits.check_reading(self.file, 0, rows=len(first))
        self.rows = chain(first, self.rows)
        return [row for row in first if filled_width(row.cells)]


@dataclass
class Table:
    """Named columns of equal length. Rows and columns are indexed from 0, while `lines` count from 1."""

    file: str
    names: list[str]
    has_header: bool
    separator: str = ""
    columns: list[list[Cell]] = field(default_factory=list)
    lines: array = field(default_factory=lambda: array("I"))
    spilled: dict[int, Sequence[Cell]] = field(default_factory=dict)  # row → its cells past the last column

    def __len__(self) -> int:
        return len(self.lines)

    def texts(self, column: int) -> list[str]:
        """A whole column as text."""
        return [cell_text(cell) for cell in self.columns[column]]

    def sample(self, column: int) -> list[str]:
        """Some of a column's texts, spread over all its rows. Spilled rows mislead, so others are preferred."""
        rows: Sequence[int] = range(0, len(self), max(len(self) // SAMPLE_ROWS, 1))
        rows = [row for row in rows if row not in self.spilled] or rows
        return [cell_text(self.columns[column][row]) for row in rows]

    def where(self, row: int) -> str:
        """A row's place, to start a message with."""
        return f"{self.file}, row {self.lines[row]}"

    def listed(self, columns: Iterable[int] | None = None) -> str:
        """Column names for a message: these, or all."""
        names = self.names if columns is None else [self.names[column] for column in columns]
        return ", ".join(repr(name[:40]) for name in names[:20])

    def named(self, names: Iterable[str]) -> list[int]:
        """The columns that have one of these plain names, in the order of `names`."""
        own = [plain_name(name) for name in self.names]
        return [column for name in names for column in range(len(own)) if own[column] == name]

    def find(self, wanted: str) -> list[int]:
        """The columns that a user asked for by name or by number from 1. Commas part several."""
        exact = [column for column, name in enumerate(self.names) if name == wanted]
        for matches in (exact, self.named([plain_name(wanted)])):
            if len(matches) == 1:
                return matches
        if wanted.isdecimal() and 1 <= int(wanted[:9]) <= len(self.names):
            return [int(wanted) - 1]
        if "," in wanted:
            return [column for part in wanted.split(",") for column in self.find(part.strip())]
        raise InputError(f"{self.file} has no single column {wanted!r}. Choose from: {self.listed()}.")

    def rejoin_spilled(self, column: int) -> int:
        """Take it that the separators too many were part of this column's text. Returns how many rows had any."""
        if not self.separator:
            return 0
        for row, extra in self.spilled.items():
            cells = [*(cells[row] for cells in self.columns), *extra]
            end = column + len(extra) + 1
            cells[column:end] = [self.separator.join(map(str, cells[column:end]))]
            for target, cell in zip(self.columns, cells, strict=True):
                target[row] = cell
        count = len(self.spilled)
        self.spilled.clear()
        return count

    def describe(self, roles: Mapping[int, Role], report: Report) -> None:
        """Put the columns, their roles and the first rows in the report, unless an earlier table is there."""
        if report.columns:
            return
        report.columns, report.has_header = tuple(self.names), self.has_header
        report.separator = self.separator if len(self.names) > 1 else ""
        report.roles = tuple(roles.get(column, Role.UNUSED) for column in range(len(self.names)))
        report.first_rows = tuple(
            Row(line, tuple(cell_text(cells[row])[:PREVIEW_CHARACTERS] for cells in self.columns))
            for row, line in enumerate(self.lines[:PREVIEW_ROWS])
        )

    def extend(self, rows: Sequence[Row]) -> None:
        """Add rows, and refuse the table once it is over a limit. Short rows are filled with empty cells."""
        width, height = len(self.names), len(self) + len(rows)
        if width > limits.COLUMNS:
            raise InputError(f"{self.file} has more than {limits.COLUMNS:,} columns. Keep only those you need.")
        limits.check_reading(self.file, 0, cells=width * height, rows=height)
        self.columns += [[""] * len(self) for _ in range(width - len(self.columns))]
        for row, (_, cells) in enumerate(rows, start=len(self)):
            if len(cells) > width and (filled := filled_width(cells)) > width:
                self.spilled[row] = cells[width:filled]
        for column, target in enumerate(self.columns):
            target += [cells[column] if column < len(cells) else "" for _, cells in rows]
        self.lines.extend(row.line for row in rows)


def to_table(
    grid: Grid,
    familiar: Collection[str],
    report: Report,
    header: str = "auto",
    keep_empty: bool = False,
    most_rows: int | None = None,
) -> Table:
    """Find the header, given the column names that the caller knows, and read the rows under it.

    Titles, empty rows and repeated headers are skipped and reported. With `keep_empty`,
    every row under the header stays, so that results line up with the file. Reading stops after `most_rows`.
    """
    heading = None
    if grid.names is None:
        first = grid.peek()
        index = find_header(first, familiar, header)
        heading = None if index is None else first[index]
        body = first if index is None else first[index + 1 :]
        table = Table(grid.file, _names(heading, body, grid.separator), heading is not None, grid.separator)
    else:
        table = Table(grid.file, grid.names, has_header=True)
    rows = islice(_data_rows(grid, heading, report, keep_empty), most_rows)
    table.extend([])
    while batch := list(islice(rows, SAMPLE_ROWS)):
        table.extend(batch)
    return table


def _names(heading: Row | None, body: Sequence[Row], separator: str) -> list[str]:
    """The header's names. A column that has none is named by its number."""
    width = usual_width(body)
    names = []
    if heading:
        names = [cell_text(cell) for cell in heading.cells[: filled_width(heading.cells)]]
        if separator:  # cells past the header's last are text that spilled, not columns
            width = min(width, len(heading.cells))
    names += [""] * (max(width, 1) - len(names))
    return [name or f"column {number}" for number, name in enumerate(names, start=1)]


def _data_rows(grid: Grid, heading: Row | None, report: Report, keep_empty: bool) -> Iterator[Row]:
    header_line = heading.line if heading else 0
    names = [cell_text(cell).casefold() for cell in heading.cells] if heading else []
    for count, row in enumerate(grid.rows):
        line, cells = row
        first = cell_text(cells[0]) if cells else ""
        if line == header_line:
            continue
        if not first and not filled_width(cells):
            reason = "empty row"
        elif line < header_line:
            reason = "title above the header"
        elif names and first.casefold() == names[0] and [cell_text(cell).casefold() for cell in cells] == names:
            reason = "repeated header"
        else:
            yield row
            continue
        if keep_empty and line > header_line:
            yield Row(line, ())
        else:
            report.skip(grid.file, line, reason)
            limits.check_reading(grid.file, 0, rows=count // 2)  # a blank line may follow every row
