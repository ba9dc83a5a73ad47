"""A labelled table as a `Dataset` of thresholds, and the trees that it is compared with."""

from typing import Any

import numpy as np
from scipy import sparse

from engines import limits
from engines.dataset import Dataset, Indices, Labels, make_dataset
from engines.errors import InputError
from engines.scores import Baseline, Comparison
from engines.tables.column_features import CATEGORIES_PER_THRESHOLD
from engines.tables.measurements import Measurements
from engines.tables.thresholds import Thresholds

_BYTES_PER_ROW = 200  # its label and its line
_BYTES_PER_CELL = 40  # its value, its text in the file, and what reading leaves behind
_MOST_ROWS_PER_TREE = 5000  # of the forest, so that it takes seconds on any table
_TREES = 100
_BYTES_PER_INPUT = 16  # as it is gathered, and in single precision
_LARGEST_MODEL = 500 * limits.MB


def table_dataset(
    table: Measurements, most_cuts: int, validation: float, fitted: Thresholds | None = None
) -> Dataset[Measurements]:
    """`table_dataset(table, 10, 0)` cuts each column of numbers in up to ten places. It is built once.

    A saved run brings the thresholds that it was `fitted` with.
    """

    def fit(examples: Measurements, rows: Indices, labels: Labels) -> tuple[Thresholds, sparse.csr_array]:
        thresholds = fitted or Thresholds.of(examples.part(rows).columns, labels, most_cuts)
        if not thresholds.names:
            raise InputError("Every training row has the same values, so there is nothing to learn. Check the table.")
        return thresholds, thresholds.transform(examples)

    return table.derived(("dataset", most_cuts, validation, fitted), lambda: make_dataset(table, fit, validation))


def table_bytes(table: Measurements) -> float:
    """What a table holds once it is read. The reader checks its own peak, which is over before a run begins."""
    rows = len(table) + len(table.test or ())
    return rows * (_BYTES_PER_ROW + _BYTES_PER_CELL * len(table.columns))


def most_features_and_ones(table: Measurements, most_cuts: int) -> tuple[int, int]:
    """Upper bounds on the width of a table's matrices, and on the ones in them, found without choosing a cut."""
    features = ones_in_a_row = 0
    for name, different in table.different_values.items():
        if name in table.layout.numbers:
            cuts = min(most_cuts, different - 1)
            features += cuts + 1
            ones_in_a_row += max(cuts, 1)
        else:
            features += min(CATEGORIES_PER_THRESHOLD * most_cuts, different) + 1
            ones_in_a_row += 1
    return features, ones_in_a_row * (len(table) + len(table.test or ()))


def tree_inputs(thresholds: Thresholds, table: Measurements, rows: Indices | slice) -> np.ndarray:
    """The numbers themselves, and one-hot categories."""
    largest = np.finfo(np.float32).max  # trees work in single precision
    parts = [
        table.columns[column.name][rows].clip(-largest, largest)
        if column.name in table.layout.numbers
        else column.answers(table.columns[column.name][rows])
        for column in thresholds.columns
    ]
    return np.column_stack(parts)


def random_forest(rows: int) -> Any:
    """scikit-learn's, not yet fitted, for so many training rows."""
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(_TREES, max_samples=min(rows, _MOST_ROWS_PER_TREE), random_state=0)


def forest_bytes(rows: int, classes: int) -> int:
    """The most that it takes once it is fitted."""
    return _TREES * 2 * min(rows, _MOST_ROWS_PER_TREE) * (64 + 8 * classes)


def tree_baselines(table: Measurements, data: Dataset[Measurements], validation: float) -> Comparison:
    """scikit-learn's random forest and decision tree, on the numbers themselves and on one-hot categories.

    A tree has up to two nodes a row, each with class counts. With hundreds of classes they would take gigabytes,
    and are left out.
    """
    featuriser = data.featuriser
    assert isinstance(featuriser, Thresholds)
    rows, node = len(data.train.labels), 64 + 8 * len(data.classes)
    sizes = {"random forest": forest_bytes(rows, len(data.classes)), "decision tree": 2 * 2 * rows * node}
    affordable = {name: size for name, size in sizes.items() if size <= _LARGEST_MODEL}
    width = sum(len(column.categories) + 1 for column in featuriser.columns)
    input_bytes = _BYTES_PER_INPUT * (rows + len(data.test.labels)) * width

    def fit() -> tuple[Baseline, ...]:
        from sklearn.tree import DecisionTreeClassifier

        train = tree_inputs(featuriser, table, data.train.places)
        test = tree_inputs(featuriser, table.test or table, data.test.places)
        models = {
            "random forest": random_forest(rows),
            "decision tree": DecisionTreeClassifier(random_state=0),
        }
        return tuple(
            Baseline(name, float(model.fit(train, data.train.labels).score(test, data.test.labels)))
            for name, model in models.items()
            if name in affordable
        )

    key = ("trees", validation, tuple(column.categories for column in featuriser.columns))
    return Comparison(lambda: table.score(key, fit), sum(affordable.values()) + input_bytes)
