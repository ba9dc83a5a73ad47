"""A data spec: a value that names data, for commands, sweep specs, links and saved runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from engines.errors import InputError
from engines.files.report import Report as HowRead
from engines.fsm.model.machine import Machine
from engines.runtime.memo import Memo
from engines.settings import Config, Value
from engines.stream import Progress, Report
from engines.wording import counted, first_few
from statelab.data.files import File
from statelab.shell_words import shell_command


class Data(Protocol):
    """What a learner trains on."""

    @property
    def fingerprint(self) -> str:
        """Identifies the content, whatever file it came from."""


C = TypeVar("C", bound=Config)
D = TypeVar("D", bound=Data, covariant=True)

Link = Mapping[str, Value]  # the fields in a page's address
TEST_FIELD = "test_file"  # where a link names the test set
BUILT_IN = "builtin:"


def config_in(link: Link, config: type[C], prefix: str = "") -> C:
    """The settings among the fields that belong to this config."""
    return config.from_settings({name: link[prefix + name] for name in config.settings() if prefix + name in link})


def names_of(files: Sequence[File]) -> str:
    """As a link names them."""
    return first_few(file.name for file in files)


def silently(_: Progress) -> None:
    """A `Report` that tells nobody."""


def describe(notes: Mapping[str, int]) -> list[str]:
    """A reader's notes, a line each."""
    return [f"{counted(count, 'row')}: {note}" for note, count in notes.items()]


@dataclass(frozen=True)
class Loaded(Generic[D]):
    data: D
    notes: Sequence[str] = ()  # on rows that were skipped or mended
    how_read: HowRead | None = None  # None unless it came from files


@dataclass(frozen=True)
class DataSpec(ABC, Generic[D]):
    """A value that names data. Equal specs give equal data.

    A command and a sweep spec spell it as `names` and `flags`, a link as `link`, and a saved run as `TAG` and
    the dataclass's fields.
    """

    TAG: ClassVar[str]
    SLOW: ClassVar[bool] = False  # a page leaves the loading to its run, which shows progress

    _memo: Memo = field(default_factory=lambda: Memo(3), init=False, compare=False, repr=False)

    @abstractmethod
    def _read(self, report: Report) -> Loaded[D]: ...

    def read(self, report: Report = silently) -> Loaded[D]:
        """The data and the notes on it. They are read once, and freed with the spec."""
        return self._memo.get("loaded", lambda: self._read(report))

    def load(self, report: Report = silently) -> D:
        return self.read(report).data

    def how_read(self) -> HowRead | None:
        """How its files were read. None if it has none, or knows them only by name."""
        with suppress(InputError):
            return None if self.SLOW else self.read().how_read
        return None

    @property
    def names(self) -> tuple[str, ...]:
        """A command's arguments, and a sweep spec's `data`. There are none where `flags` say it all."""
        return ()

    @property
    def flags(self) -> dict[str, Value]:
        """A command's flags, and a sweep spec's `[options]`."""
        return {}

    @property
    def description(self) -> str:
        """A line on what built-in data holds, and what its classes mean."""
        return ""

    @property
    def preparation(self) -> str:
        """The command that has to run first, if `names` holds a file that it makes."""
        return ""

    def command(self, command: str, settings: Mapping[str, Value]) -> str:
        """The shell's line that runs a `statelab` command on this data."""
        line = shell_command(command, self.names, {**self.flags, **settings})
        return f"{self.preparation} && {line}" if self.preparation else line

    @property
    def link(self) -> dict[str, Value]:
        """The fields of a page's link. A file's name in one is only ever compared with an upload's."""
        return {"data": self.names[0]}

    def as_in(self, link: Link) -> Self:
        """The way back from `link`: the same data, with the settings that the link gives it."""
        return self

    @property
    def label(self) -> str:
        """A few words for people."""
        return first_few(self.names)

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files on disk that it reads, which no command may overwrite."""
        own = (path for files in self._files.values() for file in files for path in file.paths)
        return (*own, *(path for part in self.parts.values() for path in part.paths))

    @property
    def has_files(self) -> bool:
        """Whether any of the data comes from a user's files, be they on disk, in memory or known only by name."""
        return any(self._files.values()) or any(part.has_files for part in self.parts.values())

    @property
    def parts(self) -> "dict[str, DataSpec[Any]]":
        """Its fields that are other specs."""
        return {name: value for name, value in vars(self).items() if isinstance(value, DataSpec)}

    @property
    def _files(self) -> dict[str, tuple[File, ...]]:
        """Its fields that hold files."""
        tuples = {name: value for name, value in vars(self).items() if isinstance(value, tuple)}
        return {name: items for name, items in tuples.items() if all(isinstance(item, File) for item in items)}

    @property
    def target(self) -> Machine | None:
        """The machine that the data was drawn from, where that is known."""
        return None

    def as_read_by(self, earlier: "DataSpec[Any]") -> Self:
        """The same data, read so as to carry on a run that was saved with the `earlier` spec."""
        return self

    def by_name(self) -> Self:
        """The same spec holding no file and no data: small enough to keep, and fit to be saved."""
        changes: dict[str, Any] = {name: part.by_name() for name, part in self.parts.items()}
        changes |= {name: tuple(File(file.name) for file in files) for name, files in self._files.items()}
        return replace(self, **changes)


