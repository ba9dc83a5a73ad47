"""A table: named columns of equal length, from a file of any format."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import Self

import numpy as np
import pyarrow as pa

from engines import limits
from engines.errors import InputError
from engines.files.cells import Row, plain_name, to_text
from engines.files.column import Column
from engines.files.options import NO_COLUMN
from engines.files.report import PREVIEW_CHARACTERS, PREVIEW_ROWS, Report, Role
from engines.wording import quoted

_BATCH_ROWS = 2000
_PREVIEW_CELLS = 20_000


def check_shape(name: str, rows: int, columns: int) -> None:
    """Refuse a table that is over a limit."""
    if columns > limits.COLUMNS:
        raise InputError(f"{name} has more than {limits.COLUMNS:,} columns. Keep only those you need.")
    limits.check_reading(name, 0, cells=rows * columns, rows=rows)


def find_columns(names: Sequence[str], wanted: str, file: str) -> list[int]:
    """The columns that an option asks for, by name or by number from 1. Commas part several."""
    if wanted in ("", NO_COLUMN):
        return []
    if wanted in names:
        return [names.index(wanted)]
    alike = [place for place, name in enumerate(names) if plain_name(name) == plain_name(wanted)]
    if len(alike) == 1:
        return alike
    if wanted.isdecimal() and 1 <= int(wanted[:9]) <= len(names):
        return [int(wanted) - 1]
    if "," in wanted:
        return [place for part in wanted.split(",") for place in find_columns(names, part.strip(), file)]
    raise InputError(
        f"{file} has no single column {wanted!r}. Choose from: {quoted(name[:40] for name in names[:30])}."
    )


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
        kept: list[Row] = []
        width = 0
        while batch := list(islice(rows, _BATCH_ROWS)):
            kept += batch
            width = max(width, *(len(row.cells) for row in batch))
            check_shape(file, len(kept), width)
        columns = []
        for name, values in zip_longest(names or (), zip_longest(*(row.cells for row in kept)), fillvalue=()):
            types = set(map(type, values))
            cells = pa.array(map(to_text, values), pa.string())
            columns.append(Column(str(name or ""), cells, None, bool(types & {int, float}), list in types))
        return cls(file, columns, np.array([row.line for row in kept], int), has_header=names is not None)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> list[str]:
        """The columns' names."""
        return [column.name for column in self.columns]

    def take(self, rows: np.ndarray) -> Self:
        """Only these rows."""
        columns = [replace(column, cells=column.cells.take(rows)) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows])

    def rows(self, rows: np.ndarray) -> list[list[str]]:
        """These rows' cells. A short row stays short."""
        columns = [column.cells.take(rows).to_pylist() for column in self.columns]
        return [[cell for cell in cells if cell is not None] for cells in zip(*columns, strict=True)]

    def where(self, row: int) -> str:
        """A row's place, to start a message with."""
        return f"{self.file}, row {self.lines[row]}"

    def named(self, names: Iterable[str]) -> list[Column]:
        """The columns that have one of these plain names, in the order of `names`."""
        return [column for name in names for column in self.columns if column.plain_name == name]

    def find(self, wanted: str) -> list[Column]:
        """The columns that an option asks for."""
        return [self.columns[place] for place in find_columns(self.names, wanted, self.file)]

    def describe(self, roles: Mapping[Column, Role], report: Report, reasons: Mapping[Column, str]) -> None:
        """Put the columns and the first rows in the report, unless an earlier table is there.

        `roles` has the columns that are used, and `reasons` why the others are not.
        """
        if report.columns:
            return
        report.columns, report.has_header = tuple(self.names), self.has_header
        report.separator = self.separator if len(self.columns) > 1 else ""
        report.roles = tuple(roles.get(column, Role.UNUSED) for column in self.columns)
        report.left_out = {column.name: reasons[column] for column in self.columns if column in reasons}
        height = min(PREVIEW_ROWS, _PREVIEW_CELLS // max(len(self.columns), 1))
        first = zip(*(column.cells[:height].to_pylist() for column in self.columns), strict=True)
        report.first_rows = tuple(
            Row(int(line), tuple(cell.strip()[:PREVIEW_CHARACTERS] for cell in cells))
            for line, cells in zip(self.lines, first, strict=False)
        )


def listed(columns: Iterable[Column]) -> str:
    """Columns' names for a message."""
    return quoted(column.name[:40] for column in islice(columns, 30))


def stacked(tables: Sequence[Table]) -> Table:
    """Tables with the same columns, one under the other."""
    first, *others = tables
    for other in others:
        if other.names != first.names:
            raise InputError(f"{other.file} has other columns than {first.file}. Give tables with the same columns.")
    if not others:
        return first
    check_shape(first.file, sum(map(len, tables)), len(first.columns))
    columns = [
        replace(parts[0], cells=pa.concat_arrays([part.cells for part in parts]))
        for parts in zip(*(table.columns for table in tables), strict=True)
    ]
    return replace(first, columns=columns, lines=np.concatenate([table.lines for table in tables]))
