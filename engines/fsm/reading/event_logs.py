"""Traces from a log: a table in which each row is one event of a session."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import Null, cell_text, tidy
from engines.files.column import Column
from engines.files.label_choice import column_question
from engines.files.options import NO_COLUMN
from engines.files.questions import PossibleAnswer
from engines.files.report import Role
from engines.files.table import Table, listed
from engines.fsm.model.symbols import UNKNOWN, WrittenPair, joined, typed_cell
from engines.fsm.model.traces import Place
from engines.fsm.reading.trace_columns import TraceColumns, TraceOptions

RowNumbers = list[int]

_CLOCK = re.compile(r"\d\d?:\d")
_REMEDY = f"Write numbers, or times like 2026-01-31 09:30:00, or choose {NO_COLUMN} as the order column."


def event_symbols(columns: Sequence[Column], unknown: Sequence[str] = ()) -> list[str]:
    """Each row's symbol; `Null` where a part of it is one of the `unknown` marks."""

    def parts_in(column: Column) -> list[str]:
        cells = column.values()
        tidied = {cell: tidy(cell_text(typed_cell(cell))) for cell in set(cells)}  # a log repeats few cells
        parts = {cell: Null() if text in unknown else text for cell, text in tidied.items()}
        return list(map(parts.__getitem__, cells))

    if len(columns) == 1:
        return parts_in(columns[0])
    return list(map(joined, zip(*map(parts_in, columns), strict=True)))


def rows_of_sessions(table: Table, columns: TraceColumns, options: TraceOptions) -> list[RowNumbers]:
    """Each session's rows, in the order of its events."""
    sessions = _sessions(table, columns, is_chosen=bool(options.session_column))
    if not (columns.order or options.order_column):
        _check_order_of_file(sessions, table, columns.free(table.columns))
    for column in columns.input + columns.session + columns.order[:1]:
        if "" in (texts := column.texts()):
            remedy = "Fill it in, with a word such as 'none' if nothing happened, or remove the row."
            raise InputError(f"{table.where(texts.index(''))} has nothing in {column.name!r}. {remedy}")
    return _in_order(sessions, table, columns.order)


def sessions_in(table: Table, columns: TraceColumns, options: TraceOptions) -> list[WrittenPair]:
    """Each session's inputs and outputs, in order."""
    sessions = rows_of_sessions(table, columns, options)
    ids = event_symbols(columns.session) or [""] * len(table)
    inputs = event_symbols(columns.input)
    outputs = event_symbols(columns.output, unknown=("",) if UNKNOWN in inputs else ("", UNKNOWN))
    pairs = []
    for rows in sessions:
        given, expected = tuple(inputs[row] for row in rows), tuple(outputs[row] for row in rows)
        place = Place(table.file, int(table.lines[rows[0]]), ids[rows[0]] or None)
        pairs.append(WrittenPair(given, expected, place, f"The session at {table.where(rows[0])}"))
    return pairs


def _sessions(table: Table, columns: TraceColumns, is_chosen: bool) -> list[RowNumbers]:
    """The rows of each session. We ask for its column unless its name leaves no doubt, or no other could be it."""
    if not is_chosen:
        columns.session = [column for column in columns.session if len(set(column.texts())) < len(table)]
        free = [each for each in columns.free(table.columns) if each.role != Role.TIME and not each.holds_fractions]
        others = [each for each in free if 1 < each.distinct < len(table)]
        others.sort(key=lambda each: -min(each.distinct, len(table) / each.distinct))  # many sessions, and long ones
        if others and not any(column.plain_name in names.SESSION for column in columns.session):
            asked = "each row is one event. Which column says what session it is part of?"
            none = PossibleAnswer("session_column", NO_COLUMN, "It is all one session")
            raise column_question(table, asked, "session_column", columns.session + others, none)
    keys: Sequence[object] = event_symbols(columns.session) or [""] * len(table)
    if not (is_chosen or columns.session) and columns.order and columns.order[0].plain_name in names.STEP:
        keys = np.cumsum(columns.order[0].numbers == columns.order[0].numbers[0]).tolist()  # the steps start again
    grouped: dict[object, RowNumbers] = {}
    for row, key in enumerate(keys):
        grouped.setdefault(key, []).append(row)
    return list(grouped.values())


