"""One reader for every table of measurements, on the pages and on the command line."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from engines.errors import InputError
from engines.files.cells import plain_name, tidy
from engines.files.column import Column
from engines.files.column_names import TEXT
from engines.files.kinds import (
    Kind,
    NoLabels,
    WrongKind,
    documents_in,
    features_in,
    glance,
    kind_of_lines,
    kind_of_table,
    unpack_all_but_pictures,
)
from engines.files.label_choice import column_question, is_copy
from engines.files.opening import OpenedFile
from engines.files.options import LabelOptions
from engines.files.questions import PossibleAnswer, Question
from engines.files.report import Report, Role, in_words
from engines.files.table import Table, listed
from engines.files.upload import Upload
from engines.files.values import to_numbers, uses_decimal_comma
from engines.runtime.arrow import pa
from engines.settings import AUTO, setting
from engines.tables.measurements import Layout, Measurements, gaps_in
from engines.tables.target import CLASSIFY, REGRESS, choose_target, could_be_measured, holds_amounts
from engines.text.reading.labels import class_names, labels_in
from engines.wording import counted, quoted

_FEWEST_TO_COMPARE = 20  # in fewer rows, a column may agree with the label by chance
_WHY_NOT_A_FEATURE = {
    Role.ID: "an id: it only tells the rows apart",
    Role.TIME: "dates or times",
    Role.TEXT: "free text",
    Role.UNUSED: "empty",
}


@dataclass(frozen=True, kw_only=True)
class TableOptions(LabelOptions):
    """How files become measurements and labels."""

    task: str = setting(
        AUTO,
        "Task",
        "Whether the labels are classes, or numbers to predict. 'auto' takes few different numbers for classes.",
        choices=(AUTO, CLASSIFY, REGRESS),
    )
    number_columns: str = setting("", "Columns of numbers", "To use as numbers, even if they look like ids.")
    category_columns: str = setting("", "Columns of categories", "To use as categories, even if they are numbers.")
    skip_columns: str = setting("", "Columns to leave out", "Of a table of measurements. Commas part several.")
    gap_marks: str = setting("NA, N/A, #N/A, NaN, null, ?", "Marks of a gap", "What stands for a gap among categories.")
    decimal_mark: str = setting(
        AUTO,
        "Decimal mark",
        "With 'comma', 1.250 is over a thousand. With 'point', 1,250 is.",
        choices=(AUTO, "point", "comma"),
    )

    @property
    def are_for_a_table(self) -> bool:
        """Whether they would make no sense for a corpus."""
        return bool(self.number_columns or self.category_columns or self.skip_columns or self.task == REGRESS)


class TableReading(NamedTuple):
    """A table, the line on which each of its rows starts, and every choice that was made in reading it."""

    measurements: Measurements
    lines: Sequence[int]
    report: Report


def holds_measurements(upload: Upload, options: TableOptions) -> bool:
    """Whether a file that was brought to a classifier is measurements, and no corpus. If it could be both, we ask."""
    kind, table = glance(upload, options)
    if not table or kind == Kind.MEASUREMENTS:
        return kind == Kind.MEASUREMENTS
    documents, features = documents_in(table), features_in(table)
    is_named_as_text = any(column.plain_name in TEXT for column in documents)
    if kind == Kind.CORPUS and documents and len(features) > 2 and not is_named_as_text:
        others = PossibleAnswer("skip_columns", documents[0].name, "Learn from the numbers and categories")
        raise column_question(table, "learn from the text, or from the rest?", "text_column", documents, others)
    return bool(options.label_column) and kind != Kind.CORPUS and len(features) > 1


def read_table(uploads: Sequence[Upload], options: TableOptions | None = None) -> TableReading:
    """A table to learn from. Rows without a label are skipped and reported."""
    options, report = options or TableOptions(), Report()
    table = _open(uploads, options, report)
    kind = Kind.MEASUREMENTS if options.label_column or options.are_for_a_table else kind_of_table(table)
    if kind != Kind.MEASUREMENTS and (kind != Kind.CORPUS or len(features_in(table)) < 2):
        raise WrongKind(table.file, kind, Kind.MEASUREMENTS, "If it holds measurements, choose the label column.")
    skipped = table.find(options.skip_columns)
    label = _label(table, options, [column for column in table.columns if column not in skipped])
    has_amounts = holds_amounts(table, label, options.task)
    chosen = dict.fromkeys(table.find(options.category_columns), Role.CATEGORY)
    chosen |= dict.fromkeys(table.find(options.number_columns), Role.NUMBER)
    if len(table.columns) == 2:  # the only number is meant to be learned from, even if it counts the rows
        chosen = dict.fromkeys(filter(could_be_measured, table.columns), Role.NUMBER) | chosen
    chosen[label] = Role.LABEL
    reasons = {column: "as you chose" for column in skipped if column is not label}
    roles = {column: chosen.get(column, column.role) for column in table.columns if column not in reasons}
    for column in roles.keys() - chosen.keys():
        if column.role in _WHY_NOT_A_FEATURE:
            reasons[column] = _WHY_NOT_A_FEATURE[column.role]
        elif len(table) >= _FEWEST_TO_COMPARE and (_is_equal if has_amounts else is_copy)(column, label):
            roles[column], reasons[column] = Role.UNUSED, "the label under other names"
    table.describe(roles, report)
    numbers, categories = tuple(report.having(Role.NUMBER)), tuple(report.having(Role.CATEGORY))
    gap_marks = tuple(mark.strip().casefold() for mark in options.gap_marks.split(",") if mark.strip())
    layout = Layout(tuple(table.names), label.name, numbers, categories, gap_marks, has_amounts)
    report.left_out = {column.name: reasons[column] for column in table.columns if column in reasons}
    report.learning = (
        f"{label.name!r}{', as a number,' if has_amounts else ''} from {in_words(layout.features) or 'nothing'}"
    )
    if not layout.features:
        raise InputError(f"{table.file}: {report.account} Choose some columns of numbers or of categories.")
    return _reading(table, layout, options, report)


def read_table_like(
    layout: Layout,
    uploads: Sequence[Upload],
    options: TableOptions | None = None,
    keep_all: bool = False,
    classes: Collection[str] = (),
) -> TableReading:
    """More rows of a table whose `classes` were learned: a test set or, with `keep_all`, rows that need no label."""
    options, report = options or TableOptions(), Report()
    return _reading(_open_like(layout, uploads, options, report, keep_all), layout, options, report, keep_all, classes)


def read_new_rows(
    layout: Layout, upload: Upload, options: TableOptions, classes: Collection[str] = ()
) -> tuple[TableReading, Table]:
    """Every row of a file that is to be labelled, and the same rows as they are written."""
    report = Report()
    table = _open_like(layout, [upload], options, report, keep_all=True)
    return _reading(table, layout, options, report, True, classes), table


def _open_like(
    layout: Layout, uploads: Sequence[Upload], options: TableOptions, report: Report, keep_all: bool
) -> Table:
    """The files as one table, whose columns have the layout's names."""
    table = _open(uploads, options, report, layout.names, keep_all)
    _rename(table, layout, options)
    if missing := [name for name in layout.features if name not in table.names]:
        if not table.has_header:
            raise InputError(
                f"{table.file} has no header, and {counted(len(table.columns), 'column')}, so it lacks the columns "
                f"{quoted(missing[:30])}. Give a value for each of those, with commas between, or add a header."
            )
        spare = [name for name in table.names if name not in layout.names]
        renaming = f", or if one is the same, give the test columns as '{missing[0]}={spare[0]}'" if spare else ""
        raise InputError(
            f"{table.file} lacks the column{'s' if missing[1:] else ''} {quoted(missing[:30])}, which the training "
            f"table has; it has {listed(table.columns)}. Add what is missing{renaming}."
        )
    roles = dict.fromkeys(layout.numbers, Role.NUMBER) | dict.fromkeys(layout.categories, Role.CATEGORY)
    roles[layout.label] = Role.LABEL
    table.describe({column: roles[column.name] for column in table.columns if column.name in roles}, report)
    return table


