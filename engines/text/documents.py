"""The documents of one file: a table, fastText lines or plain text."""

import re
from array import array
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engines import limits
from engines.files import column_names as names
from engines.files.archive import is_saved_run
from engines.files.cells import Row, plain_name
from engines.files.delimited import NO_SEPARATOR, NoDialect, lines_of, read_delimited
from engines.files.header import find_header
from engines.files.kinds import Kind, WrongKind, kind_of_table, kind_of_text
from engines.files.opening import TABLE_SUFFIXES, check_not_shredded, open_delimited, open_file
from engines.files.options import NO_COLUMN, FileOptions
from engines.files.report import PREVIEW_CHARACTERS, PREVIEW_ROWS, Report, Role
from engines.files.table import Grid, Table, to_table
from engines.files.upload import Upload
from engines.settings import setting
from engines.text.columns import choose_columns
from engines.text.labels import LabelProblem, labels_in, several_labels
from engines.text.prose import has_columns, has_label_column, with_clauses_joined

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_EXCEL_LINE_END = re.compile(r"_x000[Dd]_\n?")  # outlives the workbook, in files that were made from one
_BOUNDARIES = {"paragraph": r"\n\s*\n", "sentence": r"\n\s*\n|(?<=[.!?])\s+|(?<=[。！？])"}


@dataclass(frozen=True, kw_only=True)
class CorpusOptions(FileOptions):
    """How files become documents and labels."""

    text_column: str = setting("", "Text column", "Its name, or its number counting from 1. Commas part several.")
    label_column: str = setting("", "Label column", f"Its name or number, several that are one-hot, or {NO_COLUMN}.")
    missing_label: str = setting(
        "", "Missing label", "The label that means no label. Empty takes -1, unless the labels are a scale around 0."
    )
    document: str = setting(
        "auto",
        "One document per",
        "How plain text is cut. 'auto' takes a line, or a whole file where files lie in class folders.",
        choices=("auto", "line", "paragraph", "sentence", "file"),
    )

    def for_use(self, labelled: bool) -> "CorpusOptions":
        """Where labels are not needed, none are looked for, so no row is skipped for lacking one."""
        return self if labelled or self.label_column else self.with_settings(label_column=NO_COLUMN)


class Documents(NamedTuple):
    """Texts, of which some may be empty, with the line on which each starts."""

    texts: list[str]
    lines: Sequence[int]
    labels: list[str] | None = None  # None where the file has none of its own
    label_problem: str = ""


def read_documents(
    upload: Upload, options: CorpusOptions, report: Report, *, is_one_document: bool, keep_empty: bool
) -> Documents:
    """Read a file that is no archive. `is_one_document` is what its place among other files suggests for plain text."""
    if is_saved_run(upload):
        raise WrongKind(upload.name, Kind.SAVED_RUN, Kind.CORPUS)
    unit = "file" if is_one_document and options.document == "auto" else options.document
    familiar = names.OF_CORPORA | options.column_names
    opened = open_file(upload, options, familiar, report)
    if isinstance(opened, Grid):
        return _from_table(to_table(opened, familiar, report, options.header, keep_empty), options, report)

    if _FASTTEXT_LABEL.search(opened[:100_000].lstrip().partition("\n")[0]):
        report.format = "fastText"
        return _from_fasttext(upload.name, opened)
    if unit == "auto" and not options.text_column and (kind := kind_of_text(opened)):
        raise WrongKind(upload.name, kind, Kind.CORPUS, "To read it as text, choose one document per line.")
    may_be_table = unit == "auto" or upload.suffix in TABLE_SUFFIXES
    if may_be_table and (table := _table_in(upload, opened, options, report, keep_empty)) is not None:
        report.format = "table"
        return _from_table(table, options, report)
    unit = "line" if unit == "auto" else unit
    report.format = f"plain text, a document per {unit}"
    return _from_prose(upload.name, opened, unit, options, report)


def _table_in(upload: Upload, text: str, options: CorpusOptions, report: Report, keep_empty: bool) -> Table | None:
    """None for plain text. Prose in a file that is named as a table is one column, and may be quoted."""
    familiar = names.OF_CORPORA | names.OF_TRACES | options.column_names
    named_as_table = upload.suffix in TABLE_SUFFIXES or bool(options.text_column) or options.header == "yes"
    try:
        grid, dialect = open_delimited(upload, text, options, familiar)
    except NoDialect:
        if named_as_table or options.separator:
            raise
        return None
    asks_for_columns = options.separator or options.label_column not in ("", NO_COLUMN)
    if not dialect.quote:
        _join_unquoted_clauses(grid, familiar)
    if not asks_for_columns and not has_columns(grid.peek(), dialect.separator, familiar, named_as_table):
        if not named_as_table:
            return None
        grid = read_delimited(upload.name, text, dialect._replace(separator=NO_SEPARATOR))
    table = to_table(grid, familiar, report, options.header, keep_empty)
    if not dialect.quote and options.quote == "auto" and '"' in text:
        check_not_shredded(table)
    return table


