"""Sequences with no outputs, and the ways to name them: files, typed text, or a built-in set."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import first_lines
from engines.files.formats.archive import unpack
from engines.files.kinds import Kind, glance
from engines.files.options import FileOptions
from engines.files.questions import Question
from engines.files.report import Report as HowRead
from engines.files.report import Role
from engines.files.upload import Upload
from engines.sequences import examples
from engines.sequences.data import Sequences
from engines.sequences.reading.files import read_files, read_typed
from engines.sequences.reading.options import SequenceOptions, Written
from engines.settings import AUTO, Value, setting
from engines.stream import Report
from engines.wording import counted
from statelab.data.files import DiskFile, Find
from statelab.data.kind import Contents, DataKind
from statelab.data.spec import BUILT_IN, DataSpec, FilesSpec, Link, Loaded, describe
from statelab.data.traces import TraceFiles
from statelab.figures import data_sets as figures
from statelab.figures.panel import Panel
from statelab.shell_words import shell_command

TYPED = "typed"


def as_sequences(written: Written) -> Sequences:
    """Each is named as its file names it, or else by its line."""
    return Sequences.of(written.sequences, map(written.name, range(len(written.sequences))))


def _counts(data: Sequences) -> dict[str, int]:
    return dict(zip(data.symbols, np.bincount(data.codes).tolist(), strict=True))


@dataclass(frozen=True)
class SequenceFiles(FilesSpec[Sequences]):
    TAG = "sequence files"
    LINK_FIELD = "sequences_file"

    options: SequenceOptions = field(default_factory=SequenceOptions)

    def _read(self, report: Report) -> Loaded[Sequences]:
        how = HowRead()
        data = as_sequences(read_files([file.read() for file in self.files], self.options, how))
        how.note_lookalikes(data.symbols, _counts(data).__getitem__)
        return Loaded(data, describe(how.notes), how)


@dataclass(frozen=True)
class TypedSequences(DataSpec[Sequences]):
    TAG = "typed sequences"

    text: str
    symbols: str = AUTO

    def _read(self, report: Report) -> Loaded[Sequences]:
        return Loaded(as_sequences(read_typed(self.text, self.symbols)))

    @property
    def flags(self) -> dict[str, Value]:
        return {"examples": self.text, **SequenceOptions(symbols=self.symbols).changed()}

    @property
    def link(self) -> dict[str, Value]:
        return {"data": TYPED, **self.flags}

    @property
    def label(self) -> str:
        return "typed sequences"


class _Offered(NamedTuple):
    title: str
    description: str
    make: Callable[[], Sequences]


_OFFERED = {
    "orders": _Offered("A shop's orders", "1,000 made-up orders, each a sequence of events.", examples.orders),
    "words": _Offered(
        "Letters of words", "2,000 words from film reviews. Each letter is an event.", examples.review_words
    ),
    "reber": _Offered(
        "The Reber grammar", "500 strings of letters from a well-known small machine.", examples.reber_strings
    ),
}


@dataclass(frozen=True)
class BuiltInSequences(DataSpec[Sequences]):
    TAG = "built-in sequences"

    key: str

    def __post_init__(self) -> None:
        if self.key not in _OFFERED:
            raise ValueError(f"there are no built-in sequences {self.key[:40]!r}")

    def _read(self, report: Report) -> Loaded[Sequences]:
        return Loaded(_OFFERED[self.key].make())

    @property
    def names(self) -> tuple[str, ...]:
        return (BUILT_IN + self.key,)

    @property
    def label(self) -> str:
        return _OFFERED[self.key].title

    @property
    def description(self) -> str:
        return _OFFERED[self.key].description


ORDERS = BuiltInSequences("orders")


@dataclass(frozen=True, kw_only=True)
class SequenceFlags(SequenceOptions):
    examples: str = setting(
        "", "Examples", "Typed sequences, in place of a file: a few words, or a sequence on each line."
    )


class SequenceKind(DataKind[Sequences]):
    title, noun = "Sequences", Kind.SEQUENCES
    help = "Logs, XES files, files with a sequence on each line, builtin:orders, builtin:words or builtin:reber."
    formats = "A sequence on each line, a table with a session and an event column, XES, or PAutomaC's format."
    specs = (SequenceFiles, TypedSequences, BuiltInSequences)
    options, flags = SequenceOptions, SequenceFlags
    example, item = ", a built-in set such as builtin:orders, or --examples", ("sequence",)
    built_in = {BUILT_IN + key: BuiltInSequences(key) for key in _OFFERED}
    choices = {BUILT_IN + key: each.title for key, each in _OFFERED.items()}
    choices |= {TYPED: "Type my own", SequenceFiles.LINK_DATA: "Upload or pick a log"}
    label = "Sequences"
    picker = "statelab.web.views.data.sequence_picker:pick_sequences"
    pages = {"sequences": "Learn what is usual"}
    looks = (Kind.SEQUENCES,)
    roles = {Role.EVENT: "event_column", Role.SESSION: "session_column", Role.ORDER: "order_column"}
    optional_roles = (Role.SESSION, Role.ORDER)

    def parse(self, names: Sequence[str], flags: Mapping[str, object], find: Find = DiskFile.at) -> DataSpec[Sequences]:
        given = SequenceFlags.from_settings(flags)
        if given.examples and names:
            raise InputError("--examples cannot be combined with other data. Give one or the other.")
        if given.examples:
            return TypedSequences(given.examples, given.symbols)
        return super().parse(names, flags, find)

    def from_link(self, link: Link, uploaded: DataSpec[Sequences] | None = None) -> DataSpec[Sequences]:
        if link["data"] == TYPED:
            return TypedSequences(str(link.get("examples", "")), str(link.get("symbols", AUTO)))
        return super().from_link(link, uploaded)

    def recognises(self, upload: Upload, look: Kind) -> bool:
        """Lines of whole numbers are no documents, but the numbers of events."""
        if look != Kind.CORPUS:
            return look in self.looks
        with suppress(InputError):
            files = unpack([upload], HowRead()) if upload.data else []
            words = " ".join(first_lines(files[0].start)).split() if files else []
            return bool(words) and all(word.isdecimal() for word in words)
        return False

    def contents(self, spec: SequenceFiles) -> Contents:
        loaded = spec.read()
        data = loaded.data
        counts = _counts(data)
        drawn: list[Callable[[], Panel]] = [
            partial(figures.balance, "Events", counts, "times"),
            lambda: figures.lengths(list(map(range, data.lengths)), "events", "sequences"),
        ]
        assert loaded.how_read
        return Contents(
            in_numbers(data), loaded.how_read, drawn if counts else (), {"Sequences": partial(figures.sequences, data)}
        )


SEQUENCES = SequenceKind()


def in_numbers(data: Sequences) -> str:
    return (
        f"{counted(len(data), 'sequence')} with {counted(data.events, 'event')} of {counted(len(data.symbols), 'kind')}"
    )


def may_lack_outputs(uploads: Sequence[Upload]) -> bool:
    """Of files that failed as traces: whether nothing in them names outputs, and they can be read as sequences."""
    try:
        look, table = glance(uploads[0], FileOptions())
    except InputError:
        look, table = Kind.CORPUS, None  # such as rows of many lengths
    if table and table.named(names.OUTPUT + names.RESPONSE + names.ACCEPTED + names.LABEL):
        return False
    if look in (Kind.MACHINE, Kind.SAVED_RUN, Kind.LABELLED_STRINGS) or (look == Kind.TRACES and not table):
        return False
    try:
        return len(read_files(uploads, SequenceOptions(), HowRead()).sequences) > 1
    except InputError as problem:
        return isinstance(problem, Question)


@contextmanager
def pointing_to_sequences(spec: DataSpec[Any]) -> Iterator[None]:
    """Around a command's reading of its data. If files fail as traces and may lack outputs, it names `fsm model`."""
    try:
        yield
    except InputError as problem:
        if not (isinstance(spec, TraceFiles) and all(path.is_file() for path in spec.paths)):
            raise
        if "fsm model" in str(problem) or not may_lack_outputs([file.read() for file in spec.files]):
            raise
        command = shell_command("fsm model", [str(path) for path in spec.paths], {})
        raise InputError(
            f"{problem}\nIf the data has no outputs, learn what is usual in it with: {command}"
        ) from problem
