"""Traces in a table: a whole trace in each row, or an event log with one input and its output in each row."""

from collections.abc import Sequence

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import Cell, Number, cell_text, looks_categorical, looks_numeric
from engines.files.options import NO_COLUMN
from engines.files.report import Report, Role
from engines.files.table import SAMPLE_ROWS, Table
from engines.fsm.event_order import Rows, in_order
from engines.fsm.symbols import WrittenPair, check_symbol_count, cut_all, to_traces, typed_cell
from engines.fsm.trace_columns import TraceColumns, TraceOptions, choose_columns
from engines.fsm.traces import Place, Symbols, Trace, check_pair

PlacedTraces = tuple[list[Trace], list[Place]]


def traces_in_table(table: Table, options: TraceOptions, report: Report, is_json: bool) -> PlacedTraces:
    """In JSON a string is exactly its characters, spaces included. Elsewhere text is read as typed."""
    if not len(table):
        return [], []
    check_symbol_count(table.file, len(table))
    columns = choose_columns(table, options)
    if table.spilled:
        where = table.where(min(table.spilled))
        raise InputError(f"{where} has more cells than there are columns. Put quotes around cells with commas.")
    symbols = "character" if is_json and options.symbols == "auto" else options.symbols
    roles = dict.fromkeys(columns.input, Role.INPUT) | dict.fromkeys(columns.output, Role.OUTPUT)

    if len(columns.input) > 1:
        report.note(f"the columns {table.listed(columns.input)} together form the input", len(table))

    if options.session_column or _is_event_log(table, columns, symbols):
        roles |= dict.fromkeys(columns.order, Role.ORDER) | dict.fromkeys(columns.session, Role.SESSION)
        table.describe(roles, report)
        report.format += ", an event per row"
        return _from_events(table, columns, options)
    table.describe(dict.fromkeys(columns.session, Role.ID) | roles, report)
    return _from_rows(table, columns, symbols, is_json)


def _place(table: Table, columns: TraceColumns, row: int) -> Place:
    name = " ".join(cell_text(table.columns[column][row]) for column in columns.session)
    return Place(table.file, table.lines[row], name or None)


def _joined(parts: Sequence[str]) -> str:
    """The one symbol that several columns form, such as `0+1`."""
    return "+".join(parts)


def _is_event_log(table: Table, columns: TraceColumns, symbols: str) -> bool:
    """Whether each row is one step of a longer trace.

    Its cells must be single symbols, and something must link the rows: sessions that repeat,
    a column of times, or an input whose output depends on what came before.
    """
    inputs, outputs = table.columns[columns.input[0]], table.columns[columns.output[0]]
    pairs = [
        WrittenPair(typed_cell(given), typed_cell(expected), Place(), "")
        for given, expected in zip(inputs[:SAMPLE_ROWS], outputs, strict=False)
    ]
    if any(isinstance(cell, tuple) for pair in pairs for cell in (pair.input, pair.output)):
        return False
    cut = list(cut_all(pairs, symbols))
    misfits = [trace for trace in cut if len(trace.input) != len(trace.output)]
    lengths = {len(trace.input) for trace in cut}
    # A slip makes one row misfit. Events such as push,tea make half the rows misfit, or the same row many times.
    are_events = max(lengths) <= 1 or 2 * len(misfits) >= len(cut) or len(set(misfits)) < len(misfits)
    # A few words can fit their outputs by chance, but not in many different lengths.
    sample = table.sample(columns.input[0])
    are_few_words = looks_categorical(sample) and not looks_numeric(sample) and (bool(misfits) or len(lengths) <= 2)

    sessions = list(zip(*map(table.texts, columns.session), strict=True))
    rows_are_linked = len(set(sessions)) < len(sessions) if columns.session else bool(columns.order)
    if rows_are_linked:
        return are_events or are_few_words
    return are_events and _has_memory(table, columns)


def _has_memory(table: Table, columns: TraceColumns) -> bool:
    """Whether some input has different outputs, which traces of one step could never show."""
    inputs, outputs = _event_symbols(table, columns.input), _event_symbols(table, columns.output)
    return len(set(zip(inputs, outputs, strict=True))) > len(set(inputs))