def _open(
    uploads: Sequence[Upload], options: TableOptions, report: Report, names: Sequence[str] = (), keep_all: bool = False
) -> Table:
    """The files as one table, given any `names` that its columns are known to have."""

    def open_one(upload: Upload) -> Table:
        source = OpenedFile(upload, options, report, set(map(plain_name, names)))
        if (kind := kind_of_lines(source)) or (table := source.table(keep_all)) is None:
            raise WrongKind(upload.name, kind or Kind.CORPUS, Kind.MEASUREMENTS, "If it is one, choose the separator.")
        if options.decimal_mark != AUTO:
            table.columns = [replace(each, decimal_comma=options.decimal_mark == "comma") for each in table.columns]
        return table

    files = unpack_all_but_pictures(uploads, report, Kind.MEASUREMENTS)
    if not (tables := list(filter(None, map(open_one, files)))):
        raise InputError(f"{uploads[0].name} holds no rows. Check that it is the right file.")
    return reduce(Table.above, tables)


def _label(table: Table, options: TableOptions, free: Sequence[Column]) -> Column:
    asked = table.find(options.label_column)
    if len(asked) > 1:
        raise NoLabels(f"{table.file} needs one column to predict. Choose the label column from: {listed(free)}.")
    return asked[0] if asked else choose_target(table, free, options.task)


def _is_equal(column: Column, target: Column) -> bool:
    """`is_copy` for amounts. Any two columns whose values all differ go one to one, so that would say nothing."""
    return column.holds_numbers and np.array_equal(column.numbers, target.numbers, equal_nan=True)


