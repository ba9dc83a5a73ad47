"""The regressor as a scikit-learn estimator."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from engines import limits
from engines.errors import InputError
from engines.settings import AUTO
from engines.tables.amount_cuts import thresholds_for
from engines.tables.amounts import check_amounts
from engines.tables.transformer import TableInputMixin
from engines.tsetlin.classifier.estimator import config_of
from engines.tsetlin.kernels.prediction import Predictor
from engines.tsetlin.regression.auto_settings import estimate_regression, for_rows, with_size
from engines.tsetlin.regression.config import RegressorConfig
from engines.tsetlin.regression.machine import RegressionMachine, TargetScale, packed_rows, stages_of, untrained_state
from engines.tsetlin.regression.reading import RuleSum
from engines.wording import counted

_DEFAULT = RegressorConfig()


@dataclass(eq=False, repr=False)  # so that `__init__` only stores its parameters, as scikit-learn asks
class TsetlinRegressor(RegressorMixin, TableInputMixin, BaseEstimator):
    """A Tsetlin Machine that predicts a number. After fitting, `config_` has every setting as it was used.

    >>> X, y = [[area] for area in range(50, 150)], [100] * 40 + [300] * 60
    >>> model = statelab.TsetlinRegressor().fit(X, y)
    >>> model.predict([[60], [120]]).round(-1).tolist()
    [100.0, 300.0]
    >>> base, *rules = model.rules()
    >>> sorted(model.explain([[120]])[0])
    ['base', 'others', 'rules', 'value']

    `X` has a row for each example, and `y` their targets. It cuts the columns at thresholds itself, so `X` may hold any
    numbers, with NaN for a gap. A data frame's other columns are categories, and its names are used in the rules.

    Args:
        random_state: A seed, or a `RandomState` to draw one from.
        threads: For predicting; 0 is one per core. The result does not depend on it.

    The other parameters are settings that `help(statelab.train_regressor)` describes. "auto" suits one to `X`.
    """

    clauses: int | str = AUTO
    T: int | str = AUTO
    s: float = _DEFAULT.s
    epochs: int | str = AUTO
    thresholds: int | str = AUTO
    average: int = _DEFAULT.average
    literal_budget: int | str = AUTO
    N: int = _DEFAULT.N
    boost: bool = _DEFAULT.boost
    preset: str = _DEFAULT.preset
    random_state: int | np.random.RandomState | None = _DEFAULT.seed
    threads: int = 0

    def fit(self, X: Any, y: Any) -> Self:
        """Start afresh: choose the thresholds, and train for `epochs`."""
        amounts = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y")
        table = replace(self._table(X, reset=True), amounts=amounts)
        check_consistent_length(range(len(table)), amounts)
        check_amounts(amounts, "y")
        config = with_size(config_of(self, RegressorConfig), table, held_out_share=0)
        limits.require(estimate_regression(config, table, held_out_share=0))
        thresholds = thresholds_for(table.columns, amounts, config.thresholds)
        if not thresholds.names:
            raise InputError(f"No column of X differs among its {counted(len(table), 'sample')}. Give more rows.")
        self._warn_of_notes(thresholds)
        self.config_ = for_rows(config, len(table), len(thresholds.names))
        scale = TargetScale.of(amounts, config.T)
        state = untrained_state(config, len(thresholds.names))
        machine = RegressionMachine(self.config_, state, packed_rows(thresholds, table), scale.in_votes(amounts))
        seen, voters = 0, deque[Predictor]()
        for stage in stages_of(self.config_, len(table)):
            *_, seen = machine.learn(seen, stage.step)
            voters = deque([*voters, machine.predictor()], maxlen=stage.averaged)
        self.sum_ = RuleSum(thresholds, scale, tuple(voters))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The base, plus the amounts of the rules that hold."""
        check_is_fitted(self)
        return self.sum_.predict_all(self.sum_.thresholds.lazy_answers(self._table(X, reset=False)), self.threads)

    def rules(self) -> list[dict[str, object]]:
        """The base and then every rule, the largest first, as {"amount", "rule", "conditions"}."""
        check_is_fitted(self)
        return self.sum_.records()

    def explain(self, X: Any, most_rules: int = 30) -> list[dict[str, object]]:
        """For each row, "value" = "base" + the amounts of the `most_rules` largest "rules" that hold + the "others"."""
        check_is_fitted(self)
        return self.sum_.explain(self._table(X, reset=False), most_rules)