def _from_rows(table: Table, columns: TraceColumns, symbols: str, is_json: bool) -> PlacedTraces:
    """Several columns on one side are each cut, and then joined symbol by symbol."""
    places = [_place(table, columns, row) for row in range(len(table))]

    def cells(column: int) -> list[Cell]:
        for row, cell in enumerate(table.columns[column]):
            if isinstance(cell, Number):
                raise InputError(
                    f"{table.where(row)} holds a number, which loses leading zeros. Store the traces as text, "
                    "or choose the session column if each row is one event."
                )
        return table.columns[column] if is_json else [typed_cell(cell) for cell in table.columns[column]]

    def cut(input_column: int, output_column: int) -> list[Trace]:
        rows = enumerate(zip(cells(input_column), cells(output_column), strict=True))
        pairs = [WrittenPair(given, expected, places[row], table.where(row)) for row, (given, expected) in rows]
        return to_traces(pairs, symbols)

    if len(columns.input) == len(columns.output) == 1:
        return cut(columns.input[0], columns.output[0]), places
    inputs = [[trace.input for trace in cut(column, columns.output[0])] for column in columns.input]
    outputs = [[trace.output for trace in cut(columns.input[0], column)] for column in columns.output]
    return list(map(Trace, _side_by_side(inputs), _side_by_side(outputs))), places


def _side_by_side(columns: Sequence[Sequence[Symbols]]) -> list[Symbols]:
    return [tuple(map(_joined, zip(*row, strict=True))) for row in zip(*columns, strict=True)]


def _event_symbols(table: Table, columns: Sequence[int]) -> list[str]:
    cells = [[cell_text(typed_cell(cell)) for cell in table.columns[column]] for column in columns]
    return [_joined(parts) for parts in zip(*cells, strict=True)]


def _from_events(table: Table, columns: TraceColumns, options: TraceOptions) -> PlacedTraces:
    for column in columns.input + columns.output + columns.session:
        if "" in (texts := table.texts(column)):
            raise InputError(
                f"{table.where(texts.index(''))} has nothing in {table.listed([column])}, which every event needs. "
                "Fill it in, with a word such as 'none' if nothing happened, or remove the row."
            )
    sessions = _sessions(table, columns, options)
    if columns.order:
        sessions = in_order(sessions, table, columns.order)
    inputs, outputs = _event_symbols(table, columns.input), _event_symbols(table, columns.output)
    traces, places = [], []
    for rows in sessions:
        trace = Trace(tuple(inputs[row] for row in rows), tuple(outputs[row] for row in rows))
        check_pair(trace.input, trace.output, f"The session at {table.where(rows[0])}")
        traces.append(trace)
        places.append(_place(table, columns, rows[0]))
    return traces, places


def _sessions(table: Table, columns: TraceColumns, options: TraceOptions) -> list[Rows]:
    """The rows of each session, in order of first appearance."""
    everything = list(range(len(table)))
    if options.session_column == NO_COLUMN:
        return [everything]
    grouped: dict[tuple[str, ...], Rows] = {}
    for row, session in enumerate(zip(*map(table.texts, columns.session), strict=True)):
        grouped.setdefault(session, []).append(row)
    if options.session_column or 0 < len(grouped) < len(table):
        return list(grouped.values())

    used = columns.input + columns.output + columns.order + columns.session
    others = [column for column in range(len(table.names)) if column not in used]
    if repeating := [column for column in others if 1 < len(set(table.texts(column))) < len(table)]:
        raise InputError(
            f"{table.file} looks like a log with one event in each row. Choose the session column from "
            f"{table.listed(repeating)}, or {NO_COLUMN} if it is all one session."
        )
    if columns.order and columns.order == table.named(names.STEP)[:1]:
        return _split_where_steps_restart(table.texts(columns.order[0]))
    return [everything]


def _split_where_steps_restart(steps: Sequence[str]) -> list[Rows]:
    sessions: list[Rows] = []
    for row, step in enumerate(steps):
        if not sessions or (step == steps[0] and looks_numeric([step])):
            sessions.append([])
        sessions[-1].append(row)
    return sessions
