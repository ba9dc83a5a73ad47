"""What `auto` chooses can run, under a private limit and under a shared one."""

import numpy as np
import pytest

from engines import limits
from engines.errors import InputError
from engines.stream import last
from engines.tables.measurements import Measurements
from engines.text.corpus import Corpus
from engines.tsetlin.classifier import table_classifier, text_classifier
from engines.tsetlin.classifier.estimator import TsetlinClassifier
from engines.tsetlin.config import ClassifierConfig


@pytest.fixture(params=["private", "shared"])
def leave_room(request, limit_runs):
    def leave(megabytes):
        is_shared = request.param == "shared"
        limit_runs(megabytes * limits.MB + (0 if is_shared else limits.LIBRARY_BYTES), is_shared)

    return leave


def numbers(rows, columns, classes=2):
    X = np.random.default_rng(0).random((rows, columns))
    return Measurements.of_numbers([f"x{at}" for at in range(columns)], X, (X[:, 0] * classes).astype(int))


def test_a_long_table_gets_the_thresholds_that_fit(leave_room):
    table = numbers(4000, 50)
    leave_room(40)
    snapshot = last(table_classifier.train(table, ClassifierConfig(epochs=2), only_last=True))
    assert 3 < snapshot.config.thresholds < 20
    assert snapshot.summary()["accuracy"] > 0.95
    with pytest.raises(InputError, match="would need about"):
        table_classifier.prepare(table, ClassifierConfig(thresholds=20))


def test_a_shared_server_has_room_for_several_thresholds_on_five_million_cells(limit_runs):
    limit_runs(768 * limits.MB, is_shared=True)
    assert table_classifier.choose_thresholds(numbers(100_000, 50), ClassifierConfig()).thresholds >= 5


def test_many_classes_get_the_clauses_that_fit(leave_room):
    leave_room(30)
    config = table_classifier.prepare(numbers(1000, 5, classes=100), ClassifierConfig()).config
    assert config.T == config.clauses < 200


def test_a_corpus_gets_the_features_and_the_machine_that_fit(leave_room):
    words = np.random.default_rng(0).integers(10_000, 16_000, (600, 30))
    corpus = Corpus(tuple(" ".join(f"w{word}" for word in row) for row in words), tuple(map(str, range(30))) * 20)
    leave_room(16)
    config = text_classifier.prepare(corpus, ClassifierConfig()).config
    assert config.clauses < 100
    leave_room(50)
    config = text_classifier.prepare(corpus, ClassifierConfig(clauses=60)).config
    assert config.features < 10_000


def test_what_was_given_stays_and_the_rest_makes_room(leave_room):
    leave_room(28)
    config = table_classifier.prepare(numbers(200, 5), ClassifierConfig(clauses=3000, thresholds=20)).config
    assert (config.clauses, config.thresholds) == (3000, 20)
    assert config.average < 16


def test_the_estimator_chooses_a_machine_that_fits(leave_room):
    X = np.random.default_rng(0).random((200, 3000)) < 0.5
    leave_room(25)
    assert TsetlinClassifier(epochs=1).fit(X, np.arange(200) % 20).config_.clauses < 200
