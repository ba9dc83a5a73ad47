"""The ways to name a table of measurements: a built-in one, points in a plane, or files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from engines.errors import InputError
from engines.runtime.memo import Memo
from engines.settings import Value, setting
from engines.stream import Report
from engines.tables import builtin
from engines.tables.measurements import Measurements
from engines.tables.points import PointsConfig, points
from engines.tables.reader import TableOptions, TableReading, read_table, read_table_like
from engines.wording import first_few
from statelab.data.files import DiskFile, File, Find
from statelab.data.spec import (
    DataKind,
    DataSpec,
    FilesSpec,
    Loaded,
    built_in_name,
    describe,
    name_with_settings,
    settings_in_name,
)

_PREFIX = "builtin:"
_shared = Memo(5)  # built-in tables, for all visitors


_CATALOGUE = {  # a title, and how to load it
    "digits": ("Digits", builtin.digits),
    "noisy-xor": ("Noisy XOR", builtin.noisy_xor),
    "iris": ("Iris", builtin.iris),
    "wine": ("Wine", builtin.wine),
    "breast-cancer": ("Breast cancer", builtin.breast_cancer),
}


@dataclass(frozen=True)
class BuiltInTable(DataSpec[Measurements]):
    TAG = "built-in table"

    key: str

    def __post_init__(self) -> None:
        if self.key not in _CATALOGUE:
            choices = ", ".join([*(_PREFIX + key for key in _CATALOGUE), Points.NAME])
            raise InputError(f"There is no table {_PREFIX + self.key!r}. Choose from: {choices}.")

    def _read(self, report: Report) -> Loaded[Measurements]:
        _, load = _CATALOGUE[self.key]
        return Loaded(_shared.get(self.key, load))

    @property
    def names(self) -> tuple[str, ...]:
        return (_PREFIX + self.key,)

    @property
    def link(self) -> dict[str, Value]:
        return {"data": self.names[0]}

    @property
    def label(self) -> str:
        title, _ = _CATALOGUE[self.key]
        return title


BUILT_IN_TABLES = {_PREFIX + key: BuiltInTable(key) for key in _CATALOGUE}
DIGITS, NOISY_XOR = BuiltInTable("digits"), BuiltInTable("noisy-xor")


@dataclass(frozen=True)
class Points(DataSpec[Measurements]):
    """Named with its settings, as in `builtin:points:shape=spiral,noise=0.1`."""

    TAG = "points"
    NAME = _PREFIX + "points"

    config: PointsConfig = field(default_factory=PointsConfig)

    def _read(self, report: Report) -> Loaded[Measurements]:
        return Loaded(points(self.config))

    @property
    def names(self) -> tuple[str, ...]:
        return (name_with_settings(self.NAME, self.config),)

    @property
    def link(self) -> dict[str, Value]:
        return {"data": self.NAME, **self.config.changed()}

    @property
    def label(self) -> str:
        return f"Points: {self.config.shape}"


@dataclass(frozen=True)
class TableFiles(FilesSpec[Measurements]):
    """The `test` files are read by the training table's layout."""

    TAG = "table files"

    options: TableOptions = field(default_factory=TableOptions)
    test: tuple[File, ...] = ()
    _test_memo: Memo = field(default_factory=lambda: Memo(1), init=False, compare=False, repr=False)

    def reading(self) -> TableReading:
        """How the training files were understood."""
        return self._memo.get("reading", lambda: read_table([file.read() for file in self.files], self.options))

    def test_reading(self) -> TableReading:
        """The same for the test files."""
        training = self.reading().measurements

        def read() -> TableReading:
            uploads = [file.read() for file in self.test]
            return read_table_like(training.layout, uploads, self.options, classes=training.balance)

        return self._test_memo.get(None, read)

    def _read(self, report: Report) -> Loaded[Measurements]:
        table, _, how = self.reading()
        notes = describe(how.notes)
        if self.test:
            test = self.test_reading()
            table = replace(table, test=test.measurements)
            notes += [f"Test file, {note}" for note in describe(test.report.notes)]
        return Loaded(table, notes, how)

    @property
    def flags(self) -> dict[str, Value]:
        return self.options.changed() | ({"test": self.test[0].name} if self.test else {})

    @property
    def link(self) -> dict[str, Value]:
        files = {"table_file": first_few(self.names), "test_file": first_few(file.name for file in self.test)}
        return {"data": "upload", **files, **self.options.changed()}

    @property
    def paths(self) -> tuple[Path, ...]:
        return super().paths + tuple(path for file in self.test for path in file.paths)

    def by_name(self) -> Self:
        return replace(super().by_name(), test=tuple(File(file.name) for file in self.test))


@dataclass(frozen=True, kw_only=True)
class TableFlags(TableOptions):
    test: str = setting("", "Test file", "Score on this file; without it, on a fifth held out.")


def is_built_in_table(name: str) -> bool:
    return name in BUILT_IN_TABLES or f"{name}:".startswith(f"{Points.NAME}:")


class TableKind(DataKind[Measurements]):
    help = f"Tables of measurements, or {', '.join(BUILT_IN_TABLES)} or {Points.NAME}."
    flags = TableFlags
    specs = (BuiltInTable, Points, TableFiles)

    def parse(
        self, names: Sequence[str], flags: Mapping[str, object], find: Find = DiskFile.at
    ) -> DataSpec[Measurements]:
        given = self.flags.from_settings(flags).values()
        test = str(given.pop("test"))
        if not names:
            raise InputError("No data is named. Give a file, or a built-in table such as builtin:iris.")
        name = built_in_name(names, _PREFIX)
        if not name:
            return TableFiles(tuple(map(find, names)), TableOptions.from_settings(given), (find(test),) if test else ())
        if test:
            raise InputError(f"{name} is scored on its own test rows. Leave the test file out.")
        if name.startswith(Points.NAME):
            return Points(PointsConfig.from_settings(settings_in_name(name, Points.NAME)))
        return BuiltInTable(name.removeprefix(_PREFIX))


TABLE = TableKind()
