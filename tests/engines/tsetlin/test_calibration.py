"""Probabilities on small corpora with many classes, where no row can be spared to calibrate them."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from engines.stream import last
from engines.text.corpus import Corpus
from engines.tsetlin.classifier import text_classifier
from engines.tsetlin.classifier.estimator import TsetlinClassifier
from engines.tsetlin.classifier.probabilities import calibrate, probabilities
from engines.tsetlin.config import ClassifierConfig

CLASSES = 25
SMALL = {"clauses": 20, "clause_drop": 0.5, "epochs": 60, "average": 6}


def documents(count, seed):
    """One word in five is among a few of the class's own. The others are rare."""
    random, classes = np.random.default_rng(seed), np.arange(count) % CLASSES
    own = 10 * classes[:, None] + np.minimum(random.zipf(1.5, (count, 8)), 9)
    words = np.where(random.random(own.shape) < 1 / 5, own, random.integers(1000, 5000, own.shape))
    return tuple(" ".join(f"w{word}" for word in row) for row in words), tuple(f"c{at:02}" for at in classes)


def overconfidence(chances):
    """How much surer than right."""
    return chances.max(axis=1).mean() - np.mean(chances.argmax(axis=1) == np.arange(len(chances)) % CLASSES)


def test_words_that_suit_the_labels_by_chance_do_not_make_a_model_sure():
    def noise(count, seed):
        words = np.random.default_rng(seed).integers(0, 1500, (count, 40))
        return tuple(" ".join(f"w{word}" for word in row) for row in words), documents(count, seed)[1]

    test, config = Corpus(*noise(1000, 1)), ClassifierConfig(features=200, pieces=0, ngrams=1, **SMALL)
    snapshot = last(text_classifier.train(Corpus(*noise(400, 0), test), config))
    assert overconfidence(snapshot.probabilities(snapshot.votes(snapshot.features_in(test.texts)))) < 0.04


@pytest.mark.slow
def test_the_estimator_is_about_as_sure_as_it_is_right():
    model = make_pipeline(CountVectorizer(binary=True), TsetlinClassifier(**SMALL))
    chances = [model.fit(*documents(400, seed)).predict_proba(documents(1500, 100 + seed)[0]) for seed in range(3)]
    assert abs(np.mean([overconfidence(each) for each in chances])) < 0.08


def test_a_few_right_answers_do_not_mean_certainty():
    leads = np.linspace(10, 100, 18)
    votes = np.column_stack([leads, np.zeros(18)])
    assert 0.85 < probabilities(votes, *calibrate(votes, np.zeros(18, int)))[:, 0].mean() < 0.96


@pytest.mark.parametrize("power", [0, 0.5])
def test_the_power_that_made_the_labels_is_found(power):
    random = np.random.default_rng(0)
    votes = random.integers(-10, 10, (5000, 5)) * random.integers(1, 30, (5000, 1))
    temperature = 60 ** (1 - power)
    labels = random.multinomial(1, probabilities(votes, temperature, power)).argmax(axis=1)
    assert calibrate(votes, labels) == pytest.approx((temperature, power), rel=0.1)
