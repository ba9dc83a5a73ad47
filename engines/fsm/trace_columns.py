"""Which columns of a table hold the inputs, outputs, sessions and order of traces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import looks_categorical, plain_name
from engines.files.labelled_lines import repeat_few_symbols, yes_and_no
from engines.files.options import NO_COLUMN, FileOptions
from engines.files.table import Table
from engines.settings import setting

_PART_OF_INPUT = re.compile(r"(?:input|in)(?:[ .]\w+|\d+)")  # input_a, in1
_PART_OF_OUTPUT = re.compile(r"(?:output|out)(?:[ .]\w+|\d+)")

LABEL_NAMES = names.ACCEPTED + names.LABEL + names.CLASS


@dataclass(frozen=True, kw_only=True)
class TraceOptions(FileOptions):
    """How files become traces."""

    symbols: str = setting(
        "auto",
        "One symbol per",
        "How text is cut. 'auto' takes words where each input has as many as its output.",
        choices=("auto", "character", "word"),
    )
    input_column: str = setting(
        "", "Input column", "Its name, or its number counting from 1. Several, parted by commas, form one symbol."
    )
    output_column: str = setting("", "Output column", "Its name or number. Several form one symbol.")
    session_column: str = setting(
        "",
        "Session column",
        f"Where each row is one event: the column that says which trace it is part of, or {NO_COLUMN} for one trace.",
    )
    order_column: str = setting(
        "", "Order column", f"The time or step that orders a session's events, or {NO_COLUMN} for the file's order."
    )


class TraceColumns(NamedTuple):
    """Each is a list of column indices. Only inputs and outputs are never empty."""

    input: list[int]
    output: list[int]
    session: list[int]  # or the id of a whole trace
    order: list[int]


def choose_columns(table: Table, options: TraceOptions) -> TraceColumns:
    """The columns that were asked for, and otherwise those with familiar names."""
    given = _asked(table, options.input_column)
    expected = _asked(table, options.output_column)
    session = _asked(table, options.session_column)
    order = _asked(table, options.order_column)

    def free(columns: Sequence[int]) -> list[int]:
        taken = given + expected + session + order
        return [column for column in columns if column not in taken]

    everything = range(len(table.names))
    expected = expected or free(_named_side(table, names.OUTPUT, _PART_OF_OUTPUT, names.RESPONSE))
    given = given or free(_named_side(table, names.INPUT, _PART_OF_INPUT, names.EVENT))
    if not expected and (expected := free(table.named(LABEL_NAMES))[:1]):
        given = given or free(table.named(names.STRING + names.TEXT))[:1]
    if not given and len(everything) == 2 and (given := free(table.named(["trace"]))):
        expected = expected or free(everything)  # with no column of events, a `trace` is no session's name
    if not options.session_column:
        session = free(table.named(names.SESSION))[:1]
    if not options.order_column:
        order = free(table.named(names.STEP))[:1] or _time_columns(table, free(table.named(names.TIME)))

    bookkeeping = table.named(names.SESSION + names.STEP + names.TIME + ("index",))
    unnamed = [column for column in everything if table.has_header and table.names[column] == f"column {column + 1}"]
    rest = [column for column in free(everything) if column not in bookkeeping + unnamed]
    if expected and not given:
        given = rest  # as in a,b,output
    elif not expected and not given and len(rest) == 2:
        given, expected = rest[:1], rest[1:]
        if _has_labels_first(table, *rest):
            given, expected = expected, given
    if not expected and (session or order or given):
        raise InputError(
            f"{table.file} has no column of outputs, and learning needs the output or label that each input gave. "
            f"Add a column named 'output' or 'label', or choose the output column from: {table.listed()}."
        )
    if not given or not expected:
        raise InputError(
            f"{table.file} needs one 'input' and one 'output' column, but has: {table.listed()}. "
            "Rename them, or choose the input and output columns."
        )
    if set(given) & set(expected):
        raise InputError(f"{table.file}: one column cannot be both the input and the output. Choose another.")
    return TraceColumns(given, expected, session, order)


def _has_labels_first(table: Table, first: int, second: int) -> bool:
    """As in `yes,0110`."""
    labels, strings = table.sample(first), table.sample(second)
    are_strings = not looks_categorical(strings) and not yes_and_no(strings) and repeat_few_symbols(strings)
    return are_strings and bool(yes_and_no(labels))


def _asked(table: Table, wanted: str) -> list[int]:
    return [] if wanted in ("", NO_COLUMN) else table.find(wanted)


def _named_side(table: Table, exact: Sequence[str], part: re.Pattern[str], other_words: Sequence[str]) -> list[int]:
    parts = [column for column, name in enumerate(table.names) if part.fullmatch(plain_name(name))]
    return sorted(table.named(exact)) or parts or table.named(other_words)[:1]


def _time_columns(table: Table, candidates: Sequence[int]) -> list[int]:
    """The most trusted one; but a `time` of day needs the `date` beside it."""
    chosen = list(candidates[:1])
    if chosen and chosen == table.named(["time"]) and re.match(r"\d\d?:", max(table.sample(chosen[0]))):
        return table.named(["date"])[:1] + chosen
    return chosen
