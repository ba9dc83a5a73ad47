"""What kind of data a file looks like, where nobody has said; and where each kind belongs."""

import re
from collections.abc import Sequence
from enum import StrEnum
from itertools import islice

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.archive import is_saved_run, unpack
from engines.files.cells import looks_categorical, most
from engines.files.column import SAMPLE_ROWS, Column
from engines.files.delimited import lines_of
from engines.files.dialect import FIRST_LINES
from engines.files.labelled_lines import abbadingo, form_of, repeat_few_symbols, signed, with_signs, yes_and_no
from engines.files.opening import Source
from engines.files.options import FileOptions
from engines.files.report import Report, Role
from engines.files.table import Table
from engines.files.upload import Upload
from engines.files.values import is_number


class Kind(StrEnum):
    """Each completes the sentence "The file looks like ..."."""

    CORPUS = "a corpus of documents"
    TRACES = "traces of inputs and outputs"
    MACHINE = "a machine"
    SAVED_RUN = "a saved run"
    LABELLED_STRINGS = "strings with a label each"
    MEASUREMENTS = "a table of measurements"


_WHERE_IT_BELONGS = {
    Kind.CORPUS: "It belongs on the Classifier, Word explorer or Word vectors page, or with `statelab tm train`.",
    Kind.TRACES: "They belong on the Playground page, or with `statelab fsm learn`.",
    Kind.MACHINE: "Sample traces from it on the Playground page, or with `statelab fsm sample`.",
    Kind.SAVED_RUN: "Open it on the Compare and reopen page, or use it with `--resume` or `statelab tm predict`.",
    Kind.LABELLED_STRINGS: "They belong on the Playground page, or with `statelab fsm learn`.",
    Kind.MEASUREMENTS: "It belongs on the Patterns page, or with `statelab tm train`.",
}

INPUT_PREFIX = r"(?:training )?in(?:put)?"
OUTPUT_PREFIX = r"(?:expected )?out(?:[po]ut)?"  # the post prints "outout"

_DOT = re.compile(r"(?is)(?>\s|//[^\n]*|#[^\n]*|/\*.*?\*/)*(strict\s+)?(di)?graph\b\s*([^\s{]*|\"[^\"]*\")\s*\{")
_JFLAP = re.compile(r"(?s)\s*(<[?!].*)?<structure>")
_UNKNOWN_FORMATS = {
    "XML": re.compile(r"(?i)\s*<(\?xml|!doctype|[\w:]+[^<>]*>\s*<[\w:!])"),
    "KISS2": re.compile(r"(?>\s|#[^\n]*)*(\.\w+[^\n]*\s+)*\.[io]\s+\d+\s+\.[iops]\s+\d"),
}
_PREFIXED_PAIR = re.compile(rf"(?im)^\s*{INPUT_PREFIX}\s*:.*\n\s*{OUTPUT_PREFIX}\s*:")


class WrongKind(InputError):
    """A file that belongs somewhere else. The message says where, and `remedy` how to read it here all the same."""

    def __init__(self, name: str, found: Kind, wanted: Kind, remedy: str = "") -> None:
        super().__init__(f"{name} looks like {found}, not {wanted}. {_WHERE_IT_BELONGS[found]} {remedy}".rstrip())
        self.found = found


def looks_like(upload: Upload) -> Kind:
    """The kind of data in a file, or in an archive's first file. Text that is nothing else is a corpus."""
    return glance(upload, FileOptions(), Report())[0]


def glance(upload: Upload, options: FileOptions, report: Report) -> tuple[Kind, Table | None]:
    """A file's kind, and its first rows if it is a table."""
    files = unpack([upload], report)
    if not files:
        raise InputError(f"{upload.name} holds no files. Check that it is the right archive.")
    source = Source(files[0], options, report)
    if kind := kind_of_lines(source):
        return kind, None
    table = source.table(most_rows=SAMPLE_ROWS)
    return kind_of_table(table) if table else Kind.CORPUS, table


def preview(upload: Upload, options: FileOptions | None = None) -> tuple[Kind, Report]:
    """A file's kind, with its columns and first rows if it is a table. Each column has the role of its values."""
    report = Report()
    kind, table = glance(upload, options or FileOptions(), report)
    if table:
        table.describe({column: column.role for column in table.columns}, report, {})
    return kind, report


def kind_of_lines(source: Source) -> Kind | None:
    """What a file clearly is without being cut into columns; None if nothing is clear."""
    if is_saved_run(source.upload):
        return Kind.SAVED_RUN
    if source.format != "text":
        return None
    start = source.start
    if _DOT.match(start) or _JFLAP.match(start):
        return Kind.MACHINE
    for format_, pattern in _UNKNOWN_FORMATS.items():
        if pattern.match(start):
            raise InputError(
                f"{source.upload.name} is {format_}, a format that Statelab does not read. "
                "Save data as CSV or JSON, and a machine as DOT or JFLAP. "
                "If it is a corpus of plain text, choose one document per line."
            )
    if source.is_named_as_table:
        return None
    lines = [line.strip() for line in islice(lines_of(with_signs(start)), FIRST_LINES) if line.strip()]
    if _are_labelled_lines(lines):
        return Kind.LABELLED_STRINGS
    prefixed_lines = 2 * len(_PREFIXED_PAIR.findall("\n".join(line[:100] for line in lines)))
    return Kind.TRACES if 2 * prefixed_lines > len(lines) or _are_trace_pairs(lines) else None


