import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from engines.stream import last
from engines.tables.builtin import digits, iris, noisy_xor
from engines.tables.column_features import ColumnFeatures
from engines.tables.cuts import _telling_places, choose_cuts, cut_between
from engines.tables.dataset import table_dataset, tree_baselines
from engines.tables.measurements import Layout, Measurements
from engines.tables.pixels import PIXELS, rasterise
from engines.tables.thresholds import Thresholds
from engines.tsetlin.classifier.table_classifier import dataset_for, train
from engines.tsetlin.config import ClassifierConfig
from tests.written_rules import holds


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


@pytest.mark.parametrize("gaps", [{}, {"has_gaps": True}, {"always_answers": True}], ids=str)
@pytest.mark.parametrize("median", [0, 2.5, 5])
def test_a_simplified_rule_holds_exactly_where_its_clause_does(gaps, median):
    cuts = (0.1 + 0.2, 2, 3, 4)
    thresholds = Thresholds(
        (ColumnFeatures("x", cuts, median, **gaps), ColumnFeatures("skin", categories=("red", "green"), **gaps))
    )
    frame = pd.DataFrame(product([*range(6), cuts[0], np.nan], ["red", "green", "blue", ""]), columns=["x", "skin"])
    layout = Layout(("x", "skin"), "", ("x",), ("skin",))
    answers = thresholds.answers_or_unknown(Measurements(layout, {name: frame[name].to_numpy() for name in frame}))
    random = np.random.default_rng(0)
    for _ in range(200):
        required, forbidden = (np.flatnonzero(half) for half in random.random((2, len(thresholds.names))) < 0.2)
        fires = (answers[:, required] == 1).all(axis=1) & (answers[:, forbidden] == 0).all(axis=1)
        conditions = thresholds.conditions(required, forbidden)
        assert (conditions is None) == (not fires.any())
        if conditions:
            np.testing.assert_array_equal(holds(" AND ".join(conditions), frame), fires)
    for name, of_feature in zip(thresholds.names[1:], answers.T[1:], strict=True):
        np.testing.assert_array_equal(holds(name, frame), of_feature == 1)


def test_a_rule_is_in_the_fewest_words():
    thresholds = Thresholds(
        (ColumnFeatures("x", (1, 2, 3, 4)), ColumnFeatures("skin", categories=("red", "green"), has_gaps=True))
    )
    assert thresholds.conditions(np.array([0, 1, 4]), np.array([2, 3, 5])) == ["2 < x ≤ 3", "skin = red"]


def test_infinite_numbers_lie_beyond_every_cut():
    columns = {"ratio": np.array([-np.inf, 1, 3, np.inf])}
    assert Thresholds.of(columns, None, 20).answers(columns).tolist() == [[False], [False], [True], [True]]


def test_excluded_categories_come_last_in_a_rule():
    thresholds = Thresholds((ColumnFeatures("shop", categories=("a", "b", "c")), ColumnFeatures("x", (1,))))
    assert thresholds.conditions(np.array([3]), np.array([0, 1])) == ["x > 1", "shop ≠ a", "shop ≠ b"]


def test_every_category_that_repeats_has_a_feature_and_the_others_are_named():
    towns = np.array([f"town {number}" for number in [*range(300), *range(340)]], object)
    thresholds = Thresholds.of({"town": towns}, None, 20)
    assert len(thresholds.names) == 300
    assert thresholds.notes[0].startswith("In 'town', the rules cannot name the rarest 40 of the 340")
    assert "the rarest 240" in Thresholds.of({"town": towns}, None, 2).notes[0]
    assert not Thresholds.of({"town": towns[:30]}, None, 20).notes


def test_a_category_is_found_in_any_case_and_as_a_float():
    thresholds = Thresholds.of({"grade": np.array(["1", "1", "2.0", "Top"], object)}, None, 20)
    found = thresholds.answers({"grade": np.array(["1.0", "2", "TOP", "1.5"], object)})
    np.testing.assert_array_equal(found, np.eye(4, 3))


@pytest.mark.slow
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


def test_the_baselines_do_not_depend_on_an_earlier_run():
    """One threshold allows 50 categories, which tell only half of these towns apart."""
    towns, layout = np.arange(1000) % 100, Layout(("town", "label"), "label", (), ("town",))
    table = Measurements(layout, {"town": towns.astype(str).astype(object)}, tuple(map(str, towns % 2)))
    few, enough = (tree_baselines(table, table_dataset(table, cuts, 0), 0).fit() for cuts in (1, 2))
    assert few[1].accuracy < enough[1].accuracy == 1


@pytest.mark.parametrize("seed", range(20))
def test_the_telling_cuts_are_those_of_scikit_learns_tree(seed):
    random = np.random.default_rng(seed)
    rows, classes, count = random.integers(50, 2000), random.integers(2, 9), random.integers(1, 12)
    ranks = np.unique(random.integers(random.integers(5, 500), size=rows), return_inverse=True)[1]
    labels = (ranks * 12 // (ranks.max() + 1) + random.poisson(0.2, rows)) % classes
    least = 2 * math.log2(rows) / rows
    tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=count + 1, min_impurity_decrease=least)
    nodes = tree.fit(ranks[:, None], labels).tree_
    assert _telling_places(ranks, labels, count) == set(map(math.floor, nodes.threshold[nodes.feature >= 0]))
