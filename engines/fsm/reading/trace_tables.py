"""Traces in a table. Each row is a whole trace, a labelled string, or one event of a log."""

from collections.abc import Sequence

from engines.errors import InputError
from engines.files.cells import CellValue, Null, looks_categorical
from engines.files.column import SAMPLE_ROWS, Column
from engines.files.formats.labelled_lines import yes_and_no
from engines.files.options import NO_COLUMN
from engines.files.questions import PossibleAnswer, Question
from engines.files.report import Report, Role
from engines.files.table import Table, listed
from engines.fsm.model.symbols import (
    REWRITING,
    UNKNOWN,
    WrittenPair,
    check_symbol_count,
    cut_all,
    joined,
    to_traces,
    typed_cell,
)
from engines.fsm.model.traces import Place, Trace
from engines.fsm.reading.event_logs import event_symbols, sessions_in
from engines.fsm.reading.rewrites import Exact, are_classes, look_rewritten, without_header
from engines.fsm.reading.trace_columns import LABEL_NAMES, TraceColumns, TraceOptions, choose_columns


def pairs_in_table(table: Table, options: TraceOptions, symbols: str, report: Report) -> tuple[list[WrittenPair], bool]:
    """The inputs with their outputs, and whether each output is one label. `symbols` says how text is cut."""
    check_symbol_count(table.file, len(table))
    if len(table.columns) == 2 and table.has_header and yes_and_no(table.names):  # as `accept` and `reject`
        table.describe(dict.fromkeys(table.columns, Role.INPUT), report)
        report.learning = f"which strings stand under {listed(table.columns)}"
        lists = ((column.name, _pairs(table, column, column, [])) for column in table.columns)
        return [pair._replace(output=name) for name, pairs in lists for pair in pairs if pair.input], True
    columns = choose_columns(table, options)
    given, expected = columns.input[0], columns.output[0]
    pairs = _pairs(table, given, expected, columns.session)
    cut = list(cut_all(pairs[:SAMPLE_ROWS], symbols))
    is_log = bool(options.session_column) or (isinstance(pairs[0].input, str) and _is_event_log(table, columns, cut))
    are_labels = not is_log and _are_labels(columns, pairs, cut, options.outputs)
    if is_log:
        pairs = sessions_in(table, columns, options)
        labels = [set(filter(None, pair.output)) for pair in pairs]
        are_named = options.outputs == "auto" and expected.plain_name in LABEL_NAMES
        if are_labels := (are_named or options.outputs == "labels") and all(len(said) == 1 for said in labels):
            pairs = [pair._replace(output=min(said)) for pair, said in zip(pairs, labels, strict=True)]
    elif given.stores_numbers or (expected.stores_numbers and not are_labels):
        remedy = "Store the traces as text, or choose the session column if each row is one event."
        raise InputError(f"{table.file} stores traces as numbers, which loses leading zeros. {remedy}")
    elif are_labels:
        for pair in (pair for pair in pairs if pair.output in ("", UNKNOWN)):
            report.skip(table.file, pair.place.row, "no label")
        pairs = [pair for pair in pairs if pair.output not in ("", UNKNOWN)]
    elif len(columns.input + columns.output) > 2:
        pairs = _of_several_columns(table, columns, pairs, symbols)
    elif report.format == "JSON":  # where a string is exactly its characters, spaces included
        exact = zip(pairs, given.values(), expected.values(), strict=True)
        pairs = [pair._replace(input=string, output=answer) for pair, string, answer in exact]
    _describe(table, columns, is_log, report)
    return pairs, are_labels


def rewrites_in_table(table: Table, options: TraceOptions, report: Report) -> list[WrittenPair]:
    """Each row is an input and the string that it becomes. Spaces count, unless one only follows each separator."""
    check_symbol_count(table.file, len(table))
    columns = choose_columns(table, options)
    if options.session_column not in ("", NO_COLUMN) or len(columns.input + columns.output) > 2:
        raise InputError(f"{table.file}: rewriting takes an input and its output from each row. Choose two columns.")
    given, expected = columns.input[0], columns.output[0]
    if given.stores_numbers or expected.stores_numbers:
        raise InputError(f"{table.file} stores strings as numbers, which loses leading zeros. Store them as text.")

    def cells(column: Column) -> list[CellValue]:
        values = column.values()
        if report.format == "JSON":
            return [Exact(cell) if isinstance(cell, str) else cell for cell in values]
        is_padded = bool(table.separator) and all(cell[:1] in ("", " ") for cell in values)
        return [cell[1:] for cell in values] if is_padded else values

    written = zip(_pairs(table, given, expected, columns.session), cells(given), cells(expected), strict=True)
    pairs = [pair._replace(input=string, output=answer) for pair, string, answer in written]
    _describe(table, columns, False, report)
    report.learning = f"to rewrite {listed(columns.input)} as {listed(columns.output)}"
    return pairs if table.has_header or options.header != "auto" else without_header(pairs, report)


