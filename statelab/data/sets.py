"""A visitor's data sets: named files with their own reading options, held in memory or offered by the server."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple, TypeVar

from engines import limits
from engines.errors import InputError
from engines.files.upload import Upload
from engines.runtime.memo import Memo
from engines.settings import Config, Value
from engines.wording import shortened
from statelab.data.files import File, MemoryFile
from statelab.data.kind import DataKind
from statelab.data.spec import D, Data, DataSpec, names_of

Spec = TypeVar("Spec", bound=DataSpec[Data])

MOST_DATA_SETS = 20
LONGEST_NAME = 80
_MOST_READ = 6  # specs whose data is kept ready; others are read again from their bytes
OFFERED = "folder:"  # with its file's name, the key of a data set that the server offers to everybody

_offered_specs = Memo(32)  # read once, for all visitors


def held(uploads: Sequence[Upload]) -> tuple[MemoryFile, ...]:
    return tuple(map(MemoryFile.holding, uploads))


@dataclass(frozen=True)
class DataSet:
    name: str
    kind: DataKind[Any]
    files: tuple[File, ...]
    options: Config
    test: tuple[File, ...] = ()
    key: str = ""  # given by the shelf, and kept through every change
    fingerprints: set[str] = field(default_factory=set, compare=False)  # of the runs that learned from it
    lacks_labels: bool = False  # known only of those that are offered
    is_index: bool = False

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files + self.test)

    @property
    def is_offered(self) -> bool:
        """Then nothing in it is private: links may quote it, and runs on it are shared."""
        return self.key.startswith(OFFERED)

    @property
    def title(self) -> str:
        """In a list, where an upload may have the same name."""
        return f"{self.name} (on this server)" if self.is_offered else self.name


class Offerings:
    """The data sets that a server offers to every visitor. Without a folder there are none."""

    def ready(self) -> dict[str, DataSet]:
        """By their keys. It never waits, so one that is new may be missing."""
        return {}

    def expect(self, key: str) -> None:
        """Wait until the one with this key is ready, if there is one."""


class OwnReading(NamedTuple):
    """How one visitor reads an offered data set. It outlasts a change to the files."""

    kind: DataKind[Any]
    options: Config
    has_test: bool

    def applied_to(self, offered: DataSet) -> DataSet:
        if offered.is_index:  # its reading was settled when it was made
            return offered
        return replace(offered, kind=self.kind, options=self.options, test=offered.test if self.has_test else ())


@dataclass(frozen=True, eq=False)
class ClassWork:
    """The files that a class handed in, and their latest marks."""

    files: tuple[Upload, ...] = ()
    sheets: Memo = field(default_factory=lambda: Memo(1))

    @property
    def size(self) -> int:
        return sum(len(file.data) for file in self.files)


def room() -> int:
    """The bytes of files that one visitor may keep."""
    return limits.in_force().run_bytes // 4


class Shelf:
    """Iterates over the visitor's own data sets, the oldest first. A class's work shares their room."""

    def __init__(self, offerings: Offerings | None = None) -> None:
        self.offerings = offerings or Offerings()
        self.readings: dict[str, OwnReading] = {}  # by key
        self._sets: dict[str, DataSet] = {}
        self._used: list[str] = []  # keys, the last used first
        self._specs = Memo(_MOST_READ)
        self.class_work = ClassWork()

    def __iter__(self) -> Iterator[DataSet]:
        return iter(list(self._sets.values()))

    def __len__(self) -> int:
        return len(self._sets)

    @property
    def size(self) -> int:
        return sum(data_set.size for data_set in self) + self.class_work.size

    def _check_room(self, name: str, more: int) -> None:
        if more > 0 and self.size + more > room():
            raise InputError(
                f"There is no room for {name}: a tab keeps up to {room() // limits.MB} MB of files. "
                "Delete a data set on the Data page, or use a sample."
            )

    def add_class_work(self, files: Sequence[Upload]) -> None:
        """They join those that are there, as late answers do.

        A file from an earlier drop is not taken again. Equal files in one drop are the answers of several students.
        """
        earlier = set(self.class_work.files)
        joined = ClassWork((*self.class_work.files, *(file for file in files if file not in earlier)))
        self._check_room("these answers", joined.size - self.class_work.size)
        self.class_work = joined

    def remove_class_work(self) -> None:
        self.class_work = ClassWork()

    def get(self, key: str) -> DataSet | None:
        return self.offered().get(key) if key.startswith(OFFERED) else self._sets.get(key)

    def offered(self) -> dict[str, DataSet]:
        """The server's data sets, as this visitor reads them."""
        ready = self.offerings.ready()
        return ready | {key: own.applied_to(ready[key]) for key, own in self.readings.items() if key in ready}

    def last_used_first(self) -> list[DataSet]:
        """Without the offered ones that were never used."""
        known = self._sets | self.offered()
        return [known[key] for key in self._used if key in known]

    def use(self, key: str) -> None:
        self._used = [key, *(other for other in self._used if other != key)]

    def add(self, data_set: DataSet) -> DataSet:
        """Keep it as a new data set."""
        return self.update(replace(data_set, key=secrets.token_hex(8), fingerprints=set()))

    def update(self, data_set: DataSet) -> DataSet:
        """Keep it in place of the one with its key, under a name that no other has."""
        if data_set.is_offered:
            self.readings[data_set.key] = OwnReading(data_set.kind, data_set.options, bool(data_set.test))
            self.use(data_set.key)
            return data_set
        others = [other for other in self if other.key != data_set.key]
        if len(others) >= MOST_DATA_SETS:
            raise InputError(f"This tab already keeps {MOST_DATA_SETS} data sets. Delete one on the Data page.")
        before = self.get(data_set.key)
        self._check_room(data_set.name, data_set.size - (before.size if before else 0))
        wanted = shortened(data_set.name.strip() or names_of(data_set.files), LONGEST_NAME)
        taken = {other.name for other in others}
        numbered = (f"{wanted} ({number})" for number in count(2))
        name = wanted if wanted not in taken else next(name for name in numbered if name not in taken)
        if before and before.test not in ((), data_set.test):
            self._forget_readings()
        self._sets[data_set.key] = kept = replace(data_set, name=name)
        self.use(kept.key)
        return kept

    def set_options(self, key: str, **changes: Value) -> None:
        """A widget may call this after its data set is deleted."""
        if data_set := self.get(key):
            self.update(replace(data_set, options=data_set.options.with_settings(**changes)))

    def remove(self, key: str) -> None:
        self._sets.pop(key, None)
        self._used = [other for other in self._used if other != key]
        self._forget_readings()

    def spec(self, data_set: DataSet, kind: DataKind[D] | None = None) -> DataSpec[D]:
        """Its files as its own kind reads them, or as another does that shares that kind's data sets."""
        return self.remembered((kind or data_set.kind).of_files(data_set.files, data_set.options, data_set.test))

    def remembered(self, spec: Spec) -> Spec:
        """The equal spec from an earlier run of a page's script, if there is one, since it has read its files.

        A spec that is made of others gets those remembered too, so a new test set does not read the corpus again.
        Only the server's own files have paths, and those are read once for everybody.
        """
        parts: dict[str, Any] = {name: self.remembered(part) for name, part in spec.parts.items()}
        return (_offered_specs if spec.paths else self._specs).get(spec, lambda: replace(spec, **parts))

    def _forget_readings(self) -> None:
        self._specs = Memo(_MOST_READ)
