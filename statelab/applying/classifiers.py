"""Trained classifiers, and how a file is read for each: by the names of the columns that it was trained on."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from engines.errors import InputError
from engines.files.cells import plain_name
from engines.files.column import SAMPLE_ROWS
from engines.files.formats.archive import unpack
from engines.files.kinds import Kind, documents_in, kind_of_lines
from engines.files.opening import OpenedFile
from engines.files.report import Report, Role, in_words
from engines.files.table import Table, listed
from engines.files.upload import Upload
from engines.tables.reader import TableOptions, read_new_rows
from engines.text.reading.reader import CorpusOptions, read_corpus
from engines.wording import quoted
from statelab.applying.job import Model
from statelab.applying.labelling import Labelling
from statelab.figures.tsetlin import explanations

if TYPE_CHECKING:
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot
    from engines.tsetlin.snapshot import ClassifierSnapshot


@dataclass(frozen=True, eq=False)
class ClassifierModel(Model):
    snapshot: "ClassifierSnapshot"

    @property
    def caveat(self) -> str:
        if self.snapshot.temperature is None:
            return "This model's probabilities are not calibrated. Train it again, to the end, to calibrate them."
        return ""

    def _with_its_missing_label(self, options: Mapping[str, object]) -> dict[str, object]:
        return {"missing_label": self.flags.get("missing_label", ""), **options}


@dataclass(frozen=True, eq=False)
class TableModel(ClassifierModel):
    OPTIONS = TableOptions
    COLUMN_OPTIONS = ("test_columns",)

    snapshot: "TableClassifierSnapshot"

    @property
    def wanted(self) -> str:
        features, label = self.snapshot.layout.features, self.snapshot.layout.label
        names = quoted(features) if len(features) <= 12 else f"{features[0]!r} to {features[-1]!r}"
        return f"Give rows with the columns {names}. If they also have {label!r}, the model is scored."

    @property
    def sides(self) -> tuple[Sequence[str], Sequence[str]]:
        return self.snapshot.layout.features, [self.snapshot.layout.label]

    def record(self, example: Any) -> dict[str, object]:
        features = self.snapshot.layout.features
        cells = [example] if isinstance(example, str) or not isinstance(example, Iterable) else list(example)
        if len(cells) != len(features):
            raise InputError(f"One row is {str(example)[:60]!r}. Give each as: {', '.join(features)}.")
        return dict(zip(features, cells, strict=True))

    @property
    def answer_column(self) -> str:
        return self.snapshot.layout.label

    def read(self, upload: Upload, options: Mapping[str, object]) -> Labelling:
        snapshot, chosen = self.snapshot, TableOptions.from_settings(self._with_its_missing_label(options))
        (rows, _, report), table = read_new_rows(snapshot.layout, upload, chosen, snapshot.classes)
        explain = partial(explanations.of_row, snapshot, rows)
        return Labelling(snapshot, table, snapshot.answers_for(rows), rows.is_empty, rows.labels, explain, report.notes)


@dataclass(frozen=True, eq=False)
class TextModel(ClassifierModel):
    OPTIONS = CorpusOptions
    COLUMN_OPTIONS = ("text_column", "label_column", "document")

    snapshot: "TextClassifierSnapshot"

    @property
    def wanted(self) -> str:
        text, label = (in_words(names) for names in self.sides)
        table = f"a table with {text}" if text else "a table with a column of texts"
        return f"Give one text on each line, or {table}. If it also has {label or 'labels'}, the model is scored."

    @property
    def sides(self) -> tuple[Sequence[str], Sequence[str]]:
        return self.columns.get(Role.TEXT, ()), self.columns.get(Role.LABEL, ())

    def record(self, example: Any) -> dict[str, object]:
        if not isinstance(example, str):
            raise InputError(f"One text is {str(example)[:60]!r}. Give a list of texts, or map each to its label.")
        return {(self.columns.get(Role.TEXT) or ["text"])[-1]: example}

    def read(self, upload: Upload, options: Mapping[str, object]) -> Labelling:
        snapshot, given = self.snapshot, CorpusOptions.from_settings(self._with_its_missing_label(options))
        chosen, missing = self._as_in_training(upload, given.for_testing())
        reading = read_corpus([upload], chosen.for_use(labelled=False), keep_all=True)
        texts, known = reading.corpus.texts, _own_labels(upload, chosen)
        labels = [known.get(document, "") for document in zip(reading.lines, texts, strict=True)] if known else None
        if missing:
            read = in_words(reading.having(Role.TEXT))
            reading.note(f"read from {read}, since the training file's {quoted(missing)} is missing", len(texts))
        assert reading.as_written is not None
        job = Labelling(
            snapshot,
            reading.as_written,
            snapshot.answers_for(texts),
            [not text for text in texts],
            labels,
            lambda row, true_class: explanations.of_text(snapshot, texts[row], true_class),
            reading.notes,
        )
        job.is_recognised = bool(self.sides[0] and chosen.text_column) and not missing
        return job

    def _as_in_training(self, upload: Upload, options: CorpusOptions) -> tuple[CorpusOptions, list[str]]:
        """The options, with training's columns where they name none; and the columns of text that are missing."""
        text, label = self.sides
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


def _own_labels(upload: Upload, options: CorpusOptions) -> dict[tuple[int, str], str]:
    """The label of each document that has one, by its line and text."""
    with suppress(InputError):  # labels that cannot be read only cost the score
        reading = read_corpus([upload], options)
        if labels := reading.corpus.labels:
            documents = zip(reading.lines, reading.corpus.texts, strict=True)
            return dict(zip(documents, labels, strict=True))
    return {}
