"""What kind of data an upload looks like, and where each kind belongs."""

import re
from collections.abc import Sequence
from enum import StrEnum
from itertools import islice

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.archive import is_saved_run, unpack
from engines.files.cells import looks_categorical, looks_numeric, most
from engines.files.delimited import lines_of
from engines.files.labelled_lines import abbadingo, form_of, repeat_few_symbols, signed, with_signs, yes_and_no
from engines.files.numbers import holds_numbers
from engines.files.opening import TABLE_SUFFIXES, has_header_line, open_delimited, open_file
from engines.files.options import FileOptions
from engines.files.report import Report
from engines.files.table import SAMPLE_ROWS, Table, to_table
from engines.files.upload import Upload


class Kind(StrEnum):
    """The last is recognised only so that it is not misread as one of the others."""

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

_FAMILIAR = names.OF_CORPORA | names.OF_TRACES | set(names.ACCEPTED)
_DOT = re.compile(r"(?is)(?>\s|//[^\n]*|#[^\n]*|/\*.*?\*/)*(strict\s+)?(di)?graph\b\s*(\w*|\"[^\"]*\")\s*\{")
_JFLAP = re.compile(r"(?s)\s*(<[?!].*)?<structure>")
_PREFIXED_PAIR = re.compile(rf"(?im)^\s*{INPUT_PREFIX}\s*:.*\n\s*{OUTPUT_PREFIX}\s*:")
_MOST_RATINGS = 10  # different numbers; more are amounts
_LONGEST_NAME = 30  # characters, on average


class WrongKind(InputError):
    """A file that belongs somewhere else. The message says where, and `remedy` how to read it here all the same."""

    def __init__(self, name: str, found: Kind, wanted: Kind, remedy: str = "") -> None:
        super().__init__(f"{name} looks like {found}, not {wanted}. {_WHERE_IT_BELONGS[found]} {remedy}".rstrip())
        self.found = found


def looks_like(upload: Upload) -> Kind:
    """The kind of data in a file, or in an archive's first file. Text that is nothing else is a corpus."""
    return preview(upload)[0]


def preview(upload: Upload, options: FileOptions | None = None) -> tuple[Kind, Report]:
    """A file's kind, with its columns and first rows if it is a table. No roles are chosen, so none can be wrong."""
    options, report = options or FileOptions(), Report()
    files = unpack([upload], report)
    if not files:
        raise InputError(f"{upload.name} holds no files. Check that it is the right archive.")
    file = files[0]
    if is_saved_run(file):
        return Kind.SAVED_RUN, report
    opened = open_file(file, options, _FAMILIAR, report)
    if isinstance(opened, str):
        kind = kind_of_text(opened)
        if kind or not (file.suffix in TABLE_SUFFIXES or has_header_line(opened, _FAMILIAR)):
            return kind or Kind.CORPUS, report
        opened, _ = open_delimited(file, opened, options, _FAMILIAR)
    table = to_table(opened, _FAMILIAR, report, options.header, most_rows=SAMPLE_ROWS)
    table.describe({}, report)
    return kind_of_table(table) or Kind.CORPUS, report


def kind_of_text(text: str) -> Kind | None:
    """What a text that is no table clearly is; None if nothing is clear."""
    start = text[:20_000]
    if _DOT.match(start) or _JFLAP.match(start):
        return Kind.MACHINE
    lines = [line.strip() for line in islice(lines_of(with_signs(text)), 200) if line.strip()]
    if _are_labelled_lines(lines):
        return Kind.LABELLED_STRINGS
    if has_numbers_in_columns(text) and not _are_trace_pairs(lines):
        return Kind.MEASUREMENTS
    prefixed_lines = 2 * len(_PREFIXED_PAIR.findall("\n".join(line[:100] for line in lines)))
    if 2 * prefixed_lines > len(lines) or _are_trace_pairs(lines):
        return Kind.TRACES
    return None


def kind_of_table(table: Table) -> Kind | None:
    """What a table clearly is, by its column names and a sample of its cells; None if nothing is clear."""
    if not len(table):
        return None
    if {"from", "input", "to"} <= {name.lower() for name in table.names}:  # as machines are exported
        return Kind.MACHINE
    inputs = table.named(names.INPUT + names.EVENT)
    outputs = table.named(names.OUTPUT + names.RESPONSE)
    sessions = table.named(name for name in names.SESSION if name != "id")
    texts = table.named(names.TEXT)
    if texts and not table.named(names.INPUT):
        is_log = sessions and outputs and looks_categorical(table.sample((inputs or texts)[0]))
        if not is_log and table.named(names.LABEL + names.CLASS) and _are_unspaced_strings(table.sample(texts[0])):
            return Kind.LABELLED_STRINGS
        return Kind.TRACES if is_log else Kind.CORPUS
    columns = [table.sample(column) for column in range(len(table.names)) if column not in table.named(["id"])]
    if table.named(names.ACCEPTED) and not table.named(names.OUTPUT) and len(columns) == 2:
        return Kind.LABELLED_STRINGS
    if len(columns) == 2 and _are_strings_with_labels(columns[0][1:], columns[1][1:]):  # past any header
        return Kind.LABELLED_STRINGS
    if inputs and _is_prose(table.sample(inputs[0])):
        return Kind.CORPUS
    if inputs and (outputs or sessions):
        return Kind.TRACES
    are_measurements = _are_measurements(columns)
    if any(map(_is_prose, columns)) and not are_measurements:
        return Kind.CORPUS
    if table.named(names.OUTPUT):
        return Kind.TRACES
    if len(columns) == 2 and not table.has_header and _are_trace_pairs(_interleaved(*columns)):
        return Kind.TRACES
    return Kind.MEASUREMENTS if are_measurements else None


