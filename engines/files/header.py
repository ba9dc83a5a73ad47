"""From all of a file's rows to its data: the header names the columns, and titles and empty rows are skipped."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engines.errors import InputError
from engines.files.cells import filled_width, looks_categorical, most, plain_name
from engines.files.report import Report, Role
from engines.files.table import Table
from engines.files.values import GAPS, is_number, is_time, uses_decimal_comma

Rows = Sequence[Sequence[str]]

_MOST_TITLE_ROWS = 20
_FIRST_CELLS = 10_000  # enough to find the header, and the way in which numbers are written


def with_header(table: Table, familiar: Collection[str], header: str, report: Report, keep_empty: bool) -> Table:
    """The rows under the header, given the column names that the caller knows. What is skipped is reported.

    With `keep_empty` every row under the header stays, so that results line up with the file.
    """
    is_empty = _rows_equal(table, [""] * len(table.columns))
    first = np.flatnonzero(~is_empty)[: max(_FIRST_CELLS // max(len(table.columns), 25), _MOST_TITLE_ROWS + 10)]
    rows, names = table.rows(first), table.names
    skipped = {"empty row": is_empty}
    at = None if table.has_header or header == "no" else _find_header(rows, table.lines[first], familiar, header)
    if at is not None:
        names, rows = [cell.strip() for cell in rows[at]], rows[at + 1 :]
        skipped = {"title above the header": (table.lines < table.lines[first[at]]) & ~is_empty} | skipped
        skipped["repeated header"] = _rows_equal(table, names) & (table.lines > table.lines[first[at]])
    is_under_header = table.lines > (0 if at is None else table.lines[first[at]])
    is_data = is_under_header & ~np.any(list(skipped.values()), axis=0)
    is_kept = is_under_header if keep_empty else is_data
    for reason, is_so in skipped.items():
        for line in table.lines[is_so & ~is_kept].tolist():
            report.skip(table.file, line, reason)

    width = len(names) if table.has_header else _width(table, names if at is not None else None, rows)
    table = _with_spills_rejoined(_only(table, is_kept), width, rows, report)
    cells = (cell.strip() for row in rows for cell in row[:width])
    decimal_comma = uses_decimal_comma(islice(cells, _FIRST_CELLS), table.separator)
    table.has_header = table.has_header or at is not None
    table.columns = [
        replace(column, name=name, cells=column.cells.fill_null(""), decimal_comma=decimal_comma)
        for column, name in zip(table.columns, _different(names, width), strict=True)
    ]
    if at is not None and not names[0]:
        table.columns[0].declared = Role.ID  # as pandas and R write an index
    return table


def _rows_equal(table: Table, cells: Sequence[str]) -> np.ndarray:
    """Which rows start with these cells, whatever their case. Only the rows that may still do so are looked at."""
    rows = np.arange(len(table))
    for column, cell in zip(table.columns, cells, strict=False):
        if not len(rows):
            break
        texts = pc.utf8_trim_whitespace(column.cells.take(rows).fill_null(""))
        rows = rows[np.asarray(pc.equal(pc.ascii_lower(texts), pc.ascii_lower(cell)))]
    return np.isin(np.arange(len(table)), rows)


def _only(table: Table, is_kept: np.ndarray) -> Table:
    """Rows that follow each other to the end are not copied."""
    start = len(table) - int(is_kept.sum())
    if not is_kept[start:].all():
        return table.take(np.flatnonzero(is_kept))
    columns = [replace(column, cells=column.cells[start:]) for column in table.columns]
    return replace(table, columns=columns, lines=table.lines[start:])


def _different(names: Sequence[str], width: int) -> list[str]:
    """A column without a name is known by its number, and so is one whose name is taken."""
    different: dict[str, None] = {}
    for number, name in zip_longest(range(1, width + 1), names[:width]):
        different[f"{name} ({number})" if name in different else name or f"column {number}"] = None
    return list(different)


def _commonest(widths: Iterable[int]) -> tuple[int, int]:
    """How many rows have the commonest width, and that width; in a tie, the larger."""
    return max(((rows, width) for width, rows in Counter(widths).items()), default=(0, 0))


def _width(table: Table, names: Sequence[str] | None, rows: Rows) -> int:
    """How many columns there are. Where a separator made the cells, those past the last are text that spilled."""
    if not table.separator:
        is_filled = [pc.any(pc.not_equal(column.cells, "")).as_py() for column in table.columns]
        return max((number for number, filled in enumerate(is_filled, start=1) if filled), default=0)
    if names is not None:
        return max(filled_width(names), min(_commonest(map(filled_width, rows))[1], len(names)))
    as_cut = _commonest(map(len, rows))
    as_clauses = _commonest(len(_clauses_joined(row, table.separator)) for row in rows)
    return max(as_cut, as_clauses if as_clauses[1] > 1 else as_cut)[1]


def _clauses_joined(row: Sequence[str], separator: str) -> list[str]:
    """Undo the cuts that a space follows: `good,Hot, fresh soup` has two cells."""
    cells: list[str] = []
    for cell in row:
        if cells and cell.startswith((" ", "\xa0")):
            cells[-1] += separator + cell
        else:
            cells.append(cell)
    return cells


def _with_spills_rejoined(table: Table, width: int, first: Rows, report: Report) -> Table:
    """In a row with too many cells, a text's own separators were taken for the table's."""
    columns, beyond = table.columns[:width], replace(table, columns=table.columns[width:])
    is_spilled = ~_rows_equal(beyond, [""] * len(beyond.columns))
    spilled, rejoined = np.flatnonzero(is_spilled), []
    wordy = [at for at in range(width) if spilled.size and most(row[at:] and row[at].count(" ") > 1 for row in first)]
    for row, cells in zip(spilled.tolist(), table.rows(spilled) if spilled.size else (), strict=True):
        cells = cells[: filled_width(cells)]
        joined = _clauses_joined(cells, table.separator)
        if len(joined) != width and wordy:
            start, end = wordy[0], wordy[0] + len(cells) - width + 1
            joined = [*cells[:start], table.separator.join(cells[start:end]), *cells[end:]]
        if len(joined) != width:
            raise InputError(
                f"{table.where(row)} has more cells than the table has columns. "
                f"Put quotes around the cells that hold {table.separator!r}, or choose the separator."
            )
        rejoined.append(joined)
    for column, mended in zip(columns, zip(*rejoined, strict=True), strict=False):
        column.cells = pc.replace_with_mask(column.cells, pa.array(is_spilled), pa.array(mended))
    report.note("text had spilled into further columns and was rejoined", len(rejoined))
    return replace(table, columns=columns)


def _find_header(rows: Rows, lines: np.ndarray, familiar: Collection[str], header: str) -> int | None:
    """The place of the header among the first rows, none of them empty; None if there is no header.

    It is the first row with two familiar names. Otherwise it is the first row as wide as the table,
    if that has one familiar name, or is unlike the rows under it, or if `header` is "yes".
    """
    counts = [len({name for name in map(plain_name, row[:50]) if name in familiar}) for row in rows]

    def is_named(at: int) -> bool:
        """A label such as `review` may be a familiar name too, but then it comes again and again."""
        others = [count for row, count in zip(rows[at + 1 :], counts[at + 1 :], strict=True) if row != rows[at]]
        return counts[at] > 0 and sum(count >= counts[at] for count in others) <= max(len(others) // 8, 1)

    top = range(min(len(rows), _MOST_TITLE_ROWS))
    if (named := next((at for at in top if counts[at] >= 2 and is_named(at)), None)) is not None:
        return named
    _, width = _commonest(map(filled_width, rows))
    gaps = [at for at in top[1:] if lines[at] > lines[at - 1] + 1]
    # No width tells a title from the header of one column, but the only blank line among the first rows does.
    is_titled = width == 1 and not counts[0] and len(gaps) == 1 and gaps[0] <= 3 and " " not in rows[gaps[0]][0]
    for at in top[gaps[0] if is_titled else 0 :]:
        if sum(bool(cell.strip()) for cell in rows[at]) < min(width, 2):
            continue
        if is_named(at):
            return at
        if filled_width(rows[at]) >= width:
            return at if header == "yes" or _stands_apart(rows[at], rows[at + 1 :]) else None
    return None


def _stands_apart(first: Sequence[str], below: Rows) -> bool:
    """Whether more of a row's cells are unlike the cells under them than like them."""
    names = [cell.strip() for cell in first]
    numbered = [str(number) for number in range(len(names))]
    if len(names) > 2 and names in (numbered, ["", *numbered[:-1]]):  # as pandas heads columns that have no names
        return True
    columns = ([row[at].strip() for row in below if at < len(row)] for at in range(len(names)))
    votes = Counter(_is_a_name(name, cells) for name, cells in zip(names[:100], columns, strict=False))
    return len(below) >= 2 and votes[True] > votes[False]


def _is_a_name(name: str, cells: Sequence[str]) -> bool | None:
    """Whether the cell above a column is its name; None if it could be either."""
    known = [cell for cell in cells if cell.casefold() not in GAPS]
    if not known or name.casefold() in GAPS:
        return None
    if name.casefold() in map(str.casefold, known) or is_time(name):
        return False
    if is_number(name):
        return None if name.isdecimal() else False  # a year may name a column
    if most(is_number(cell) or is_time(cell) for cell in known[:20]):
        return True
    words = {word for cell in known for word in cell.split()}
    letters = set("".join(known))
    is_of_known_words = " " in name and set(name.split()) <= words
    if is_of_known_words or (len(letters) <= 4 and set(name) <= letters):
        return False  # one more string of the same few symbols
    is_short_above_sentences = len(name.split()) == 1 and all(len(cell.split()) > 2 for cell in known)
    return True if looks_categorical(known) or is_short_above_sentences else None
