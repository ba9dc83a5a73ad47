"""The ways to name traces: typed examples, a task of the post, files, or examples drawn from a machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, TypeAlias, TypeVar

from engines.errors import InputError
from engines.fsm.examples.answers import new_symbols
from engines.fsm.examples.corrections import corrected, parse_corrections
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.tasks import TASKS, Task
from engines.fsm.formats.machine_files import MachineReading, read_machine_file
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Traces
from engines.fsm.trace_files import TraceOptions, TraceReading, as_text, parse_traces, read_trace_files
from engines.settings import Config, Value, setting
from engines.stream import Report
from engines.wording import counted, first_few
from statelab.data.drawn import BUILT_IN, REGEX, BuiltInExamples, ExamplesConfig, RegexExamples, RegexOptions
from statelab.data.files import DiskFile, File, Find
from statelab.data.spec import DataKind, DataSpec, FilesSpec, Loaded, built_in_name, describe
from statelab.shell_words import flag, shell_command

C = TypeVar("C", bound=Config)

WALK_PREFIX = "walk_"  # in a link, where the learner has a seed and a noise of its own


@dataclass(frozen=True)
class TypedExamples(DataSpec[Traces]):
    TAG = "typed"

    text: str

    def _read(self, report: Report) -> Loaded[Traces]:
        return Loaded(parse_traces(self.text))

    @property
    def names(self) -> tuple[str, ...]:
        return ()

    @property
    def flags(self) -> dict[str, Value]:
        return {"examples": self.text}

    @property
    def link(self) -> dict[str, Value]:
        return {"data": "typed", "examples": self.text}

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
    def name(self) -> str:
        return f"task:{self.number}"

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def link(self) -> dict[str, Value]:
        return {"data": self.name}

    @property
    def label(self) -> str:
        return f"task {self.number}"


POST_TASKS = {spec.name: spec for spec in map(PostTask, range(len(TASKS)))}


@dataclass(frozen=True)
class TraceFiles(FilesSpec[Traces]):
    TAG = "trace files"

    options: TraceOptions = field(default_factory=TraceOptions)

    def reading(self) -> TraceReading:
        """How the files were understood."""
        return self._memo.get("reading", lambda: read_trace_files([file.read() for file in self.files], self.options))

    def _read(self, report: Report) -> Loaded[Traces]:
        reading = self.reading()
        return Loaded(reading.traces, describe(reading.notes), reading)

    @property
    def flags(self) -> dict[str, Value]:
        return self.options.changed()

    @property
    def link(self) -> dict[str, Value]:
        return {"data": "upload", "traces_file": first_few(self.names), **self.flags}


@dataclass(frozen=True)
class Walks(FilesSpec[Traces]):
    """Random walks, or labelled strings, from the machine in one file."""

    TAG = "walks"

    config: SampleConfig

    def __post_init__(self) -> None:
        if len(self.files) != 1:
            raise ValueError("walks go over one machine")

    def _read(self, report: Report) -> Loaded[Traces]:
        machine, notes = self._machine()
        return Loaded(sample(machine, self.config), notes)

    def _machine(self) -> MachineReading:
        return self._memo.get("machine", lambda: read_machine_file(self.files[0].read()))

    @property
    def target(self) -> Machine | None:
        is_only_a_name = type(self.files[0]) is File
        return None if is_only_a_name else self._machine().machine

    @property
    def names(self) -> tuple[str, ...]:
        return ("walks.jsonl",)

    @property
    def preparation(self) -> str:
        return shell_command("fsm sample", [self.files[0].name], self.config.values() | {"out": self.names[0]})

    @property
    def link(self) -> dict[str, Value]:
        walks = {WALK_PREFIX + name: value for name, value in self.config.values().items()}
        return {"data": "machine", "machine_file": self.files[0].name, **walks}

    @property
    def label(self) -> str:
        return f"walks over {self.files[0].name}"


Base: TypeAlias = PostTask | TraceFiles | Walks | BuiltInExamples | RegexExamples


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
    def paths(self) -> tuple[Path, ...]:
        return self.base.paths

    @property
    def target(self) -> Machine | None:
        return self.base.target

    def by_name(self) -> Self:
        return replace(self, base=self.base.by_name())


def with_examples(base: Base, text: str, corrections: str = "") -> DataSpec[Traces]:
    """`base` itself if nothing is typed."""
    return WithExamples(base, text, corrections) if text.strip() or corrections.strip() else base


@dataclass(frozen=True, kw_only=True)
class TraceFlags(ExamplesConfig, RegexOptions, TraceOptions):
    examples: str = setting("", "Examples", "Typed examples: lines of input and output in turn, or + 01 and - 10.")
    corrections: str = setting(
        "", "Corrections", "One to a line: 3:5=ok makes the fifth output of the third example ok. A label is output 1."
    )


def _part(kind: type[C], flags: TraceFlags) -> C:
    return kind.from_settings({name: getattr(flags, name) for name in kind.settings()})


class TraceKind(DataKind[Traces]):
    help = "Files of traces or labelled strings, task:0 to task:9, or a target such as builtin:tomita-4."
    flags = TraceFlags
    specs = (TypedExamples, PostTask, TraceFiles, Walks, BuiltInExamples, RegexExamples, WithExamples)

    def parse(self, names: Sequence[str], flags: Mapping[str, object], find: Find = DiskFile.at) -> DataSpec[Traces]:
        given = TraceFlags.from_settings(flags)
        drawing, reading = _part(ExamplesConfig, given), _part(TraceOptions, given)
        typed = given.examples, given.corrections
        if given.regex and names:
            raise InputError("A regex cannot be combined with other data. Give one or the other.")
        if given.regex:
            return with_examples(RegexExamples(given.regex, given.alphabet, config=drawing), *typed)
        if named := built_in_name(names, REGEX):
            return self.parse((), {**flags, "regex": named.removeprefix(REGEX)})
        if target := built_in_name(names, BUILT_IN):
            return with_examples(BuiltInExamples(target.removeprefix(BUILT_IN), config=drawing), *typed)
        if unused := [*drawing.changed(), *["alphabet"] * bool(given.alphabet)]:
            raise InputError(
                f"{flag(unused[0])} is for examples drawn from a regex or a built-in target. Leave it out."
            )
        if not names and not given.examples:
            raise InputError("No data is named. Give a file, a task such as task:0, --regex or --examples.")
        if not names and given.corrections:
            raise InputError("--corrections is for a file or a target. Correct typed examples where they stand.")
        if not names:
            return TypedExamples(given.examples)
        if task := built_in_name(names, "task:"):
            if task not in POST_TASKS:
                raise InputError(f"There is no {task}. Choose from task:0 to task:{len(TASKS) - 1}.")
            return with_examples(POST_TASKS[task], *typed)
        return with_examples(TraceFiles(tuple(map(find, names)), reading), *typed)


TRACES = TraceKind()
