import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.support.calibration import calibration_error
from engines.errors import InputError
from engines.tables.transformer import ThresholdBinarizer
from engines.tsetlin.classifier.estimator import TsetlinClassifier
from tests.support import topical_corpus


@pytest.mark.slow
@parametrize_with_checks([TsetlinClassifier(clauses=10, T=8, s=3, epochs=3, binarize=0.5), ThresholdBinarizer()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("coalesced", [False, True])
def test_a_pipeline_on_text_with_string_labels(corpus, coalesced):
    model = make_pipeline(CountVectorizer(binary=True), TsetlinClassifier(coalesced=coalesced, s=3, T=30))
    fitted, fresh = (
        pickle.loads(pickle.dumps(clone(model).fit(corpus.texts, corpus.labels))),
        topical_corpus(90, seed=1),
    )
    assert fitted.score(fresh.texts, fresh.labels) > 0.95


def test_sparse_dense_and_epoch_by_epoch_agree(corpus):
    X, y = CountVectorizer(binary=True).fit_transform(corpus.texts), np.array(corpus.labels)
    whole, stepwise = TsetlinClassifier(s=3, epochs=2).fit(X, y), TsetlinClassifier(s=3, average=1, threads=1)
    stepwise.partial_fit(X.toarray(), y, classes=["sea", "farm", "city"]).partial_fit(X.tocsc().astype(float), y)
    np.testing.assert_array_equal(whole.decision_function(X), stepwise.decision_function(X))


def test_counts_are_refused_or_binarised_but_never_misread():
    counts, y = sparse.csr_array([[256, 0], [0, 2], [0.5, 0], [0, 1]]), [0, 1, 0, 1]
    with pytest.raises(InputError, match="binarize=0"):
        TsetlinClassifier().fit(counts, y)
    assert TsetlinClassifier(binarize=0).fit(counts, y).predict(counts).tolist() == y


@pytest.mark.slow
def test_a_matrix_too_large_to_be_dense_trains():
    rows = np.arange(200_000)
    X = sparse.csr_array((np.ones(len(rows)), (rows, rows % 2)), shape=(len(rows), 50_000))
    assert TsetlinClassifier(clauses=2, T=1, epochs=1).fit(X, rows % 2).score(X, rows % 2) == 1


def overlapping(rows, seed, share=0.5):
    """One number that tells the classes apart only roughly, and one that does not at all."""
    random = np.random.default_rng(seed)
    y = (random.random(rows) < share).astype(int)
    return random.normal(size=(rows, 2)) + np.outer(y, [1.5, 0]), y


def test_probabilities_are_calibrated_on_new_rows():
    model = make_pipeline(ThresholdBinarizer(), TsetlinClassifier(epochs=12)).fit(*overlapping(2000, 0))
    X, y = overlapping(5000, 1)
    assert calibration_error(model.predict_proba(X), y) < 0.05


def test_class_weights_favour_the_rare_class_and_equal_ones_change_nothing():
    def predictions(weights):
        model = make_pipeline(ThresholdBinarizer(), TsetlinClassifier(clauses=20, epochs=10, class_weight=weights))
        return model.fit(*overlapping(1000, 0, share=0.05)).predict(X)

    X, y = overlapping(1000, 1)
    assert predictions("balanced")[y == 1].mean() > predictions(None)[y == 1].mean() + 0.2
    np.testing.assert_array_equal(predictions({0: 2, 1: 2}), predictions(None))


def test_the_random_state_fixes_the_machine():
    X, y = np.random.default_rng(0).random((50, 8)) < 0.5, np.arange(50) % 2
    states = (1, 1, 2, np.random.RandomState(0), None)
    first, again, *others = (TsetlinClassifier(epochs=2, random_state=state).fit(X, y).votes(X) for state in states)
    assert (first == again).all()
    assert all((first != other).any() for other in others)


def test_rules_and_explanations_use_a_data_frames_own_words():
    frame = pd.DataFrame(
        {"size": [1, 2, 8, 9, np.nan, 9] * 10, "skin": ["red", "red", "red", "green", "red", None] * 10}
    )
    labels = ["other", "other", "apple", "other", "other", "other"] * 10
    model = make_pipeline(ThresholdBinarizer(), TsetlinClassifier(clauses=10, epochs=20)).fit(frame, labels)
    thresholds, machine = model
    assert model.predict(frame).tolist() == labels
    assert {"size > 8", "(size > 5 OR size is missing)", "size is missing", "skin = red"} <= set(
        thresholds.get_feature_names_out()
    )
    (why,) = machine.explain(thresholds.transform(frame[2:3]), thresholds, most_clauses=1000)
    assert why["class"] == "apple"
    assert sum(clause["weight"] for clause in why["clauses"] if clause["class"] == "apple") == why["votes"]["apple"]
    assert any("5 < size ≤ 8" in rule["rule"] for rule in machine.rules(thresholds))


@pytest.mark.parametrize("kind", ["category", object])
def test_a_category_is_found_once_pandas_has_made_it_a_float(kind):
    fitted = ThresholdBinarizer().fit(pd.DataFrame({"grade": pd.Series([1, 2, 3, None], dtype=object).astype(kind)}))
    floats = pd.DataFrame({"grade": [1, 3, None]})
    assert fitted.get_feature_names_out().tolist() == ["grade = 1", "grade = 2", "grade = 3", "grade is missing"]
    assert fitted.transform(floats).tolist() == [[1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    assert ThresholdBinarizer().fit(floats.astype(kind)).transform(pd.DataFrame({"grade": [3]})).tolist() == [[0, 1, 0]]


def test_many_categories_are_learned_and_those_left_out_are_warned_of():
    towns = np.arange(1200) % 120
    frame = pd.DataFrame({"town": [f"t{town}" for town in towns]})
    assert make_pipeline(ThresholdBinarizer(), TsetlinClassifier()).fit(frame, towns % 2).score(frame, towns % 2) > 0.95
    with pytest.warns(UserWarning, match="the rarest 70 of the 120"):
        ThresholdBinarizer(thresholds=1).fit(frame)
