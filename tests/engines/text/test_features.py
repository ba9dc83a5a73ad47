from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2

from engines.errors import InputError
from engines.stream import last
from engines.text import tokens
from engines.text.corpus import Corpus
from engines.text.counting import word_hashes
from engines.text.dataset import text_dataset
from engines.text.ngrams import FeatureChoice, NgramFeaturiser
from engines.text.numbering import NO_HASH, HashNumbers
from engines.text.vocabulary import word_matrix
from engines.text.words import strip_markup, word_spans
from engines.tsetlin.classifier import text_classifier
from engines.tsetlin.config import ClassifierConfig
from tests.support import topical_corpus


def words(text):
    return [span.word for span in word_spans(strip_markup(text)) if span.word]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Not good.<br /><br />Don’t go &amp; pay £5", ["not", "good", "don't", "go", "pay", "£", "5"]),
        ("a <b and c> d <user@host>", ["a", "b", "and", "c", "d", "user", "host"]),
        ("Cafe\u0301 CAFÉ", ["café", "café"]),
        ("यह फ़िल्म अच्छी है।", ["यह", "फ़िल्म", "अच्छी", "है"]),
        ("好电影。ok", ["好", "好电", "电", "电影", "影", "ok"]),
        ("หนังดี", ["หนั", "นัง", "งดี"]),
    ],
)
def test_words_in_any_script(text, expected):
    assert words(text) == expected


@given(st.lists(st.text("abA1_$) É.!'’,-\n\u00a0\u0301<>/&;好き\"", max_size=25), min_size=1, max_size=4))
@settings(deadline=None)  # the first example compiles
def test_the_bulk_tokeniser_equals_the_plain_one(texts):
    with patch.object(tokens, "_AT_ONCE", 20):
        found = tokens.tokenise(texts)
    for at, text in enumerate(texts):
        bulk = [found.words[word] for word in found.ids[found.starts[at] : found.starts[at + 1]]]
        assert bulk == [span.word for span in word_spans(strip_markup(text))] + [""]


def test_a_tokeniser_gives_the_same_ids_in_several_calls_as_in_one(corpus):
    tokeniser, whole = tokens.Tokeniser(), tokens.tokenise(corpus.texts)
    parts = [tokeniser.tokens(texts) for texts in (corpus.texts[:3], (), corpus.texts[3:])]
    assert parts[-1].words == whole.words
    np.testing.assert_array_equal(np.concatenate([part.ids for part in parts]), whole.ids)


def test_hashes_are_numbered_as_a_dictionary_would():
    hashes = np.random.default_rng(0).integers(0, 60_000, (3, 50_000), np.uint64)
    table, plain = HashNumbers(), {}
    for row in hashes[:2]:
        expected = [plain.setdefault(each, len(plain)) if each != NO_HASH else -1 for each in row.tolist()]
        assert table.add(row).tolist() == expected
    assert table.find(hashes[2]).tolist() == [plain.get(each, -1) for each in hashes[2].tolist()]


def test_phrases_are_found_as_the_obvious_search_finds_them(monkeypatch):
    monkeypatch.setattr(tokens, "_AT_ONCE", 7)
    random = np.random.default_rng(0)
    texts = tuple(" ".join(random.choice(["a", "b", "c", "b."], length)) for length in random.integers(0, 12, 40))
    featuriser, matrix = NgramFeaturiser.fit(Corpus(texts), np.arange(40), np.arange(40) % 2, FeatureChoice(4, 1000))
    for text, row in zip(texts, matrix.toarray(), strict=True):
        sentences = [sentence.split() for sentence in text.split(".")]
        phrases = {" ".join(each[at : at + n]) for each in sentences for at in range(len(each)) for n in range(1, 5)}
        assert set(np.array(featuriser.names)[row]) == phrases


def test_a_phrase_is_distinct_only_if_it_says_more_than_its_parts():
    corpus = Corpus(("not good. new york", "good. not bad", "not good. new york", "good. not") * 5)
    rows = np.arange(20)
    common, distinct = (
        set(NgramFeaturiser.fit(corpus, rows, rows % 2, FeatureChoice(2, size, 0, selection))[0].names)
        for size, selection in ((4, "common"), (4, "distinct"))
    )
    assert common == {"new", "york", "not good", "new york"}
    assert distinct == {"new", "york", "not good", "bad"}


def test_selection_equals_scikit_learns_on_the_training_rows(corpus):
    rows, labels = np.arange(0, 300, 2), np.unique(corpus.labels, return_inverse=True)[1]
    featuriser, matrix = NgramFeaturiser.fit(corpus, rows, labels[rows], FeatureChoice(3, 200))
    vectoriser = CountVectorizer(ngram_range=(1, 3), binary=True)
    scores = chi2(vectoriser.fit_transform([corpus.texts[row] for row in rows]), labels[rows])[0]
    columns = [vectoriser.vocabulary_[term] for term in featuriser.names]
    np.testing.assert_allclose(scores[columns], np.sort(scores)[::-1][:200])
    assert (vectoriser.transform(corpus.texts)[:, columns] != matrix).nnz == 0
    assert (featuriser.transform(corpus) != matrix).nnz == 0


def test_held_out_rows_have_no_say_in_the_features(corpus):
    rows, labels = np.arange(0, 300, 2), np.arange(150) % 2
    other = [text if at % 2 == 0 else "something else entirely" for at, text in enumerate(corpus.texts)]
    first, second = (
        NgramFeaturiser.fit(texts, rows, labels, FeatureChoice(2, 50, 4, "distinct"))[0]
        for texts in (corpus, Corpus(tuple(other)))
    )
    assert first.names == second.names


def test_a_file_sorted_by_label_is_split_evenly(corpus):
    data = text_dataset(corpus, FeatureChoice(1, 100), 0.25)
    assert [np.bincount(part.labels).tolist() for part in (data.train, data.validation, data.test)] == [
        [60] * 3,
        [20] * 3,
        [20] * 3,
    ]


def test_changing_s_or_t_does_not_vectorise_again(monkeypatch):
    corpus = topical_corpus()
    first = last(text_classifier.train(corpus, ClassifierConfig(epochs=1)))
    for name in ("engines.text.tokens.tokenise", "engines.text.dataset.NgramFeaturiser"):
        monkeypatch.setattr(name, None)
    assert last(text_classifier.train(corpus, ClassifierConfig(epochs=1, s=3, T=9, seed=1))).terms is first.terms


def test_units_are_sentences_or_documents():
    corpus = Corpus(("Cats purr. Dogs bark!", "Fish swim"))
    assert [word_matrix(corpus, 99, unit, False).matrix.shape for unit in ("sentence", "document")] == [(3, 6), (2, 6)]


@pytest.mark.parametrize(
    ("corpus_", "cause"),
    [
        (Corpus(("a", "b"), ("x", "x")), "Every example has the label 'x'"),
        (Corpus(("a", "b", "c"), ("x", "x", "y")), "'y' has only one example"),
        (Corpus(("-", "?", "*", "+"), ("x", "x", "y", "y")), "vocabulary is empty"),
        (Corpus(tuple("abcd"), tuple("xxyy"), Corpus(("a",), ("z",))), "the label 'z'"),
    ],
)
def test_corpora_that_cannot_train_a_classifier(corpus_, cause):
    with pytest.raises(InputError, match=cause):
        text_dataset(corpus_, FeatureChoice(2, 100), 0)


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=300)))
def test_a_words_hash_is_that_of_pandas(words):
    np.testing.assert_array_equal(word_hashes(words), pd.util.hash_array(np.array(words, object), categorize=False))
