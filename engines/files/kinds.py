"""What kind of data a file looks like, where nobody has said; and where each kind belongs."""

import re
from collections.abc import Sequence
from enum import StrEnum

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import FIRST_LINES, first_lines, looks_categorical, most
from engines.files.column import SAMPLE_ROWS, Column
from engines.files.formats.archive import is_saved_run, unpack
from engines.files.formats.counted_lines import are_counted
from engines.files.formats.labelled_lines import (
    PREFIX,
    abbadingo,
    form_of,
    repeat_few_symbols,
    signed,
    with_signs,
    yes_and_no,
)
from engines.files.formats.picture_files import are_pictures
from engines.files.opening import OpenedFile
from engines.files.options import FileOptions
from engines.files.report import Report, Role
from engines.files.table import Table
from engines.files.upload import Upload
from engines.files.values import is_number


class Kind(StrEnum):
    """What the readers can tell apart, to refuse each other's files. A new kind of data need not be among them."""

    CORPUS = "a corpus of documents"
    TRACES = "traces of inputs and outputs"
    MACHINE = "a machine"
    SAVED_RUN = "a saved run"
    LABELLED_STRINGS = "strings with a label each"
    MEASUREMENTS = "a table of measurements"
    SEQUENCES = "sequences of events with no outputs"
    PICTURES = "pictures"


_WHERE_IT_BELONGS = {
    Kind.CORPUS: "It belongs on the Classifier, Word explorer or Word vectors page, or with `statelab tm train`.",
    Kind.TRACES: "They belong on the Playground page, or with `statelab fsm learn`.",
    Kind.MACHINE: "Sample traces from it on the Playground page, or with `statelab fsm sample`.",
    Kind.SAVED_RUN: "Open it on the Compare and reopen page, or use it with `--resume` or `statelab tm predict`.",
    Kind.LABELLED_STRINGS: "They belong on the Playground page, or with `statelab fsm learn`.",
    Kind.MEASUREMENTS: "It belongs on the Patterns page, or with `statelab tm train`.",
    Kind.SEQUENCES: "They belong on the Sequences page, or with `statelab fsm model`.",
    Kind.PICTURES: "They belong on the Patterns page, or with `statelab tm train`.",
}
_DOT = re.compile(r"(?is)(?>\s|//[^\n]*|#[^\n]*|/\*.*?\*/)*(strict\s+)?(di)?graph\b\s*([^\s{]*|\"[^\"]*\")\s*\{")
_JFLAP = re.compile(r"(?s)\s*(<[?!].*)?<structure>")
_UNKNOWN_FORMAT = re.compile(
    r"(?P<XML>\s*<(?:\?xml|!DOCTYPE|[\w:]+[^<>]*>\s*<[\w:!]))"
    r"|(?P<KISS2>(?>\s|#[^\n]*)*(?:\.\w+[^\n]*\n\s*)*\.[io]\s+\d+\s+\.[iops]\s+\d)"
)


class WrongKind(InputError):
    """A file that belongs somewhere else. The message says where, and `remedy` how to read it here all the same."""

    def __init__(self, name: str, found: Kind, wanted: Kind, remedy: str = "") -> None:
        remedy = "" if found == Kind.SAVED_RUN else remedy
        super().__init__(f"{name} looks like {found}, not {wanted}. {_WHERE_IT_BELONGS[found]} {remedy}".rstrip())
        self.found = found


class NoLabels(InputError):
    """Data that can be read, but has nothing to learn from. A trained model could label it."""


def unpack_all_but_pictures(uploads: Sequence[Upload], report: Report, wanted: Kind) -> list[Upload]:
    """`unpack`, for a reader that has no use for pictures."""
    files = unpack(uploads, report)
    if are_pictures(files):
        raise WrongKind(uploads[0].name, Kind.PICTURES, wanted)
    return files


def looks_like(upload: Upload) -> Kind:
    """The kind of data in a file, or in an archive's first file. Text that is nothing else is a corpus."""
    return glance(upload, FileOptions())[0]


def glance(upload: Upload, options: FileOptions) -> tuple[Kind, Table | None]:
    """A file's kind, and its first rows if it is a table."""
    if not (files := unpack([upload], Report())):
        raise InputError(f"{upload.name} holds no files. Check that it is the right archive.")
    if are_pictures(files):
        return Kind.PICTURES, None
    if len({file.name.rpartition("/")[0] for file in files}) > 1 and files[0].suffix != ".csv":
        return Kind.CORPUS, None  # a folder for each class
    source = OpenedFile(files[0], options, Report())
    if kind := kind_of_lines(source):
        return kind, None
    table = source.table(most_rows=SAMPLE_ROWS)
    return kind_of_table(table) if table else Kind.CORPUS, table