def is_prose(text: str) -> bool:
    """Whether a text's first lines are sentences."""
    return _is_prose([line for line in islice(lines_of(text), 200) if line.strip()])


def _is_prose(texts: Sequence[str]) -> bool:
    """Sentences draw on many words and seldom repeat one, where traces repeat a few symbols."""
    sentences = [text[:200].split() for text in texts[:200]]
    vocabulary = {word for words in sentences for word in words}
    return len(vocabulary) >= 12 and most(len(set(words)) > max(2, 0.75 * len(words)) for words in sentences)


def _are_labelled_lines(lines: Sequence[str]) -> bool:
    form = form_of(lines)
    found = [labelled for labelled in map(form, lines) if labelled] if form else []
    has_classes = len({label for _, label in found}) > 1
    strings = [string for string, _ in found]
    are_signed_words = form is signed and len(found) > 2 and not any(" " in string for string in strings)
    return form is abbadingo or (has_classes and (are_signed_words or repeat_few_symbols(strings)))


def _are_trace_pairs(lines: Sequence[str]) -> bool:
    """Pairs of equally long lines that repeat a few digits, or words of which inputs and outputs share none."""
    pairs = list(zip(lines[::2], lines[1::2], strict=False))
    if not pairs:
        return False
    if all(re.fullmatch(r"[\d ]+", line) for line in lines):
        return all(len(given) == len(expected) for given, expected in pairs)
    words = [(given.split(), expected.split()) for given, expected in pairs]
    inputs = {word for given, _ in words for word in given}
    outputs = {word for _, expected in words for word in expected}
    return (
        all(len(given) == len(expected) for given, expected in words)
        and any(len(set(given)) < len(given) for given, _ in words)
        and not inputs & outputs
    )


def _interleaved(first: Sequence[str], second: Sequence[str]) -> list[str]:
    return [cell for pair in zip(first, second, strict=True) for cell in pair]


def _are_strings_with_labels(strings: Sequence[str], labels: Sequence[str]) -> bool:
    """Many different strings over a small alphabet, most longer than one symbol, beside a few labels."""
    if looks_categorical(strings) or not most(len(text) > 1 for text in strings):
        return False
    has_labels = len(set(labels)) > 1 and bool(yes_and_no(labels) or looks_categorical(labels))
    is_tiny = len(set("".join(strings)) - {" "}) <= 4
    return has_labels and (is_tiny or (repeat_few_symbols(strings) and not looks_numeric(strings)))


def _are_unspaced_strings(texts: Sequence[str]) -> bool:
    """As `0110` and `abba` are: to a classifier of text, each would be one word that never comes again."""
    characters = set("".join(texts))
    return len(characters) <= 4 and " " not in characters and repeat_few_symbols(texts) and not looks_categorical(texts)


def has_numbers_in_columns(text: str) -> bool:
    """Whether the first lines are three or more numbers each, equally many, parted by spaces. A header may lead."""
    rows = [line.split() for line in islice(lines_of(text), 200) if line.strip()]
    widths = {len(row) for row in rows}
    is_spaced = "\t" not in text[:10_000] and len(widths) == 1 and min(widths) > 2
    return is_spaced and len(rows) > 1 and all(looks_numeric(row) and not row[0].endswith(",") for row in rows[1:])


def _are_measurements(columns: Sequence[Sequence[str]]) -> bool:
    """Numbers and short categories: three columns of them, or two if one holds amounts.

    Among four or more, a column of short texts is taken for names, and not for the documents of a corpus.
    """
    filled = [values for values in ([value for value in column if value] for column in columns) if values]
    numbers = [values for values in filled if holds_numbers(values)]
    words = [values for values in filled if not holds_numbers(values)]
    texts = [values for values in words if not looks_categorical(values) or _is_prose(values)]
    features = len(filled) - len(texts)
    if texts:
        are_names = all(sum(map(len, values)) <= _LONGEST_NAME * len(values) for values in texts)
        return features >= 4 and len(numbers) >= 2 and are_names
    return features >= 3 or (features == 2 and any(len(set(values)) > _MOST_RATINGS for values in numbers))
