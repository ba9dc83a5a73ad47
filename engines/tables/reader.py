"""One reader for every table of measurements, on the pages and on the command line."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engines.errors import InputError
from engines.files import column_names
from engines.files.archive import unpack
from engines.files.cells import looks_categorical, plain_name
from engines.files.column import Column
from engines.files.kinds import Kind, WrongKind, documents_in, features_in, glance, kind_of_lines, kind_of_table
from engines.files.label_choice import as_option
from engines.files.opening import Source
from engines.files.options import LabelOptions
from engines.files.questions import Candidate, Question
from engines.files.report import Report, Role, in_words
from engines.files.table import Table, find_columns, listed, stacked
from engines.files.upload import NotText, Upload
from engines.settings import setting
from engines.tables.columns import FEATURES, choose_label, feature_roles
from engines.tables.measurements import Layout, Measurements
from engines.text.labels import class_names, labels_in


@dataclass(frozen=True, kw_only=True)
class TableOptions(LabelOptions):
    """How files become measurements and labels."""

    number_columns: str = setting("", "Columns of numbers", "To use as numbers, whatever they look like.")
    category_columns: str = setting(
        "", "Columns of categories", "To use as categories, such as codes that are numbers."
    )
    skip_columns: str = setting("", "Columns to leave out", "Of a table of measurements. Commas part several.")
    gap_marks: str = setting(
        "NA, N/A, #N/A, NaN, null, ?", "Marks of a gap", "What stands for a gap among categories. Commas part several."
    )

    @property
    def chooses_features(self) -> bool:
        """Whether an option says that the file is a table of measurements."""
        return bool(self.number_columns or self.category_columns or self.skip_columns)


class TableReading(NamedTuple):
    """A table, the line on which each of its rows starts, and every choice that was made in reading it."""

    measurements: Measurements
    lines: Sequence[int]
    report: Report


def holds_measurements(upload: Upload, options: TableOptions) -> bool:
    """Whether a file that was brought to a classifier is measurements, and no corpus. If it could be both, we ask."""
    try:
        kind, table = glance(upload, options, Report())
    except NotText:
        return False  # an archive's first file may be a picture beside its documents
    if table is None:
        return False
    documents = documents_in(table)
    if kind == Kind.CORPUS and documents and len(features_in(table)) > 2 and not table.named(column_names.TEXT):
        text = ", ".join(as_option(table, column) for column in documents)
        raise Question(
            f"{table.file}: should the classifier learn from the text, or from the other columns?",
            [
                Candidate("text_column", text, f"From the words of {listed(documents)}"),
                Candidate("skip_columns", text, "From the numbers and categories"),
            ],
        )
    is_chosen = bool(options.label_column) and kind != Kind.CORPUS and len(features_in(table)) > 1
    return kind == Kind.MEASUREMENTS or is_chosen


def read_table(uploads: Sequence[Upload], options: TableOptions | None = None) -> TableReading:
    """A table to learn from. Rows without a label are skipped and reported."""
    options, report = options or TableOptions(), Report()
    table = _open(uploads, options, report)
    if not (options.label_column or options.chooses_features):
        kind = kind_of_table(table)
        if kind != Kind.MEASUREMENTS and (kind != Kind.CORPUS or len(features_in(table)) < 2):
            raise WrongKind(table.file, kind, Kind.MEASUREMENTS, "If it holds measurements, choose the label column.")
    chosen = _chosen_roles(table, options)
    label = _label(table, options.label_column, chosen)
    roles, reasons = feature_roles(table, label, chosen)
    table.describe(roles, report, reasons)
    numbers, categories = (tuple(report.having(role)) for role in FEATURES)
    gap_marks = tuple(mark.strip().casefold() for mark in options.gap_marks.split(","))
    layout = Layout(tuple(table.names), label.name, numbers, categories, gap_marks)
    report.learning = f"{label.name!r} from {in_words(layout.features)}"
    if not layout.features:
        raise InputError(
            f"{table.file} has no column to learn from. {report.account.replace(' from .', '.', 1)} "
            "To use one all the same, choose it as a column of numbers or of categories."
        )
    return _reading(table, layout, _labels(table, label, options, report), False, report)


def read_table_like(
    layout: Layout,
    uploads: Sequence[Upload],
    options: TableOptions | None = None,
    keep_all: bool = False,
    classes: Collection[str] = (),
) -> TableReading:
    """More rows of a table that was learned from: a test set or, with `keep_all`, rows that need have no label.

    Labels are spelled as the known `classes` are.
    """
    options, report = options or TableOptions(), Report()
    table = _open(uploads, options, report, layout.names, keep_all)
    _rename(table, layout, options)
    if missing := [name for name in layout.features if name not in table.names]:
        raise InputError(
            f"{table.file} lacks the column {missing[0]!r}, which the training table has; it has "
            f"{listed(table.columns)}. If one of those is the same, name the test file's columns, as in "
            f"'{missing[0]}={table.names[0]}'."
        )
    known = dict.fromkeys(layout.numbers, Role.NUMBER) | dict.fromkeys(layout.categories, Role.CATEGORY)
    known[layout.label] = Role.LABEL
    roles = {column: known[column.name] for column in table.columns if column.name in known}
    table.describe(roles, report, {})
    label = next((column for column in roles if roles[column] == Role.LABEL), None)
    labels = _labels(table, label, options, report, classes) if label else None
    return _reading(table, layout, labels, keep_all, report)


def _open(
    uploads: Sequence[Upload], options: TableOptions, report: Report, names: Sequence[str] = (), keep_all: bool = False
) -> Table:
    """The files as one table, given any `names` that its columns are known to have."""

    def open_one(upload: Upload) -> Table:
        source = Source(upload, options, report, {plain_name(name) for name in names})
        is_stated = names or options.label_column or options.separator
        kind = kind_of_lines(source)
        table = source.table(keep_all, must_be_table=bool(names)) if not kind or is_stated else None
        if table is None:
            raise WrongKind(upload.name, kind or Kind.CORPUS, Kind.MEASUREMENTS, "If it is one, choose the separator.")
        return table

    tables = [table for table in map(open_one, unpack(uploads, report)) if len(table)]
    if not tables:
        raise InputError(f"{uploads[0].name} holds no rows. Check that it is the right file.")
    return stacked(tables)


def _chosen_roles(table: Table, options: TableOptions) -> dict[Column, Role]:
    chosen = dict.fromkeys(table.find(options.category_columns), Role.CATEGORY)
    for column in table.find(options.number_columns):
        if np.isnan(column.numbers).all():
            raise InputError(f"{table.file}: {column.name!r} holds no numbers. Use it as a category, or leave it out.")
        chosen[column] = Role.NUMBER
    return chosen | dict.fromkeys(table.find(options.skip_columns), Role.UNUSED)


def _label(table: Table, wanted: str, chosen: dict[Column, Role]) -> Column:
    free = [column for column in table.columns if chosen.get(column) != Role.UNUSED]
    label, *more = table.find(wanted) or [choose_label(table, free)]
    if more:
        raise InputError(f"{table.file}: a table of measurements has one label column. Choose one of {wanted!r}.")
    if label.holds_numbers and not looks_categorical(label.filled):
        raise InputError(
            f"{table.file}: {label.name!r} holds amounts, not classes. "
            "Choose another label column, or group its values into a few classes."
        )
    chosen.pop(label, None)
    return label


def _rename(table: Table, layout: Layout, options: TableOptions) -> None:
    """Give the columns the layout's names: as the options say, by their own names, or else by their places."""
    by_plain_name = {plain_name(name): name for name in layout.names}
    names = [name if name in layout.names else by_plain_name.get(plain_name(name), name) for name in table.names]
    if not table.has_header or layout.names[-1] == f"column {len(layout.names)}":
        unlabelled = tuple(name for name in layout.names if name != layout.label)
        fitting = (list(each) for each in (layout.names, unlabelled, layout.features) if len(each) == len(names))
        names = next(fitting, names)
    renamed = options.renamed_for_testing
    if options.label_column and layout.label not in names and len(names) > len(layout.features):
        renamed.setdefault("label", options.label_column)
    for ours, theirs in renamed.items():
        is_label = ours == "label" and ours not in layout.names
        name = layout.label if is_label else layout.names[find_columns(layout.names, ours, "The training table")[0]]
        names = [f"{other} (unused)" if other == name else other for other in names]
        names[find_columns(table.names, theirs, table.file)[0]] = name
    for column, name in zip(table.columns, names, strict=True):
        column.name = name


