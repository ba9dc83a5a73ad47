"""The documents of one file: a table, labelled lines or plain text."""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from engines import limits
from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import Row, lines_of, looks_categorical, plain_name
from engines.files.column import SAMPLE_ROWS
from engines.files.formats.labelled_lines import yes_and_no
from engines.files.kinds import Kind, WrongKind, kind_of_lines, kind_of_table
from engines.files.opening import OpenedFile
from engines.files.options import NO_COLUMN, LabelOptions
from engines.files.questions import PossibleAnswer, Question
from engines.files.report import PREVIEW_CHARACTERS, PREVIEW_ROWS, Report, Role
from engines.files.table import Table, listed
from engines.files.upload import Upload
from engines.files.values import is_number
from engines.settings import setting
from engines.text.reading.columns import label_columns, text_columns
from engines.text.reading.labels import labels_in, several_labels
from engines.wording import quoted

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_EXCEL_LINE_END = re.compile(r"_x000[Dd]_\n?")  # outlives the workbook, in files that were made from one
_BOUNDARIES = {"paragraph": r"\n\s*\n", "sentence": r"\n\s*\n|(?<=[.!?])\s+|(?<=[。！？])", "file": r"(?!)"}


@dataclass(frozen=True, kw_only=True)
class CorpusOptions(LabelOptions):
    """How files become documents and labels."""

    text_column: str = setting("", "Text column", "Its name, or its number counting from 1. Commas part several.")
    label_column: str = setting("", "Label column", f"Its name or number, several that are one-hot, or {NO_COLUMN}.")
    document: str = setting(
        "auto",
        "One document per",
        "How plain text is cut. 'auto' takes a line, or a file in class folders. A labelled-line starts with a label.",
        choices=("auto", "line", "labelled-line", *_BOUNDARIES),
    )

    def for_use(self, labelled: bool) -> Self:
        """Where labels are not needed, none are looked for, so no row is skipped for lacking one."""
        return self if labelled or self.label_column else self.with_settings(label_column=NO_COLUMN)

    def for_testing(self) -> Self:
        """With the test file's own columns."""
        return self.with_settings(**{f"{role}_column": name for role, name in self.renamed_for_testing.items()})


@dataclass
class Documents:
    """Texts, of which some may be empty, with the line on which each starts."""

    file: str
    texts: list[str]
    lines: Sequence[int]
    labels: list[str] | None = None  # None where the file has none of its own
    label_problem: InputError | None = None  # it matters only to those who need labels
    table: Table | None = None  # that they are from, if its rows are to be given back
    columns: Sequence[str] = ()  # of that table, which make up a text

    def as_written(self) -> Table:
        """A row for each document, with all that the file says of it."""
        labels = {"label": self.labels} if self.labels else {}
        return self.table or Table.of_texts(self.file, {"text": self.texts, **labels}, self.lines)


def read_documents(upload: Upload, options: CorpusOptions, report: Report, unit: str, keep_empty: bool) -> Documents:
    """Read a file that is no archive. `unit` is what one document is in plain text, or "auto"."""
    source = OpenedFile(upload, options, report)
    if (unit == "auto" or source.format != "text") and (kind := kind_of_lines(source)):
        raise WrongKind(upload.name, kind, Kind.CORPUS, "To read it as text, choose one document per line.")
    is_text = source.format in ("text", "table")
    if is_text and _FASTTEXT_LABEL.search(source.utf8.start.lstrip().partition("\n")[0]):
        report.format = "fastText"
        return _from_fasttext(upload.name, source.text)
    is_plain = unit == "labelled-line" if source.format == "table" else is_text and unit != "auto"
    if is_plain or (table := source.table(keep_empty)) is None:
        return _with_first_words(from_prose(upload.name, source.text, unit, options, report), unit)
    documents = _from_table(table, options, report) if table else Documents(upload.name, [], [])
    if not table.has_header and len(table.columns) <= 1:
        return _with_first_words(documents, unit)
    documents.table = table if keep_empty else None
    return documents


