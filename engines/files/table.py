"""A table: named columns of equal length, from a file of any format."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import Self

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.files.cells import Row, plain_name, to_text
from engines.files.column import SAMPLE_ROWS, Column
from engines.files.options import NO_COLUMN, SEPARATOR_NAMES
from engines.files.report import PREVIEW_CHARACTERS, PREVIEW_ROWS, Report, Role
from engines.runtime.arrow import pa
from engines.wording import quoted


def check_shape(name: str, rows: int, columns: int) -> None:
    """Refuse a table that is over a limit."""
    if columns > limits.COLUMNS:
        raise InputError(f"{name} has more than {limits.COLUMNS:,} columns. Keep only those you need.")
    limits.check_reading(name, 0, cells=rows * columns, rows=rows)


def find_columns(names: Sequence[str], wanted: str, file: str) -> list[int]:
    """The columns that an option asks for, by name or by number from 1. Commas part several."""
    if wanted in ("", NO_COLUMN, *names):
        return [place for place, name in enumerate(names) if name == wanted]
    if len(alike := [place for place, name in enumerate(names) if plain_name(name) == plain_name(wanted)]) == 1:
        return alike
    if wanted.isdecimal() and 1 <= int(wanted[:9]) <= len(names):
        return [int(wanted) - 1]
    if "," in wanted:
        return [place for part in wanted.split(",") for place in find_columns(names, part.strip(), file)]
    raise InputError(f"{file} has no single column {wanted!r}. Choose from: {quoted(n[:40] for n in names[:30])}.")


def listed(columns: Iterable[Column]) -> str:
    """Columns' names for a message."""
    return quoted(column.name[:40] for column in islice(columns, 30))


@dataclass
class Table:
    """Until `header.with_header` has seen it, a table may hold titles and a header, and a short row ends in nulls."""

    file: str
    columns: list[Column]
    lines: np.ndarray  # on which each row starts, from 1
    has_header: bool = False
    separator: str = ""

    @classmethod
    def of_rows(cls, file: str, rows: Iterator[Row], names: Sequence[str] | None = None) -> Self:
        """From Python's values. `names` may grow while the rows are read."""
        kept, width, columns = list[Row](), 0, []
        while batch := list(islice(rows, SAMPLE_ROWS)):
            kept += batch
            width = max(width, *(len(row.cells) for row in batch))
            check_shape(file, len(kept), width)
        for name, values in zip_longest(names or (), zip_longest(*(row.cells for row in kept)), fillvalue=""):
            types, cells = set(map(type, values)), pa.array(map(to_text, values), pa.string())
            columns.append(Column(name, cells, stores_numbers=bool(types & {int, float}), stores_lists=list in types))
        return cls(file, columns, np.array([row.line for row in kept], int), has_header=names is not None)

    @classmethod
    def of_texts(cls, file: str, texts: Mapping[str, Sequence[str]], lines: Sequence[int]) -> Self:
        """From columns of text, by name. It is how the lines of a file that is no table are given back."""
        columns = [Column(name, pa.array(cells, pa.string())) for name, cells in texts.items()]
        return cls(file, columns, np.array(lines, int), has_header=True)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def rows(self, rows: np.ndarray) -> list[list[str]]:
        """These rows' cells. A short row stays short."""
        columns = [column.cells.take(rows).to_pylist() for column in self.columns] if len(rows) else []
        return [[cell for cell in cells if cell is not None] for cells in zip(*columns, strict=True)]

    def part(self, rows: np.ndarray) -> Self:
        """A table of only these rows."""
        columns = [replace(column, cells=column.cells.take(rows)) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows])

    def where(self, row: int) -> str:
        """A row's place, to start a message with."""
        return f"{self.file}, row {self.lines[row]}"

    def named(self, names: Iterable[str]) -> list[Column]:
        """The columns that have one of these plain names, in the order of `names`."""
        return [column for name in names for column in self.columns if column.plain_name == name]

    def has_all(self, names: Sequence[str]) -> bool:
        """Whether there are any names, and its header has each, whatever the case and punctuation."""
        return self.has_header and bool(names) and all(self.named([plain_name(name)]) for name in names)

    def find(self, wanted: str) -> list[Column]:
        """The columns that an option asks for."""
        return [self.columns[place] for place in find_columns(self.names, wanted, self.file)]

    def above(self, other: Self) -> Self:
        """This table, and then the rows of another with the same columns."""
        if other.names != self.names:
            raise InputError(f"{other.file} has other columns than {self.file}. Give tables with the same columns.")
        check_shape(self.file, len(self) + len(other), len(self.columns))
        pairs = zip(self.columns, other.columns, strict=True)
        columns = [replace(ours, cells=pa.concat_arrays([ours.cells, theirs.cells])) for ours, theirs in pairs]
        return replace(self, columns=columns, lines=np.concatenate([self.lines, other.lines]))

    def describe(self, roles: Mapping[Column, Role], report: Report, otherwise: str = "") -> None:
        """Put the columns and first rows in the report, unless it has some. `otherwise` says why a column is unused."""
        if report.columns:
            return
        report.columns, report.has_header = tuple(self.names), self.has_header
        report.separator = SEPARATOR_NAMES.get(self.separator, self.separator) if len(self.columns) > 1 else ""
        report.roles = tuple(roles.get(column, Role.UNUSED) for column in self.columns)
        report.left_out = {column.name: otherwise for column in self.columns if column not in roles}
        first = self.rows(np.arange(min(len(self), PREVIEW_ROWS if len(self.columns) < 200 else 10)))
        cut_short = (tuple(cell.strip()[:PREVIEW_CHARACTERS] for cell in cells) for cells in first)
        report.first_rows = tuple(map(Row, self.lines[:PREVIEW_ROWS].tolist(), cut_short))


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of several files, each with its file's name. A column that a file lacks is empty in its rows."""
    if len(tables) == 1:
        return tables[0]
    cells = [{column.name: column.cells for column in table.columns} for table in tables]

    def column(name: str) -> Column:
        parts = (own.get(name, pa.repeat("", len(table))) for own, table in zip(cells, tables, strict=True))
        return Column(name, pa.concat_arrays(list(parts)))

    files = Column("file", pa.concat_arrays([pa.repeat(table.file, len(table)) for table in tables]))
    columns = [files, *map(column, dict.fromkeys(name for own in cells for name in own))]
    return Table(tables[0].file, columns, np.concatenate([table.lines for table in tables]), has_header=True)
