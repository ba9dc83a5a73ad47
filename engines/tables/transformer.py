"""Thresholds as a scikit-learn transformer."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from engines.settings import AUTO
from engines.tables.thresholds import Thresholds
from engines.tsetlin.budget import with_thresholds
from engines.tsetlin.config import ClassifierConfig


class ThresholdBinarizer(TransformerMixin, BaseEstimator):
    """Turns columns into yes-or-no features such as "petal length > 2.4", for a `TsetlinClassifier`.

    A column of numbers is cut in up to `thresholds` places, and may have gaps. A data frame's other columns are
    categories. Given `y`, some of the cuts go where the classes change.

    >>> make_pipeline(ThresholdBinarizer(), TsetlinClassifier()).fit(X, y)
    """

    def __init__(self, thresholds: int | str = AUTO) -> None:
        self.thresholds = thresholds

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        is_frame = isinstance(X, pd.DataFrame)
        checks = {"skip_check_array": True} if is_frame else {"ensure_all_finite": "allow-nan"}
        checked = validate_data(self, X, reset=reset, **checks)
        return pd.DataFrame(checked).set_axis(_check_feature_names_in(self), axis=1)

    def _columns(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        return {
            name: values.to_numpy(float, na_value=np.nan)
            if name in self.numbers_
            else values.astype("string").fillna("").to_numpy(object)
            for name, values in frame.items()
        }

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the thresholds and categories, from these rows alone."""
        frame = self._frame(X, reset=True)
        self.numbers_ = set(frame.select_dtypes(["number", "bool"]).columns)
        config = with_thresholds(ClassifierConfig.from_settings({"thresholds": self.thresholds}), frame.shape[1])
        labels = None if y is None else np.unique(np.asarray(y).ravel(), return_inverse=True)[1]
        self.thresholds_ = Thresholds.of(self._columns(frame), labels, config.thresholds)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A matrix of 0 and 1, with a column for each of `get_feature_names_out()`."""
        check_is_fitted(self)
        return self.thresholds_.answers(self._columns(self._frame(X, reset=False))).astype(np.uint8)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each feature in words, with `input_features` for the columns' names if they had none."""
        check_is_fitted(self)
        names = _check_feature_names_in(self, input_features)
        columns = (replace(column, name=name) for column, name in zip(self.thresholds_.columns, names, strict=True))
        return np.array(Thresholds(tuple(columns)).names, object)
