"""A labelled corpus as a `Dataset` of words and phrases, and the linear models that it is compared with."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from engines.dataset import Dataset, Indices, LabelledRows, make_dataset
from engines.scores import Baseline, Comparison
from engines.text.corpus import Corpus
from engines.text.memory import check_corpus, token_count
from engines.text.ngrams import FeatureChoice, NgramFeaturiser

_LARGEST_REGRESSION = 3_000_000  # classes × features
_LARGEST_SVM = 20_000_000


def text_dataset(corpus: Corpus, choice: FeatureChoice, validation: float) -> Dataset[Corpus]:
    """`text_dataset(corpus, FeatureChoice(2, 5000), 0)` has the 5,000 best words and pairs. It is built once."""

    def build() -> Dataset[Corpus]:
        check_corpus(corpus)
        return make_dataset(corpus, partial(NgramFeaturiser.fit, choice=choice), validation)

    return corpus.derived(("dataset", choice, validation), build)


def with_first_features(data: Dataset[Corpus], count: int) -> Dataset[Corpus]:
    """Features are in order of merit, so this equals the dataset that asked for only `count` of them."""

    def narrowed(rows: LabelledRows) -> LabelledRows:
        return rows._replace(matrix=rows.matrix[:, :count])

    return replace(
        data,
        featuriser=NgramFeaturiser(data.featuriser.names[:count]),
        train=narrowed(data.train),
        validation=narrowed(data.validation) if data.validation else None,
        test=narrowed(data.test),
    )


def regression_baseline(corpus: Corpus, choice: FeatureChoice, validation: float) -> Comparison | None:
    """Logistic regression (C = 0.1) on the machine's own features; nothing where it would have too many weights.

    Its memory goes to L-BFGS's copies of the weights, and to each row's scores.
    """
    data = text_dataset(corpus, choice, validation)
    classes, weights = len(data.classes), len(data.classes) * len(data.featuriser.names)
    if weights > _LARGEST_REGRESSION:
        return None

    def accuracy() -> float:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(C=0.1, max_iter=500)
        model.fit(data.train.matrix.astype(np.float32), data.train.labels)
        return float(model.score(data.test.matrix.astype(np.float32), data.test.labels))

    return Comparison(
        fit=lambda: (Baseline("logistic regression", corpus.derived(("regression", choice, validation), accuracy)),),
        peak_bytes=300 * weights + 24 * classes * len(data.train.labels),
    )


def _documents(source: Corpus, rows: Indices) -> list[list[str]]:
    tokens = source.tokens
    return [tokens.spell(slice(*tokens.starts[row : row + 2])).split() for row in rows]


def _with_pairs(words: list[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]


def svm_baseline(corpus: Corpus, choice: FeatureChoice, validation: float) -> Comparison:
    """A linear SVM (C = 1) on the TF-IDF, with log counts, of all words and pairs. It is fitted once per corpus.

    Its memory goes to every word and pair as a string, to the weights, and to the test rows' scores.
    """
    data = text_dataset(corpus, choice, validation)
    tokens, classes = sum(token_count(part) for part in (corpus, corpus.test) if part), len(data.classes)

    def accuracy() -> float:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        tfidf = TfidfVectorizer(analyzer=_with_pairs, sublinear_tf=True, max_features=_LARGEST_SVM // classes)
        model = make_pipeline(tfidf, LinearSVC(random_state=0))
        model.fit(_documents(corpus, data.train.places), data.train.labels)
        return float(model.score(_documents(corpus.test or corpus, data.test.places), data.test.labels))

    return Comparison(
        fit=lambda: (Baseline("TF-IDF linear SVM", corpus.derived(("svm", validation), accuracy)),),
        peak_bytes=250 * tokens + 16 * min(2 * tokens * classes, _LARGEST_SVM) + 16 * classes * len(data.test.labels),
    )
