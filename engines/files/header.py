"""From all of a file's rows to its data: the header names the columns, and titles and empty rows are skipped."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from engines.errors import InputError
from engines.files.cells import count_familiar, looks_categorical, most
from engines.files.column import Column
from engines.files.report import Report, Role
from engines.files.table import Table
from engines.files.values import GAPS, is_number, is_time, uses_decimal_comma
from engines.runtime.arrow import pa, pc

Rows = Sequence[Sequence[str]]

_MOST_TITLE_ROWS = 20
_FIRST_CELLS = 10_000  # enough to find the header, and the way in which numbers are written


def with_header(table: Table, familiar: Collection[str], header: str, report: Report, keep_empty: bool) -> Table:
    """The rows under the header. With `keep_empty` they all stay, so that results line up with the file."""
    is_empty = _rows_like(len(table), table.columns, [""] * len(table.columns))
    first = np.flatnonzero(~is_empty)[: _MOST_TITLE_ROWS + _FIRST_CELLS // max(len(table.columns), 25)]
    rows, place = table.rows(first), np.arange(len(table))
    names = table.names if table.has_header else []
    start, skipped = 0, {"empty row": is_empty}  # the first row of data, and each reason to skip some rows
    if not table.has_header and (at := _find_header(rows, table.lines[first], familiar, header)) is not None:
        names, rows, start = [cell.strip() for cell in rows[at]], rows[at + 1 :], first[at] + 1
        is_title = (place < first[at]) & ~is_empty
        is_repeated = _rows_like(len(table), table.columns, names, start)
        skipped = {"title above the header": is_title, **skipped, "repeated header": is_repeated}
    is_kept = place >= start
    if not keep_empty:
        is_kept &= ~np.any(list(skipped.values()), axis=0)
    for reason, is_so in skipped.items():
        for line in table.lines[is_so & ~is_kept].tolist():
            report.skip(table.file, line, reason)

    width = _width(table, names, rows)
    _rejoin_spills(table, width, rows, is_kept, report)
    cells = islice((cell.strip() for row in rows for cell in row[:width]), _FIRST_CELLS)
    decimal_comma, columns = uses_decimal_comma(cells, table.separator), dict[str, Column]()
    for number, (column, name) in enumerate(zip(table.columns[:width], names + [""] * width, strict=False), start=1):
        kept = column.cells[start:] if is_kept[start:].all() else column.cells.filter(is_kept)  # seldom a copy
        is_index = bool(names) and number == 1 and not name  # as pandas heads one
        column = replace(column, heading=name if names else None)
        if name in columns:
            name = f"{name} ({number})"
        name = name or f"column {number}"
        columns[name] = replace(column, name=name, cells=kept.fill_null(""), decimal_comma=decimal_comma, place=number)
        if is_index:
            columns[name].declared = Role.ID
    return Table(table.file, list(columns.values()), table.lines[is_kept], bool(names), table.separator)


def _rows_like(height: int, columns: Sequence[Column], cells: Sequence[str], start: int = 0) -> np.ndarray:
    """Which rows from `start` on hold these cells, whatever their case. Only those that still may are looked at."""
    rows = np.arange(start, height)
    for column, cell in zip(columns, cells, strict=False):
        if len(rows):
            texts = pc.utf8_trim_whitespace(column.cells.take(rows).fill_null(""))
            rows = rows[np.asarray(pc.equal(pc.ascii_lower(texts), pc.ascii_lower(cell)))]
    return np.isin(np.arange(height), rows)


def _filled_width(cells: Sequence[str]) -> int:
    """How many cells there are, up to the last that holds something."""
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1].strip()), 0)


def _commonest(widths: Iterable[int]) -> tuple[int, int]:
    """How many rows have the commonest width, and that width; in a tie, the larger."""
    return max(((rows, width) for width, rows in Counter(widths).items()), default=(0, 0))


def _width(table: Table, names: Sequence[str], rows: Rows) -> int:
    """How many columns there are. Where a separator made the cells, those past the last are text that spilled."""
    if not table.separator:
        return _filled_width([pc.max(column.cells).as_py() or column.name for column in table.columns])
    if names:  # a column at the end that has no name counts only if most rows fill it
        _, usual = _commonest(map(_filled_width, rows))
        return max(_filled_width(names), min(usual, len(names)))
    as_cut = _commonest(map(len, rows))
    as_clauses = _commonest(len(_clauses(row, table.separator)) for row in rows)
    _, width = max(as_cut, as_clauses) if as_clauses[1] > 1 else as_cut  # the one on which more rows agree
    return width


def _clauses(row: Sequence[str], separator: str) -> list[str]:
    """Undo the cuts that a space follows: `good,Hot, fresh soup` has two cells."""
    return "\0".join(row).replace("\0 ", f"{separator} ").replace("\0\xa0", f"{separator}\xa0").split("\0")


def _first_wordy_column(rows: Rows, width: int) -> int | None:
    wordy = (at for at in range(width) if most(at < len(row) and row[at].count(" ") > 1 for row in rows))
    return next(wordy, None)


def _rejoin_spills(table: Table, width: int, first: Rows, is_kept: np.ndarray, report: Report) -> None:
    """In a row with too many cells, a text's own separators were taken for the table's."""
    is_spilled = is_kept & ~_rows_like(len(table), table.columns[width:], [""] * len(table.columns))
    spilled, rejoined = np.flatnonzero(is_spilled), []
    text_at = _first_wordy_column(first, width) if spilled.size else None
    for row, cells in zip(spilled.tolist(), table.rows(spilled), strict=True):
        cells = cells[: _filled_width(cells)]
        joined = _clauses(cells, table.separator)
        if len(joined) != width and text_at is not None:
            end = text_at + len(cells) - width + 1
            joined = [*cells[:text_at], table.separator.join(cells[text_at:end]), *cells[end:]]
        if len(joined) != width:
            remedy = f"Put quotes around the cells that hold {table.separator!r}, or choose the separator."
            raise InputError(f"{table.where(row)} has more cells than the table has columns. {remedy}")
        rejoined.append(joined)
    for column, mended in zip(table.columns, zip(*rejoined, strict=True), strict=False):
        column.cells = pc.replace_with_mask(column.cells, pa.array(is_spilled), pa.array(mended))
    report.note("text had spilled into further columns and was rejoined", len(rejoined))


def _find_header(rows: Rows, lines: np.ndarray, familiar: Collection[str], header: str) -> int | None:
    """The place of the header among the first rows, none of them empty; None if there is no header.

    It is the first row with two familiar names. Otherwise it is the first row as wide as the table,
    if that has one familiar name, or is unlike the rows under it, or if `header` is "yes".
    """
    if header == "no":
        return None
    counts = [count_familiar(row, familiar) for row in rows]

    def is_named(at: int) -> bool:
        """A label such as `review` may be a familiar name too, but then it comes again and again."""
        others = [count for row, count in zip(rows[at + 1 :], counts[at + 1 :], strict=True) if row != rows[at]]
        return counts[at] > 0 and sum(count >= counts[at] for count in others) <= max(len(others) // 8, 1)

    top = range(min(len(rows), _MOST_TITLE_ROWS))
    if named := [at for at in top if counts[at] >= 2 and is_named(at)]:
        return named[0]
    _, width = _commonest(map(_filled_width, rows))
    after_blank = [at for at in top[1:] if lines[at] > lines[at - 1] + 1]
    # No width tells a title from the header of one column, but the only blank line among the first rows does.
    may_have_title = width == 1 and not counts[0] and len(after_blank) == 1
    if may_have_title and after_blank[0] <= 3 and " " not in rows[after_blank[0]][0]:
        top = top[after_blank[0] :]
    for at in top:
        is_wide = _filled_width(rows[at]) >= width or is_named(at)
        if is_wide and sum(bool(cell.strip()) for cell in rows[at]) >= min(width, 2):
            return at if is_named(at) or header == "yes" or _stands_apart(rows[at], rows[at + 1 :]) else None
    return None


def _stands_apart(first: Sequence[str], below: Rows) -> bool:
    """Whether more of a row's cells are unlike the cells under them than like them, or are pandas' `0,1,2`."""
    names, numbered = [cell.strip() for cell in first], list(map(str, range(len(first))))
    columns = ([row[at].strip() for row in below if at < len(row)] for at in range(len(names)))
    votes = Counter(map(_is_a_name, names[:100], columns))
    is_numbered = len(names) > 2 and names in (numbered, ["", *numbered[:-1]])
    return len(below) >= 2 and (is_numbered or votes[True] > votes[False])


def _is_a_name(name: str, cells: Sequence[str]) -> bool | None:
    """Whether the cell above a column is its name; None if it could be either."""
    known = [cell for cell in cells if cell.casefold() not in GAPS]
    if not known or name.casefold() in GAPS or (name.isdecimal() and name not in known):  # a year may be a name
        return None
    if name.casefold() in map(str.casefold, known) or is_time(name) or is_number(name):
        return False
    if most(is_number(cell) or is_time(cell) for cell in known[:20]):
        return True
    symbols, letters = set(" ".join(known).split()), set("".join(known))
    if (" " in name and set(name.split()) <= symbols) or (len(letters) <= 4 and set(name) <= letters):
        return False  # one more string of the same few symbols
    is_short_above_sentences = " " not in name and all(len(cell.split()) > 2 for cell in known)
    return True if looks_categorical(known) or is_short_above_sentences else None
