"""New inputs in a table: a whole input in each row, or one event of a log."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import CellValue, most
from engines.files.column import Column
from engines.files.formats.labelled_lines import yes_and_no
from engines.files.options import NO_COLUMN
from engines.files.report import Role
from engines.files.table import Table, listed
from engines.fsm.model.kinds import Answer
from engines.fsm.model.symbols import UNKNOWN, characters, joined, parse_symbols
from engines.fsm.reading.event_logs import event_symbols, rows_of_sessions
from engines.fsm.reading.new_inputs import Alphabets, NewInput, NewInputs, row_by_row
from engines.fsm.reading.trace_columns import TraceColumns, TraceOptions, named_columns
from engines.wording import quoted

Trained = Mapping[str, Sequence[str]]  # each role's columns in the table that the machine learned from

_ROLES = (Role.INPUT, Role.OUTPUT, Role.SESSION, Role.ORDER)


def inputs_in_table(
    table: Table, alphabets: Alphabets, options: TraceOptions, trained: Trained, is_json: bool
) -> NewInputs:
    """A column's role comes from the options, from training, from a familiar name, or else from its symbols."""
    if len(table.columns) == 2 and table.has_header and yes_and_no(table.names):
        table = _from_two_lists(table)
    options = _as_in_training(table, options, trained)
    columns = named_columns(table, options, sides=1)
    if not (columns.input or options.output_column) and _holds_only_inputs(columns.output, alphabets):
        columns = named_columns(table, options.with_settings(input_column=columns.output[0].name), sides=1)
    columns.input = columns.input or _unnamed_input(table, columns, alphabets, trained)
    if options.output_column == NO_COLUMN:
        columns.output = []
    elif not columns.output:
        columns.output = _unnamed_output(table, columns, alphabets)
    where = f"the column {listed(columns.output)}" if columns.output else ""
    if not alphabets.kind.rewrites and _is_log(table, columns, alphabets, options, trained):
        return NewInputs(table, _sessions(table, columns, alphabets, options), True, where)
    if any(column.stores_numbers for column in columns.input):
        raise InputError(f"{table.file} stores its inputs as numbers, which loses leading zeros. Store them as text.")
    given = _cells(columns.input, alphabets.inputs, is_json, alphabets)
    expected = _cells(columns.output, alphabets.outputs, is_json, alphabets) if columns.output else None
    return NewInputs(table, row_by_row(table, alphabets, given, expected), answers_in=where)


def _from_two_lists(table: Table) -> Table:
    """Strings under `accept` and `reject`, as rows of a string and its label."""
    found = [
        (text, column.name, line)
        for column in table.columns
        for text, line in zip(column.texts(), table.lines.tolist(), strict=True)
        if text
    ]
    strings, labels, lines = zip(*found, strict=True)
    return Table.of_texts(table.file, {"input": strings, "label": labels}, lines)


def _as_in_training(table: Table, options: TraceOptions, trained: Trained) -> TraceOptions:
    """The options, with the columns of training wherever they name none and the table has those."""
    chosen = {
        f"{role}_column": ",".join(trained[role])
        for role in _ROLES
        if table.has_all(trained.get(role, ())) and not options.values()[f"{role}_column"]
    }
    return options.with_settings(**chosen)


def _holds_only_inputs(named: Sequence[Column], alphabets: Alphabets) -> bool:
    """As a column of students' strings does, although a name such as `Answer` makes it look like the output."""
    texts = named[0].filled if len(named) == 1 else []
    return most(map(alphabets.reads, texts)) and not alphabets.could_give(texts)


