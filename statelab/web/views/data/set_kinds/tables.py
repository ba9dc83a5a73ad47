"""Tables of measurements as data sets."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from engines.files.kinds import Kind
from engines.files.report import Role
from engines.tables.reader import TableOptions, TableReading
from engines.wording import counted
from statelab.data.tables import TableFiles
from statelab.figures import data_sets as figures
from statelab.web.state.data_sets import Contents, DataSet, SetKind, Shelf


def _contents(reading: TableReading) -> Contents:
    table = reading.measurements
    classes = len(table.balance)
    summary = f"{counted(len(table), 'row')} in {classes:,} {'class' if classes == 1 else 'classes'}"
    return Contents(summary, reading.report, [partial(figures.balance, "Classes", table.balance, "rows")])


class TableSets(SetKind):
    title = "Table of measurements"
    formats = "CSV, TSV, Excel, JSON, Parquet or ARFF, with columns of numbers or categories and one of labels."
    looks = (Kind.MEASUREMENTS,)
    pages: ClassVar[Mapping[str, str]] = {"patterns": "Learn its rules"}
    link_data, link_field = "upload", "table_file"
    options = TableOptions
    roles: ClassVar[Mapping[Role, str]] = {
        Role.LABEL: "label_column",
        Role.NUMBER: "number_columns",
        Role.CATEGORY: "category_columns",
        Role.UNUSED: "skip_columns",
    }
    column_roles = (Role.NUMBER, Role.CATEGORY, Role.UNUSED)
    takes_test_set = True

    def spec(self, data_set: DataSet, shelf: Shelf) -> TableFiles:
        assert isinstance(data_set.options, TableOptions)
        return shelf.remembered(TableFiles(data_set.files, data_set.options, data_set.test))

    def contents(self, data_set: DataSet, shelf: Shelf) -> Contents:
        return _contents(self.spec(data_set, shelf).reading())

    def test_contents(self, data_set: DataSet, shelf: Shelf) -> Contents:
        return _contents(self.spec(data_set, shelf).test_reading())


TABLE_SETS = TableSets()
