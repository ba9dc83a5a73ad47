"""A labelled table as a `Dataset` of thresholds, and the trees that it is compared with."""

import numpy as np
from scipy import sparse

from engines import limits
from engines.classes import class_numbers, classes_of
from engines.dataset import Dataset, Indices, Labels, make_dataset
from engines.scores import Baseline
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
        return (fitted, fitted.transform(examples)) if fitted else Thresholds.fit(examples, rows, labels, most_cuts)

    def build() -> Dataset[Measurements]:
        classes = classes_of(table.balance)
        labels = class_numbers(table.labels, classes)
        test_set = (table.test, class_numbers(table.test.labels, classes)) if table.test else None
        return make_dataset(table, labels, classes, fit, validation, test_set)

    return table.derived(("dataset", most_cuts, validation, fitted), build)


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


def _tree_sizes(data: Dataset[Measurements]) -> dict[str, int]:
    """In bytes, of the models that are worth their memory. A tree has up to two nodes a row, each with class counts."""
    rows, node = len(data.train.labels), 64 + 8 * len(data.classes)
    sizes = {"random forest": _TREES * 2 * min(rows, _MOST_ROWS_PER_TREE) * node, "decision tree": 2 * 2 * rows * node}
    return {name: size for name, size in sizes.items() if size <= _LARGEST_MODEL}


def trees_bytes(data: Dataset[Measurements]) -> int:
    """The most that `tree_baselines` takes: the models, and their input, which has a column for each category."""
    assert isinstance(data.featuriser, Thresholds)
    width = sum(len(column.categories) + 1 for column in data.featuriser.columns)
    rows = len(data.train.labels) + len(data.test.labels)
    return sum(_tree_sizes(data).values()) + _BYTES_PER_INPUT * rows * width


def tree_baselines(table: Measurements, most_cuts: int, validation: float) -> tuple[Baseline, ...]:
    """scikit-learn's random forest and decision tree, on the numbers themselves and on one-hot categories.

    With hundreds of classes they would take gigabytes, and are left out.
    """
    data = table_dataset(table, most_cuts, validation)
    featuriser = data.featuriser
    assert isinstance(featuriser, Thresholds)

    def inputs(source: Measurements, rows: Indices) -> np.ndarray:
        largest = np.finfo(np.float32).max  # trees work in single precision
        parts = [
            source.columns[column.name][rows].clip(-largest, largest)
            if column.name in source.layout.numbers
            else column.answers(source.columns[column.name][rows])
            for column in featuriser.columns
        ]
        return np.column_stack(parts)

    def fit() -> tuple[Baseline, ...]:
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.tree import DecisionTreeClassifier

        train, test = inputs(table, data.train.places), inputs(table.test or table, data.test.places)
        models = {
            "random forest": RandomForestClassifier(
                _TREES, max_samples=min(len(train), _MOST_ROWS_PER_TREE), random_state=0
            ),
            "decision tree": DecisionTreeClassifier(random_state=0),
        }
        return tuple(
            Baseline(name, float(model.fit(train, data.train.labels).score(test, data.test.labels)))
            for name, model in models.items()
            if name in _tree_sizes(data)
        )

    return table.derived(("trees", validation), fit)