def documents_in(table: Table) -> list[Column]:
    """The columns that could be a corpus's text: mostly filled, and of sentences or with such a name."""
    is_among_features = sum(column.role in (Role.NUMBER, Role.CATEGORY) for column in table.columns) > 3
    ruled_out = (Role.TIME, Role.CATEGORY) if is_among_features else (Role.TIME,)
    words = [column for column in table.columns if column.role not in ruled_out and not column.holds_numbers]
    return [
        column
        for column in words
        if most(column.sample) and (column.plain_name in names.TEXT + names.REMARK or column.holds_sentences)
    ]


def features_in(table: Table) -> list[Column]:
    """The columns of numbers and of categories, of which one may be the label."""
    documents = documents_in(table)
    return [
        column for column in table.columns if column.role in (Role.NUMBER, Role.CATEGORY) and column not in documents
    ]


def kind_of_table(table: Table) -> Kind:
    """By its columns' roles. With documents it is a corpus, and with two or more features it is measurements."""
    if {"from", "input", "to"} <= {column.plain_name for column in table.columns}:  # as machines are exported
        return Kind.MACHINE
    columns = [column for column in table.columns if column.plain_name not in names.ID and column.declared != Role.ID]
    if len(columns) == 2 and _are_strings_with_labels(*columns):
        return Kind.LABELLED_STRINGS
    if _is_of_traces(table):
        return Kind.TRACES
    if documents_in(table):
        return Kind.CORPUS
    if len(columns) == 2 and not any(column.holds_numbers for column in columns):
        are_phrases = any(most(" " in text for text in column.filled) for column in columns)
        return Kind.CORPUS if are_phrases or len(features_in(table)) < 2 else Kind.MEASUREMENTS
    return Kind.MEASUREMENTS if len(features_in(table)) >= 2 else Kind.CORPUS


def _is_of_traces(table: Table) -> bool:
    """Inputs with outputs or sessions, by their names, and little else."""
    outputs, sessions = table.named(names.OUTPUT + names.RESPONSE), table.named(names.SESSION)
    inputs = table.named(names.INPUT + names.EVENT) or (table.named(names.TEXT) if outputs and sessions else [])
    if not inputs or inputs[0].holds_fractions or are_prose(inputs[0].sample):
        return False
    is_timed = any(column.role == Role.TIME for column in table.columns)
    others = set(features_in(table)) - {*inputs, *outputs, *sessions, *table.named(names.STEP + names.TIME)}
    return bool(sessions and is_timed) or (bool(outputs or sessions) and len(others) < 2)


def are_prose(texts: Sequence[str]) -> bool:
    """Sentences draw on many words and seldom repeat one, where traces repeat a few symbols."""
    sentences = [text[:200].split() for text in texts[:FIRST_LINES] if text.strip()]
    vocabulary = {word for words in sentences for word in words}
    return len(vocabulary) >= 12 and most(len(set(words)) > max(2, 0.75 * len(words)) for words in sentences)


def _are_labelled_lines(lines: Sequence[str]) -> bool:
    form = form_of(lines)
    found = [labelled for labelled in map(form, lines) if labelled] if form else []
    has_classes = len({label for _, label in found}) > 1
    strings = [string for string, _ in found]
    if form is signed and len(found) > 2 and not any(" " in string for string in strings):
        return has_classes
    return form is abbadingo or (has_classes and _are_strings(strings))


def _are_trace_pairs(lines: Sequence[str]) -> bool:
    """Pairs of equally long lines that are a few digits, or words of which inputs and outputs share none."""
    pairs = list(zip(lines[::2], lines[1::2], strict=False))
    if not pairs or any(re.search("[,;\t|]", line) for line in lines):
        return False
    if all(line.isdecimal() for line in lines):
        return all(len(given) == len(expected) for given, expected in pairs)
    words = [(given.split(), expected.split()) for given, expected in pairs]
    if any(len(given) != len(expected) for given, expected in words):
        return False
    inputs = {word for given, _ in words for word in given}
    outputs = {word for _, expected in words for word in expected}
    is_ragged = len({len(given) for given, _ in words}) > 1
    is_few = repeat_few_symbols(lines) and (is_ragged or len(pairs) == 1)
    return any(len(set(given)) < len(given) for given, _ in words) and (is_few or not inputs & outputs)


def _are_strings(texts: Sequence[str]) -> bool:
    """Whether texts are strings over a small alphabet. Ten digits are one too, but then they are numbers."""
    numbers = [text for text in texts if is_number(text)]
    return repeat_few_symbols(texts) and (2 * len(numbers) < len(texts) or len(set("".join(numbers))) <= 4)


def _are_strings_with_labels(strings: Column, labels: Column) -> bool:
    """Many different strings, most longer than one symbol, beside a few labels."""
    if labels.plain_name in names.ACCEPTED:
        return True
    has_labels = labels.distinct > 1 and bool(yes_and_no(labels.filled) or looks_categorical(labels.filled))
    are_many = not looks_categorical(strings.filled) and most(len(text) > 1 for text in strings.sample)
    return has_labels and are_many and not strings.holds_fractions and _are_strings(strings.sample)
