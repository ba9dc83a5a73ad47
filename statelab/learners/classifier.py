"""The Tsetlin Machine that sorts documents into classes."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from engines.errors import InputError
from engines.files.upload import Upload
from engines.stream import Stream
from engines.text.corpus import Corpus
from engines.text.reading.reader import CorpusOptions, read_corpus
from engines.text.words import strip_markup
from engines.tsetlin.config import TABLE_SETTINGS, ClassifierConfig
from statelab.data.corpora import LABELLED_CORPUS
from statelab.figures.panel import Panel
from statelab.figures.tsetlin import explanations
from statelab.learners.classifying import ClassifyingLearner, NewExamples

if TYPE_CHECKING:
    from engines.dataset import Dataset
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot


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

    @property
    def snapshot_type(self) -> "type[TextClassifierSnapshot]":
        from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot

        return TextClassifierSnapshot

    def _train(self, data: Corpus, config: ClassifierConfig, **options: Any) -> "Stream[TextClassifierSnapshot]":
        from engines.tsetlin.classifier.text_classifier import train

        return train(data, config, **options)

    def dataset(self, snapshot: "TextClassifierSnapshot", data: Corpus) -> "Dataset[Corpus]":
        from engines.tsetlin.classifier.text_classifier import dataset_for

        return dataset_for(data, snapshot.config)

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
