"""Thresholds as a scikit-learn transformer."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from engines.answers import dense_pieces
from engines.errors import InputError
from engines.settings import AUTO
from engines.tables.amount_cuts import thresholds_for
from engines.tables.measurements import Layout, Measurements
from engines.tables.thresholds import Thresholds
from engines.tsetlin.classifier.auto_tables import with_thresholds
from engines.tsetlin.config import ClassifierConfig


def _numbers(name: str, values: pd.Series) -> np.ndarray:
    try:
        return values.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"The column {name!r} held numbers in fit, and now holds something else: {error}.") from error


def _category(value: object) -> str:
    """1 and 1.0 are one category, since pandas turns the one into the other as soon as a column has a gap."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value)


def _categories(values: pd.Series) -> np.ndarray:
    """Each value as text, with "" for a gap."""
    codes, different = pd.factorize(values)
    return np.array([*map(_category, different), ""], object)[codes]  # a gap has the code -1


def _are_amounts(targets: np.ndarray) -> bool:
    """Numbers of which most differ, as prices do. Classes repeat."""
    return targets.dtype.kind in "fiu" and len(np.unique(targets)) > len(targets) / 2


class TableInputMixin:
    """For an estimator whose `X` is a table: an array of numbers with gaps, or a data frame with categories too."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = True
        return tags

    def _column_names(self, given: Any = None) -> np.ndarray:
        """Those that `fit` saw, or else `given`, or else x0, x1 and so on, as scikit-learn names and checks them."""
        return OneToOneFeatureMixin.get_feature_names_out(self, given)

    def _table(self, X: Any, reset: bool) -> Measurements:
        """With `reset`, as in `fit`, it learns the columns' names and which of them hold numbers."""
        is_frame = isinstance(X, pd.DataFrame)
        if np.ma.isMaskedArray(X):  # checking would drop the mask
            X = np.ma.filled(X.astype(float), np.nan)
        checks = {"skip_check_array": True} if is_frame else {"ensure_all_finite": "allow-nan"}
        frame = pd.DataFrame(validate_data(self, X, reset=reset, **checks)).set_axis(self._column_names(), axis=1)
        if reset:
            self.numbers_ = set(frame.select_dtypes(["number", "bool"]).columns)
        columns = {
            name: _numbers(name, values) if name in self.numbers_ else _categories(values)
            for name, values in frame.items()
        }
        numbers = tuple(name for name in columns if name in self.numbers_)
        return Measurements(Layout(tuple(columns), "", numbers), columns)

    def _warn_of_notes(self, thresholds: Thresholds) -> None:
        for note in thresholds.notes:
            warnings.warn(note, stacklevel=3)  # the line that called `fit`


class ThresholdBinarizer(TransformerMixin, TableInputMixin, BaseEstimator):
    """Turns columns into yes-or-no features such as "petal length > 2.4", for a `TsetlinClassifier`.

    A column of numbers is cut in up to `thresholds` places, and may have gaps. A data frame's other columns are
    categories. `X` has a row for each example. Given their classes or amounts `y`, some cuts go where those change.

    >>> binarizer = statelab.ThresholdBinarizer(thresholds=1).fit([[1], [2], [8], [9]], ["low", "low", "high", "high"])
    >>> binarizer.get_feature_names_out(["size"]).tolist(), binarizer.transform([[3], [7]]).tolist()
    (['size > 5'], [[0], [1]])
    """

    def __init__(self, thresholds: int | str = AUTO) -> None:
        self.thresholds = thresholds

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the thresholds and categories, from these rows alone. Categories that get no feature are warned of."""
        columns = self._table(X, reset=True).columns
        most = with_thresholds(ClassifierConfig.from_settings({"thresholds": self.thresholds}), len(columns)).thresholds
        targets = None if y is None else np.asarray(y).ravel()
        if targets is not None and _are_amounts(targets):
            self.thresholds_ = thresholds_for(columns, targets.astype(float), most)
        else:
            labels = None if targets is None else np.unique(targets, return_inverse=True)[1]
            self.thresholds_ = Thresholds.of(columns, labels, most)
        self._warn_of_notes(self.thresholds_)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A matrix of 0 and 1, with a column for each of `get_feature_names_out()`.

        If a column that had no gaps in `fit` has some now, the matrix is a masked array. A `TsetlinClassifier` takes
        the masked answers for unknown. Other estimators see what lies under the mask: the answers of the column's
        median, or of no category. A data frame, from `set_output`, has NaN in place of the mask.
        """
        check_is_fitted(self)
        table, thresholds = self._table(X, reset=False), self.thresholds_
        matrix = np.empty((len(table), len(thresholds.names)), np.uint8)
        for rows in dense_pieces(matrix.shape):
            matrix[rows] = thresholds.answers(table.part(rows).columns)
        is_unknown = thresholds.unknown(table)
        return matrix if is_unknown is None else np.ma.masked_array(matrix, is_unknown)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each feature in words, with `input_features` for the columns' names if they had none."""
        check_is_fitted(self)
        names = self._column_names(input_features)
        columns = (replace(column, name=name) for column, name in zip(self.thresholds_.columns, names, strict=True))
        return np.array(Thresholds(tuple(columns)).names, object)
