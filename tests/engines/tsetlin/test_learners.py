import numpy as np
import pytest

from engines.errors import InputError
from engines.stream import last
from engines.text.artificial import ArtificialConfig, artificial
from engines.text.corpus import Corpus
from engines.text.highlights import highlights
from engines.tsetlin.classifier import text_classifier
from engines.tsetlin.classifier.explain import explain, planted_found
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig
from engines.tsetlin.embedding import autoencoder
from engines.tsetlin.kernels.bank import Scratch, make_bank, padded_states, words_per_half
from engines.tsetlin.kernels.planes import slice_states
from engines.tsetlin.kernels.random_numbers import mask_pool
from engines.tsetlin.kernels.updates import train_on_examples
from engines.tsetlin.microscope import MicroscopeConfig, examples, moments
from engines.tsetlin.reading import rule_of_terms, strongest_first
from engines.tsetlin.rules import Hyperparameters
from tests.support import TOPICS, topical_corpus


def test_a_words_context_is_its_topic(corpus):
    snapshot = last(autoencoder.train(corpus, AutoencoderConfig(word=" Ship", window=2)))
    assert {word for word, _ in snapshot.context(7)} == set(TOPICS["sea"]) - {"ship"}


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("shop", r"does not contain 'shop' \(near: ship\)"),
        ("", "type one word"),
        ("the", "stop words"),
        ("cat", "Every sentence holds 'cat'"),
    ],
)
def test_a_word_that_cannot_be_learned(word, cause):
    with pytest.raises(InputError, match=cause):
        last(autoencoder.train(Corpus(("the cat ship", "the cat sail")), AutoencoderConfig(word=word)))


def test_too_large_a_machine_is_refused_before_any_text_is_analysed(monkeypatch):
    corpus = topical_corpus()
    monkeypatch.setattr(text_classifier, "text_dataset", lambda *_: pytest.fail("the text was analysed"))
    with pytest.raises(InputError, match="Lower the clauses or the features"):
        last(text_classifier.train(corpus, ClassifierConfig(clauses=100_000, features=100_000)))


def explained(snapshot, text, **options):
    return explain(snapshot.voters, snapshot.features_in([text]).toarray()[0], snapshot.rule, **options)


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"s": 4, "T": 20}, {"coalesced": True}, {"average": 3}], ids=str)
def test_an_explanation_adds_up_to_the_decision(corpus, settings):
    snapshot = last(text_classifier.train(corpus, ClassifierConfig(preset="quick", **settings)))
    for text in ("A <b>cow</b> in the BARN, with hay.", "tram ship", "", *corpus.texts[::60]):
        found, matrix = explained(snapshot, text, most_clauses=10_000), snapshot.features_in([text])
        votes = sum(predictor.votes(matrix) for predictor in snapshot.voters)[0]
        np.testing.assert_array_equal(found.votes, votes)
        assert [sum(c.weight for c in found.fired if c.for_class == number) for number in range(3)] == votes.tolist()
        assert snapshot.classes[found.ranking[0]] == snapshot.predict([text])[0]


@pytest.mark.parametrize(
    "settings", [{"preset": "quick"}, {"epochs": 10}, {"preset": "quick", "negations": False, "s": 5}], ids=str
)
def test_words_are_marked_for_the_winner_and_against_it(corpus, settings):
    snapshot = last(text_classifier.train(corpus, ClassifierConfig(ngrams=1, **settings)))
    text = "A cow and hay in the BARN by a ship."
    found = explained(snapshot, text)
    assert snapshot.classes[found.ranking[0]] == "farm"
    leads = zip(found.present, found.lead_over(snapshot.classes.index("sea")), strict=True)
    marks = highlights(text, {snapshot.terms[feature]: lead for feature, lead in leads}, 1)
    sides = {text[mark.start : mark.end]: mark.votes > 0 for mark in marks}
    assert sides == {"cow": True, "hay": True, "BARN": True, "ship": False}


def test_a_long_clause_reads_as_its_strongest_few_and_a_count():
    states = np.array([np.zeros(300), np.arange(300) + 10], np.uint16)
    rule = rule_of_terms(tuple(map(str, range(300))), *strongest_first(states, 10), shown=2)
    assert str(rule) == "NOT 299 AND NOT 298 AND 298 more negations"


@pytest.mark.slow
def test_planted_features_are_found():
    snapshot = last(text_classifier.train(artificial(ArtificialConfig(examples=2000, planted=5)), ClassifierConfig()))
    assert planted_found(snapshot, 5) == 10


@pytest.mark.parametrize("weighted", [True, False])
def test_the_microscope_shows_what_the_kernel_does(weighted):
    config = MicroscopeConfig(examples=60, weighted=weighted).with_example(3, ["bad"], True)
    shown = list(moments(config))
    assert shown[15].example.features.tolist() == [False, True, False]
    states = padded_states(shown[0].states.reshape(4, 2, 3), config.N)
    bank = make_bank(states, shown[0].weights[None], np.zeros((4, 3)), np.ones((2, 3), bool), config.N)
    pool, active = mask_pool(config.s, 2 * words_per_half(3), 0), np.ones(4, bool)
    settings, scratch = Hyperparameters(config.N, config.T, weighted=weighted), Scratch.for_bank(bank)
    for position, (features, label) in enumerate(examples(config)):
        present = np.flatnonzero(features).astype(np.int32)
        update = np.array([[0, len(present), 0, label, position]], np.int32)
        slice_states(bank, active, config.N, scratch.tile, False)
        train_on_examples(bank, settings, pool, present, update, active, 0, scratch)
        slice_states(bank, active, config.N, scratch.tile, True)
        np.testing.assert_array_equal(bank.states[..., :3].reshape(4, 6), shown[5 * position + 4].update.states)
    assert (abs(shown[-1].weights).max() > 1) == weighted
