"""Traces from a log: a table in which each row is one event of a session."""

from collections.abc import Sequence

from engines.errors import InputError
from engines.files.cells import Null, cell_text, tidy
from engines.files.column import Column
from engines.files.sessions import check_order_of_file, rows_in_order, session_columns, session_numbers
from engines.files.table import Table
from engines.fsm.model.symbols import UNKNOWN, WrittenPair, joined, typed_cell
from engines.fsm.model.traces import Place
from engines.fsm.reading.trace_columns import TraceColumns, TraceOptions

RowNumbers = list[int]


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
    is_chosen = bool(options.session_column)
    if not is_chosen:
        columns.session = session_columns(table, columns.session, columns.free(table.columns))
    sessions = session_numbers(table, columns.session, columns.order, is_chosen)
    if not (columns.order or options.order_column):
        check_order_of_file(table, sessions, columns.free(table.columns))
    for column in columns.input + columns.session + columns.order[:1]:
        if "" in (texts := column.texts()):
            remedy = "Fill it in, with a word such as 'none' if nothing happened, or remove the row."
            raise InputError(f"{table.where(texts.index(''))} has nothing in {column.name!r}. {remedy}")
    return rows_in_order(table, sessions, columns.order)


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
