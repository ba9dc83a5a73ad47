"""The Tsetlin Machine that sorts the rows of a table, points or small pictures into classes."""

from typing import TYPE_CHECKING, Any

from engines.stream import Stream
from engines.tables.measurements import Measurements
from engines.tsetlin.config import PICTURE_SETTINGS, TEXT_SETTINGS, ClassifierConfig
from statelab.data.spec import DataSpec
from statelab.data.tables import TABLE
from statelab.figures.panel import Panel
from statelab.learners.classifying import ClassifyingLearner
from statelab.learners.learner import SomeLearner
from statelab.learners.regressor import REGRESSOR

if TYPE_CHECKING:
    from engines.dataset import Dataset
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot


class PatternsLearner(ClassifyingLearner[Measurements, "TableClassifierSnapshot"]):
    name = "patterns"
    title = "Table classifier"
    version = 4
    help = "Train a classifier on a table of measurements."
    page = "patterns"
    example = "row"

    data = TABLE
    unused_settings = (*TEXT_SETTINGS, *PICTURE_SETTINGS)

    @property
    def snapshot_type(self) -> "type[TableClassifierSnapshot]":
        from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot

        return TableClassifierSnapshot

    def _train(self, data: Measurements, config: ClassifierConfig, **options: Any) -> "Stream[TableClassifierSnapshot]":
        from engines.tsetlin.classifier.table_classifier import train

        return train(data, config, **options)

    def dataset(self, snapshot: "TableClassifierSnapshot", data: Measurements) -> "Dataset[Measurements]":
        from engines.tsetlin.classifier.table_classifier import dataset_for

        return dataset_for(data, snapshot.config, snapshot.thresholds)

    def in_brief(self, data: Measurements, place: int) -> str:
        from statelab.figures.tsetlin import pixels

        table = data.test or data
        if pixels.can_draw(table):
            return pixels.picture_of_row(table, place)
        return ", ".join(f"{name}: {value}" for name, value in table.cells(place).items())[:200]

    def explanation(
        self, snapshot: "TableClassifierSnapshot", data: Measurements, place: int, true_class: int
    ) -> Panel:
        from statelab.figures.tsetlin import explanations

        return explanations.of_row(snapshot, data.test or data, place, true_class)

    def figures(self, snapshot: "TableClassifierSnapshot", data: Measurements | None) -> dict[str, Panel]:
        from statelab.figures.tsetlin import plane

        own = {"regions": plane.regions(snapshot, data)} if data and plane.can_draw(data) else {}
        return super().figures(snapshot, data) | own


PATTERNS = PatternsLearner()


def suited_to(learner: SomeLearner, spec: DataSpec[Any] | None) -> SomeLearner:
    """For either learner of tables, the one that this table's target calls for. Any other learner stays."""
    if spec is None or learner not in (PATTERNS, REGRESSOR):
        return learner
    return REGRESSOR if spec.load().layout.has_amounts else PATTERNS
