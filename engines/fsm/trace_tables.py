"""Traces in a table. Each row is a whole trace, a labelled string, or one event of a log."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import Cell, Number, cell_text, looks_categorical, looks_numeric
from engines.files.labelled_lines import yes_and_no
from engines.files.options import NO_COLUMN
from engines.files.report import Report, Role
from engines.files.table import SAMPLE_ROWS, Table
from engines.fsm.event_order import Rows, in_order
from engines.fsm.symbols import UNKNOWN, WrittenPair, check_symbol_count, cut_all, to_traces, typed_cell
from engines.fsm.trace_columns import LABEL_NAMES, TraceColumns, TraceOptions, choose_columns
from engines.fsm.traces import Answer, Place, Trace, check_pair


class Found(NamedTuple):
    """What one file holds: traces with their places, or else labelled strings, which are cut once all are read."""

    traces: Sequence[Trace] = ()
    places: Sequence[Place] = ()
    labelled: Sequence[WrittenPair] = ()


def traces_in_table(table: Table, options: TraceOptions, report: Report, is_json: bool) -> Found:
    """In JSON a string is exactly its characters, spaces included. Elsewhere text is read as typed."""
    if not len(table):
        return Found()
    check_symbol_count(table.file, len(table))
    if len(set(table.names)) == 2 and table.has_header and yes_and_no(table.names):
        table.describe(dict.fromkeys(range(2), Role.INPUT), report)
        report.format += ", a column for each label"
        return Found(labelled=_labelled_columns(table))
    columns = choose_columns(table, options)
    if table.spilled:
        where = table.where(min(table.spilled))
        raise InputError(f"{where} has more cells than there are columns. Put quotes around cells with commas.")
    symbols = "character" if is_json and options.symbols == "auto" else options.symbols
    roles = dict.fromkeys(columns.input, Role.INPUT) | dict.fromkeys(columns.output, Role.OUTPUT)

    if len(columns.input) > 1:
        report.note(f"the columns {table.listed(columns.input)} together form the input", len(table))

    is_log = bool(options.session_column) or _is_event_log(table, columns, symbols)
    if not options.session_column and _is_labelled(table, columns, symbols, is_log):
        table.describe(dict.fromkeys(columns.session, Role.ID) | roles, report)
        report.format += ", a labelled string per row"
        return Found(labelled=_labelled_rows(table, columns, report))
    if is_log:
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


def _first_pairs(table: Table, columns: TraceColumns) -> list[WrittenPair]:
    inputs, outputs = table.columns[columns.input[0]], table.columns[columns.output[0]]
    return [
        WrittenPair(typed_cell(given), typed_cell(expected), Place(), "")
        for given, expected in zip(inputs[:SAMPLE_ROWS], outputs, strict=False)
    ]


def _rows_are_linked(table: Table, columns: TraceColumns) -> bool:
    sessions = list(zip(*map(table.texts, columns.session), strict=True))
    return len(set(sessions)) < len(sessions) if columns.session else bool(columns.order)


def _is_labelled(table: Table, columns: TraceColumns, symbols: str, may_be_log: bool) -> bool:
    """Whether each row is a whole string with one label, and neither an event nor a trace with an output per symbol."""
    if len(columns.input) > 1 or len(columns.output) > 1:
        return False
    is_named = columns.output[0] in table.named(LABEL_NAMES)
    is_linked = _rows_are_linked(table, columns) and not is_named
    if may_be_log and (is_linked or _are_few_events(table.sample(columns.input[0]))):
        return False
    pairs = [pair for pair in _first_pairs(table, columns) if pair.output]
    labels = [cell_text(pair.output) for pair in pairs]
    if any(isinstance(pair.output, tuple) and (len(pair.output) > 1 or not is_named) for pair in pairs):
        return False
    if is_named and any(isinstance(cell, tuple) for pair in pairs for cell in (pair.input, pair.output)):
        return True
    if not pairs or (yes_and_no(labels) and max(map(len, labels)) > 1):
        return bool(pairs)
    are_single = max(map(len, labels)) == 1
    if are_single and (is_named or all(isinstance(pair.output, Number) for pair in pairs)):
        return True
    fits = _has_output_per_symbol(list(cut_all(pairs, symbols)))
    if is_named:
        return not fits or looks_categorical(labels)
    classes = len(set(labels))
    return not fits and classes > 1 and (are_single or looks_categorical(labels) or classes <= 3)


def _are_few_events(inputs: Sequence[str]) -> bool:
    """Events are a few words that repeat. Strings may repeat too, but they far outnumber their own characters."""
    return looks_categorical(inputs) and len(set(inputs)) <= 2 * len(set("".join(inputs)))


def _has_output_per_symbol(traces: Sequence[Trace]) -> bool:
    """Whether nearly all outputs are as long as their inputs, or are off by one in the same way: a slip to report."""
    [(surplus, rows)] = Counter(len(trace.output) - len(trace.input) for trace in traces).most_common(1)
    has_long_outputs = any(len(trace.output) > 1 for trace in traces)
    return rows >= 0.8 * len(traces) and (surplus == 0 or (abs(surplus) == 1 and has_long_outputs))


def _labelled_rows(table: Table, columns: TraceColumns, report: Report) -> list[WrittenPair]:
    pairs = []
    rows = zip(_strings_in(table, columns.input[0]), table.columns[columns.output[0]], strict=True)
    for row, (string, label) in enumerate(rows):
        if cell_text(label) in ("", UNKNOWN) and isinstance(label, str):
            report.skip(table.file, table.lines[row], "no label")
        else:
            place = _place(table, columns, row)
            pairs.append(WrittenPair(typed_cell(string), typed_cell(label), place, table.where(row)))
    return pairs


def _labelled_columns(table: Table) -> list[WrittenPair]:
    """Columns such as `accept` and `reject`. One may be shorter, so an empty cell is no string."""
    return [
        WrittenPair(typed_cell(string), label, Place(table.file, table.lines[row]), table.where(row))
        for column, label in enumerate(table.names)
        for row, string in enumerate(_strings_in(table, column))
        if cell_text(string)
    ]


def _strings_in(table: Table, column: int) -> list[Cell]:
    for row, cell in enumerate(table.columns[column]):
        if isinstance(cell, Number):
            raise InputError(
                f"{table.where(row)} holds a number, which loses leading zeros. Store the traces as text, "
                "or choose the session column if each row is one event."
            )
    return table.columns[column]


def _is_event_log(table: Table, columns: TraceColumns, symbols: str) -> bool:
    """Whether each row is one step of a longer trace.

    Its cells must be single symbols, and something must link the rows: sessions that repeat,
    a column of times, or an input whose output depends on what came before.
    """
    pairs = _first_pairs(table, columns)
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

    if _rows_are_linked(table, columns):
        return are_events or are_few_words
    return are_events and _has_memory(table, columns)


def _has_memory(table: Table, columns: TraceColumns) -> bool:
    """Whether some input has different outputs, which traces of one step could never show."""
    inputs, outputs = _event_symbols(table, columns.input), _event_symbols(table, columns.output)
    answered = {(given, expected) for given, expected in zip(inputs, outputs, strict=True) if expected}
    return len(answered) > len({given for given, _ in answered})


def _from_rows(table: Table, columns: TraceColumns, symbols: str, is_json: bool) -> Found:
    """Several columns on one side are each cut, and then joined symbol by symbol."""
    places = [_place(table, columns, row) for row in range(len(table))]

    def cells(column: int) -> list[Cell]:
        strings = _strings_in(table, column)
        return strings if is_json else [typed_cell(cell) for cell in strings]

    def cut(input_column: int, output_column: int) -> list[Trace]:
        rows = enumerate(zip(cells(input_column), cells(output_column), strict=True))
        pairs = [WrittenPair(given, expected, places[row], table.where(row)) for row, (given, expected) in rows]
        return to_traces(pairs, symbols)

    if len(columns.input) == len(columns.output) == 1:
        return Found(cut(columns.input[0], columns.output[0]), places)
    inputs = [[trace.input for trace in cut(column, columns.output[0])] for column in columns.input]
    outputs = [[trace.output for trace in cut(columns.input[0], column)] for column in columns.output]
    traces = [
        Trace(tuple(map(_joined, zip(*given, strict=True))), tuple(map(_joined_output, zip(*expected, strict=True))))
        for given, expected in zip(zip(*inputs, strict=True), zip(*outputs, strict=True), strict=True)
    ]
    return Found(traces, places)


def _joined_output(parts: Answer) -> str | None:
    """Unknown if any part is."""
    known = [part for part in parts if part is not None]
    return _joined(known) if len(known) == len(parts) else None


def _event_symbols(table: Table, columns: Sequence[int]) -> list[str]:
    cells = [[cell_text(typed_cell(cell)) for cell in table.columns[column]] for column in columns]
    return [_joined(parts) for parts in zip(*cells, strict=True)]


def _from_events(table: Table, columns: TraceColumns, options: TraceOptions) -> Found:
    for column in columns.input + columns.session:
        if "" in (texts := table.texts(column)):
            raise InputError(
                f"{table.where(texts.index(''))} has nothing in {table.listed([column])}, which every event needs. "
                "Fill it in, with a word such as 'none' if nothing happened, or remove the row."
            )
    sessions = _sessions(table, columns, options)
    if columns.order:
        sessions = in_order(sessions, table, columns.order)
    inputs = _event_symbols(table, columns.input)
    outputs = _event_outputs(table, columns.output, unknown=("",) if UNKNOWN in inputs else ("", UNKNOWN))
    traces = [Trace(tuple(inputs[row] for row in rows), tuple(outputs[row] for row in rows)) for rows in sessions]
    places = [_place(table, columns, rows[0]) for rows in sessions]
    wheres = [f"The session at {table.where(rows[0])}" for rows in sessions]

    labels = [set(filter(None, trace.output)) for trace in traces]
    if columns.output[0] in table.named(LABEL_NAMES) and all(len(said) == 1 for said in labels):
        strings = (trace.input for trace in traces)
        return Found(labelled=list(map(WrittenPair, strings, map(min, labels), places, wheres)))
    for trace, where in zip(traces, wheres, strict=True):
        check_pair(trace.input, trace.output, where)
    return Found(traces, places)


def _event_outputs(table: Table, columns: Sequence[int], unknown: Sequence[str]) -> list[str | None]:
    cells = [[None if text in unknown else text for text in _event_symbols(table, [column])] for column in columns]
    return [_joined_output(parts) for parts in zip(*cells, strict=True)]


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
