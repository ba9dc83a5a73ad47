"""Tuning the regressor. Its score is R² on the validation rows, which ranks trials as their RMSE does."""

from collections.abc import Generator

from engines.stream import Progress, Stream
from engines.tables.measurements import Measurements
from engines.tsetlin.regression.config import RegressorConfig
from statelab.data.tables import HOUSES
from statelab.learners.tuning.tsetlin import TsetlinTuning
from statelab.learners.tuning.usual import Times, TrialScore, scores_at_checkpoints


class RegressorTuning(TsetlinTuning[Measurements, RegressorConfig]):
    sweep_data = HOUSES.names[0]
    sweep_axes = {"s": "3, 6, 12", "clauses": "50, 200"}
    searched = ("s", "T", "clauses", "literal_budget")
    search_ranges = {
        "s": (2, 20),
        "T": Times(2, 40, of="clauses"),
        "clauses": Times(1 / 4, 2),
        "literal_budget": (2, 32),
    }

    def search_start(self, data: Measurements, config: RegressorConfig) -> RegressorConfig:
        from engines.tsetlin.regression.training import prepare

        return prepare(data, super().search_start(data, config))[1]

    def trial(self, data: Measurements, config: RegressorConfig, threads: int) -> Stream[TrialScore]:
        return scores_at_checkpoints(self.learner.train_cell(data, config))

    def test(self, data: Measurements, config: RegressorConfig) -> Generator[Progress, None, float | None]:
        for item in self.learner.train_cell(data, config):
            yield Progress("Training")
            if not isinstance(item, Progress):
                explained = item.summary()["r2"]
        return explained
