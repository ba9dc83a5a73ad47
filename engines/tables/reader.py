"""One reader for every table of measurements, on the pages and on the command line."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.archive import is_saved_run, unpack
from engines.files.cells import Number, Row, looks_categorical, plain_name
from engines.files.delimited import lines_of
from engines.files.kinds import Kind, WrongKind, has_numbers_in_columns, kind_of_table
from engines.files.numbers import holds_numbers, is_gap, to_number, uses_decimal_comma
from engines.files.opening import open_delimited, open_file
from engines.files.options import NO_COLUMN, FileOptions
from engines.files.report import Report, Role
from engines.files.table import SAMPLE_ROWS, Grid, Table, to_table
from engines.files.upload import Upload
from engines.settings import setting
from engines.tables.columns import choose_label, role_of
from engines.tables.measurements import Layout, Measurements
from engines.text.labels import class_names, labels_in


@dataclass(frozen=True, kw_only=True)
class TableOptions(FileOptions):
    """How files become measurements and labels."""

    label_column: str = setting("", "Label column", "Its name, or its number counting from 1.")
    missing_label: str = setting("", "Missing label", "The label that means no label.")
    skip_columns: str = setting("", "Columns to leave out", "Of a table of measurements. Commas part several.")
    gap_marks: str = setting(
        "NA, N/A, #N/A, NaN, null, ?", "Marks of a gap", "What stands for a gap among categories. Commas part several."
    )


class TableReading(NamedTuple):
    """A table, the line on which each of its rows starts, and every choice that was made in reading it."""

    measurements: Measurements
    lines: Sequence[int]
    report: Report


def _open_one(upload: Upload, options: TableOptions, familiar: Collection[str], report: Report, **rows: Any) -> Table:
    if is_saved_run(upload):
        raise WrongKind(upload.name, Kind.SAVED_RUN, Kind.MEASUREMENTS)
    grid = open_file(upload, options, familiar, report)
    if isinstance(grid, str):
        report.format = "table"
        if not options.separator and has_numbers_in_columns(grid):
            spaced = (Row(number, line.split()) for number, line in enumerate(lines_of(grid), start=1))
            grid = Grid(upload.name, spaced, separator=" ")
        else:
            grid, _ = open_delimited(upload, grid, options, familiar)
    table = to_table(grid, familiar, report, options.header, **rows)
    seen: Counter[str] = Counter()
    for column, name in enumerate(table.names):
        seen[name] += 1
        table.names[column] = name if seen[name] == 1 else f"{name} ({column + 1})"
    return table


def _open(
    uploads: Sequence[Upload],
    options: TableOptions,
    report: Report,
    known: Collection[str] = (),
    **rows: Any,
) -> Table:
    """The files as one table, given column names that they are `known` to have. `rows` is for `to_table`."""
    familiar = {*names.LABEL, *names.OUTCOME, *options.column_names, *map(plain_name, known)}
    tables = [_open_one(upload, options, familiar, report, **rows) for upload in unpack(uploads, report)]
    if not any(tables):
        raise InputError(f"{uploads[0].name} holds no rows. Check that it is the right file.")
    table, *others = filter(None, tables)
    for other in others:
        if other.names != table.names:
            raise InputError(f"{other.file} has other columns than {table.file}. Give tables with the same columns.")
        table.extend([Row(*row) for row in zip(other.lines, zip(*other.columns, strict=True), strict=True)])
    if table.spilled:
        raise InputError(
            f"{table.where(min(table.spilled))} has more cells than the table has columns. "
            "If its numbers have decimal commas, put them in quotes or part the columns with semicolons."
        )
    return table


def holds_measurements(uploads: Sequence[Upload], options: TableOptions) -> bool:
    """Whether the first rows look like measurements. With a label column named, those of traces will do too."""
    table = _open(uploads[:1], options, Report(), most_rows=SAMPLE_ROWS)
    kind = kind_of_table(table)
    return kind == Kind.MEASUREMENTS or (kind == Kind.TRACES and bool(options.label_column) and len(table.names) > 2)


def _numbers(table: Table, column: int, decimal_comma: bool, report: Report) -> np.ndarray:
    cells, texts = table.columns[column], table.texts(column)
    stored = {text for cell, text in zip(cells, texts, strict=True) if isinstance(cell, Number)}
    read = {text: to_number(text, decimal_comma and text not in stored) for text in set(texts)}
    numbers = np.array([read[text] for text in texts], float)
    gaps = [texts[row] for row in np.flatnonzero(np.isnan(numbers))]
    report.note(f"no number in {table.names[column]!r}, which counts as a gap", sum(not is_gap(text) for text in gaps))
    report.note(f"a gap in {table.names[column]!r}", sum(map(is_gap, gaps)))
    return numbers


def _labels(table: Table, column: int, options: TableOptions, report: Report) -> list[str]:
    """Each row's class; "" where it has none."""
    written = labels_in(table, [column])
    classes = class_names(Counter(written), options.missing_label, report)
    return [classes[label] for label in written]


