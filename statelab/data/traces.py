"""Traces, and the ways to name them: typed examples, a task of the post, files, or a machine to draw from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeAlias

from engines.errors import InputError
from engines.files.kinds import Kind
from engines.files.report import Role
from engines.fsm.examples.answers import new_symbols, signed_lines
from engines.fsm.examples.corrections import corrected, parse_corrections
from engines.fsm.examples.plurals import plurals
from engines.fsm.examples.targets import TARGETS
from engines.fsm.examples.tasks import TASKS, Task
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Traces
from engines.fsm.trace_files import TraceOptions, TraceReading, as_text, parse_traces, read_trace_files
from engines.settings import Value, setting
from engines.stream import Report
from engines.wording import counted
from statelab.data.drawn import REGEX, BuiltInExamples, ExamplesConfig, RegexExamples, RegexOptions
from statelab.data.files import DiskFile, Find
from statelab.data.kind import Contents, DataKind, built_in_name
from statelab.data.machines import Walks
from statelab.data.spec import BUILT_IN, DataSpec, FilesSpec, Link, Loaded, config_in, describe
from statelab.figures import data_sets as figures
from statelab.figures.panel import Panel
from statelab.shell_words import flag

PLURALS = BUILT_IN + "plurals"
TYPED_OPTIONS = ("kind", "outputs", "symbols")


@dataclass(frozen=True)
class TypedExamples(DataSpec[Traces]):
    TAG = "typed"

    text: str
    options: TraceOptions = field(default_factory=TraceOptions)  # only those of `TYPED_OPTIONS`

    @classmethod
    def with_options(cls, text: str, given: Link) -> "TypedExamples":
        """Of the `given` settings it keeps those that bear on typed text."""
        options = config_in({name: given[name] for name in TYPED_OPTIONS if name in given}, TraceOptions)
        return cls(text, options if options.rewrites else options.with_settings(symbols="auto"))

    def _read(self, report: Report) -> Loaded[Traces]:
        return Loaded(parse_traces(self.text, options=self.options))

    @property
    def flags(self) -> dict[str, Value]:
        return {"examples": self.text, **self.options.changed()}

    @property
    def link(self) -> dict[str, Value]:
        return {"data": "typed", **self.flags}

    @property
    def label(self) -> str:
        return "typed examples"


@dataclass(frozen=True)
class PostTask(DataSpec[Traces]):
    TAG = "task"

    number: int

    def __post_init__(self) -> None:
        if self.number not in range(len(TASKS)):
            raise ValueError(f"there is no task {self.number}")

    @property
    def task(self) -> Task:
        return TASKS[self.number]

    def _read(self, report: Report) -> Loaded[Traces]:
        return Loaded(self.task.traces)

    @property
    def names(self) -> tuple[str, ...]:
        return (f"task:{self.number}",)

    @property
    def label(self) -> str:
        return f"task {self.number}"


POST_TASKS = {spec.names[0]: spec for spec in map(PostTask, range(len(TASKS)))}


@dataclass(frozen=True)
class Plurals(DataSpec[Traces]):
    """English nouns and their plurals."""

    TAG = "plurals"

    def _read(self, report: Report) -> Loaded[Traces]:
        return Loaded(plurals())

    @property
    def names(self) -> tuple[str, ...]:
        return (PLURALS,)

    @property
    def label(self) -> str:
        return "English plurals: fly → flies"


@dataclass(frozen=True)
class TraceFiles(FilesSpec[Traces]):
    TAG = "trace files"
    LINK_FIELD = "traces_file"

    options: TraceOptions = field(default_factory=TraceOptions)

    def reading(self) -> TraceReading:
        """How the files were understood."""
        return self._memo.get("reading", lambda: read_trace_files([file.read() for file in self.files], self.options))

    def _read(self, report: Report) -> Loaded[Traces]:
        reading = self.reading()
        return Loaded(reading.traces, describe(reading.notes), reading)


Base: TypeAlias = PostTask | TraceFiles | Walks | BuiltInExamples | RegexExamples | Plurals


@dataclass(frozen=True)
class WithExamples(DataSpec[Traces]):
    """Other traces, with typed examples after them and corrections to their outputs."""

    TAG = "with examples"

    base: Base
    text: str
    corrections: str = ""

    def _read(self, report: Report) -> Loaded[Traces]:
        joined, corrections = self._joined(report), parse_corrections(self.corrections)
        if not corrections:
            return joined
        note = f"{counted(len(corrections), 'correction')} made"
        return Loaded(corrected(joined.data, *corrections), [*joined.notes, note], joined.how_read)

    @property
    def _typed(self) -> dict[str, Value]:
        return {name: text for name, text in (("examples", self.text), ("corrections", self.corrections)) if text}

    def _joined(self, report: Report) -> Loaded[Traces]:
        base = self.base.read(report)
        if not self.text.strip():
            return base
        added = parse_traces(self.text, beside=base.data)
        sides = (("inputs", added.inputs, base.data.inputs), ("outputs", added.outputs, base.data.outputs))
        notes = [
            f"The typed examples bring new {side}: {unknown}"
            for side, symbols, alphabet in sides
            if (unknown := new_symbols(symbols, alphabet))
        ]
        return Loaded(base.data + added, [*base.notes, *notes], base.how_read)

    @property
    def names(self) -> tuple[str, ...]:
        return self.base.names

    @property
    def flags(self) -> dict[str, Value]:
        return self.base.flags | self._typed

    @property
    def preparation(self) -> str:
        return self.base.preparation

    @property
    def link(self) -> dict[str, Value]:
        if isinstance(self.base, PostTask):  # on a page, a task's example and the added ones share one box
            return TypedExamples(
                as_text(self.load()) if self.corrections else f"{self.base.task.text}\n{self.text}"
            ).link
        return self.base.link | self._typed

    @property
    def label(self) -> str:
        return self.base.label

    @property
    def target(self) -> Machine | None:
        return self.base.target


def with_examples(base: Base, text: str, corrections: str = "") -> DataSpec[Traces]:
    """`base` itself if nothing is typed."""
    return WithExamples(base, text, corrections) if text.strip() or corrections.strip() else base


@dataclass(frozen=True, kw_only=True)
class TraceFlags(ExamplesConfig, RegexOptions, TraceOptions):
    examples: str = setting("", "Examples", "Typed examples: lines of input and output in turn, or + 01 and - 10.")
    corrections: str = setting(
        "", "Corrections", "One to a line: 3:5=ok makes the fifth output of the third example ok. A label is output 1."
    )


class TraceKind(DataKind[Traces]):
    title, noun = "Traces", Kind.TRACES
    help = "Files of traces, pairs or labelled strings, task:0 to task:9, or built-in data such as builtin:tomita-4."
    formats = "JSON Lines, a table with input and output columns, an event log, pairs of lines, or labelled strings."
    specs = (TraceFiles, TypedExamples, PostTask, Walks, BuiltInExamples, RegexExamples, Plurals, WithExamples)
    options, flags = TraceOptions, TraceFlags
    item = ("input", "output")

    built_in = {BUILT_IN + key: BuiltInExamples(key) for key in TARGETS} | {
        PLURALS: Plurals(),
        "regex": RegexExamples(""),
    }
    choices = {
        "typed": "My own examples",
        "strings": "My own strings, accepted or not",
        "upload": "Upload or pick traces",
        "machine": "Sample a machine's file",
        "regex": "Strings from a regex",
        **{name: f"Task {spec.number}: {spec.task.title}" for name, spec in POST_TASKS.items()},
        **{BUILT_IN + key: target.title for key, target in TARGETS.items()},
        PLURALS: Plurals().label,
    }
    picker = "statelab.web.views.data.trace_picker:pick_traces"
    pages = {"playground": "Learn a machine"}

    looks = (Kind.TRACES, Kind.LABELLED_STRINGS)
    roles = {
        Role.INPUT: "input_column",
        Role.OUTPUT: "output_column",
        Role.SESSION: "session_column",
        Role.ORDER: "order_column",
    }
    optional_roles = (Role.SESSION, Role.ORDER)

    def parse(self, names: Sequence[str], flags: Mapping[str, object], find: Find = DiskFile.at) -> DataSpec[Traces]:
        spec = self._named_by(names, flags, find)
        is_built_in = not (spec.has_files or isinstance(spec, TypedExamples))
        if is_built_in and TraceFlags.from_settings(flags).rewrites and not spec.load().kind.rewrites:
            raise InputError(f"These examples are for {spec.load().kind.called}. Leave out --kind.")
        return spec

    def _named_by(self, names: Sequence[str], flags: Mapping[str, object], find: Find) -> DataSpec[Traces]:
        given = TraceFlags.from_settings(flags)
        drawing, reading = config_in(given.values(), ExamplesConfig), config_in(given.values(), TraceOptions)
        typed = given.examples, given.corrections
        if given.regex and names:
            raise InputError("A regex cannot be combined with other data. Give one or the other.")
        if given.regex:
            return with_examples(RegexExamples(given.regex, given.alphabet, config=drawing), *typed)
        if named := built_in_name(names, REGEX):
            return self.parse((), {**flags, "regex": named.removeprefix(REGEX)})
        if (target := built_in_name(names, BUILT_IN)) and target != PLURALS:
            return with_examples(BuiltInExamples(target.removeprefix(BUILT_IN), config=drawing), *typed)
        for unused in drawing.changed() | RegexOptions(alphabet=given.alphabet).changed():
            raise InputError(f"{flag(unused)} is for examples drawn from a regex or a built-in target. Leave it out.")
        if not names and not given.examples:
            raise InputError("No data is named. Give a file, a task such as task:0, --regex or --examples.")
        if not names and given.corrections:
            raise InputError("--corrections is for a file or a target. Correct typed examples where they stand.")
        if not names:
            return TypedExamples.with_options(given.examples, given.values())
        if target:
            return with_examples(Plurals(), *typed)
        if task := built_in_name(names, "task:"):
            if task not in POST_TASKS:
                raise InputError(f"There is no {task}. Choose from task:0 to task:{len(TASKS) - 1}.")
            return with_examples(POST_TASKS[task], *typed)
        return with_examples(TraceFiles(tuple(map(find, names)), reading), *typed)

    def from_link(self, link: Link, uploaded: DataSpec[Traces] | None = None) -> DataSpec[Traces]:
        name, examples, corrections = (str(link.get(key, "")) for key in ("data", "examples", "corrections"))
        if name == "strings":
            return TypedExamples(signed_lines(str(link["accepted"]), str(link["rejected"])))
        if (task := POST_TASKS.get(name)) and link.get("examples") in (None, task.task.text):
            return task
        if task or name == "typed":
            return TypedExamples.with_options(examples, link)
        base = super().from_link(link, uploaded)
        assert isinstance(base, Base)
        return with_examples(base, examples, corrections)

    def contents(self, spec: TraceFiles) -> Contents:
        reading = spec.reading()
        traces = reading.traces
        noun, answer = traces.kind.example_noun, traces.kind.output_noun
        summary = (
            f"{counted(len(traces), noun)} with {counted(len(traces.inputs), 'input')} "
            f"and {counted(len(traces.outputs), answer)}"
        )
        drawn: list[Callable[[], Panel]] = [
            partial(figures.outputs, traces, f"{answer.capitalize()}s"),
            lambda: figures.lengths([trace.input for trace in traces.pairs], "symbols", f"{noun}s"),
        ]
        return Contents(summary, reading, drawn, {f"{noun.capitalize()}s": partial(figures.traces, traces)})


TRACES = TraceKind()
