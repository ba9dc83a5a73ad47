"""The ways to name traces: typed examples, a task of the post, files, or walks over a machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from engines.errors import InputError
from engines.fsm.answers import new_symbols
from engines.fsm.dot import read_dot
from engines.fsm.sample import SampleConfig, sample
from engines.fsm.tasks import TASKS, Task
from engines.fsm.trace_files import TraceOptions, parse_traces, read_traces
from engines.fsm.traces import Traces
from engines.settings import Value, setting
from engines.stream import Report
from engines.wording import first_few
from statelab.data.files import DiskFile, Find
from statelab.data.spec import DataKind, DataSpec, FilesSpec, Loaded, built_in_name, describe
from statelab.shell_words import shell_command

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

    def _read(self, report: Report) -> Loaded[Traces]:
        traces, notes = read_traces([file.read() for file in self.files], self.options)
        return Loaded(traces, describe(notes))

    @property
    def flags(self) -> dict[str, Value]:
        return self.options.changed()

    @property
    def link(self) -> dict[str, Value]:
        return {"data": "upload", "traces_file": first_few(self.names), **self.flags}


@dataclass(frozen=True)
class Walks(FilesSpec[Traces]):
    """Random walks over the machine in one DOT file."""

    TAG = "walks"

    config: SampleConfig

    def __post_init__(self) -> None:
        if len(self.files) != 1:
            raise ValueError("walks go over one machine")

    def _read(self, report: Report) -> Loaded[Traces]:
        return Loaded(sample(read_dot(self.files[0].read()), self.config))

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


@dataclass(frozen=True)
class WithExamples(DataSpec[Traces]):
    """Other traces, and typed examples after them."""

    TAG = "with examples"

    base: PostTask | TraceFiles | Walks
    text: str

    def _read(self, report: Report) -> Loaded[Traces]:
        base = self.base.read(report)
        added = parse_traces(self.text, beside=base.data)
        sides = (("inputs", added.inputs, base.data.inputs), ("outputs", added.outputs, base.data.outputs))
        notes = [
            f"The typed examples bring new {side}: {unknown}"
            for side, symbols, alphabet in sides
            if (unknown := new_symbols(symbols, alphabet))
        ]
        return Loaded(base.data + added, [*base.notes, *notes])

    @property
    def names(self) -> tuple[str, ...]:
        return self.base.names

    @property
    def flags(self) -> dict[str, Value]:
        return self.base.flags | {"examples": self.text}

    @property
    def preparation(self) -> str:
        return self.base.preparation

    @property
    def link(self) -> dict[str, Value]:
        if isinstance(self.base, PostTask):  # on a page, a task's example and the added ones share one box
            return TypedExamples(f"{self.base.task.text}\n{self.text}").link
        return self.base.link | {"examples": self.text}

    @property
    def label(self) -> str:
        return self.base.label

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.base.paths

    def by_name(self) -> Self:
        return replace(self, base=self.base.by_name())


def with_examples(base: PostTask | TraceFiles | Walks, text: str) -> DataSpec[Traces]:
    """`base` itself if nothing is typed."""
    return WithExamples(base, text) if text.strip() else base


@dataclass(frozen=True, kw_only=True)
class TraceFlags(TraceOptions):
    examples: str = setting("", "Examples", "Typed examples, with or without files: lines of input and output in turn.")


class TraceKind(DataKind[Traces]):
    help = "Trace files, or task:0 to task:9."
    flags = TraceFlags
    specs = (TypedExamples, PostTask, TraceFiles, Walks, WithExamples)

    def parse(self, names: Sequence[str], flags: Mapping[str, object], find: Find = DiskFile.at) -> DataSpec[Traces]:
        options = TraceFlags.from_settings(flags).values()
        examples = str(options.pop("examples"))
        if not names and not examples:
            raise InputError("No data is named. Give a file, a task such as task:0, or --examples.")
        if not names:
            return TypedExamples(examples)
        if task := built_in_name(names, "task:"):
            if task not in POST_TASKS:
                raise InputError(f"There is no {task}. Choose from task:0 to task:{len(TASKS) - 1}.")
            return with_examples(POST_TASKS[task], examples)
        files = tuple(map(find, names))
        return with_examples(TraceFiles(files, TraceOptions.from_settings(options)), examples)


TRACES = TraceKind()
