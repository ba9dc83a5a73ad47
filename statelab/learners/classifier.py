"""The Tsetlin Machine that sorts documents into classes."""

from typing import TYPE_CHECKING

from engines.stream import Stream
from engines.text.corpus import Corpus
from engines.tsetlin.config import ClassifierConfig
from statelab.data.corpora import LABELLED_CORPUS
from statelab.figures import clauses, state_space
from statelab.figures.panel import Panel
from statelab.learners.learner import Findings
from statelab.learners.tsetlin import LITERAL_MEASURES, TsetlinLearner, by_half, in_words

if TYPE_CHECKING:
    from engines.tsetlin.text_classifier import TextClassifierSnapshot


class ClassifierLearner(TsetlinLearner[ClassifierConfig, "TextClassifierSnapshot"]):
    name = "classifier"
    title = "Text classifier"
    version = 1
    command = "tm train"
    help = "Train a text classifier."
    page = "classifier"

    config = ClassifierConfig
    data = LABELLED_CORPUS
    measures = {"validation_accuracy": "Validation accuracy", "accuracy": "Test accuracy", **LITERAL_MEASURES}

    sweep_axes = {"s": "1, 3, 10", "T": "16, 256"}

    @property
    def snapshot_type(self) -> "type[TextClassifierSnapshot]":
        from engines.tsetlin.text_classifier import TextClassifierSnapshot

        return TextClassifierSnapshot

    def train(
        self,
        data: Corpus,
        config: ClassifierConfig,
        resume: "TextClassifierSnapshot | None" = None,
        threads: int = 0,
        baseline: bool = False,
        only_last: bool = False,
    ) -> "Stream[TextClassifierSnapshot]":
        from engines.tsetlin.text_classifier import train

        return train(data, config, resume, threads, baseline=baseline, only_last=only_last)

    def train_live(
        self, data: Corpus, config: ClassifierConfig, resume: "TextClassifierSnapshot | None" = None
    ) -> "Stream[TextClassifierSnapshot]":
        return self.train(data, config, resume, baseline=True)

    def train_cell(self, data: Corpus, config: ClassifierConfig) -> "Stream[TextClassifierSnapshot]":
        return self.train(data, config, threads=1, only_last=True)

    def findings(self, snapshot: "TextClassifierSnapshot", data: Corpus) -> Findings:
        summary = snapshot.summary()
        included = by_half(summary, "included")
        fields: dict[str, object] = {
            "accuracy": summary["accuracy"],
            "plain_accuracy": summary["plain_accuracy"],
            "validation_accuracy": summary["validation_accuracy"],
            "epoch_seconds": snapshot.epoch_seconds,
            "included": included,
            "settings": snapshot.config.values(),
        }
        accuracy = f"{summary['accuracy']:.2%}"
        if (voting := len(snapshot.voters)) > 1:
            accuracy += f" with the votes of {voting} epochs added; the last alone has {summary['plain_accuracy']:.2%}"
        text = [
            f"Accuracy on {snapshot.confusion.sum():,} held-out documents: {accuracy}.",
            f"Always guessing the commonest class: {snapshot.majority_accuracy:.2%}.",
            f"Literals per positive clause: {in_words(included)}.",
            f"{len(snapshot.epoch_seconds)} epochs took {snapshot.seconds:.1f} s.",
        ]
        return Findings(fields, text)

    def figures(self, snapshot: "TextClassifierSnapshot", data: Corpus | None) -> dict[str, Panel]:
        own = {"accuracy": clauses.accuracy_curves(snapshot), "confusion": clauses.confusion(snapshot)}
        return own | super().figures(snapshot, data)

    def portraits(self, snapshot: "TextClassifierSnapshot") -> list[Panel]:
        return [clauses.accuracy_curves(snapshot), state_space.histograms(snapshot)]


CLASSIFIER = ClassifierLearner()
