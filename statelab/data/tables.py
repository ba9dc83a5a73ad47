"""Tables of measurements, and the ways to name one: a built-in one, points in a plane, or files."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from engines.errors import InputError
from engines.files.kinds import Kind
from engines.files.report import Role
from engines.runtime.memo import Memo
from engines.settings import AUTO, Value, setting
from engines.stream import Report
from engines.tables import builtin
from engines.tables.measurements import Measurements, as_measured
from engines.tables.points import PointsConfig, points
from engines.tables.reader import TableOptions, TableReading, read_table, read_table_like
from engines.tables.target import CLASSIFY, REGRESS
from engines.wording import counted
from statelab.data.files import File
from statelab.data.kind import Contents, DataKind
from statelab.data.spec import (
    BUILT_IN,
    TEST_FIELD,
    DataSpec,
    FilesSpec,
    Generated,
    ListedData,
    Listing,
    Loaded,
    describe,
    names_of,
)
from statelab.figures import data_sets as figures

_shared = Memo(5)  # built-in tables, for all visitors


_CATALOGUE = {
    "digits": Listing("Digits", "Handwritten digits of 8 × 8 pixels.", builtin.digits),
    "noisy-xor": Listing(
        "Noisy XOR",
        "The class is 1 when just one of x1 and x2 is 1. Of the training labels, 40% are flipped.",
        builtin.noisy_xor,
    ),
    "iris": Listing("Iris", "Flowers of three species, measured in centimetres.", builtin.iris),
    "wine": Listing("Wine", "The chemistry of wines from three kinds of grape.", builtin.wine),
    "breast-cancer": Listing(
        "Breast cancer", "Measurements of the cells of benign and malignant lumps.", builtin.breast_cancer
    ),
    "curve": Listing("A curve", "Made-up points along a wave. The number y is predicted from x.", builtin.curve),
    "houses": Listing("House prices", "Made-up houses. Their price is predicted, as a number.", builtin.houses),
}


@dataclass(frozen=True)
class BuiltInTable(ListedData[Measurements]):
    TAG = "built-in table"
    CATALOGUE = _CATALOGUE
    SHARED = _shared

    def __post_init__(self) -> None:
        if self.key not in _CATALOGUE:
            choices = ", ".join([*(BUILT_IN + key for key in _CATALOGUE), Points.NAME])
            raise InputError(f"There is no table {BUILT_IN + self.key!r}. Choose from: {choices}.")


BUILT_IN_TABLES = {BUILT_IN + key: BuiltInTable(key) for key in _CATALOGUE}
DIGITS, NOISY_XOR = BuiltInTable("digits"), BuiltInTable("noisy-xor")
CURVE, HOUSES = BuiltInTable("curve"), BuiltInTable("houses")


@dataclass(frozen=True)
class Points(Generated[Measurements]):
    TAG = "points"
    NAME = BUILT_IN + "points"

    config: PointsConfig = field(default_factory=PointsConfig)

    def _read(self, report: Report) -> Loaded[Measurements]:
        return Loaded(points(self.config))

    @property
    def label(self) -> str:
        return f"Points: {self.config.shape}"

    @property
    def description(self) -> str:
        return "Each point has an x, a y and a class, a or b."


@dataclass(frozen=True)
class TableFiles(FilesSpec[Measurements]):
    """The `test` files are read by the training table's layout."""

    TAG = "table files"
    LINK_FIELD = "table_file"

    options: TableOptions = field(default_factory=TableOptions)
    test: tuple[File, ...] = ()

    def reading(self) -> TableReading:
        """How the training files were understood."""
        return self._memo.get("reading", lambda: read_table([file.read() for file in self.files], self.options))

    def test_reading(self) -> TableReading:
        """The same for the test files."""
        training = self.reading().measurements

        def read() -> TableReading:
            uploads = [file.read() for file in self.test]
            return read_table_like(training.layout, uploads, self.options, classes=training.balance)

        return self._memo.get("test", read)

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
        return super().flags | ({"test": self.test[0].name} if self.test else {})

    @property
    def link(self) -> dict[str, Value]:
        return super().link | {TEST_FIELD: names_of(self.test)}

    def as_read_by(self, earlier: DataSpec[Any]) -> Self:
        """A run keeps the marks of a gap that it began with."""
        if not isinstance(earlier, TableFiles):
            return self
        return replace(self, options=self.options.with_settings(gap_marks=earlier.options.gap_marks))


@dataclass(frozen=True, kw_only=True)
class TableFlags(TableOptions):
    test: str = setting("", "Test file", "Score on this file; without it, on a fifth held out.")


def is_built_in_table(name: str) -> bool:
    return name in BUILT_IN_TABLES or f"{name}:".startswith(f"{Points.NAME}:")


def _contents(reading: TableReading) -> Contents:
    from statelab.figures.regression import fit

    table = reading.measurements
    if (amounts := table.amounts) is not None:
        low, high = (as_measured(end, float(amounts.std())) for end in (amounts.min(), amounts.max()))
        summary = f"{counted(len(table), 'row')} with a target from {low} to {high}"
        return Contents(summary, reading.report, [partial(fit.target_histogram, table.layout.label, amounts)])
    summary = f"{counted(len(table), 'row')} {figures.in_classes(table.balance)}"
    return Contents(summary, reading.report, [partial(figures.balance, "Classes", table.balance, "rows")])


class TableKind(DataKind[Measurements]):
    title, noun = "Table of measurements", Kind.MEASUREMENTS
    help = f"Tables of measurements, or {', '.join(BUILT_IN_TABLES)} or {Points.NAME}."
    formats = "CSV, TSV, Excel, JSON, Parquet or ARFF, with columns of numbers or categories and one to predict."
    specs = (TableFiles, BuiltInTable, Points)
    options, flags = TableOptions, TableFlags
    example = ", or a built-in table such as builtin:iris"

    built_in = {Points.NAME: Points(), **BUILT_IN_TABLES}
    upload_label = "Upload or pick a table"
    picker = "statelab.web.views.data.table_picker:pick_table"
    pages = {"patterns": "Learn its rules"}

    looks = (Kind.MEASUREMENTS,)
    roles = {
        Role.LABEL: "label_column",
        Role.NUMBER: "number_columns",
        Role.CATEGORY: "category_columns",
        Role.UNUSED: "skip_columns",
    }
    column_roles = (Role.NUMBER, Role.CATEGORY, Role.UNUSED)
    takes_test_set = True

    def of_files(self, files: tuple[File, ...], options: TableOptions, test: tuple[File, ...]) -> TableFiles:
        return TableFiles(files, options, test)

    def _named(self, name: str, options: TableOptions, test: tuple[File, ...]) -> DataSpec[Measurements]:
        if test:
            raise InputError(f"{name} is scored on its own test rows. Leave the test file out.")
        spec = Points().as_named(name) if name.startswith(Points.NAME) else BuiltInTable(name.removeprefix(BUILT_IN))
        if options.task != AUTO and options.task != (own := REGRESS if spec.load().layout.has_amounts else CLASSIFY):
            raise InputError(f"{name} is an example to {own}. Leave the task out, or choose other data.")
        return spec

    def contents(self, spec: TableFiles) -> Contents:
        return _contents(spec.reading())

    def test_contents(self, spec: TableFiles) -> Contents:
        return _contents(spec.test_reading())


TABLE = TableKind()
