"""What every learner is. Commands, pages, sweeps and saved files know learners only through this."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

from engines.errors import InputError
from engines.fsm.model.machine import Machine
from engines.runtime.libraries import library_versions
from engines.settings import Config, Value
from engines.stream import Progress, Snapshot, Stream
from statelab.data.files import DiskFile, Find
from statelab.data.kind import DataKind
from statelab.data.spec import Data, DataSpec
from statelab.figures.panel import Panel
from statelab.learners.searching import CHECKPOINTS, Times, TrialScore
from statelab.storage import FileKind

D = TypeVar("D", bound=Data)
C = TypeVar("C", bound=Config)
S = TypeVar("S", bound=Snapshot)
S_co = TypeVar("S_co", bound=Snapshot, covariant=True)

VALIDATION_SHARE = 0.2


class PrintedTable(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Iterable[object]]


class Findings(NamedTuple):
    """What a run found, twice over."""

    fields: dict[str, object]  # for programs: the command's JSON
    text: Sequence[str | PrintedTable]  # for people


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

    # What the Sweeps page opens with: two settings with their values as typed, and any that it fixes.
    sweep_axes: ClassVar[Mapping[str, str]] = {}
    sweep_settings: ClassVar[Mapping[str, Value]] = {}
    has_automata: ClassVar[bool] = False  # so `distribution` is of their states, and a sweep draws it

    # What a search varies unless it is told, the ranges that suit them and others, and what it must leave alone.
    searched: ClassVar[Sequence[str]] = ()
    search_ranges: ClassVar[Mapping[str, Times | tuple[float, float]]] = {}
    never_searched: ClassVar[Sequence[str]] = ()
    pace: ClassVar[float] = 0.5  # the quantile of the finished trials that one must reach at a checkpoint, to go on

    @property
    @abstractmethod
    def snapshot_type(self) -> type[S]: ...

    @property
    def flags(self) -> type[Config]:
        """The options of its command that say how data is read."""
        return self.data.flags

    @property
    def data_help(self) -> str:
        return self.data.help

    def for_data(
        self, names: Sequence[str], flags: Mapping[str, object], find: Find = DiskFile.at
    ) -> "tuple[SomeLearner, DataSpec[Any]]":
        """The spec that a command's words name, and who learns from it: this learner, unless it hands some data on."""
        return self, self.data.parse(names, flags, find)

    def version_on(self, data: D) -> int:
        """The last version that changed the results on this data. A stored search of it carries on until then."""
        return self.version

    def defaults_for(self, spec: DataSpec[D]) -> dict[str, Value]:
        """Settings whose own defaults may not suit this data, with values that do."""
        return {}

    @abstractmethod
    def train(self, data: D, config: C, resume: S | None = None, threads: int = 0) -> Stream[S]:
        """Snapshots from the beginning, or from after `resume`. No threads means one per core."""

    def train_live(self, data: D, config: C, resume: S | None = None) -> Stream[S]:
        """The same run for someone who watches, with anything that only figures need."""
        return self.train(data, config, resume)

    def train_cell(self, data: D, config: C) -> Stream[S]:
        """The same run for a sweep, which gives it one thread and needs only its last snapshot."""
        return self.train(data, config, threads=1)

    def validation_share(self, spec: DataSpec[D]) -> float:
        """How much a sweep or a search holds out, unless it is told."""
        return VALIDATION_SHARE

    def search_start(self, data: D, config: C) -> C:
        """The same run with no setting left to the data, so that a trial differs from it only in what is searched."""
        if not config.values()["validation"]:
            raise InputError("A search chooses on validation data. Set the validation share above 0.")
        return config

    def trial(self, data: D, config: C, threads: int) -> Stream[TrialScore]:
        """The same run for a search: its validation accuracy at each checkpoint, and at the end."""
        ahead = [*CHECKPOINTS, 1]
        for item in self.train(data, config, threads=threads):
            if isinstance(item, Progress) or item.fraction < ahead[0]:
                yield Progress("Training")
            else:
                ahead = [share for share in ahead if share > item.fraction]
                yield TrialScore(item.summary()["validation_accuracy"] or 0.0, item.done)

    def test(self, data: D, config: C) -> Generator[Progress, None, float | None]:
        """Returns a trial's accuracy on the test set, or None if this kind of data has none."""
        yield from ()
        return None

    def distribution(self, snapshot: S) -> dict[str, object]:
        """What a sweep keeps of a run besides its summary, as JSON."""
        return {}

    def findings(self, snapshot: S, spec: DataSpec[D]) -> Findings:
        """What its command prints."""
        summary = snapshot.summary()
        rows = [(title, summary[name]) for name, title in self.measures.items()]
        return Findings({**summary, "train_seconds": snapshot.seconds}, [PrintedTable(("Measure", "Value"), rows)])

    def findings_with_account(self, snapshot: S, spec: DataSpec[D]) -> Findings:
        """For data from files, they start with what was learned, from what, and what was left out and why."""
        fields, text = self.findings(snapshot, spec)
        if not (how := spec.how_read()):
            return Findings(fields, text)
        return Findings(fields | {"account": how.account, "left_out": how.left_out}, [how.account, *text])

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

    def __post_init__(self) -> None:
        object.__setattr__(self, "spec", self.spec.by_name())

    @property
    def command(self) -> str:
        config = self.snapshot.config
        required = {name: config.values()[name] for name in self.learner.required}
        return self.spec.command(self.learner.command, required | config.changed())