def _from_table(table: Table, options: CorpusOptions, report: Report) -> Documents:
    if not options.text_column and (kind := kind_of_table(table)) != Kind.CORPUS:
        raise WrongKind(table.file, kind, Kind.CORPUS, "If it does hold documents, choose the text column.")
    label = table.find(options.label_column)
    text = table.find(options.text_column) or text_columns(table, label)
    if set(text) & set(label):
        raise InputError(f"{table.file}: {listed(label)} cannot be both the text and the label. Choose another.")
    texts = ("\n".join(parts) for parts in zip(*(column.texts() for column in text), strict=True))
    found = Documents(table.file, [_EXCEL_LINE_END.sub("\n", text).strip() for text in texts], table.lines.tolist())
    found.columns = [column.name for column in text]
    try:
        label = label if options.label_column else label_columns(table, text)
        found.labels = labels_in(table, label) if label else None
    except InputError as problem:
        found.label_problem = problem
    table.describe(dict.fromkeys(text, Role.TEXT) | dict.fromkeys(label, Role.LABEL), report, "neither text nor label")
    return found


def _with_first_words(found: Documents, unit: str) -> Documents:
    """Lines may start with their label. A few numbers there, or yes and no, are labels; about other words we ask."""
    starts = [text.split(maxsplit=1)[0] for text in found.texts[:: len(found.texts) // SAMPLE_ROWS + 1] if text]
    words = sorted(set(starts)) if unit == "auto" and len(set(starts)) > 1 and looks_categorical(starts) else []
    if unit == "labelled-line" or (words and (all(map(is_number, words)) or yes_and_no(words))):
        lines = [[*text.split(maxsplit=1), "", ""] for text in found.texts]
        found.labels, found.texts = [line[0] for line in lines], [line[1] for line in lines]
    elif 0 < len(words) <= len(starts) / 5:
        answer = PossibleAnswer("document", "labelled-line", f"Yes: the labels are such as {quoted(words[:5])}")
        found.label_problem = Question(f"{found.file} needs labels. Is each line's first word its label?", [answer])
    return found


def _from_fasttext(name: str, text: str) -> Documents:
    limits.check_reading(name, 0, rows=text.count("\n"))
    labels = [list(dict.fromkeys(_FASTTEXT_LABEL.findall(line))) for line in lines_of(text)]
    texts = [_FASTTEXT_LABEL.sub("", line).strip() for line in lines_of(text)]
    several = (several_labels(f"{name}, line {at}", each) for at, each in enumerate(labels, start=1) if len(each) > 1)
    return Documents(name, texts, range(1, len(texts) + 1), list(map("".join, labels)), next(several, None))


def from_prose(name: str, text: str, unit: str, options: CorpusOptions, report: Report) -> Documents:
    """Plain text, cut into a document per `unit`."""
    report.format = f"plain text, a document per {unit.replace('auto', 'line')}"
    texts, lines = [], array("I")
    for line, part in _parts(text, _BOUNDARIES[unit]) if unit in _BOUNDARIES else enumerate(lines_of(text), start=1):
        if line == 1 and unit not in _BOUNDARIES and options.header == "auto" and plain_name(part) in names.TEXT:
            report.skip(name, line, "a header")
            continue
        texts.append(part.strip())
        lines.append(line)
        if len(texts) > 2 * limits.DOCUMENTS:  # a blank line may follow each
            limits.check_reading(name, 0, rows=len(texts))
    if not report.columns:
        first = zip(lines, texts[: PREVIEW_ROWS - len(report.first_rows)], strict=False)
        report.first_rows += tuple(Row(line, (text[:PREVIEW_CHARACTERS],)) for line, text in first)
    return Documents(name, texts, lines)


def _parts(text: str, boundary: str) -> Iterator[tuple[int, str]]:
    """The text between boundaries, with the line on which each part starts."""
    start, line = 0, 1
    for found in re.finditer(boundary, text):
        yield line, text[start : found.start()]
        line += text.count("\n", start, found.end())
        start = found.end()
    if start < len(text) or not start:
        yield line, text[start:]
