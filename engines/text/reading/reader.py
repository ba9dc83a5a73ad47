"""One reader for every corpus, on the pages and on the command line."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from engines import limits
from engines.errors import InputError
from engines.files.kinds import Kind, NoLabels, unpack_all_but_pictures
from engines.files.options import NO_COLUMN
from engines.files.questions import Question
from engines.files.report import Report, Role, in_words
from engines.files.table import Table, stacked
from engines.files.upload import NotText, Upload
from engines.text.corpus import Corpus
from engines.text.reading.documents import CorpusOptions, Documents, read_documents
from engines.text.reading.labels import class_names
from engines.text.reading.layout import Placement, place_files
from engines.wording import first_few

STRAY, NOT_TEXT = "a file outside the classes and splits", "a file that is not text"  # reasons to skip one


@dataclass
class Reading(Report):
    """A corpus, and every choice that was made in reading it."""

    corpus: Corpus = field(default_factory=lambda: Corpus(()))
    lines: Sequence[int] = ()  # on which each document starts in its file
    label_problem: InputError | None = None  # why there are no labels although there might be
    as_written: Table | None = None  # a row for each document, if all are kept

    def labelled(self) -> Corpus:
        """The corpus, or an error that says why it has no labels."""
        if self.corpus.labels is None:
            raise self.label_problem or NoLabels(
                "The corpus has no labels. Give a table with a label column, a file or a folder for each class, or "
                "lines that start with their label (choose one document per labelled-line)."
            )
        return self.corpus


def read_corpus(uploads: Sequence[Upload], options: CorpusOptions | None = None, keep_all: bool = False) -> Reading:
    """Read one or more files as one corpus. An archive's `test` folder becomes the corpus's test set.

    Rows without a text or a label are skipped and reported. `keep_all` keeps every row instead, and no labels.
    """
    options, reading = options or CorpusOptions(), Reading()
    files = list(read_files(uploads, options, reading, keep_all))
    classes = {} if keep_all or options.label_column == NO_COLUMN else _classes(files, options, reading)
    training = (found for place, found in files if not (classes and place.is_test))
    corpus, reading.lines = _gather(training, classes, reading, keep_all)
    if not len(corpus):
        raise InputError(f"{uploads[0].name} holds no documents or rows. Check the file and the text column.")
    test, _ = _gather((found for place, found in files if classes and place.is_test), classes, reading, keep_all)
    reading.note("set apart for testing, as the archive's names say", len(test))
    reading.corpus = replace(corpus, test=test) if len(test) else corpus
    reading.as_written = stacked([found.as_written() for _, found in files]) if keep_all else None
    labels = f"{in_words(reading.having(Role.LABEL)) or 'the labels'} " if classes else ""
    reading.learning = f"{labels}from {in_words(reading.having(Role.TEXT)) or 'the documents'}"
    return reading


def read_files(
    uploads: Sequence[Upload], options: CorpusOptions, report: Report, keep_empty: bool
) -> Iterator[tuple[Placement, Documents]]:
    """The documents of each file, also within archives, and what the file's place says about them."""
    unpacked, size, rows = unpack_all_but_pictures(uploads, report, Kind.CORPUS), 0, 0
    from_archive = len(unpacked) > len(uploads)
    for upload, place in zip(unpacked, place_files([each.name for each in unpacked], from_archive), strict=True):
        if place.is_stray:
            report.skip(upload.name, None, STRAY)
            continue
        unit = "file" if place.is_one_document and options.document == "auto" else options.document
        try:
            found = read_documents(upload, options, report, unit, keep_empty)
        except NotText:
            if not from_archive or options.encoding != "auto":
                raise
            report.skip(upload.name, None, NOT_TEXT)
            continue
        size, rows = size + sum(map(len, found.texts)), rows + len(found.texts) - found.texts.count("")
        limits.check_reading(first_few(each.name for each in uploads), size, rows=rows)
        yield place, found


def _classes(files: Sequence[tuple[Placement, Documents]], options: CorpusOptions, reading: Reading) -> dict[str, str]:
    """Each spelling of a label → its class. Where no file has labels of its own, each takes that of its place."""
    problem = next(filter(None, (found.label_problem for _, found in files)), None)
    is_answered = isinstance(problem, Question) and not reading.columns and any(place.label for place, _ in files)
    if problem and not is_answered:
        reading.label_problem = problem
        return {}
    has_own_labels = any(found.labels for _, found in files)
    for place, found in files:
        found.labels = found.labels or ["" if has_own_labels else place.label] * len(found.texts)
    counts = Counter(label for _, found in files for label in found.labels or ())
    classes = class_names(counts, options.missing_label, reading)
    return classes if any(classes.values()) else {}


def _gather(
    files: Iterable[Documents], classes: dict[str, str], report: Report, keep_all: bool
) -> tuple[Corpus, Sequence[int]]:
    """The documents that have a text and, given `classes`, a label; and the line of each."""
    texts, labels, lines = [], [], array("I")
    for found in files:
        for text, written, line in zip(found.texts, found.labels or [""] * len(found.texts), found.lines, strict=True):
            if not text and not keep_all:
                report.skip(found.file, line, "no text")
            elif classes and not classes[written]:
                report.skip(found.file, line, f"no label ({written})" if written else "no label")
            else:
                texts.append(text)
                lines.append(line)
                labels.append(classes.get(written, ""))
    return Corpus(tuple(texts), tuple(labels) if classes else None), lines