def _join_unquoted_clauses(grid: Grid, familiar: Collection[str]) -> None:
    """Without quotes, a text's own commas make rows of many widths. Joining its clauses may even them out."""
    first = grid.peek()
    joined = [with_clauses_joined(row, grid.separator) for row in first]
    is_evened = len({len(row.cells) for row in joined}) == 1 < len({len(row.cells) for row in first})
    if is_evened and find_header(first, familiar) is None and has_label_column(joined, grid.separator):
        grid.rows = (with_clauses_joined(row, grid.separator) for row in grid.rows)


def _from_table(table: Table, options: CorpusOptions, report: Report) -> Documents:
    if not len(table) or not table.names:
        return Documents([], [])
    kind = None if options.text_column else kind_of_table(table)
    if kind not in (None, Kind.CORPUS):
        raise WrongKind(table.file, kind, Kind.CORPUS, "If it does hold documents, choose the text column.")
    text, label, problem = choose_columns(table, options.text_column, options.label_column)
    report.note("text had spilled into further columns and was rejoined", table.rejoin_spilled(text[-1]))
    table.describe(dict.fromkeys(text, Role.TEXT) | dict.fromkeys(label, Role.LABEL), report)

    texts = table.texts(text[0])
    for column in text[1:]:
        texts = [f"{first}\n{second}".strip() for first, second in zip(texts, table.texts(column), strict=True)]
    texts = [_EXCEL_LINE_END.sub("\n", text).strip() if "_x000" in text else text for text in texts]
    try:
        labels = labels_in(table, label) if label else None
    except LabelProblem as several:
        return Documents(texts, table.lines, None, str(several))
    if labels and table.separator:
        _note_swallowed_rows(table.texts(text[-1]), set(labels) - {""}, table.separator, report)
    return Documents(texts, table.lines, labels, problem)


def _note_swallowed_rows(texts: Sequence[str], labels: set[str], separator: str, report: Report) -> None:
    """Two stray quotes make valid CSV of the rows between them. The sign is a text made of labelled lines."""

    def is_labelled(line: str) -> bool:
        cells = line.split(separator)
        return len(cells) > 1 and (cells[0] in labels or cells[-1] in labels)

    for lines in (text.split("\n") for text in texts if "\n" in text):
        labelled = sum(map(is_labelled, lines))
        if labelled >= len(lines) - 1:  # the text's own label stands outside the quotes
            report.note("read as part of a quoted text; if its quotes are stray, choose no quotes", labelled)


def _from_fasttext(name: str, text: str) -> Documents:
    limits.check_reading(name, 0, rows=text.count("\n"))
    texts, labels, problem = [], [], ""
    for number, line in enumerate(lines_of(text), start=1):
        found = list(dict.fromkeys(_FASTTEXT_LABEL.findall(line)))
        if len(found) > 1 and not problem:
            problem = str(several_labels(f"{name}, line {number}", found))
        texts.append(_FASTTEXT_LABEL.sub("", line).strip())
        labels.append("".join(found))
    return Documents(texts, range(1, len(texts) + 1), None if problem else labels, problem)


def _from_prose(name: str, text: str, unit: str, options: CorpusOptions, report: Report) -> Documents:
    texts, lines, filled = [], array("I"), 0
    for line, part in _parts(text, unit):
        document = part.strip()
        if line == 1 and unit == "line" and options.header == "auto" and plain_name(document) in names.TEXT:
            report.skip(name, line, "a header")
            continue
        texts.append(document)
        lines.append(line)
        filled += bool(document)
        if filled > limits.DOCUMENTS:
            limits.check_reading(name, 0, rows=filled)
    if not report.columns:
        first = zip(lines, texts[: PREVIEW_ROWS - len(report.first_rows)], strict=False)
        report.first_rows += tuple(Row(line, (text[:PREVIEW_CHARACTERS],)) for line, text in first)
    return Documents(texts, lines)


def _parts(text: str, unit: str) -> Iterator[tuple[int, str]]:
    """Each line, paragraph or sentence, or the whole text, with the line on which it starts."""
    if unit == "line":
        yield from enumerate(lines_of(text), start=1)
        return
    start, line = 0, 1
    for boundary in re.finditer(_BOUNDARIES[unit], text) if unit in _BOUNDARIES else ():
        yield line, text[start : boundary.start()]
        line += text.count("\n", start, boundary.end())
        start = boundary.end()
    if start < len(text) or unit == "file":
        yield line, text[start:]