def _pairs(table: Table, inputs: Column, outputs: Column, ids: Sequence[Column]) -> list[WrittenPair]:
    names = event_symbols(ids) or [""] * len(table)
    places = (Place(table.file, line, name or None) for line, name in zip(table.lines.tolist(), names, strict=True))
    given, expected = map(typed_cell, inputs.values()), map(typed_cell, outputs.values())
    return list(map(WrittenPair, given, expected, places, map(table.where, range(len(table)))))


def _describe(table: Table, columns: TraceColumns, is_log: bool, report: Report) -> None:
    roles = dict.fromkeys(columns.input, Role.INPUT) | dict.fromkeys(columns.output, Role.OUTPUT)
    roles |= dict.fromkeys(columns.session, Role.SESSION if is_log else Role.ID)
    report.learning = f"{listed(columns.output)} from {listed(columns.input)}"
    if is_log:
        roles |= dict.fromkeys(columns.order, Role.ORDER)
        report.learning += f", an event per row, in sessions by {listed(columns.session) or 'no column'}"
        report.learning += f", in order of {listed(columns.order) or 'the file'}"
    table.describe(roles, report, "no part of a trace")


def _is_event_log(table: Table, columns: TraceColumns, cut: Sequence[Trace]) -> bool:
    """Whether the cells are single symbols, and sessions, times or a memory of earlier inputs link the rows."""
    given, expected = columns.input[0], columns.output[0]
    misfits = [trace for trace in cut if len(trace.input) != len(trace.output)]
    lengths = {len(trace.input) for trace in cut}
    # A slip makes one row misfit. Events such as push,tea make half the rows misfit, or the same row many times.
    are_single = max(lengths) <= 1 or 2 * len(misfits) >= len(cut) or len(set(misfits)) < len(misfits)
    # Events are a few words that repeat. Strings may repeat too, but they far outnumber their own characters.
    are_few = looks_categorical(given.sample) and len(set(given.filled)) <= 2 * len(set("".join(given.filled)))
    if len(set(event_symbols(columns.session))) < len(table) if columns.session else columns.order:
        # A few words can fit their outputs by chance, but not in many different lengths.
        are_words = are_few and not given.holds_numbers and (bool(misfits) or len(lengths) <= 2)
        return are_few if expected.plain_name in LABEL_NAMES else are_single or are_words
    answered = set(zip(event_symbols(columns.input), event_symbols(columns.output), strict=True))
    inputs = [symbol for symbol, output in answered if output]
    return are_single and (are_few or max(lengths) <= 1) and len(set(inputs)) < len(inputs)


def _are_labels(columns: TraceColumns, pairs: Sequence[WrittenPair], cut: Sequence[Trace], chosen: str) -> bool:
    """Whether each string has one label, and not an output for each symbol. If neither is clear, we ask."""
    column, labels = columns.output[0], set(columns.output[0].filled)
    if chosen != "auto" or len(columns.input + columns.output) > 2:
        return chosen == "labels"
    is_named, are_single = column.plain_name in LABEL_NAMES, all(len(label) == 1 for label in labels)
    if lists := [pair.output for pair in pairs if isinstance(pair.output, tuple)]:
        return is_named and all(len(output) == 1 for output in lists)
    if (is_named or column.stores_numbers) if are_single else yes_and_no(labels):
        return True
    misfits = [at for at, trace in enumerate(cut) if trace.output and len(trace.input) != len(trace.output)]
    if is_named:
        return bool(misfits) or looks_categorical(column.sample) or columns.input[0].stores_lists
    if len(misfits) <= 0.2 * len(cut) or len(labels) < 2:
        return False  # a slip, which is refused with its place
    are_new_words = not set("".join(labels)) <= set("".join(columns.input[0].sample))
    sides = list(zip(columns.input[0].sample, column.sample, strict=True))
    are_names = are_new_words and looks_categorical(column.sample) and not look_rewritten(sides)
    if are_single or are_names or are_classes(sides):
        return True
    given, expected = cut[misfits[0]]
    others = "and the lengths differ in other rows too" if len(misfits) > 1 else "which may be a slip"
    raise Question(
        f"{pairs[misfits[0]].where}: the input has {len(given)} symbols but the output has {len(expected)}, {others}. "
        "Is each input to be rewritten? Or is each output a label?",
        [REWRITING, PossibleAnswer("outputs", "labels", f"Each whole output is one of {len(labels):,} classes")],
    )


def _of_several_columns(
    table: Table, columns: TraceColumns, pairs: Sequence[WrittenPair], symbols: str
) -> list[WrittenPair]:
    """Several columns on one side are each cut, and then joined symbol by symbol."""

    def side(sides: Sequence[tuple[Column, Column]], which: int) -> list[CellValue]:
        cut = ([trace[which] for trace in to_traces(_pairs(table, *two, []), symbols)] for two in sides)
        steps = (zip(*row, strict=True) for row in zip(*cut, strict=True))
        return [tuple(joined([Null() if part is None else part for part in step]) for step in row) for row in steps]

    inputs = side([(column, columns.output[0]) for column in columns.input], 0)
    outputs = side([(columns.input[0], column) for column in columns.output], 1)
    return [
        WrittenPair(given, expected, *pair[2:]) for given, expected, pair in zip(inputs, outputs, pairs, strict=True)
    ]
