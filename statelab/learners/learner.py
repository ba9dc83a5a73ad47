"""What every learner is: how it trains, and what can be seen and taken of a run."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from engines.fsm.model.machine import Machine
from engines.runtime.libraries import library_versions
from engines.settings import Config, Value
from engines.stream import Snapshot, Stream
from statelab.data.kind import DataKind
from statelab.data.spec import Data, DataSpec
from statelab.figures.panel import Panel
from statelab.storage import FileKind

D = TypeVar("D", bound=Data)
C = TypeVar("C", bound=Config)
S = TypeVar("S", bound=Snapshot)
S_co = TypeVar("S_co", bound=Snapshot, covariant=True)


class Learner(ABC, Generic[D, C, S]):
    """A learner that trains on data `D` with a config `C`, and yields snapshots `S`.

    Its engine is imported inside `train` and `snapshot_type`, so that a page is on screen before JAX or Numba has
    loaded.
    """

    name: ClassVar[str]  # in saved runs, sweep specs and links
    title: ClassVar[str]
    version: ClassVar[int] = 1  # raise it when the same data and settings give another result: sweeps then run again
    command: ClassVar[str]  # the words after `statelab`; of learners that share them, the first listed gets the command
    help: ClassVar[str]
    page: ClassVar[str | None] = None  # the script in `pages/` that shows it live

    config: type[C]
    data: DataKind[D]
    required: ClassVar[Mapping[str, str]] = {}  # settings that a command must give → what to say when it does not
    unused_settings: ClassVar[Sequence[str]] = ()  # those of its config that are for another learner's data
    measures: ClassVar[Mapping[str, str]]  # the entries of a snapshot's summary that are worth showing → their titles
    exports: ClassVar[Mapping[str, FileKind]] = {}  # by suffix

    @property
    @abstractmethod
    def snapshot_type(self) -> type[S]: ...

    def defaults_for(self, spec: DataSpec[D]) -> dict[str, Value]:
        """Settings whose own defaults may not suit this data, with values that do."""
        return {}

    @abstractmethod
    def train(self, data: D, config: C, resume: S | None = None, threads: int = 0) -> Stream[S]:
        """Snapshots from the beginning, or from after `resume`. No threads means one per core."""

    def train_unwatched(self, data: D, config: C, resume: S | None = None, threads: int = 0) -> Stream[S]:
        """The same run, which may leave out snapshots that are made only to be looked at."""
        return self.train(data, config, resume, threads)

    def train_unkept(self, data: D, config: C, resume: S | None = None, threads: int = 0) -> Stream[S]:
        """The same run if nothing of it is saved, which may also leave out what only later use of it needs."""
        return self.train_unwatched(data, config, resume, threads)

    def train_cell(self, data: D, config: C) -> Stream[S]:
        """The same run for a sweep, which gives it one thread and needs only its last snapshot."""
        return self.train_unwatched(data, config, threads=1)

    @abstractmethod
    def figures(self, snapshot: S, data: D | None) -> dict[str, Panel]:
        """Its plots and diagrams, by name. A reopened run may have no data."""

    def portraits(self, snapshot: S) -> list[Panel]:
        """The two figures that say most about a run."""
        return list(self.figures(snapshot, None).values())[:2]

    def machine(self, snapshot: S) -> Machine | None:
        """The state machine that a run found, if it is of a learner that finds one."""
        return None

    def check_export(self, data: D, suffix: str) -> None:
        """Before training, refuse one of `exports` that cannot hold what this data gives."""
        return

    def export(self, snapshot: S, suffix: str) -> bytes:
        """The content of a file with one of the suffixes in `exports`."""
        raise KeyError(suffix)

    def export_result(self, result: "Result[S]", suffix: str) -> bytes:
        """The same, where a format can also keep something of how the data was read."""
        return self.export(result.snapshot, suffix)


SomeLearner: TypeAlias = Learner[Any, Any, Any]  # for collections, whose members differ in all three types


@dataclass(frozen=True, eq=False)
class Result(Generic[S_co]):
    """A moment of a run, with what it takes to repeat it. It names the data's files and does not hold them."""

    learner: SomeLearner
    spec: DataSpec[Data]
    fingerprint: str  # of the data
    snapshot: S_co
    libraries: Mapping[str, str] = field(default_factory=library_versions)  # empty if a saved run does not say
    file: str = ""  # the name of the saved run that it was read from
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # role → its columns in the data's header

    def __post_init__(self) -> None:
        by_name = self.spec.by_name()
        if by_name != self.spec and (how := self.spec.how_read()):
            object.__setattr__(self, "columns", how.named_roles)
        object.__setattr__(self, "spec", by_name)

    @property
    def command(self) -> str:
        return command_line(self.learner, self.spec, self.snapshot.config)


def command_line(learner: SomeLearner, spec: DataSpec[Data], config: Config) -> str:
    """The shell's line that trains with these data and settings."""
    required = {name: config.values()[name] for name in learner.required}
    return spec.command(learner.command, required | config.changed())