def _check_order_of_file(sessions: list[RowNumbers], table: Table, unused: Sequence[Column]) -> None:
    """Numbers that never repeat within a session may be steps or times. If they give another order, we ask."""

    def could_reorder(numbers: np.ndarray) -> bool:
        could_order = np.isfinite(numbers).all() and all(len(set(numbers[rows])) == len(rows) for rows in sessions)
        return could_order and any((np.diff(numbers[rows]) < 0).any() for rows in sessions)

    if found := [column for column in unused if column.holds_numbers and could_reorder(column.numbers)]:
        none = PossibleAnswer("order_column", NO_COLUMN, "The file has them in order")
        raise column_question(table, "which column puts the events in order?", "order_column", found, none)


def _in_order(sessions: list[RowNumbers], table: Table, columns: Sequence[Column]) -> list[RowNumbers]:
    """A date and a time of day form one time. Other columns of times must agree on the order, or we ask."""
    clocks = [column for column in columns if _CLOCK.match(column.sample[0])]
    dates = [column for column in columns if column.role == Role.TIME and ":" not in column.sample[0]]
    ways = [dates + clocks] if len(clocks) == len(dates) == 1 else [[each] for each in columns if all(each.sample)]
    orders = [_ordered_by(sessions, table, way) for way in ways] or [sessions]
    if any(order != orders[0] for order in orders):
        raise column_question(table, "which column puts the events in order?", "order_column", columns)
    return orders[0]


def _ordered_by(sessions: list[RowNumbers], table: Table, columns: Sequence[Column]) -> list[RowNumbers]:
    """Ties keep the file's order. A date such as 01/02/2026 is read both ways, and is refused if that matters."""
    stamps = [tidy(" ".join(parts)) for parts in zip(*(column.texts() for column in columns), strict=True)]
    if all(stamp.isdecimal() and len(stamp) < 30 for stamp in stamps):
        readings = [np.array(list(map(int, stamps)), object)]  # exact, since nanoseconds are too fine for a float
    else:
        readings = [columns[0].numbers] if np.isfinite(columns[0].numbers[0]) else _as_times(stamps)
    complete = [keys for keys in readings if (keys == keys).all()]  # only NaN differs from itself
    if not complete:
        row = max(int(np.isnan(keys).argmax()) for keys in readings)
        raise InputError(f"{table.where(row)}: cannot tell when {stamps[row][:40]!r} was. {_REMEDY}")
    orders = [[sorted(rows, key=keys.__getitem__) for rows in sessions] for keys in complete]
    if orders[0] != orders[-1]:
        raise InputError(f"{table.file}: in {listed(columns)}, either the day or the month may come first. {_REMEDY}")
    return orders[0]


def _as_times(stamps: Sequence[str]) -> list[np.ndarray]:
    """The stamps' ranks under each format that the first may have, with NaN where one does not fit it."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    day = "2000-01-01 " if _CLOCK.match(stamps[0]) else ""
    stamps = [day + re.sub(r"(?<=:\d\d),(?=\d)", ".", stamp) for stamp in stamps]  # a decimal comma in the seconds
    stamps = [re.sub(r"(?<=/\d{4}):", " ", stamp) for stamp in stamps]  # a web server's colon before the hour

    def ranks(format_: str | None, day_first: bool = False) -> np.ndarray:
        times = pd.to_datetime(stamps, format=format_ or "mixed", dayfirst=day_first, utc=True, errors="coerce")
        return pd.Series(times).rank(method="dense").to_numpy()

    with warnings.catch_warnings(action="ignore"):
        if re.match(r"\d{4}\D", stamps[0]):
            return [ranks("ISO8601"), ranks(guess_datetime_format(stamps[0]))]
        return [ranks(guess_datetime_format(stamps[0], dayfirst=first), first) for first in (False, True)]
