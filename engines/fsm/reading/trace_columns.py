"""Which columns of a table hold the inputs, outputs, sessions and order of traces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import looks_categorical
from engines.files.column import Column
from engines.files.formats.labelled_lines import repeat_few_symbols, yes_and_no
from engines.files.label_choice import column_question
from engines.files.options import NO_COLUMN, FileOptions
from engines.files.report import Role
from engines.files.sessions import order_columns
from engines.files.table import Table, listed
from engines.settings import setting

_PART_OF_INPUT = re.compile(r"(?:input|in)(?:[ .]\w+|\d+)")  # input_a, in1
_PART_OF_OUTPUT = re.compile(r"(?:output|out)(?:[ .]\w+|\d+)")

LABEL_NAMES = (*names.ACCEPTED, *names.LABEL, "class", "category")


@dataclass(frozen=True, kw_only=True)
class TraceOptions(FileOptions):
    """How files become traces."""

    symbols: str = setting("auto", "One symbol per", "How text is cut.", choices=("auto", "character", "word"))
    outputs: str = setting(
        "auto", "Outputs are", "One for each input symbol, or one label each.", choices=("auto", "symbols", "labels")
    )
    kind: str = setting(
        "auto",
        "Kind of machine",
        "A transducer rewrites strings, so an output may be longer or shorter than its input.",
        choices=("auto", "transducer"),
    )
    input_column: str = setting("", "Input column", "Its name or number. Several, parted by commas, form one symbol.")
    output_column: str = setting("", "Output column", "Its name or number. Several form one symbol.")
    session_column: str = setting("", "Session column", f"In a log of events, which trace each is in; or {NO_COLUMN}.")
    order_column: str = setting("", "Order column", f"The time or step of each event; {NO_COLUMN} keeps their order.")

    @property
    def rewrites(self) -> bool:
        """Whether the examples are for a transducer."""
        return self.kind != "auto"

    @property
    def is_open(self) -> bool:
        """Whether nobody has said what the outputs are."""
        return not self.rewrites and self.outputs == "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rewrites and self.outputs == "labels":
            raise InputError("A transducer writes strings, and no labels. Set the kind or the outputs back to auto.")


@dataclass
class TraceColumns:
    """Only inputs and outputs are never empty."""

    input: list[Column]
    output: list[Column]
    session: list[Column]  # or the id of a whole trace
    order: list[Column]

    def free(self, columns: Sequence[Column]) -> list[Column]:
        """Those that have no role yet."""
        return [column for column in columns if column not in self.input + self.output + self.session + self.order]


def choose_columns(table: Table, options: TraceOptions) -> TraceColumns:
    """The `named_columns`. If those leave the input or the output open, their places decide, or we ask."""
    found = named_columns(table, options)
    if not (found.input and found.output):
        _choose_unnamed_sides(table, found)
    if set(found.input) & set(found.output):
        raise InputError(f"{table.file}: one column cannot be both the input and the output. Choose another.")
    return found


def named_columns(table: Table, options: TraceOptions, sides: int = 2) -> TraceColumns:
    """The columns that were asked for; then times by their values, and the others by their names.

    `sides` is 1 where the outputs may be missing. A table with no more columns than that has no sessions or times.
    """
    wanted = options.input_column, options.output_column, options.session_column, options.order_column
    found = TraceColumns(*map(table.find, wanted))
    found.output = found.output or found.free(_named_side(table, names.OUTPUT, _PART_OF_OUTPUT, names.RESPONSE))
    found.input = found.input or found.free(_named_side(table, names.INPUT, _PART_OF_INPUT, names.EVENT))
    if not found.output and (labels := found.free(table.named(LABEL_NAMES))):
        found.output = labels[:1]
        found.input = found.input or found.free(table.named(names.STRING + names.TEXT))[:1]
    if len(table.columns) > sides and not options.session_column:
        found.session = found.free(table.named(names.SESSION + names.ACTOR))[:1]
    if len(table.columns) > sides and not options.order_column:
        found.order = order_columns(table, found.free(table.columns))
    return found


def _named_side(table: Table, exact: Sequence[str], part: re.Pattern[str], other_words: Sequence[str]) -> list[Column]:
    parts = [column for column in table.columns if part.fullmatch(column.plain_name)]
    others = table.named(other_words)
    return table.named(exact) or parts or (others if len(others) == 1 else [])


def _choose_unnamed_sides(table: Table, found: TraceColumns) -> None:
    """Two columns are the input and the output. Beside an output, one column is the input, and so are several bits."""
    bookkeeping = table.named(names.SESSION + names.ACTOR + names.STEP + names.TIME + names.ID)
    rest = [column for column in found.free(table.columns) if column.filled and column.declared != Role.ID]
    is_whole_trace = table.named(["trace"]) if len(table.columns) == 2 else []
    rest = [column for column in rest if column not in bookkeeping or column in is_whole_trace]
    if len(rest) == 2 and not found.input and not found.output:
        first, second = rest
        are_strings = not looks_categorical(second.filled) and repeat_few_symbols(second.sample)
        has_labels_first = are_strings and yes_and_no(first.filled) and not yes_and_no(second.filled)
        found.input, found.output = ([second], [first]) if has_labels_first else ([first], [second])
    elif not rest or (len(rest) == 1 and not found.input and not found.output):
        side = "inputs" if found.output else "outputs"
        raise InputError(
            f"{table.file} has no column of {side}, and learning needs each input with the output or label that it "
            f"gave. Add a column named {side[:-1]!r}, or choose the input and output from: {listed(table.columns)}."
        )
    elif len(table.columns) == 2:
        found.input, found.output = found.input or rest, found.output or rest
    elif found.output and (len(rest) == 1 or all(set("".join(column.filled)) <= set("01 ") for column in rest)):
        found.input = rest  # as in a,b,output
    else:
        side = "output" if found.input else "input"
        few_values_first = sorted(rest, key=lambda column: (column.distinct < 2, column.distinct))
        raise column_question(table, f"which column is the {side}?", f"{side}_column", few_values_first)