@dataclass(frozen=True)
class FilesSpec(DataSpec[D]):
    """Data that is read from files. A subclass with reading options makes `options` its next field."""

    LINK_DATA: ClassVar[str] = "upload"
    LINK_FIELD: ClassVar[str]  # where a link names the files

    files: tuple[File, ...]
    options = Config()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(file.name for file in self.files)

    @property
    def flags(self) -> dict[str, Value]:
        return self.options.changed()

    @property
    def link(self) -> dict[str, Value]:
        """`request.py` reads it."""
        return {"data": self.LINK_DATA, self.LINK_FIELD: names_of(self.files), **self.options.changed()}


@dataclass(frozen=True)
class Generated(DataSpec[D]):
    """Data that is made from settings, and named with them, as in `builtin:artificial:noise=0.2,planted=5`."""

    NAME: ClassVar[str]

    config: Config

    @property
    def names(self) -> tuple[str, ...]:
        settings = ",".join(f"{key}={value}" for key, value in self.config.changed().items())
        return (f"{self.NAME}:{settings}" if settings else self.NAME,)

    def as_named(self, name: str) -> Self:
        """The way back from `names`."""
        entries = filter(None, name.removeprefix(self.NAME).removeprefix(":").split(","))
        settings = {key: value for key, _, value in (entry.partition("=") for entry in entries)}
        return replace(self, config=self.config.from_settings(settings))

    @property
    def link(self) -> dict[str, Value]:
        return {"data": self.NAME, **self.config.changed()}

    def as_in(self, link: Link) -> Self:
        return replace(self, config=config_in(link, type(self.config)))


@dataclass(frozen=True)
class Listing(Generic[D]):
    """An entry in a catalogue of built-in data."""

    title: str
    description: str
    load: Callable[[], D]


@dataclass(frozen=True)
class ListedData(DataSpec[D]):
    """Built-in data that has no settings. It is loaded once, for all visitors."""

    CATALOGUE: ClassVar[Mapping[str, Listing[Any]]]
    SHARED: ClassVar[Memo]

    key: str

    def _read(self, report: Report) -> Loaded[D]:
        return Loaded(self.SHARED.get(self.key, self.CATALOGUE[self.key].load))

    @property
    def names(self) -> tuple[str, ...]:
        return (BUILT_IN + self.key,)

    @property
    def label(self) -> str:
        return self.CATALOGUE[self.key].title

    @property
    def description(self) -> str:
        return self.CATALOGUE[self.key].description