def _labels(
    table: Table, column: Column, options: TableOptions, report: Report, known: Collection[str] = ()
) -> list[str]:
    """Each row's class; "" where it has none."""
    written = labels_in(table, [column])
    classes = class_names(Counter(written), options.missing_label, report, known)
    return [classes[label] for label in written]


def _values(column: Column, layout: Layout, report: Report) -> np.ndarray:
    """As `Measurements` holds them."""
    if column.name in layout.categories:
        texts, places = column.categories()
        texts[[text.casefold() in layout.gap_marks for text in texts]] = ""
        return texts[places]
    report.note(f"no number in {column.name!r}, which counts as a gap", column.stray_words)
    report.note(f"a gap in {column.name!r}", int(np.isnan(column.numbers).sum()) - column.stray_words)
    return column.numbers


def _reading(table: Table, layout: Layout, labels: list[str] | None, keep_all: bool, report: Report) -> TableReading:
    """The table's columns must have the layout's names by now."""
    by_name = {column.name: column for column in table.columns}
    columns = {name: _values(by_name[name], layout, report) for name in layout.features}
    lines = table.lines
    if labels is not None and not keep_all and not all(labels):
        is_labelled = np.array(list(map(bool, labels)))
        if not is_labelled.any():
            raise InputError(f"{table.file} has no labels in {layout.label!r}. Choose another label column.")
        for line in lines[~is_labelled].tolist():
            report.skip(table.file, line, "no label")
        columns = {name: values[is_labelled] for name, values in columns.items()}
        labels, lines = list(filter(None, labels)), lines[is_labelled]
    return TableReading(
        Measurements(layout, columns, None if labels is None else tuple(labels)), lines.tolist(), report
    )