def _unnamed_input(table: Table, found: TraceColumns, alphabets: Alphabets, trained: Trained) -> list[Column]:
    """The first column that holds the machine's symbols, one with a string's name before others; or all of them."""
    free = found.free(table.columns)
    for column in found.free(table.named(names.STRING + names.TEXT)) + free:
        if most(map(alphabets.reads, column.filled)) or len(table.columns) == 1:
            return [column]
    if most(symbol in alphabets.inputs for symbol in event_symbols(free)):  # as the bits a and b form 0+1
        return free
    if alphabets.kind.rewrites and len(free) == 2 and not table.has_header:  # it has defaults for unknown symbols
        return free[:1]
    if wanted := trained.get(Role.INPUT):
        lacks = f"lacks the column {quoted(name for name in wanted if not table.has_all([name]))}, which the"
        lacks += " machine was trained to read"
    else:
        lacks = f"has no column of the machine's inputs, such as {quoted(sorted(alphabets.inputs)[:5])}"
    raise InputError(f"{table.file} {lacks}. Add it, or choose the input column from: {listed(table.columns)}.")


def _unnamed_output(table: Table, found: TraceColumns, alphabets: Alphabets) -> list[Column]:
    """The only column that is left, if the machine could have given it."""
    rest = [column for column in found.free(table.columns) if column.filled and not column.is_named_as_id]
    may_be_any = alphabets.kind.rewrites and not table.has_header  # since it copies symbols that it does not know
    return rest if len(rest) == 1 and (may_be_any or alphabets.could_give(rest[0].filled)) else []


def _is_log(table: Table, columns: TraceColumns, alphabets: Alphabets, options: TraceOptions, trained: Trained) -> bool:
    """Whether each row is one symbol, and sessions, times or the way of training link the rows."""
    events = set(event_symbols(columns.input)) - {""}
    are_strings = any(map(alphabets.reads, events - alphabets.inputs))
    if are_strings or events.isdisjoint(alphabets.inputs) or columns.input[0].stores_lists:
        return False
    if options.session_column:
        return True
    if columns.session and len(set(event_symbols(columns.session))) < len(table):
        return True
    if (wanted := trained.get(Role.SESSION)) and table.has_header:
        raise InputError(
            f"{table.file} lacks the column {quoted(wanted)}, which said in training what session each event is part "
            f"of. Add it, or choose the session column from: {listed(table.columns)}, or {NO_COLUMN} for one session."
        )
    has_an_output_each = bool(columns.output) and not alphabets.kind.outputs_on_states
    return not columns.session and bool(columns.order or has_an_output_each)


def _sessions(table: Table, columns: TraceColumns, alphabets: Alphabets, options: TraceOptions) -> list[NewInput]:
    """A row without an event is part of no session."""
    places = np.flatnonzero(np.all([list(map(bool, column.texts())) for column in columns.input], axis=0))
    events = table.part(places)
    same = dict(zip(table.columns, events.columns, strict=True))
    columns = TraceColumns(*([same[column] for column in role] for role in vars(columns).values()))
    symbols = event_symbols(columns.input)
    outputs = event_symbols(columns.output, unknown=("",) if UNKNOWN in alphabets.outputs else ("", UNKNOWN))
    known = alphabets.labels_in(outputs) if alphabets.kind.outputs_on_states else [each or None for each in outputs]

    def expected(rows: Sequence[int]) -> Answer | None:
        if not known:
            return None
        said = tuple(known[row] for row in rows)
        if not alphabets.kind.outputs_on_states:
            return said
        labels = set(filter(None, said))
        return tuple(labels) if len(labels) == 1 else None

    return [
        NewInput(tuple(symbols[row] for row in rows), expected(rows), places[rows].tolist())
        for rows in rows_of_sessions(events, columns, options)
    ]


def _cells(columns: Sequence[Column], alphabet: frozenset[str], is_json: bool, alphabets: Alphabets) -> list[CellValue]:
    """One side of each row. Several columns are each cut, and then joined symbol by symbol."""
    if len(columns) > 1:
        parts = frozenset(part for symbol in alphabet for part in symbol.split("+"))
        rows = zip(*([parse_symbols(text, parts) for text in column.texts()] for column in columns), strict=True)
        return [tuple(map(joined, zip_longest(*row, fillvalue=""))) for row in rows]
    if is_json and " " in alphabet:  # there a string is exactly its characters, spaces included
        return [characters(cell) if isinstance(cell, str) else cell for cell in columns[0].values()]
    return list(map(alphabets.cell, columns[0].values()))
