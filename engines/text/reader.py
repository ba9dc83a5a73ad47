"""One reader for every corpus, on the pages and on the command line."""

from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from engines import limits
from engines.errors import InputError
from engines.files.archive import unpack
from engines.files.options import NO_COLUMN
from engines.files.questions import Question
from engines.files.report import Report, Role, in_words
from engines.files.upload import NotText, Upload
from engines.text.corpus import Corpus
from engines.text.documents import CorpusOptions, Documents, read_documents
from engines.text.labels import class_names
from engines.text.layout import Placement, place_files
from engines.wording import first_few

__all__ = ["CorpusOptions", "Reading", "read_corpus"]


@dataclass
class Reading(Report):
    """A corpus, and every choice that was made in reading it."""

    corpus: Corpus = field(default_factory=lambda: Corpus(()))
    lines: Sequence[int] = ()  # on which each document starts in its file
    label_problem: InputError | None = None  # why there are no labels although there might be

    @property
    def text_column(self) -> str:
        """Empty unless the corpus came from a table."""
        return self.columns_used_as(Role.TEXT)

    @property
    def label_column(self) -> str:
        """Empty unless the labels came from a table."""
        return self.columns_used_as(Role.LABEL)

    def labelled(self) -> Corpus:
        """The corpus, or an error that says why it has no labels."""
        if self.corpus.labels is None:
            raise self.label_problem or InputError(
                "The corpus has no labels. Give a table with a label column, a file or a folder for each class, or "
                "lines that start with their label (choose one document per labelled-line)."
            )
        return self.corpus


class _File(NamedTuple):
    name: str
    placement: Placement
    documents: Documents


def read_corpus(uploads: Sequence[Upload], options: CorpusOptions | None = None, keep_all: bool = False) -> Reading:
    """Read one or more files as one corpus. An archive's `test` folder becomes the corpus's test set.

    Rows without a text or a label are skipped and reported. `keep_all` asks instead for
    one document for each row, empty or not, and for no labels.
    """
    options, reading = options or CorpusOptions(), Reading()
    files = _read_files(uploads, options, reading, keep_all)
    classes = None
    if not keep_all and options.label_column != NO_COLUMN:
        is_by_place = len({file.placement.label for file in files}) > 1
        problem = next(filter(None, (file.documents.label_problem for file in files)), None)
        reading.label_problem = (
            None if is_by_place and not reading.columns and isinstance(problem, Question) else problem
        )
        if not reading.label_problem:
            files = _labelled_by_place(files)
            classes = _classes(files, options, reading)

    testing = [file for file in files if classes and file.placement.is_test]
    training = [file for file in files if not (classes and file.placement.is_test)]
    corpus, reading.lines = _gather(training, classes, reading, keep_all)
    if not len(corpus):
        raise InputError(f"{uploads[0].name} holds no documents. Check that it is the right file and text column.")
    test, _ = _gather(testing, classes, reading, keep_all)
    reading.note("set apart for testing, as the archive's names say", len(test))
    reading.corpus = replace(corpus, test=test) if len(test) else corpus
    texts = in_words(reading.having(Role.TEXT)) or "the documents"
    labels = in_words(reading.having(Role.LABEL)) or "their labels"
    reading.learning = f"{labels} from {texts}" if classes else f"from {texts}"
    return reading


def _read_files(uploads: Sequence[Upload], options: CorpusOptions, report: Report, keep_empty: bool) -> list[_File]:
    unpacked = unpack(uploads, report)
    from_archive = len(unpacked) > len(uploads)
    placements = place_files([upload.name for upload in unpacked], from_archive)
    all_names = first_few(upload.name for upload in uploads)
    files, size, rows = [], 0, 0
    for upload, placement in zip(unpacked, placements, strict=True):
        if placement.is_stray:
            report.skip(upload.name, None, "a file outside the classes and splits")
            continue
        try:
            documents = read_documents(
                upload, options, report, is_one_document=placement.is_one_document, keep_empty=keep_empty
            )
        except NotText:
            if not from_archive or options.encoding != "auto":
                raise
            report.skip(upload.name, None, "a file that is not text")
            continue
        size += sum(map(len, documents.texts))
        rows += len(documents.texts) - documents.texts.count("")
        limits.check_reading(all_names, size, rows=rows)
        files.append(_File(upload.name, placement, documents))
    return files


def _labelled_by_place(files: Sequence[_File]) -> list[_File]:
    """Where no file has labels of its own, each takes the label of its place."""
    has_own_labels = any(file.documents.labels for file in files)
    labelled = []
    for name, placement, documents in files:
        if documents.labels is None:
            label = "" if has_own_labels else placement.label
            documents = documents._replace(labels=[label] * len(documents.texts))
        labelled.append(_File(name, placement, documents))
    return labelled


def _classes(files: Sequence[_File], options: CorpusOptions, report: Report) -> dict[str, str] | None:
    """Each spelling of a label → its class. None if no document has a label."""
    counts: Counter[str] = Counter()
    for file in files:
        counts.update(file.documents.labels or ())
    classes = class_names(counts, options.missing_label, report)
    return classes if any(classes.values()) else None


def _gather(
    files: Sequence[_File], classes: dict[str, str] | None, report: Report, keep_all: bool
) -> tuple[Corpus, Sequence[int]]:
    """The documents that have a text and, given `classes`, a label; and the line of each."""
    texts, labels, lines = [], [], array("I")
    for name, _, documents in files:
        written_labels = documents.labels or [""] * len(documents.texts)
        for text, written, line in zip(documents.texts, written_labels, documents.lines, strict=True):
            if not text and not keep_all:
                report.skip(name, line, "no text")
            elif classes and not classes[written]:
                report.skip(name, line, f"no label ({written})" if written else "no label")
            else:
                texts.append(text)
                lines.append(line)
                if classes:
                    labels.append(classes[written])
    return Corpus(tuple(texts), tuple(labels) if classes else None), lines