def _reading(table: Table, layout: Layout, labels: list[str] | None, keep_all: bool, report: Report) -> TableReading:
    """The table's columns must have the layout's names by now."""
    place = {name: column for column, name in enumerate(table.names)}
    numbers = chain.from_iterable(table.sample(place[name])[:200] for name in layout.numbers)
    decimal_comma = uses_decimal_comma(numbers, table.separator)
    kept = np.arange(len(table))
    if labels is not None and not keep_all:
        kept = np.flatnonzero([bool(label) for label in labels])
        for row in np.setdiff1d(np.arange(len(table)), kept):
            report.skip(table.file, table.lines[row], "no label")
        if not len(kept):
            raise InputError(f"{table.file} has no labels in {layout.label!r}. Choose another label column.")

    def values(name: str) -> np.ndarray:
        if name in layout.numbers:
            return _numbers(table, place[name], decimal_comma, report)
        return np.array(
            ["" if text.casefold() in layout.gap_marks else text for text in table.texts(place[name])], object
        )

    columns = {name: values(name)[kept] for name in layout.features}
    kept_labels = None if labels is None else tuple(labels[row] for row in kept)
    return TableReading(Measurements(layout, columns, kept_labels), [table.lines[row] for row in kept], report)


def read_table(uploads: Sequence[Upload], options: TableOptions | None = None) -> TableReading:
    """A table to learn from. Rows without a label are skipped and reported."""
    options, report = options or TableOptions(), Report()
    table = _open(uploads, options, report)
    kind = None if options.label_column or options.skip_columns else kind_of_table(table)
    if kind not in (None, Kind.MEASUREMENTS):
        raise WrongKind(table.file, kind, Kind.MEASUREMENTS, "If it does hold measurements, choose the label column.")
    label = choose_label(table, options.label_column)
    skipped = table.find(options.skip_columns) if options.skip_columns else []
    roles = {column: role_of(table, column) for column in range(len(table.names)) if column not in skipped}
    roles[label] = Role.LABEL
    table.describe(roles, report)

    def having(role: Role) -> tuple[str, ...]:
        return tuple(table.names[column] for column in roles if roles[column] == role)

    gap_marks = tuple(mark.strip().casefold() for mark in options.gap_marks.split(","))
    layout = Layout(tuple(table.names), table.names[label], having(Role.NUMBER), having(Role.CATEGORY), gap_marks)
    if not layout.features:
        raise InputError(f"{table.file} has no column of numbers or categories beside its label. Check the file.")
    if holds_numbers(table.sample(label)) and not looks_categorical([text for text in table.sample(label) if text]):
        raise InputError(
            f"{table.file}: {layout.label!r} holds amounts, not classes. "
            "Choose another label column, or group its values into a few classes."
        )
    return _reading(table, layout, _labels(table, label, options, report), False, report)


def _names_in(table: Table, layout: Layout) -> list[str]:
    """The table's columns by the layout's names: matched by their own names, or without a header by their places."""
    if table.has_header:
        by_plain_name = {plain_name(name): name for name in layout.names}
        return [name if name in layout.names else by_plain_name.get(plain_name(name), name) for name in table.names]
    unlabelled = [name for name in layout.names if name != layout.label]
    for expected in (layout.names, unlabelled, layout.features):
        if len(expected) == len(table.names):
            return list(expected)
    return table.names


def read_table_like(
    layout: Layout, uploads: Sequence[Upload], options: TableOptions | None = None, keep_all: bool = False
) -> TableReading:
    """More rows of a table that was learned from: a test set or, with `keep_all`, rows that need have no label."""
    options, report = options or TableOptions(), Report()
    table = _open(uploads, options, report, layout.names, keep_empty=keep_all)
    asked = table.find(options.label_column) if options.label_column not in ("", NO_COLUMN, layout.label) else []
    table.names = _names_in(table, layout)
    if missing := [name for name in layout.features if name not in table.names]:
        raise InputError(
            f"{table.file} lacks the column {missing[0]!r}, which the training table has. "
            f"Give it the same columns; it has {table.listed()}."
        )
    label = asked or [column for column, name in enumerate(table.names) if name == layout.label]
    roles = dict.fromkeys(layout.numbers, Role.NUMBER) | dict.fromkeys(layout.categories, Role.CATEGORY)
    features = {column: roles[name] for column, name in enumerate(table.names) if name in roles}
    table.describe(features | dict.fromkeys(label, Role.LABEL), report)
    labels = _labels(table, label[0], options, report) if label else None
    return _reading(table, layout, labels, keep_all, report)
