"""Traces in a table. Each row is a whole trace, a labelled string, or one event of a log."""

from collections.abc import Sequence

import numpy as np

from engines.errors import InputError
from engines.files.cells import Cell, cell_text, looks_categorical
from engines.files.column import SAMPLE_ROWS, Column
from engines.files.labelled_lines import yes_and_no
from engines.files.questions import Candidate, Question
from engines.files.report import Report, Role, in_words
from engines.files.table import Table, listed
from engines.fsm.event_logs import event_symbols, places_of, traces_in_log
from engines.fsm.symbols import UNKNOWN, Found, WrittenPair, check_symbol_count, cut_all, joined, to_traces, typed_cell
from engines.fsm.trace_columns import LABEL_NAMES, TraceColumns, TraceOptions, choose_columns
from engines.fsm.traces import Place, Trace


def traces_in_table(table: Table, options: TraceOptions, report: Report, is_json: bool) -> Found:
    """In JSON a string is exactly its characters, spaces included. Elsewhere text is read as typed."""
    if not len(table) or not table.columns:
        return Found()
    check_symbol_count(table.file, len(table))
    if len(table.columns) == 2 and table.has_header and yes_and_no(table.names):
        table.describe(dict.fromkeys(table.columns, Role.INPUT), report, {})
        report.learning = f"which strings stand under {in_words(table.names)}"
        return Found(labelled=_labelled_columns(table))
    columns = choose_columns(table, options)
    symbols = "character" if is_json and options.symbols == "auto" else options.symbols
    if len(columns.input) > 1:
        report.note(f"the columns {listed(columns.input)} together form the input", len(table))

    first = _first_pairs(table, columns)
    cut = list(cut_all(first, symbols))
    is_log = bool(options.session_column) or _is_event_log(table, columns, cut)
    if not is_log and _are_labels(columns, first, cut, options.outputs):
        found, form = Found(labelled=_labelled_rows(table, columns, report)), "a labelled string per row"
    elif is_log:
        found, form = traces_in_log(table, columns, options), "an event per row"
    else:
        found, form = _from_rows(table, columns, symbols, is_json), "a trace per row"
    report.format += f", {form}"
    _describe(table, columns, is_log, report)
    return found


def _describe(table: Table, columns: TraceColumns, is_log: bool, report: Report) -> None:
    roles = dict.fromkeys(columns.input, Role.INPUT) | dict.fromkeys(columns.output, Role.OUTPUT)
    roles |= dict.fromkeys(columns.session, Role.SESSION if is_log else Role.ID)
    report.learning = f"{listed(columns.output)} from {listed(columns.input)}"
    if is_log:
        roles |= dict.fromkeys(columns.order, Role.ORDER)
        report.learning += f", in sessions by {listed(columns.session)}" if columns.session else ", with no sessions"
        report.learning += f", in order of {listed(columns.order)}" if columns.order else ", in the file's order"
    table.describe(roles, report, {column: "no part of a trace" for column in table.columns if column not in roles})


def _first_pairs(table: Table, columns: TraceColumns) -> list[WrittenPair]:
    rows = np.arange(min(len(table), SAMPLE_ROWS))
    cells = zip(rows.tolist(), columns.input[0].values(rows), columns.output[0].values(rows), strict=True)
    return [
        WrittenPair(typed_cell(given), typed_cell(expected), Place(), table.where(row))
        for row, given, expected in cells
    ]


def _is_event_log(table: Table, columns: TraceColumns, cut: Sequence[Trace]) -> bool:
    """Whether each row is one step of a longer trace.

    Its cells must be single symbols, and something must link the rows: sessions that repeat,
    a column of times, or an input whose output depends on what came before.
    """
    given, expected = columns.input[0], columns.output[0]
    if any(isinstance(typed_cell(cell), tuple) for cell in given.values(np.arange(1)) + expected.values(np.arange(1))):
        return False
    misfits = [trace for trace in cut if len(trace.input) != len(trace.output)]
    lengths = {len(trace.input) for trace in cut}
    # A slip makes one row misfit. Events such as push,tea make half the rows misfit, or the same row many times.
    are_single = max(lengths) <= 1 or 2 * len(misfits) >= len(cut) or len(set(misfits)) < len(misfits)
    # Events are a few words that repeat. Strings may repeat too, but they far outnumber their own characters.
    are_few = looks_categorical(given.filled) and len(set(given.filled)) <= 2 * len(set("".join(given.filled)))

    is_linked = columns.session[0].distinct < len(table) if columns.session else bool(columns.order)
    if is_linked and expected.plain_name in LABEL_NAMES:
        return are_few
    if is_linked:
        # A few words can fit their outputs by chance, but not in many different lengths.
        return are_single or (are_few and not given.holds_numbers and (bool(misfits) or len(lengths) <= 2))
    answered = set(zip(event_symbols(columns.input), event_symbols(columns.output, ("",)), strict=True))
    inputs = [symbol for symbol, output in answered if output]
    return are_single and (are_few or max(lengths) <= 1) and len(set(inputs)) < len(inputs)


