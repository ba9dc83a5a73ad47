"""What the classifiers of text and of tables share: their scores, baselines and figures."""

from abc import abstractmethod
from collections.abc import Generator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from engines.files.upload import Upload
from engines.scores import class_scores, macro_f1
from engines.stream import Progress, Stream
from engines.tsetlin.classifier.auto_settings import epochs_for
from engines.tsetlin.config import ClassifierConfig
from engines.wording import counted
from statelab.data.spec import DataSpec
from statelab.figures.panel import Panel
from statelab.figures.tsetlin import scores, state_space
from statelab.learners.learner import D, Findings, PrintedTable
from statelab.learners.searching import TrialScore
from statelab.learners.tsetlin import LITERAL_MEASURES, TsetlinLearner, by_half, in_words

if TYPE_CHECKING:
    import numpy as np

    from engines.answers import LazyAnswers
    from engines.dataset import Dataset
    from engines.tsetlin.classifier.auto_memory import RunPlan
    from engines.tsetlin.snapshot import ClassifierSnapshot

S = TypeVar("S", bound="ClassifierSnapshot")


class NewExamples(NamedTuple):
    """A file to be labelled."""

    answers: "LazyAnswers"
    lines: Sequence[int]  # on which each example starts
    is_empty: Sequence[bool]
    labels: Sequence[str] | None  # the file's own, if it has any; "" for an example without
    notes: Mapping[str, int]


def score_table(classes: Sequence[str], confusion: "np.ndarray") -> PrintedTable:
    rows = [
        (name, *(f"{share:.1%}" for share in score[:3]), score.examples)
        for name, score in zip(classes, class_scores(confusion), strict=True)
    ]
    return PrintedTable(("Class", "Precision", "Recall", "F1", "Examples"), rows)


def score_fields(classes: Sequence[str], confusion: "np.ndarray") -> dict[str, object]:
    per_class = {name: score._asdict() for name, score in zip(classes, class_scores(confusion), strict=True)}
    accuracy = float(confusion.trace() / confusion.sum())
    return {"accuracy": accuracy, "macro_f1": macro_f1(confusion), "per_class": per_class}


class ClassifyingLearner(TsetlinLearner[D, ClassifierConfig, S]):
    command = "tm train"
    config = ClassifierConfig
    measures = {"validation_accuracy": "Validation accuracy", "accuracy": "Test accuracy", **LITERAL_MEASURES}
    example: str  # what one is called

    @abstractmethod
    def _train(self, data: D, config: ClassifierConfig, **options: Any) -> Stream[S]:
        """The engine's `train`."""

    @abstractmethod
    def dataset(self, snapshot: S, data: D) -> "Dataset[Any]":
        """The rows that the snapshot was trained and scored on."""

    @abstractmethod
    def _prepare(self, data: D, config: ClassifierConfig) -> "RunPlan":
        """The rows that a run would use, and its config with the `auto` settings filled in."""

    @abstractmethod
    def in_brief(self, data: D, place: int) -> str:
        """One of the test rows' `places`, as a line of text or a small picture."""

    @abstractmethod
    def explanation(self, snapshot: S, data: D, place: int, true_class: int) -> Panel:
        """Why that example got its class."""

    @abstractmethod
    def read_new(self, snapshot: S, upload: Upload, flags: Mapping[str, object]) -> NewExamples:
        """A file's examples, with the snapshot's features."""

    def train(self, data: D, config: ClassifierConfig, resume: S | None = None, threads: int = 0) -> Stream[S]:
        return self._train(data, config, resume=resume, threads=threads, baseline=True)

    def train_cell(self, data: D, config: ClassifierConfig) -> Stream[S]:
        return self._train(data, config, threads=1, only_last=True)

    def _for_trial(self, data: D, config: ClassifierConfig) -> "tuple[Dataset[Any], ClassifierConfig]":
        dataset, config, _ = self._prepare(data, config)
        return dataset, config.with_settings(epochs=epochs_for(config, len(dataset.train.labels), len(dataset.classes)))

    def search_start(self, data: D, config: ClassifierConfig) -> ClassifierConfig:
        return self._for_trial(data, super().search_start(data, config))[1]

    def trial(self, data: D, config: ClassifierConfig, threads: int) -> Stream[TrialScore]:
        from statelab.learners.classifier_trials import on_validation_rows

        return on_validation_rows(*self._for_trial(data, config), threads)

    def test(self, data: D, config: ClassifierConfig) -> Generator[Progress, None, float]:
        from statelab.learners.classifier_trials import trained

        snapshot = yield from trained(*self._for_trial(data, config))
        return float(snapshot.curve("accuracy")[-1])

    def findings(self, snapshot: S, spec: DataSpec[D]) -> Findings:
        summary = snapshot.summary()
        included = by_half(summary, "included")
        baselines = {"commonest class": snapshot.majority_accuracy} | dict(snapshot.baselines)
        settings = {name: value for name, value in snapshot.config.values().items() if name not in self.unused_settings}
        fields = score_fields(snapshot.classes, snapshot.confusion) | {
            "plain_accuracy": summary["plain_accuracy"],
            "validation_accuracy": summary["validation_accuracy"],
            "baselines": baselines,
            "epoch_seconds": snapshot.epoch_seconds,
            "included": included,
            "settings": settings,
            "notes": snapshot.notes,
        }
        accuracy = f"{summary['accuracy']:.2%}"
        if (voting := len(snapshot.voters)) > 1:
            accuracy += f" with the votes of {voting} epochs added; the last alone has {summary['plain_accuracy']:.2%}"
        text: list[str | PrintedTable] = [
            f"Accuracy on {counted(snapshot.confusion.sum(), f'held-out {self.example}')}: {accuracy}.",
            "For comparison: " + ", ".join(f"{name} {value:.2%}" for name, value in baselines.items()) + ".",
            score_table(snapshot.classes, snapshot.confusion),
            f"The machine: {scores.machine_in_words(snapshot)}.",
            *snapshot.notes,
            f"Literals per positive clause: {in_words(included)}.",
            f"{counted(len(snapshot.epoch_seconds), 'epoch')} took {snapshot.seconds:.1f} s.",
        ]
        return Findings(fields, text)

    def figures(self, snapshot: S, data: D | None) -> dict[str, Panel]:
        own = {"accuracy": scores.accuracy_curves(snapshot), "confusion": scores.confusion(snapshot)}
        return own | super().figures(snapshot, data)

    def portraits(self, snapshot: S) -> list[Panel]:
        return [scores.accuracy_curves(snapshot), state_space.histograms(snapshot)]
