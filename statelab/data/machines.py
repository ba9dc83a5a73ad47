"""A machine's file as data: the walks over it."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Self
from weakref import WeakKeyDictionary

from engines.files.kinds import Kind
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Traces
from engines.fsm.trace_files import options_for
from engines.runtime.memo import Memo
from engines.settings import Value
from engines.stream import Report
from engines.wording import counted
from statelab.data.files import File
from statelab.data.kind import Contents, DataKind
from statelab.data.spec import FilesSpec, Link, Loaded, config_in
from statelab.figures import data_sets as figures
from statelab.shell_words import shell_command

if TYPE_CHECKING:
    from engines.fsm.formats.machine_files import MachineReading

WALK_PREFIX = "walk_"  # in a link, where the learner has a seed and a noise of its own

_readings: WeakKeyDictionary[File, Memo] = WeakKeyDictionary()


def machine_in(file: File) -> "MachineReading":
    """A large one takes seconds to read, so it is kept as long as the file."""
    from engines.fsm.formats.machine_files import read_machine_file

    return _readings.setdefault(file, Memo(1)).get(None, lambda: read_machine_file(file.read()))


@dataclass(frozen=True)
class Walks(FilesSpec[Traces]):
    """Random walks, or labelled strings, from the machine in one file."""

    TAG = "walks"
    LINK_DATA, LINK_FIELD = "machine", "machine_file"

    config: SampleConfig = field(default_factory=SampleConfig)

    def __post_init__(self) -> None:
        if len(self.files) != 1:
            raise ValueError("walks go over one machine")

    def _read(self, report: Report) -> Loaded[Traces]:
        machine, notes = machine_in(self.files[0])
        return Loaded(sample(machine, self.config), notes)

    @property
    def target(self) -> Machine | None:
        is_only_a_name = type(self.files[0]) is File
        return None if is_only_a_name else machine_in(self.files[0]).machine

    @property
    def names(self) -> tuple[str, ...]:
        return ("walks.jsonl",)

    @property
    def flags(self) -> dict[str, Value]:
        return options_for(self.target.kind).changed() if self.target else {}

    @property
    def preparation(self) -> str:
        return shell_command("fsm sample", [self.files[0].name], self.config.values() | {"out": self.names[0]})

    @property
    def link(self) -> dict[str, Value]:
        return super().link | {WALK_PREFIX + name: value for name, value in self.config.values().items()}

    def as_in(self, link: Link) -> Self:
        return replace(self, config=config_in(link, SampleConfig, WALK_PREFIX))

    @property
    def label(self) -> str:
        return f"walks over {self.files[0].name}"


class MachineFiles(DataKind[Traces]):
    title, noun = "Machine", Kind.MACHINE
    help = formats = "DOT, JFLAP or Statelab's JSON."
    specs = (Walks,)
    pages = {"playground": "Learn it back from walks"}
    looks = (Kind.MACHINE,)
    joins_files = False

    def contents(self, spec: Walks) -> Contents:
        from statelab.figures.fsm import machines

        machine, notes = machine_in(spec.files[0])
        summary = (
            f"{counted(len(machine.states), 'state')} and {counted(len(machine.folded.transitions), 'transition')}"
        )
        views = {
            "Diagram": partial(machines.hard, machine, title="Machine"),
            "Transitions": partial(figures.transitions, machine),
        }
        return Contents(summary, views=views, warnings=notes)


MACHINE = MachineFiles()