def _are_labels(columns: TraceColumns, pairs: Sequence[WrittenPair], cut: Sequence[Trace], chosen: str) -> bool:
    """Whether each string has one label, and not an output for each symbol. If neither is clear, we ask."""
    column = columns.output[0]
    if chosen != "auto" or len(columns.input) > 1 or len(columns.output) > 1:
        return chosen == "labels"
    is_named = column.plain_name in LABEL_NAMES
    if lists := [pair.output for pair in pairs if isinstance(pair.output, tuple)]:
        return is_named and all(len(output) == 1 for output in lists)
    labels = set(column.filled)
    are_single = all(len(label) == 1 for label in labels)
    if (yes_and_no(labels) and not are_single) or (are_single and (is_named or column.stores_numbers)):
        return True
    misfits = [at for at, trace in enumerate(cut) if trace.output and len(trace.input) != len(trace.output)]
    if is_named:
        return bool(misfits) or looks_categorical(column.filled) or columns.input[0].stores_lists
    if len(misfits) <= 0.2 * len(cut) or len(labels) < 2:
        return False  # a slip, which is refused with its place
    are_strings = set("".join(labels)) <= set("".join(columns.input[0].sample)) or not looks_categorical(column.filled)
    if are_single or not are_strings:
        return True
    given, expected = cut[misfits[0]]
    raise Question(
        f"{pairs[misfits[0]].where}: the input has {len(given)} symbols but the output has {len(expected)}, and the "
        "lengths differ in other rows too. Give one output symbol for each input symbol. Or is each output a label?",
        [Candidate("outputs", "labels", f"Each whole output is one of {column.distinct:,} classes")],
    )


def _strings_in(table: Table, column: Column) -> list[Cell]:
    if column.stores_numbers:
        raise InputError(
            f"{table.file}: {column.name!r} is stored as numbers, which loses leading zeros. Store the traces as text, "
            "or choose the session column if each row is one event."
        )
    return column.values()


def _labelled_rows(table: Table, columns: TraceColumns, report: Report) -> list[WrittenPair]:
    pairs = []
    rows = zip(_strings_in(table, columns.input[0]), columns.output[0].values(), places_of(table, columns), strict=True)
    for row, (string, label, place) in enumerate(rows):
        if cell_text(label) in ("", UNKNOWN) and isinstance(label, str):
            report.skip(table.file, place.row, "no label")
        else:
            pairs.append(WrittenPair(typed_cell(string), typed_cell(label), place, table.where(row)))
    return pairs


def _labelled_columns(table: Table) -> list[WrittenPair]:
    """Columns such as `accept` and `reject`. One may be shorter, so an empty cell is no string."""
    return [
        WrittenPair(typed_cell(string), column.name, Place(table.file, int(table.lines[row])), table.where(row))
        for column in table.columns
        for row, string in enumerate(_strings_in(table, column))
        if cell_text(string)
    ]


def _from_rows(table: Table, columns: TraceColumns, symbols: str, is_json: bool) -> Found:
    """Several columns on one side are each cut, and then joined symbol by symbol."""
    places = places_of(table, columns)

    def cells(column: Column) -> list[Cell]:
        strings = _strings_in(table, column)
        return strings if is_json else [typed_cell(cell) for cell in strings]

    def cut(inputs: Column, outputs: Column) -> list[Trace]:
        rows = enumerate(zip(cells(inputs), cells(outputs), strict=True))
        pairs = [WrittenPair(given, expected, places[row], table.where(row)) for row, (given, expected) in rows]
        return to_traces(pairs, symbols)

    if len(columns.input) == len(columns.output) == 1:
        return Found(cut(columns.input[0], columns.output[0]), places)
    inputs = [[trace.input for trace in cut(column, columns.output[0])] for column in columns.input]
    outputs = [[trace.output for trace in cut(columns.input[0], column)] for column in columns.output]
    traces = [
        Trace(tuple(map("+".join, zip(*given, strict=True))), tuple(map(joined, zip(*expected, strict=True))))
        for given, expected in zip(zip(*inputs, strict=True), zip(*outputs, strict=True), strict=True)
    ]
    return Found(traces, places)
