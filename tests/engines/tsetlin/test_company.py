import numpy as np
import pytest
from scipy.stats import binomtest

from engines.text.corpus import Corpus
from engines.text.vocabulary import word_matrix
from engines.tsetlin.embedding.company import count_company, example_sentence
from tests.support import TOPICS


def company_of(corpus, word):
    data = word_matrix(corpus, 5000, "sentence", False)
    return count_company(data, data.find(word))


def test_the_companions_are_the_words_that_pass_a_plain_binomial_test(corpus):
    data = word_matrix(corpus, 5000, "sentence", False)
    rows = [{data.words[column] for column in np.flatnonzero(row)} for row in data.matrix.toarray()]
    own = [row for row in rows if "cow" in row]
    share = sum(len(row) - 1 for row in own) / sum(len(row - {"cow"}) for row in rows)

    def by_luck(word):
        together, overall = (sum(word in row for row in some) for some in (own, rows))
        return binomtest(together, overall, share, "greater").pvalue

    expected = {word for word in data.words if word != "cow" and by_luck(word) < 0.05 / len(data.words)}
    assert set(company_of(corpus, "cow").companions) == expected
    assert set() < expected <= set(TOPICS["farm"])


def test_random_sentences_of_very_different_lengths_give_no_companions():
    random = np.random.default_rng(0)
    texts = (" ".join(f"w{word}" for word in random.integers(200, size=size)) for size in [2, 40] * 1000)
    assert company_of(Corpus(tuple(texts)), "w7").companions == ()


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("Ships sail. The <b>Cow</b> eats hay! Rain.", "cow", "The Cow eats hay!"),
        ("天气很好。我喜欢电影。", "电影", "我喜欢电影。"),
        ("far " * 99 + "cow" + " off" * 99, "cow", "…" + "far " * 17 + "cow" + " off" * 17 + "…"),
    ],
)
def test_the_example_is_a_sentence_of_the_text(text, word, expected):
    corpus = Corpus((text, "Other words."))
    assert example_sentence(corpus, company_of(corpus, word)) == expected


def test_the_widest_window_is_the_last_whose_examples_mostly_lack_a_word():
    """Each of ten words is in a tenth of the sentences, and 0.9⁶ > ½ > 0.9⁷."""
    data = word_matrix(Corpus(tuple(f"w{number}" for number in range(10))), 5000, "sentence", False)
    assert [data.widest_window(at_most) for at_most in (25, 4, 1)] == [6, 4, 1]
