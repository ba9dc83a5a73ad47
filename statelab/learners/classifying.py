"""What the classifiers of text and of tables share: training, figures, and using a trained one."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, TypeVar

from engines.stream import Stream
from engines.tsetlin.config import ClassifierConfig
from statelab.figures.panel import Panel
from statelab.learners.learner import D
from statelab.learners.tsetlin import LITERAL_MEASURES, TsetlinLearner

if TYPE_CHECKING:
    from engines.dataset import Dataset
    from engines.tsetlin.snapshot import ClassifierSnapshot

S = TypeVar("S", bound="ClassifierSnapshot")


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
    def in_brief(self, data: D, place: int) -> str:
        """One of the test rows' `places`, as a line of text or a small picture."""

    @abstractmethod
    def explanation(self, snapshot: S, data: D, place: int, true_class: int) -> Panel:
        """Why that example got its class."""

    def train(self, data: D, config: ClassifierConfig, resume: S | None = None, threads: int = 0) -> Stream[S]:
        return self._train(data, config, resume=resume, threads=threads, baseline=True)

    def train_unwatched(
        self, data: D, config: ClassifierConfig, resume: S | None = None, threads: int = 0
    ) -> Stream[S]:
        return self._train(data, config, resume=resume, threads=threads, baseline=True, result_first=True)

    def train_unkept(self, data: D, config: ClassifierConfig, resume: S | None = None, threads: int = 0) -> Stream[S]:
        """Its probabilities are not calibrated, for which a second machine may have to be trained."""
        return self._train(
            data, config, resume=resume, threads=threads, baseline=True, result_first=True, only_last=True
        )

    def train_cell(self, data: D, config: ClassifierConfig) -> Stream[S]:
        return self._train(data, config, threads=1, only_last=True)

    def figures(self, snapshot: S, data: D | None) -> dict[str, Panel]:
        from statelab.figures.tsetlin import scores

        own = {"accuracy": scores.accuracy_curves(snapshot), "confusion": scores.confusion(snapshot)}
        return own | super().figures(snapshot, data)

    def portraits(self, snapshot: S) -> list[Panel]:
        from statelab.figures.tsetlin import scores, state_space

        return [scores.accuracy_curves(snapshot), state_space.histograms(snapshot)]
