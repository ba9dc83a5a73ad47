"""What every data spec can do, and what every kind of data can."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Generic, Protocol, Self, TypeVar

from engines.errors import InputError
from engines.files.report import Report as HowRead
from engines.fsm.model.machine import Machine
from engines.runtime.memo import Memo
from engines.settings import Config, Value
from engines.stream import Progress, Report
from engines.wording import counted, first_few
from statelab.data.files import DiskFile, File, Find
from statelab.shell_words import shell_command


class Data(Protocol):
    """What a learner trains on."""

    @property
    def fingerprint(self) -> str:
        """Identifies the content, whatever file it came from."""


D = TypeVar("D", bound=Data, covariant=True)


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

    _memo: Memo = field(default_factory=lambda: Memo(2), init=False, compare=False, repr=False)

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
    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """A command's arguments, and a sweep spec's `data`."""

    @property
    def flags(self) -> dict[str, Value]:
        """A command's flags, and a sweep spec's `[options]`."""
        return {}

    @property
    def preparation(self) -> str:
        """The command that has to run first, if `names` holds a file that it makes."""
        return ""

    def command(self, command: str, settings: Mapping[str, Value]) -> str:
        """The shell's line that runs a `statelab` command on this data."""
        line = shell_command(command, self.names, {**self.flags, **settings})
        return f"{self.preparation} && {line}" if self.preparation else line

    @property
    @abstractmethod
    def link(self) -> dict[str, Value]:
        """The fields of a page's link. A file's name in one is only ever compared with an upload's."""

    @property
    def label(self) -> str:
        """A few words for people."""
        return first_few(self.names)

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files on disk that it reads, which no command may overwrite."""
        return ()

    @property
    def target(self) -> Machine | None:
        """The machine that the data was drawn from, where that is known."""
        return None

    def by_name(self) -> Self:
        """The same spec holding no file and no data: small enough to keep, and fit to be saved."""
        return replace(self)


@dataclass(frozen=True)
class FilesSpec(DataSpec[D]):
    """Data that is read from files."""

    files: tuple[File, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(file.name for file in self.files)

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(path for file in self.files for path in file.paths)

    def by_name(self) -> Self:
        return replace(self, files=tuple(File(file.name) for file in self.files))


class DataKind(ABC, Generic[D]):
    """What a learner learns from: the specs that can name it, and the way back from a command's words to one."""

    help: str  # for a command's arguments
    flags: type[Config]
    specs: Sequence[type[DataSpec[D]]]

    @abstractmethod
    def parse(self, names: Sequence[str], flags: Mapping[str, object], find: Find = DiskFile.at) -> DataSpec[D]:
        """The spec with these `names` and `flags`. No file is opened yet."""


def built_in_name(names: Sequence[str], prefix: str) -> str | None:
    """The name that starts with `prefix`, if one does. It has to stand alone."""
    found = next((name for name in names if name.startswith(prefix)), None)
    if found and len(names) > 1:
        raise InputError(f"{found} cannot be combined with other data. Name it alone, or name only files.")
    return found


def name_with_settings(name: str, config: Config) -> str:
    """A generated set's name, such as `builtin:artificial:noise=0.2,planted=5`."""
    settings = ",".join(f"{key}={value}" for key, value in config.changed().items())
    return f"{name}:{settings}" if settings else name


def settings_in_name(written: str, name: str) -> dict[str, str]:
    """The way back from `name_with_settings`."""
    entries = filter(None, written.removeprefix(name).removeprefix(":").split(","))
    return {key: value for key, _, value in (entry.partition("=") for entry in entries)}
