"""The Tsetlin Machine that predicts a number from the rows of a table."""

from typing import TYPE_CHECKING

from engines.stream import Stream
from engines.tables.measurements import Measurements
from engines.tsetlin.regression.config import RegressorConfig
from statelab.data.tables import TABLE
from statelab.figures.panel import Panel
from statelab.learners.tsetlin import LITERAL_MEASURES, TsetlinLearner

if TYPE_CHECKING:
    from engines.tables.amounts import AmountData
    from engines.tsetlin.regression.snapshot import RegressorSnapshot


class RegressorLearner(TsetlinLearner[Measurements, RegressorConfig, "RegressorSnapshot"]):
    name = "regressor"
    title = "Table regressor"
    command = "tm train"
    help = "Train a regressor on a table whose target is a number."
    page = "patterns"

    config = RegressorConfig
    data = TABLE
    measures = {
        "validation_accuracy": "Validation R² (variance explained)",
        "validation_rmse": "Validation RMSE",
        "rmse": "Test RMSE",
        "r2": "Test R²",
        **LITERAL_MEASURES,
    }

    @property
    def snapshot_type(self) -> "type[RegressorSnapshot]":
        from engines.tsetlin.regression.snapshot import RegressorSnapshot

        return RegressorSnapshot

    def train(
        self, data: Measurements, config: RegressorConfig, resume: "RegressorSnapshot | None" = None, threads: int = 0
    ) -> "Stream[RegressorSnapshot]":
        from engines.tsetlin.regression.training import train

        return train(data, config, resume, threads, baseline=True)

    def train_unwatched(
        self, data: Measurements, config: RegressorConfig, resume: "RegressorSnapshot | None" = None, threads: int = 0
    ) -> "Stream[RegressorSnapshot]":
        from engines.tsetlin.regression.training import train

        return train(data, config, resume, threads, baseline=True, result_first=True)

    def train_cell(self, data: Measurements, config: RegressorConfig) -> "Stream[RegressorSnapshot]":
        from engines.tsetlin.regression.training import train

        return train(data, config, threads=1)

    def dataset(self, snapshot: "RegressorSnapshot", data: Measurements) -> "AmountData":
        """The rows that the snapshot was trained and scored on."""
        from engines.tables.amounts import amount_data

        return amount_data(data, snapshot.config.thresholds, snapshot.config.validation, snapshot.thresholds)

    def picture(self, snapshot: "RegressorSnapshot", data: Measurements | None, example: int | None = None) -> Panel:
        """The figure that says most: its curve, or its predictions, or without data its misses over time."""
        from statelab.figures.regression import errors, fit

        rows = self.dataset(snapshot, data) if data else None
        if fit.has_a_curve(snapshot.layout):
            return fit.curve(snapshot, rows, example)
        return fit.predicted_against_true(snapshot, rows, example) if rows else errors.error_curves(snapshot)

    def figures(self, snapshot: "RegressorSnapshot", data: Measurements | None) -> dict[str, Panel]:
        from statelab.figures.regression import errors, fit

        own = {"error": errors.error_curves(snapshot)}
        if data:
            own["predictions"] = fit.predicted_against_true(snapshot, self.dataset(snapshot, data))
        if fit.has_a_curve(snapshot.layout):
            own["curve"] = self.picture(snapshot, data)
        return own | super().figures(snapshot, data)

    def portraits(self, snapshot: "RegressorSnapshot") -> list[Panel]:
        from statelab.figures.regression import errors, fit
        from statelab.figures.tsetlin import state_space

        second = fit.curve if fit.has_a_curve(snapshot.layout) else state_space.histograms
        return [errors.error_curves(snapshot), second(snapshot)]


REGRESSOR = RegressorLearner()
