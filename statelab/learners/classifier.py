"""The Tsetlin Machine that sorts documents into classes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from engines.errors import InputError
from engines.files.report import Report, Role
from engines.files.upload import Upload
from engines.stream import Stream
from engines.tables.reader import TableOptions, holds_measurements
from engines.text.corpus import Corpus
from engines.text.reading.reader import CorpusOptions, read_corpus
from engines.text.words import strip_markup
from engines.tsetlin.config import TABLE_SETTINGS, ClassifierConfig
from statelab.data.corpora import LABELLED_CORPUS, LabelledCorpusFlags
from statelab.data.files import DiskFile, Find
from statelab.data.spec import DataSpec
from statelab.data.tables import TABLE, is_built_in_table
from statelab.figures.panel import Panel
from statelab.figures.tsetlin import explanations
from statelab.learners.classifying import ClassifyingLearner, NewExamples
from statelab.learners.learner import Findings, SomeLearner
from statelab.learners.patterns import PATTERNS
from statelab.learners.searching import Times
from statelab.learners.tsetlin import TSETLIN_RANGES

if TYPE_CHECKING:
    from engines.dataset import Dataset
    from engines.tsetlin.classifier.auto_memory import RunPlan
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot

# A search ranks this many features once, or all of them if it needs more, and each trial takes the first few.
_RANKED_FEATURES = 50_000


@dataclass(frozen=True, kw_only=True)
class TextOrTableFlags(LabelledCorpusFlags, TableOptions):
    """What `tm train` takes, before it knows which of the two it was given."""


def _own_labels(upload: Upload, options: CorpusOptions) -> dict[tuple[int, str], str]:
    """The label of each document that has one, by its line and text."""
    with suppress(InputError):  # labels that cannot be read only cost the score
        reading = read_corpus([upload], options)
        if labels := reading.corpus.labels:
            documents = zip(reading.lines, reading.corpus.texts, strict=True)
            return dict(zip(documents, labels, strict=True))
    return {}


class ClassifierLearner(ClassifyingLearner[Corpus, "TextClassifierSnapshot"]):
    name = "classifier"
    title = "Text classifier"
    version = 3
    help = "Train a classifier on text, or on a table of measurements."
    page = "classifier"
    example = "document"

    data = LABELLED_CORPUS
    unused_settings = TABLE_SETTINGS
    sweep_axes = {"s": "1, 3, 10", "T": "16, 256"}
    searched = ("s", "T", "clauses", "features")
    search_ranges = TSETLIN_RANGES | {
        "s": (1, 5),
        "T": Times(2, 60, of="clauses"),
        "clauses": Times(1 / 2, 3),
        "features": Times(1 / 2, 3),
        "ngrams": (1, 3),
        "pieces": (0, 5),
    }
    pace = 0.9  # its trials are slow, and their first epochs already rank them well

    @property
    def snapshot_type(self) -> "type[TextClassifierSnapshot]":
        from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot

        return TextClassifierSnapshot

    @property
    def flags(self) -> type[TextOrTableFlags]:
        return TextOrTableFlags

    @property
    def data_help(self) -> str:
        return f"{self.data.help} {TABLE.help}"

    def for_data(
        self, names: Sequence[str], flags: Mapping[str, object], find: Find = DiskFile.at
    ) -> tuple[SomeLearner, DataSpec[Any]]:
        """A table of measurements goes to the table classifier."""
        given = TextOrTableFlags.from_settings(flags)
        is_table = any(map(is_built_in_table, names)) or given.chooses_features
        if not is_table and not (given.text_column or given.document != "auto"):
            corpus = self.data.parse(names, {}, find)
            has_files = not corpus.SLOW and all(path.exists() for path in corpus.paths)
            is_table = has_files and holds_measurements(find(names[0]).read(), given)
        if is_table:
            return PATTERNS.for_data(names, flags, find)
        return self, self.data.parse(names, flags, find)

    def _train(self, data: Corpus, config: ClassifierConfig, **options: Any) -> "Stream[TextClassifierSnapshot]":
        from engines.tsetlin.classifier.text_classifier import train

        return train(data, config, **options)

    def dataset(self, snapshot: "TextClassifierSnapshot", data: Corpus) -> "Dataset[Corpus]":
        from engines.tsetlin.classifier.text_classifier import dataset_for

        return dataset_for(data, snapshot.config)

    def _prepare(self, data: Corpus, config: ClassifierConfig) -> "RunPlan":
        from engines.text.dataset import with_first_features
        from engines.tsetlin.classifier.text_classifier import dataset_for, prepare

        def best_of_ranked(corpus: Corpus, config: ClassifierConfig) -> "Dataset[Corpus]":
            ranked = _RANKED_FEATURES if config.features <= _RANKED_FEATURES else config.settings()["features"].high
            return with_first_features(dataset_for(corpus, config.with_settings(features=ranked)), config.features)

        return prepare(data, config, vectorise=best_of_ranked)

    def findings(self, snapshot: "TextClassifierSnapshot", spec: DataSpec[Corpus]) -> Findings:
        fields, text = super().findings(snapshot, spec)
        how = spec.how_read() or Report()
        columns = {"label_column": ", ".join(how.having(Role.LABEL)) or None, "feature_columns": how.having(Role.TEXT)}
        return Findings(fields | columns, text)

    def in_brief(self, data: Corpus, place: int) -> str:
        return " ".join(strip_markup((data.test or data).texts[place][:1000]).split())[:200]

    def explanation(self, snapshot: "TextClassifierSnapshot", data: Corpus, place: int, true_class: int) -> Panel:
        return explanations.of_text(snapshot, (data.test or data).texts[place], true_class)

    def read_new(self, snapshot: "TextClassifierSnapshot", upload: Upload, flags: Mapping[str, object]) -> NewExamples:
        options = CorpusOptions.from_settings(flags).for_testing()
        reading = read_corpus([upload], options.for_use(labelled=False), keep_all=True)
        texts, known = reading.corpus.texts, _own_labels(upload, options)
        labels = [known.get(document, "") for document in zip(reading.lines, texts, strict=True)] if known else None
        return NewExamples(
            snapshot.answers_for(texts), reading.lines, [not text for text in texts], labels, reading.notes
        )


CLASSIFIER = ClassifierLearner()
