import numpy as np
import pytest

from engines.errors import InputError
from engines.stream import Returning, last, snapshots
from engines.text.builtin import reviews
from engines.text.corpus import Corpus
from engines.tsetlin.config import VectorsConfig
from engines.tsetlin.embedding import word2vec
from engines.tsetlin.embedding.drift import Drift
from engines.tsetlin.embedding.shortening import shorten
from statelab.experiments.embedding import embed
from tests.support import TOPICS


def vectors_of(corpus, **settings):
    return last(embed(corpus, VectorsConfig(**settings))).vectors


def test_vectors_put_a_topics_words_together(corpus):
    vectors = vectors_of(corpus, most_frequent=40, window=2)
    for topic in TOPICS.values():
        for word in topic:
            assert {other for other, _ in vectors.neighbours(word, 7)} == set(topic) - {word}
    assert {word for word, _ in vectors.shared_context("cow", "barn", 8)} == set(TOPICS["farm"])


def test_a_word_has_the_same_vector_in_any_list(corpus):
    among_many = vectors_of(corpus, most_frequent=40, rounds=200)
    for words in ("cow", "hay cow", "ship, cow, tram"):
        found = vectors_of(corpus, words=words, rounds=200)
        for word in found.words:
            np.testing.assert_array_equal(found.vector(word), among_many.vector(word))


@pytest.mark.slow
def test_synonyms_are_close_in_a_short_list():
    vectors = vectors_of(reviews(), words="good excellent awful terrible zombie")
    assert vectors.neighbours("good", 1)[0][0] == "excellent"
    assert vectors.neighbours("awful", 1)[0][0] == "terrible"
    assert vectors.cosine("good", "excellent") > 0.2
    assert abs(vectors.cosine("excellent", "zombie")) < 0.1


def test_what_frequency_explains_is_removed():
    rates = np.linspace(0.01, 0.9, 500)
    drift = -700 + 900 * rates - 300 * rates**2
    assert not Drift(rates).removed_from(drift, target=0).any()
    drift[7] += 5
    np.testing.assert_allclose(Drift(rates).removed_from(drift, target=0)[[0, 7]], 0.5**0.5, atol=0.02)


@pytest.mark.parametrize(
    "rates", [np.geomspace(0.9, 1e-5, 60), [0.9] + [0.2] * 59, [0.9, 0.5] + [0.2] * 58, [0.3] * 60]
)
@pytest.mark.parametrize("target", [0, 30])
def test_the_drift_is_that_of_plain_least_squares_without_the_target(rates, target):
    rates, differences = np.array(rates), np.random.default_rng(0).normal(-500, 50, 60)
    p, d = np.delete(rates, target), np.delete(differences, target)
    residuals = (d - np.polyval(np.linalg.lstsq(np.vander(p, 3) / p[:, None] ** 0.25, d / p**0.25)[0], p)) / p**0.25
    plain = np.insert(residuals, target, residuals.max())
    np.testing.assert_allclose(Drift(rates).removed_from(differences, target), plain / np.linalg.norm(plain), atol=1e-7)


def test_shortening_keeps_the_cosines_of_the_exact_svd():
    random = np.random.default_rng(0)
    long = (random.normal(size=(90, 6)) @ random.normal(size=(6, 200)) + random.normal(size=(90, 200))).astype("f4")
    words = tuple(map(str, range(90)))
    run = Returning(shorten(words, 200, lambda: np.array_split(long, 7), 6))
    assert [progress.fraction for progress in run][-1] == 1
    left, lengths, _ = np.linalg.svd(long, full_matrices=False)
    exact = (left * lengths)[:, :6]
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    np.testing.assert_allclose(run.value.matrix @ run.value.matrix.T, exact @ exact.T, atol=1e-3)


def test_no_more_dimensions_are_kept_than_the_words_span(corpus):
    config = VectorsConfig(words="cow hay ship", rounds=200)
    long, short = (last(embed(corpus, config, dimensions=count)).vectors.matrix for count in (0, 300))
    assert short.shape == (3, 3)
    np.testing.assert_allclose(short @ short.T, long @ long.T, atol=1e-5)


def test_components_are_spelled_as_python_spells_them():
    vector = np.append(np.random.default_rng(0).normal(0, 0.1, 5000), [0, 1, -1, 0.99999997, -1e-9]).astype("f4")
    _, line = word2vec.lines(["né e"], len(vector), [vector[None]])
    assert line.decode() == "né_e" + "".join(f" {number:.7f}" for number in vector.tolist()) + "\n"


@pytest.mark.parametrize(("words", "dimensions"), [("cow", 0), ("cow hay", 1), ("cow hay ship", 2)])
def test_the_map_of_a_few_words_keeps_their_distances(corpus, words, dimensions):
    vectors = vectors_of(corpus, words=words, rounds=200)
    assert vectors.plane.any(axis=0).sum() == dimensions
    on_the_map, in_full = (np.linalg.norm(points - points[0], axis=1) for points in (vectors.plane, vectors.matrix))
    np.testing.assert_allclose(on_the_map, in_full, atol=1e-5)


def test_the_word2vec_export(corpus):
    vectors = vectors_of(corpus, words="cow hay", rounds=200)
    header, _, second = vectors.word2vec_lines()
    word, *numbers = second.split()
    assert (header, word) == ("2 84\n", "hay")
    np.testing.assert_allclose(np.array(numbers, float), vectors.vector("hay"), atol=1e-4)


ANIMALS = Corpus(("the cat ship sail wave tide", "the cat ship sail wave", "cat gull", "cat salt"))


def test_a_list_reports_all_its_unusable_words_at_once():
    with pytest.raises(InputError) as refusal:
        vectors_of(ANIMALS, words="ship Shop salt zebra the cat gull them", vocabulary=5)
    assert str(refusal.value) == (
        "Words: The corpus does not contain 'shop' (near: ship), 'zebra', 'them'. "
        "Use words that it has, such as 'cat'. "
        "The vocabulary of the 5 most frequent words does not reach 'salt' (near: sail), 'gull'. Raise it to 7. "
        "English stop words are left out, 'the' too. Turn on 'Keep stop words'. "
        "Every sentence holds 'cat', which leaves nothing to compare with. Use words that some of them lack."
    )
    assert vectors_of(ANIMALS, words="salt gull", vocabulary=7, rounds=10).words == ("salt", "gull")


def test_a_larger_vocabulary_is_not_advised_for_a_word_that_the_corpus_lacks():
    with pytest.raises(InputError, match="zebra") as refusal:
        vectors_of(ANIMALS, words="zebra", vocabulary=5)
    assert "vocabulary" not in str(refusal.value)


@pytest.mark.parametrize(
    ("texts", "cause"), [(("cat dog", "cow hen"), "at least 5 words"), (("cat dog cow hen pig",), "the same words")]
)
def test_a_corpus_too_small_for_vectors(texts, cause):
    with pytest.raises(InputError, match=cause):
        vectors_of(Corpus(texts))


def test_the_words_that_are_ready_show_with_their_final_vectors(corpus):
    *earlier, final = (frame.vectors for frame in snapshots(embed(corpus, VectorsConfig(most_frequent=20, rounds=20))))
    assert [len(vectors.words) for vectors in (*earlier, final)] == [8, 16, 20]
    for vectors in earlier:
        np.testing.assert_array_equal(vectors.matrix, final.matrix[list(map(final.words.index, vectors.words))])