def _rename(table: Table, layout: Layout, options: TableOptions) -> None:
    """Give the columns the layout's names: as the options say, by their own names, or else by their places."""
    by_plain_name = {"label": layout.label} | {plain_name(name): name for name in layout.names}
    names = [name if name in layout.names else by_plain_name.get(plain_name(name), name) for name in table.names]
    if not table.has_header or layout.names[-1] == f"column {len(layout.names)}":
        unlabelled = tuple(name for name in layout.names if name != layout.label)
        fitting = (list(each) for each in (layout.names, unlabelled, layout.features) if len(each) == len(names))
        names = next(fitting, names)
    is_lost = options.label_column not in ("", layout.label) and layout.label not in names
    for ours, theirs in ({"label": options.label_column} if is_lost else options.renamed_for_testing).items():
        name = by_plain_name.get(plain_name(ours), ours)
        names = [f"{name} (unused)" if other == name else other for other in names]
        for column in table.find(theirs):
            names[column.place - 1] = name
    for column, name in zip(table.columns, names, strict=True):
        column.name = name


def _values(column: Column, layout: Layout, report: Report) -> np.ndarray:
    """As `Measurements` holds them. All rows of one category share one text."""
    if column.name in layout.categories:
        encoded = column.cells.dictionary_encode()
        # A model that was saved without marks of a gap learned its categories just as they were written.
        texts = map(tidy if layout.gap_marks else str.strip, encoded.dictionary.to_pylist())
        return np.array(["" if text.casefold() in layout.gap_marks else text for text in texts], object)[
            encoded.indices
        ]
    stray_words = np.isnan(column.numbers) & ~column.is_gap
    report.note(f"no number in {column.name!r}, which counts as a gap", int(stray_words.sum()))
    report.note(f"a gap in {column.name!r}", int(column.is_gap.sum()))
    return column.numbers


def _classes_in(table: Table, label: Column, missing_label: str, report: Report, known: Collection) -> np.ndarray:
    """Each row's class, or ""."""
    written = labels_in(table, [label])
    classes = class_names(Counter(written), missing_label, report, known)
    return np.array([classes[label] for label in written], object)


def _ask_about_points(table: Table, target: Column) -> None:
    """Ask whether a target of 177.932 is in thousands, if its neighbours suggest so or leave it open.

    A program that parts cells with commas, and gives every number three decimals, leaves no doubt.
    """

    def read(column: Column, decimal_comma: bool) -> np.ndarray:
        return to_numbers(pa.array(column.filled, pa.string()), decimal_comma)

    if target.stores_numbers or target.decimal_comma:
        return
    small, large = read(target, False), read(target, True)
    if not (reads_both_ways := large > small).any():
        return
    has_decimals = any((read(each, True) % 1 > 0).any() for each in table.columns if each.holds_fractions)
    is_open = not has_decimals and (table.separator == ";" or bool((large == small).any()))
    if is_open or uses_decimal_comma(target.filled, table.separator):  # as 1.250.000 does
        at = int(reads_both_ways.argmax())
        raise Question(
            f"{table.file}: what does {target.filled[at]} mean in {target.name!r}?",
            [
                PossibleAnswer("decimal_mark", "comma", f"{large[at]:.0f}: the point parts the thousands"),
                PossibleAnswer("decimal_mark", "point", f"A little over {int(small[at])}: it is a decimal point"),
            ],
        )


def _amounts_in(target: Column, missing_label: str) -> np.ndarray:
    """Each row's amount, or NaN. Unlike among classes, −1 stands for none only if that is asked for."""
    (mark,) = to_numbers(pa.array([missing_label]), target.decimal_comma)
    return np.where(target.numbers == mark, np.nan, target.numbers)


def _reading(
    table: Table, layout: Layout, options: TableOptions, report: Report, keep_all: bool = False, known: Collection = ()
) -> TableReading:
    """The table's columns must have the layout's names by now."""
    by_name = {column.name: column for column in table.columns}
    label, answers = by_name.get(layout.label), np.array([], object)
    if label and layout.has_amounts:
        if options.decimal_mark == AUTO and not keep_all:  # a few new rows would leave it open every time
            _ask_about_points(table, label)
        answers = _amounts_in(label, options.missing_label)
    elif label:
        answers = _classes_in(table, label, options.missing_label, report, known)
    kept: slice | np.ndarray = slice(None)
    if not keep_all and (is_missing := gaps_in(answers)).any():
        kept = ~is_missing
        for line in table.lines[is_missing].tolist():
            report.skip(table.file, line, f"no number in {layout.label!r}" if layout.has_amounts else "no label")
    if not len(table.lines[kept]):
        raise NoLabels(f"{table.file} has no labels in {layout.label!r}. Choose another label column.")
    if layout.has_amounts and not (label or keep_all):
        raise NoLabels(f"{table.file} lacks the column {layout.label!r}, so nothing can be scored. Add it.")
    columns = {name: _values(by_name[name], layout, report)[kept] for name in layout.features}
    if label and layout.has_amounts:
        rows = Measurements(layout, columns, amounts=answers[kept])
    else:
        rows = Measurements(layout, columns, tuple(answers[kept]) or None)
    return TableReading(rows, table.lines[kept].tolist(), report)
