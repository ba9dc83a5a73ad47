"""New documents for a model of text, read from the columns that it was trained on."""

from collections.abc import Sequence
from typing import NamedTuple

from engines.errors import InputError
from engines.files.cells import plain_name
from engines.files.column import SAMPLE_ROWS
from engines.files.formats.archive import unpack
from engines.files.kinds import Kind, documents_in, kind_of_lines
from engines.files.opening import OpenedFile
from engines.files.report import Report, Role, in_words
from engines.files.table import Table, listed
from engines.files.upload import Upload
from engines.text.reading.reader import CorpusOptions, Reading, read_corpus
from engines.wording import quoted


class NewDocuments(NamedTuple):
    reading: Reading  # with every row, and no labels
    table: Table  # the same rows, as they are written
    options: CorpusOptions  # with which they were read
    has_its_columns: bool  # whether the file names its text as the training file did


def read_new_documents(
    upload: Upload, options: CorpusOptions, text: Sequence[str], label: Sequence[str] = ()
) -> NewDocuments:
    """`text` and `label` are the names of the training file's columns, if it had any."""
    chosen, missing = _as_in_training(upload, options.for_testing(), text, label)
    reading = read_corpus([upload], chosen.for_use(labelled=False), keep_all=True)
    if missing:
        read = in_words(reading.having(Role.TEXT))
        reading.note(f"read from {read}, since the training file's {quoted(missing)} is missing", len(reading.lines))
    assert reading.as_written is not None
    return NewDocuments(reading, reading.as_written, chosen, bool(text and chosen.text_column) and not missing)


def as_record(example: object, text: Sequence[str]) -> dict[str, object]:
    """One of Python's texts, under the last of the training file's `text` columns."""
    if not isinstance(example, str):
        raise InputError(f"One text is {str(example)[:60]!r}. Give a list of texts, or map each to its label.")
    return {text[-1] if text else "text": example}


def _as_in_training(
    upload: Upload, options: CorpusOptions, text: Sequence[str], label: Sequence[str]
) -> tuple[CorpusOptions, list[str]]:
    """The options, with training's columns where they name none; and the columns of text that are missing."""
    files = unpack([upload], Report())
    if not files or options.document != "auto":
        return options, []
    source = OpenedFile(files[0], options, Report())
    table = _first_rows(source, text)
    if table is None:
        looks_like_traces = kind_of_lines(source) in (Kind.TRACES, Kind.LABELLED_STRINGS)  # as a few words may
        return options.with_settings(document="line") if looks_like_traces else options, []
    if table.has_all(label) and not options.label_column:
        options = options.with_settings(label_column=",".join(label))
    if options.text_column:
        return options, []
    present = [name for name in text if table.has_all([name])]
    missing = [name for name in text if name not in present]
    if missing and not (present or documents_in(table) or len(table.columns) == 1):
        raise InputError(
            f"{table.file} lacks the column {quoted(missing)}, which the model was trained to read. "
            f"Add it, or choose the text column from: {listed(table.columns)}."
        )
    return options.with_settings(text_column=",".join(present)), missing


def _first_rows(source: OpenedFile, known: Sequence[str]) -> Table | None:
    """The start of a file that has a header. In plain text, a `known` name alone on the first line is one."""
    names = set(map(plain_name, known))
    if source.format != "text" or plain_name(source.utf8.start.lstrip().partition("\n")[0]) in names:
        source = OpenedFile(source.upload, source.options, source.report, names)
    table = None if kind_of_lines(source) else source.table(most_rows=SAMPLE_ROWS)
    return table if table and table.has_header else None
