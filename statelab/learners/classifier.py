"""The Tsetlin Machine that sorts documents into classes."""

from typing import TYPE_CHECKING, Any

from engines.stream import Stream
from engines.text.corpus import Corpus
from engines.tsetlin.config import PICTURE_SETTINGS, TABLE_SETTINGS, ClassifierConfig
from statelab.data.corpora import LABELLED_CORPUS
from statelab.figures.panel import Panel
from statelab.learners.classifying import ClassifyingLearner

if TYPE_CHECKING:
    from engines.dataset import Dataset
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot


class ClassifierLearner(ClassifyingLearner[Corpus, "TextClassifierSnapshot"]):
    name = "classifier"
    title = "Text classifier"
    version = 4
    help = "Train a classifier on text or on a table, or a regressor on a table whose target is a number."
    page = "classifier"
    example = "document"

    data = LABELLED_CORPUS
    unused_settings = (*TABLE_SETTINGS, *PICTURE_SETTINGS)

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
        from engines.text.words import strip_markup

        return " ".join(strip_markup((data.test or data).texts[place][:1000]).split())[:200]

    def explanation(self, snapshot: "TextClassifierSnapshot", data: Corpus, place: int, true_class: int) -> Panel:
        from statelab.figures.tsetlin import explanations

        return explanations.of_text(snapshot, (data.test or data).texts[place], true_class)


CLASSIFIER = ClassifierLearner()
