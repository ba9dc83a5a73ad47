"""The classifier on data that is not text."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engines.dataset import make_dataset
from engines.stream import last
from engines.tables.measurements import Measurements
from engines.tsetlin.classifier.training import ClassifierTraining
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.reading import Rule, strongest_first
from engines.tsetlin.snapshot import ClassifierSnapshot

COLUMNS, CLASSES = ("width", "height"), ("other", "wide and low")
SIZES = np.random.default_rng(0).choice([1.0, 2.0, 8.0, 9.0], (400, 2))
LABELS = ((SIZES[:, 0] > 5) & (SIZES[:, 1] < 5)).astype(int)
TABLE = Measurements.of_numbers(COLUMNS, SIZES, np.take(CLASSES, LABELS))


def sizes_in(table):
    return np.column_stack(list(table.columns.values()))


@dataclass(frozen=True)
class AboveTheMiddle:
    middles: tuple[float, ...]

    @classmethod
    def fit(cls, table, rows, labels):
        sizes = sizes_in(table)[rows]
        fitted = cls(tuple((sizes.min(axis=0) + sizes.max(axis=0)) / 2))
        return fitted, fitted.transform(table)

    @property
    def names(self):
        return tuple(f"{column} > {middle:g}" for column, middle in zip(COLUMNS, self.middles, strict=True))

    def transform(self, table):
        return sparse.csr_array(sizes_in(table) > self.middles)


def test_the_classifier_learns_a_table_and_its_rules_read_in_the_featurisers_words():
    data = make_dataset(TABLE, AboveTheMiddle.fit, validation_share=0)
    config = ClassifierConfig(preset="quick", clauses=10, T=10, s=3)
    model = last(ClassifierTraining(data, config, ClassifierSnapshot).run())
    assert model.summary()["accuracy"] == 1
    new = data.featuriser.transform(Measurements.of_numbers(COLUMNS, [[7, 3], [7, 7], [3, 3]]))
    assert model.votes(new).argmax(axis=1).tolist() == [1, 0, 0]
    states, weights = model.states_and_weights(1)
    assert model.rule(*strongest_first(states[weights.argmax()], config.N)) == Rule(["width > 5"], ["height > 5"], 1, 1)


def test_a_featuriser_is_fitted_on_the_training_rows_alone():
    fitted_on = []

    def fit(table, rows, labels):
        fitted_on.extend(rows)
        np.testing.assert_array_equal(labels, LABELS[rows])
        return AboveTheMiddle((0, 0)), sparse.csr_array(np.eye(400, dtype=bool))  # row i shows as feature i

    data = make_dataset(TABLE, fit, validation_share=0.25)
    train, validation, test = (part.matrix.indices.tolist() for part in (data.train, data.validation, data.test))
    assert fitted_on == train
    assert (len(train), len(validation), len(test)) == (240, 80, 80)
    assert sorted(train + validation + test) == list(range(400))
