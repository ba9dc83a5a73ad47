"""The documents of one file: a table, labelled lines or plain text."""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

from engines import limits
from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import Row, looks_categorical, plain_name
from engines.files.column import SAMPLE_ROWS
from engines.files.delimited import TABLE_SUFFIXES, lines_of
from engines.files.kinds import Kind, WrongKind, kind_of_lines, kind_of_table
from engines.files.labelled_lines import yes_and_no
from engines.files.opening import Source
from engines.files.options import NO_COLUMN, LabelOptions
from engines.files.questions import Candidate, Question
from engines.files.report import PREVIEW_CHARACTERS, PREVIEW_ROWS, Report, Role
from engines.files.table import Table
from engines.files.upload import Upload
from engines.files.values import is_number
from engines.settings import setting
from engines.text.columns import choose_columns
from engines.text.labels import labels_in, several_labels
from engines.wording import quoted

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_EXCEL_LINE_END = re.compile(r"_x000[Dd]_\n?")  # outlives the workbook, in files that were made from one
_BOUNDARIES = {"paragraph": r"\n\s*\n", "sentence": r"\n\s*\n|(?<=[.!?])\s+|(?<=[。！？])"}
_LABELLED_LINE = "labelled-line"


@dataclass(frozen=True, kw_only=True)
class CorpusOptions(LabelOptions):
    """How files become documents and labels."""

    text_column: str = setting("", "Text column", "Its name, or its number counting from 1. Commas part several.")
    label_column: str = setting("", "Label column", f"Its name or number, several that are one-hot, or {NO_COLUMN}.")
    document: str = setting(
        "auto",
        "One document per",
        "How plain text is cut. 'auto' takes a line, or a whole file where files lie in class folders. "
        f"In a {_LABELLED_LINE}, the first word is the label.",
        choices=("auto", "line", _LABELLED_LINE, "paragraph", "sentence", "file"),
    )

    def for_use(self, labelled: bool) -> Self:
        """Where labels are not needed, none are looked for, so no row is skipped for lacking one."""
        return self if labelled or self.label_column else self.with_settings(label_column=NO_COLUMN)

    def for_testing(self) -> Self:
        """With the test file's own columns."""
        renamed = self.renamed_for_testing
        if unknown := renamed.keys() - {"text", "label"}:
            raise InputError(f"A corpus has no {quoted(unknown)}. Name the test file's columns as text=… or label=….")
        return self.with_settings(**{f"{role}_column": column for role, column in renamed.items()})


class Documents(NamedTuple):
    """Texts, of which some may be empty, with the line on which each starts."""

    texts: list[str]
    lines: Sequence[int]
    labels: list[str] | None = None  # None where the file has none of its own
    label_problem: InputError | None = None


def read_documents(
    upload: Upload, options: CorpusOptions, report: Report, *, is_one_document: bool, keep_empty: bool
) -> Documents:
    """Read a file that is no archive. `is_one_document` is what its place among other files suggests for plain text."""
    source = Source(upload, options, report)
    unit = "file" if is_one_document and options.document == "auto" else options.document
    if unit == "auto" and not options.text_column and (kind := kind_of_lines(source)):
        remedy = "" if kind == Kind.SAVED_RUN else "To read it as text, choose one document per line."
        raise WrongKind(upload.name, kind, Kind.CORPUS, remedy)
    if source.format == "text" and _FASTTEXT_LABEL.search(source.start.lstrip().partition("\n")[0]):
        report.format = "fastText"
        return _from_fasttext(upload.name, source.text)
    may_be_table = unit == "auto" or (upload.suffix in TABLE_SUFFIXES and unit != _LABELLED_LINE)
    table = (
        source.table(keep_empty, must_be_table=bool(options.text_column))
        if may_be_table or source.format != "text"
        else None
    )
    if table is not None:
        documents = _from_table(table, options, report)
        is_bare = len(table.columns) == 1 and not table.has_header
    else:
        report.format = f"plain text, a document per {'line' if unit == 'auto' else unit}"
        documents, is_bare = _from_prose(upload.name, source.text, unit, options, report), True
    return _by_first_words(upload.name, documents, unit) if is_bare and unit in ("auto", _LABELLED_LINE) else documents


def _from_table(table: Table, options: CorpusOptions, report: Report) -> Documents:
    if not len(table) or not table.columns:
        return Documents([], [])
    if not options.text_column and (kind := kind_of_table(table)) != Kind.CORPUS:
        raise WrongKind(table.file, kind, Kind.CORPUS, "If it does hold documents, choose the text column.")
    text, label, problem = choose_columns(table, options.text_column, options.label_column)
    roles = dict.fromkeys(text, Role.TEXT) | dict.fromkeys(label, Role.LABEL)
    table.describe(roles, report, {column: "neither text nor label" for column in table.columns if column not in roles})

    texts = ["\n".join(parts).strip() for parts in zip(*(column.texts() for column in text), strict=True)]
    texts = [_EXCEL_LINE_END.sub("\n", text).strip() if "_x000" in text else text for text in texts]
    try:
        return Documents(texts, table.lines.tolist(), labels_in(table, label) if label else None, problem)
    except InputError as several:
        return Documents(texts, table.lines.tolist(), None, several)


def _by_first_words(name: str, documents: Documents, unit: str) -> Documents:
    """Lines may start with their label. A few numbers there, or yes and no, are labels; about other words we ask."""
    starts = [text.split(maxsplit=1)[0] for text in islice(filter(None, documents.texts), SAMPLE_ROWS)]
    kinds = sorted(set(starts))
    if unit == "auto" and not looks_categorical(starts):
        return documents
    if unit == "auto" and not (len(kinds) > 1 and (all(map(is_number, kinds)) or yes_and_no(kinds))):
        candidate = Candidate("document", _LABELLED_LINE, f"The labels are {quoted(kinds[:5])}")
        question = Question(f"{name} has no labels, unless each line's first word is one. Is it?", [candidate])
        return documents._replace(label_problem=question if 1 < len(kinds) <= len(starts) / 5 else None)
    lines = [[*text.split(maxsplit=1), "", ""] for text in documents.texts]
    return Documents([line[1] for line in lines], documents.lines, [line[0] for line in lines])


def _from_fasttext(name: str, text: str) -> Documents:
    limits.check_reading(name, 0, rows=text.count("\n"))
    texts, labels, problem = [], [], None
    for number, line in enumerate(lines_of(text), start=1):
        found = list(dict.fromkeys(_FASTTEXT_LABEL.findall(line)))
        if len(found) > 1 and not problem:
            problem = several_labels(f"{name}, line {number}", found)
        texts.append(_FASTTEXT_LABEL.sub("", line).strip())
        labels.append("".join(found))
    return Documents(texts, range(1, len(texts) + 1), None if problem else labels, problem)


def _from_prose(name: str, text: str, unit: str, options: CorpusOptions, report: Report) -> Documents:
    texts, lines, filled = [], array("I"), 0
    may_have_header = unit in ("auto", "line") and options.header == "auto"
    for line, part in _parts(text, unit):
        document = part.strip()
        if line == 1 and may_have_header and plain_name(document) in names.TEXT + names.REMARK:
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
    if unit not in (*_BOUNDARIES, "file"):
        yield from enumerate(lines_of(text), start=1)
        return
    start, line = 0, 1
    for boundary in re.finditer(_BOUNDARIES[unit], text) if unit in _BOUNDARIES else ():
        yield line, text[start : boundary.start()]
        line += text.count("\n", start, boundary.end())
        start = boundary.end()
    if start < len(text) or unit == "file":
        yield line, text[start:]
