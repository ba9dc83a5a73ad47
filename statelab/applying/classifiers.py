"""Trained classifiers and regressors, and how a file is read for each: by the names of the columns of its training."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from engines.classes import find_classes
from engines.errors import InputError
from engines.files.report import Role, in_words
from engines.files.upload import Upload
from engines.tables.reader import TableOptions, read_new_rows
from engines.text.reading.reader import CorpusOptions, read_corpus
from engines.wording import quoted
from statelab.applying.documents import as_record, read_new_documents
from statelab.applying.job import Model
from statelab.applying.labelling import Labelling
from statelab.figures.panel import Panel

if TYPE_CHECKING:
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot
    from engines.tsetlin.regression.snapshot import RegressorSnapshot
    from engines.tsetlin.snapshot import ClassifierSnapshot
    from statelab.applying.estimating import Estimating


@dataclass(frozen=True, eq=False)
class ClassifierModel(Model):
    snapshot: "ClassifierSnapshot"

    @property
    def caveat(self) -> str:
        if self.snapshot.temperature is None:
            return "This model's probabilities are not calibrated. Train it again, to the end, to calibrate them."
        return ""


def _with_its_missing_label(model: Model, options: Mapping[str, object]) -> dict[str, object]:
    return {"missing_label": model.flags.get("missing_label", ""), **options}


@dataclass(frozen=True, eq=False)
class RowModel(Model):
    """A model of a table's rows."""

    OPTIONS = TableOptions
    COLUMN_OPTIONS = ("test_columns",)

    snapshot: "TableClassifierSnapshot | RegressorSnapshot"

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

    def _as_in_training(self, options: Mapping[str, object]) -> TableOptions:
        mark = {name: value for name, value in self.flags.items() if name == "decimal_mark"}
        return TableOptions.from_settings(mark | _with_its_missing_label(self, options))


@dataclass(frozen=True, eq=False)
class RegressorModel(RowModel):
    snapshot: "RegressorSnapshot"

    def read(self, upload: Upload, options: Mapping[str, object]) -> "Estimating":
        from statelab.applying.estimating import Estimating

        chosen = self._as_in_training(options)
        (rows, _, report), table = read_new_rows(self.snapshot.layout, upload, chosen)
        return Estimating(self.snapshot, table, rows, report.notes)


@dataclass(frozen=True, eq=False)
class TableModel(RowModel, ClassifierModel):
    snapshot: "TableClassifierSnapshot"

    def read(self, upload: Upload, options: Mapping[str, object]) -> Labelling:
        snapshot, chosen = self.snapshot, self._as_in_training(options)
        (rows, _, report), table = read_new_rows(snapshot.layout, upload, chosen, snapshot.classes)

        def explain(row: int, true_class: int | None) -> Panel:
            from statelab.figures.tsetlin import explanations

            return explanations.of_row(snapshot, rows, row, true_class)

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
        return as_record(example, self.sides[0])

    def read(self, upload: Upload, options: Mapping[str, object]) -> Labelling:
        snapshot, given = self.snapshot, CorpusOptions.from_settings(_with_its_missing_label(self, options))
        reading, table, chosen, has_its_columns = read_new_documents(upload, given, *self.sides)
        texts, known = reading.corpus.texts, _own_labels(upload, chosen)
        labels = [known.get(document, "") for document in zip(reading.lines, texts, strict=True)] if known else None

        is_prose = upload.suffix in ("", ".txt") and not reading.has_header and chosen.document == "auto"
        if is_prose and labels and not chosen.label_column and (find_classes(labels, snapshot.classes) < 0).all():
            return self.read(upload, {**options, "document": "line"})  # what looked like labels is part of the text

        def explain(row: int, true_class: int | None) -> Panel:
            from statelab.figures.tsetlin import explanations

            return explanations.of_text(snapshot, texts[row], true_class)

        is_empty = [not text for text in texts]
        job = Labelling(snapshot, table, snapshot.answers_for(texts), is_empty, labels, explain, reading.notes)
        job.is_recognised = has_its_columns
        return job


def _own_labels(upload: Upload, options: CorpusOptions) -> dict[tuple[int, str], str]:
    """The label of each document that has one, by its line and text."""
    with suppress(InputError):  # labels that cannot be read only cost the score
        reading = read_corpus([upload], options)
        if labels := reading.corpus.labels:
            documents = zip(reading.lines, reading.corpus.texts, strict=True)
            return dict(zip(documents, labels, strict=True))
    return {}
