"""Traces from a log: a table in which each row is one event."""

from collections.abc import Sequence

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import cell_text, tidy
from engines.files.column import Column
from engines.files.table import Table
from engines.fsm.event_order import Rows, in_order
from engines.fsm.symbols import UNKNOWN, Found, WrittenPair, joined, typed_cell
from engines.fsm.trace_columns import LABEL_NAMES, TraceColumns, TraceOptions, check_session
from engines.fsm.traces import Place, Trace, check_pair


def event_symbols(columns: Sequence[Column], unknown: Sequence[str] = ()) -> list[str | None]:
    """Each row's symbol; None where a part of it is one of the `unknown` marks."""
    cells = [[tidy(cell_text(typed_cell(cell))) for cell in column.values()] for column in columns]
    return [joined([None if part in unknown else part for part in parts]) for parts in zip(*cells, strict=True)]


def places_of(table: Table, columns: TraceColumns) -> list[Place]:
    """Where a user will find each row again."""
    ids = event_symbols(columns.session) or [None] * len(table)
    return [Place(table.file, line, id_ or None) for line, id_ in zip(table.lines.tolist(), ids, strict=True)]


def traces_in_log(table: Table, columns: TraceColumns, options: TraceOptions) -> Found:
    """A trace for each session, or a labelled string if each session has one label."""
    if not options.session_column:
        check_session(table, columns)
    for column in columns.input + columns.session:
        if "" in (texts := column.texts()):
            raise InputError(
                f"{table.where(texts.index(''))} has nothing in {column.name!r}, which every event needs. "
                "Fill it in, with a word such as 'none' if nothing happened, or remove the row."
            )
    sessions = _sessions(table, columns, options)
    if columns.order:
        sessions = in_order(sessions, table, columns.order)
    inputs = list(map(str, event_symbols(columns.input)))
    outputs = event_symbols(columns.output, unknown=("",) if UNKNOWN in inputs else ("", UNKNOWN))
    traces = [Trace(tuple(inputs[row] for row in rows), tuple(outputs[row] for row in rows)) for rows in sessions]
    row_places = places_of(table, columns)
    places = [row_places[rows[0]] for rows in sessions]
    wheres = [f"The session at {table.where(rows[0])}" for rows in sessions]

    labels = [set(filter(None, trace.output)) for trace in traces]
    may_be_labels = options.outputs == "labels" or (
        options.outputs == "auto" and columns.output[0].plain_name in LABEL_NAMES
    )
    if may_be_labels and all(len(said) == 1 for said in labels):
        strings = (trace.input for trace in traces)
        return Found(labelled=list(map(WrittenPair, strings, map(min, labels), places, wheres)))
    for trace, said, where in zip(traces, labels, wheres, strict=True):
        if options.outputs == "labels" and len(said) != 1:
            raise InputError(f"{where} needs exactly one label.")
        check_pair(trace.input, trace.output, where)
    return Found(traces, places)


def _sessions(table: Table, columns: TraceColumns, options: TraceOptions) -> list[Rows]:
    """The rows of each session, in order of first appearance. With no sessions, steps that start again start one."""
    grouped: dict[str | None, Rows] = {}
    for row, session in enumerate(event_symbols(columns.session)):
        grouped.setdefault(session, []).append(row)
    if grouped and (options.session_column or len(grouped) < len(table)):
        return list(grouped.values())
    columns.session = []  # it numbered the events
    starts = [0]
    if not options.session_column and columns.order and columns.order[0].plain_name in names.STEP:
        steps = columns.order[0].numbers
        starts = [row for row in range(len(table)) if row == 0 or steps[row] == steps[0]]
    return [list(range(start, end)) for start, end in zip(starts, [*starts[1:], len(table)], strict=True)]