def kind_of_lines(source: OpenedFile) -> Kind | None:
    """What a file clearly is without being cut into columns; None if nothing is clear."""
    if is_saved_run(source.upload):
        return Kind.SAVED_RUN
    if source.format == "XES":
        return Kind.SEQUENCES
    start = source.utf8.start if source.format in ("text", "table") else ""
    if _DOT.match(start) or _JFLAP.match(start):
        return Kind.MACHINE
    if unknown := _UNKNOWN_FORMAT.match(start):
        raise InputError(
            f"{source.upload.name} is {unknown.lastgroup}, a format that Statelab does not read. Save data as CSV or "
            "JSON, and a machine as DOT or JFLAP. To read it as a corpus, choose one document per line."
        )
    lines = first_lines(with_signs(start)) if source.format == "text" else []
    if are_counted(lines):
        return Kind.SEQUENCES
    if form := form_of(lines):
        strings, labels = zip(*filter(None, map(form, lines)), strict=True)
        are_signed_words = form is signed and len(strings) > 2 and " " not in "".join(strings)
        if form is abbadingo or (len(set(labels)) > 1 and (are_signed_words or _are_strings(strings))):
            return Kind.LABELLED_STRINGS
    return Kind.TRACES if most(map(PREFIX.match, lines)) or _are_trace_pairs(lines) else None


def documents_in(table: Table) -> list[Column]:
    """The columns that could be a corpus's text: mostly filled, and named so or of five words or more."""

    def could_be(column: Column) -> bool:
        unspaced = r"[\u2e80-\uffef]"  # in such scripts, each character counts as a word
        are_sentences = most(len(re.findall(rf"{unspaced}|\S+", text[:200])) >= 5 for text in column.filled[:200])
        is_named_so = column.plain_name in names.TEXT + names.REMARK
        return most(column.sample) and (is_named_so or (are_sentences and column.plain_name != "name"))

    is_among_features = sum(column.role in (Role.NUMBER, Role.CATEGORY) for column in table.columns) > 3
    ruled_out = (Role.TIME, Role.CATEGORY) if is_among_features else (Role.TIME,)
    return [each for each in table.columns if each.role not in ruled_out and not each.holds_numbers and could_be(each)]


def features_in(table: Table) -> list[Column]:
    """The columns of numbers and of categories, of which one may be the label."""
    documents = documents_in(table)
    return [each for each in table.columns if each.role in (Role.NUMBER, Role.CATEGORY) and each not in documents]


def kind_of_table(table: Table) -> Kind:
    """By its columns' roles. With documents it is a corpus, and with two or more features it is measurements."""
    if len(table.named(("from", "input", "to"))) == 3:  # as machines are exported
        return Kind.MACHINE
    columns = [column for column in table.columns if column.plain_name not in names.ID and column.declared != Role.ID]
    if len(columns) == 2 and _are_strings_with_labels(*columns):
        return Kind.LABELLED_STRINGS
    outputs, sessions = table.named(names.OUTPUT + names.RESPONSE), table.named(names.SESSION)
    inputs = table.named(names.INPUT + names.EVENT) or (table.named(names.TEXT) if outputs and sessions else [])
    if inputs and (outputs or sessions) and not (inputs[0].holds_fractions or are_prose(inputs[0].sample)):
        others = set(features_in(table)) - {*inputs, *outputs, *sessions, *table.named(names.STEP + names.TIME)}
        if not (outputs or others):
            return Kind.SEQUENCES
        if len(others) < 2 or (sessions and any(column.role == Role.TIME for column in columns)):
            return Kind.TRACES
    are_phrases = len(columns) == 2 and any(most(" " in text for text in column.filled) for column in columns)
    if documents_in(table) or (are_phrases and not any(column.holds_numbers for column in columns)):
        return Kind.CORPUS
    is_one_number = len(columns) == 2 and all(each.holds_numbers or each.role == Role.CATEGORY for each in columns)
    return Kind.MEASUREMENTS if len(features_in(table)) >= 2 or is_one_number else Kind.CORPUS


def are_prose(texts: Sequence[str]) -> bool:
    """Sentences draw on many words and seldom repeat one, where traces repeat a few symbols."""
    sentences = [text[:200].split() for text in texts[:FIRST_LINES] if text]
    vocabulary = {word for words in sentences for word in words}
    return len(vocabulary) >= 12 and most(len(set(words)) > max(2, 0.75 * len(words)) for words in sentences)


def _are_trace_pairs(lines: Sequence[str]) -> bool:
    """Pairs of equally long lines: digits, or words that repeat and of which inputs and outputs share none."""
    are_digits = "".join(lines).isdecimal()
    cut = [list(line) if are_digits else line.split() for line in lines]
    inputs, outputs = cut[: len(cut) // 2 * 2 : 2], cut[1::2]
    if not inputs or list(map(len, inputs)) != list(map(len, outputs)):
        return False
    are_apart = not {word for line in inputs for word in line} & {word for line in outputs for word in line}
    return are_digits or (are_apart and any(len(set(line)) < len(line) for line in inputs))


def _are_strings(texts: Sequence[str]) -> bool:
    """Whether texts are strings over a small alphabet. Ten digits are one too, but then they are numbers."""
    numbers = list(filter(is_number, texts))
    return repeat_few_symbols(texts) and (2 * len(numbers) < len(texts) or len(set("".join(numbers))) <= 4)


def _are_strings_with_labels(strings: Column, labels: Column) -> bool:
    """Many different strings, most longer than one symbol, beside a few labels."""
    has_labels = labels.distinct > 1 and bool(yes_and_no(labels.filled) or looks_categorical(labels.sample))
    are_many = not looks_categorical(strings.sample) and most(len(text) > 1 for text in strings.sample)
    return labels.plain_name in names.ACCEPTED or (has_labels and are_many and _are_strings(strings.sample))
