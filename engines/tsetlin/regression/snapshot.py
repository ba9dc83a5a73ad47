"""What the regressor shows at one moment. The fields' names are part of the saved format."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float

from engines.scores import ErrorBaseline
from engines.settings import AUTO
from engines.stream import require
from engines.tables.measurements import Layout, Measurements
from engines.tables.thresholds import Thresholds
from engines.tsetlin.kernels.bank import words_per_half
from engines.tsetlin.kernels.prediction import Predictor
from engines.tsetlin.reading import Rule, rule_of_conditions
from engines.tsetlin.regression.config import RegressorConfig
from engines.tsetlin.regression.machine import TargetScale
from engines.tsetlin.regression.reading import RuleSum
from engines.tsetlin.snapshot import ComparedSnapshot

ERRORS = ("rmse", "mae", "validation_rmse")


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressorSnapshot(ComparedSnapshot):
    """Where its curves have an accuracy, that is R²: the share of the target's variance that is explained."""

    config: RegressorConfig  # type: ignore[assignment]
    layout: Layout
    thresholds: Thresholds
    scale: TargetScale
    voters: tuple[Predictor, ...]  # one for each stage that is averaged; the last is the current machine
    errors: Float[np.ndarray, "snapshot column"]  # the columns are ERRORS
    test_rows: int
    guessing_rmse: float  # of always predicting the training rows' mean
    baselines: tuple[ErrorBaseline, ...] = ()

    @cached_property
    def sum(self) -> RuleSum:
        """Its base and its rules."""
        return RuleSum(self.thresholds, self.scale, self.voters)

    def predict(self, table: Measurements) -> Float[np.ndarray, " row"]:
        """A value for each of any number of rows."""
        return self.sum.predict_all(self.thresholds.lazy_answers(table))

    def rule(self, required: np.ndarray, forbidden: np.ndarray, shown: int | None = None) -> Rule:
        """In the table's own words, simplified."""
        return rule_of_conditions(self.thresholds.conditions(required, forbidden), shown)

    def error(self, name: str) -> Float[np.ndarray, " snapshot"]:
        """One of ERRORS, from the first snapshot to this one."""
        return self.errors[:, ERRORS.index(name)]

    def summary(self) -> dict[str, float | None]:
        """Sweeps and searches choose by "validation_accuracy", so R² keeps that name on the validation rows."""
        latest = zip(ERRORS, self.errors[-1].tolist(), strict=True)
        summary = super().summary() | {name: None if math.isnan(value) else value for name, value in latest}
        del summary["plain_accuracy"]
        summary["r2"] = summary.pop("accuracy")
        return summary

    def check(self) -> None:
        """There must be one bank with one output, predictors of that shape, and thresholds that are the features."""
        if AUTO in (value for name, value in self.config.values().items() if name != self.config.PRESET):
            raise ValueError("its settings are incomplete")
        self._check_shapes(banks=1, outputs=1)
        self.thresholds.check(self.layout, self.terms)
        require(self.errors, "f", len(self.curves), len(ERRORS))
        if not (
            self.voters and self.layout.has_amounts and np.isfinite(self.scale).all() and self.scale.T == self.config.T
        ):
            raise ValueError("it is no regressor")
        clauses = self.config.clauses
        for voter in self.voters:
            require(voter.included, np.dtype(np.uint64), clauses, 2, words_per_half(len(self.terms)))
            require(voter.weights, np.dtype(np.int32), clauses, 1)
            require(voter.first_class, np.dtype(np.int32), clauses)
            if voter.first_class.any() or voter.fuzzy != 1:
                raise ValueError("the clauses do not fit the settings")
