"""How files become sequences, and what comes of reading them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from engines.files.options import NO_COLUMN, FileOptions
from engines.files.table import Table
from engines.settings import AUTO, setting

Events = Sequence[str]
MARKS = {  # that may stand between events
    "comma": re.compile("[,，、]"),
    "semicolon": re.compile("[;；]"),
    "tab": re.compile("\t"),
    "bar": re.compile(r"\|"),
    "arrow": re.compile("->|→| =?> "),
}


@dataclass(frozen=True, kw_only=True)
class SequenceOptions(FileOptions):
    """How files become sequences."""

    symbols: str = setting(
        AUTO, "One event per", "How a line is cut into events.", choices=(AUTO, "character", "word", *MARKS)
    )
    rows: str = setting(
        AUTO,
        "Rows are",
        "Whether a table's rows are single events or whole sequences.",
        choices=(AUTO, "events", "sequences"),
    )
    event_column: str = setting("", "Event column", "Its name or number. Several, parted by commas, form one event.")
    session_column: str = setting("", "Session column", f"In a log, which session each event is in; or {NO_COLUMN}.")
    order_column: str = setting("", "Order column", f"The time or step of each event; {NO_COLUMN} keeps their order.")
    lifecycle: str = setting(
        "all",
        "Stages of an activity",
        "Where a log has stages, such as start and complete: each is an event of its own, or only complete is kept.",
        choices=("all", "complete"),
    )


class Familiar(NamedTuple):
    """What a trained model knows, by which new data is read as its training data was."""

    events: frozenset[str]
    columns: Mapping[str, Sequence[str]]  # role → its columns in the training file
    layout: Mapping[str, object] = MappingProxyType({})  # if that had no header: the options that stood in for one


class Written(NamedTuple):
    """Sequences, and where a file has them."""

    sequences: list[Events]
    names: list[str]  # of the sessions; empty text where the file gives none
    table: Table  # the file's rows, as they are written
    rows: Sequence[Sequence[int]]  # for each sequence its one row or, in a log, the row of each event
    is_log: bool = False

    def line(self, sequence: int, step: int = 0) -> int:
        """The file's line for a step, from 0, of a sequence. A session's end is on the line of its last event."""
        rows = self.rows[sequence]
        return int(self.table.lines[rows[min(step, len(rows) - 1)]])

    def name(self, sequence: int) -> str:
        """What the file calls a sequence, or else its line."""
        return self.names[sequence] or f"line {self.line(sequence):,}"
