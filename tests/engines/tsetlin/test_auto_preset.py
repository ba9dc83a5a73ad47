"""The default that suits the data, and the parts that it is made of."""

import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from benchmarks.support.calibration import calibration_error
from engines.scores import class_scores, confusion_matrix
from engines.stream import last
from engines.text.corpus import Corpus
from engines.text.ngrams import FeatureChoice, NgramFeaturiser
from engines.text.pieces import piece_length, pieces_of
from engines.text.words import word_spans
from engines.tsetlin.classifier import auto_settings, auto_tables, auto_text, text_classifier
from engines.tsetlin.classifier.clause_banks import ClauseBanks
from engines.tsetlin.classifier.probabilities import fit_temperature, probabilities
from engines.tsetlin.config import ClassifierConfig
from tests.support import topical_corpus


def suited(characters, rows, classes, **settings):
    config = auto_text.with_text_features(ClassifierConfig(**settings), characters, classes)
    return auto_text.for_text(config, auto_settings.Workload(rows, classes, config.features, 1000))


@pytest.mark.parametrize("classes", [2, 20, 300])
def test_a_slightly_larger_corpus_gets_nearly_the_same_machine(classes):
    configs = [suited(1000 * rows, rows, classes) for rows in np.geomspace(600, 200_000, 120).astype(int).tolist()]
    for name in ("features", "clauses", "T", "epochs"):
        sizes = np.array([getattr(config, name) for config in configs])
        assert np.abs(np.diff(np.log(sizes))).max() < 0.15, name


@pytest.mark.parametrize("rows", [150, 20_000, 2_000_000])
def test_on_a_table_accurate_has_more_clauses_than_auto_and_no_fewer_epochs(rows):
    workload = auto_settings.Workload(rows, 3, 500, most_clauses=1000)
    auto, accurate = (auto_tables.for_table(ClassifierConfig(preset=name), workload) for name in ("auto", "accurate"))
    assert (accurate.clauses, accurate.clause_drop) == (4 * auto.clauses, 0.5)
    assert accurate.epochs >= auto.epochs


def test_what_is_given_stays_and_the_rest_follows_it():
    config = suited(1_000_000, 1000, 20, clauses=10, s=2, epochs=8)
    assert (config.clauses, config.s, config.clause_drop, config.average) == (10, 2, 0, 4)
    assert suited(1_000_000, 1000, 20, clauses=20).T == 2 * config.T
    assert list(auto_settings.voting_epochs(config.with_settings(spacing=3), 8)) == [7, 4, 1]


@pytest.mark.parametrize("length", [1, 2, 3, 4, 5])
def test_pieces_are_found_as_the_obvious_search_finds_them(length):
    texts = ("Die Regierung regiert.", "Regieren? Reg dich ab", "", "电影很好 ungern")
    corpus, rows = Corpus(texts), np.arange(4)
    featuriser, matrix = NgramFeaturiser.fit(corpus, rows, rows % 2, FeatureChoice(1, 1000, length, "common"))
    assert piece_length(featuriser.names) == length
    for text, row in zip(texts, matrix.toarray(), strict=True):
        words = {span.word for span in word_spans(text)} - {""}
        assert set(np.array(featuriser.names)[row]) == words.union(*(pieces_of(word, length) for word in words))
    np.testing.assert_array_equal(featuriser.transform(corpus).toarray(), matrix.toarray())


def test_pieces_carry_over_to_forms_that_were_never_seen(corpus):
    snapshot = last(text_classifier.train(corpus, ClassifierConfig(epochs=10)))
    assert snapshot.predict(["harbours anchored", "tractors ploughing", "offices crowded"]) == ["sea", "farm", "city"]


def test_close_rivals_are_wrong_classes_and_mostly_those_with_many_votes():
    class Fixed:
        def votes(self, matrix, threads):
            return np.tile(np.arange(8), (len(matrix), 1))

    banks, labels = ClauseBanks.untrained(ClassifierConfig(preset="quick"), 2, 8), np.full(20_000, 7)
    banks.predictor = Fixed
    shares = np.bincount(banks.close_rivals(labels, labels, 0), minlength=8) / len(labels)
    np.testing.assert_allclose(shares, [*np.log1p(1 / np.arange(7, 0, -1)) / np.log(8), 0], atol=0.01)


def test_the_temperature_that_made_the_labels_is_found():
    random = np.random.default_rng(0)
    votes = random.integers(-100, 100, (20_000, 3))
    labels = random.multinomial(1, probabilities(votes, 40)).argmax(axis=1)
    assert fit_temperature(votes, labels) == pytest.approx(40, rel=0.05)
    assert (
        calibration_error(probabilities(votes, 40), labels) < 0.02 < calibration_error(probabilities(votes, 20), labels)
    )


def test_a_test_sets_labels_change_nothing_in_the_model(corpus):
    test = topical_corpus(30, seed=1)
    one, other = (
        last(
            text_classifier.train(
                Corpus(corpus.texts, corpus.labels, Corpus(test.texts, labels)), ClassifierConfig(epochs=3)
            )
        )
        for labels in (test.labels, test.labels[::-1])
    )
    assert one.temperature == other.temperature > 0
    np.testing.assert_array_equal(one.states, other.states)


def test_class_scores_are_scikit_learns():
    true, predicted = np.random.default_rng(0).integers(0, [[4], [3]], (2, 100))
    expected = precision_recall_fscore_support(true, predicted, zero_division=0)
    np.testing.assert_allclose(np.transpose(class_scores(confusion_matrix(true, predicted, 4))), expected)
