import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.stream import last
from engines.tables.builtin import digits, iris, noisy_xor
from engines.tables.cuts import choose_cuts, cut_between
from engines.tables.measurements import Measurements
from engines.tables.pixels import PIXELS, rasterise
from engines.tables.thresholds import Column, Thresholds
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.table_classifier import dataset_for, train


@pytest.mark.parametrize(
    ("low", "high", "cut"), [(1.9, 3, 2.4), (4, 5, 4), (0.123456, 0.987654, 0.55), (100, 900, 500)]
)
def test_a_cut_is_a_short_number(low, high, cut):
    assert cut_between(low, high) == cut


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True))
def test_a_cut_parts_any_two_numbers(ends):
    assert min(ends) <= cut_between(*sorted(ends)) < max(ends)


def test_a_sharp_change_of_class_gets_a_cut_even_in_a_tail():
    numbers = np.arange(1000.0)
    assert 989 in choose_cuts(numbers, (numbers >= 990).astype(int), 10)
    assert len(choose_cuts(numbers, None, 10)) == 10


def test_thresholds_come_from_the_training_rows_alone():
    table = iris()
    config = ClassifierConfig(thresholds=10)
    data = dataset_for(table, config)
    rows = np.column_stack(list(table.columns.values()))
    rows[data.test.places] += 100
    changed = Measurements.of_numbers(table.layout.features, rows, table.labels)
    assert dataset_for(changed, config).featuriser == data.featuriser


def test_a_simplified_rule_holds_exactly_where_its_clause_does():
    thresholds = Thresholds((Column("x", (1, 2, 3, 4)), Column("skin", categories=("red", "green"), has_gaps=True)))
    x, skin = (grid.ravel() for grid in np.meshgrid(np.arange(6.0), np.array(["red", "green", "blue", ""], object)))
    answers, random = thresholds.answers({"x": x, "skin": skin}), np.random.default_rng(0)

    def holds(condition):
        for words, code in {
            "≤": "<=",
            " = ": " == ",
            "≠": "!=",
            "is not missing": "!= ''",
            "is missing": "== ''",
        }.items():
            condition = condition.replace(words, code)
        condition = re.sub("(red|green)", r"'\1'", condition)
        return np.array([eval(condition, {"x": one, "skin": other}) for one, other in zip(x, skin, strict=True)])

    for _ in range(200):
        required, forbidden = (np.flatnonzero(half) for half in random.random((2, 7)) < 0.2)
        fires = answers[:, required].all(axis=1) & ~answers[:, forbidden].any(axis=1)
        in_words = [np.ones(len(x), bool), *map(holds, thresholds.conditions(required, forbidden))]
        np.testing.assert_array_equal(np.all(in_words, axis=0), fires)
    assert thresholds.conditions(np.array([0, 1, 4]), np.array([2, 3, 5])) == ["2 < x ≤ 3", "skin = red"]


def test_the_classic_machine_sees_through_noisy_xor():
    snapshot = last(train(noisy_xor(), ClassifierConfig(preset="classic"), only_last=True))
    assert snapshot.summary()["accuracy"] > 0.99
    assert set(snapshot.weights.ravel()) == {-1, 1}


def test_drawn_digits_are_read():
    turn = np.linspace(0, 2 * np.pi, 30)
    drawings = {
        "0": [np.column_stack([60 * np.sin(turn), 100 * np.cos(turn)])],
        "1": [[(5, 0), (5, 90)]],
        "2": [[(5, 20), (25, 0), (50, 15), (45, 45), (0, 100), (60, 100)]],
        "4": [[(35, 0), (0, 62), (60, 62)], [(45, 30), (38, 100)]],
        "7": [[(0, 0), (60, 0), (20, 100)], [(15, 50), (60, 50)]],
    }
    snapshot = last(train(digits(), ClassifierConfig(epochs=10), only_last=True))
    ink = np.array([rasterise(strokes) for strokes in drawings.values()])
    assert snapshot.predict(Measurements.of_numbers(PIXELS, ink)) == list(drawings)
