import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from engines.errors import InputError
from engines.tsetlin.estimator import TsetlinClassifier
from tests.support import topical_corpus


@parametrize_with_checks([TsetlinClassifier(clauses=10, T=8, s=3, epochs=3, binarize=0.5)])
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
    whole, stepwise = TsetlinClassifier(s=3, epochs=2).fit(X, y), TsetlinClassifier(s=3, threads=1)
    stepwise.partial_fit(X.toarray(), y, classes=["sea", "farm", "city"]).partial_fit(X.tocsc().astype(float), y)
    np.testing.assert_array_equal(whole.decision_function(X), stepwise.decision_function(X))


def test_counts_are_refused_or_binarised_but_never_misread():
    counts, y = sparse.csr_array([[256, 0], [0, 2], [0.5, 0], [0, 1]]), [0, 1, 0, 1]
    with pytest.raises(InputError, match="binarize=0"):
        TsetlinClassifier().fit(counts, y)
    assert TsetlinClassifier(binarize=0).fit(counts, y).predict(counts).tolist() == y


def test_a_matrix_too_large_to_be_dense_trains():
    rows = np.arange(200_000)
    X = sparse.csr_array((np.ones(len(rows)), (rows, rows % 2)), shape=(len(rows), 50_000))
    assert TsetlinClassifier(clauses=2, T=1, epochs=1).fit(X, rows % 2).score(X, rows % 2) == 1
