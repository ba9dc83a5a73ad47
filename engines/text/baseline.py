"""The standard method for text, to compare with: a linear SVM (C = 1) on the TF-IDF of all words and pairs.

It equals scikit-learn's `TfidfVectorizer(sublinear_tf=True)` and `LinearSVC`, given our words.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engines.dataset import Dataset, Indices
from engines.scores import Baseline, Comparison
from engines.stream import Progress, Stream, last
from engines.text.corpus import Corpus
from engines.text.counting import ngram_hashes, word_hashes
from engines.text.memory import token_count
from engines.text.numbering import HashNumbers
from engines.text.tokens import Tokens

_NAME = "TF-IDF linear SVM"
_PER_TRAINING_TOKEN = 100  # bytes, if no pair comes twice: its place in the vocabulary, and two entries of a matrix
_PER_TEST_TOKEN = 50
_PER_DOCUMENT = 200
_TOKENS_A_SECOND = 3_000_000  # to count, or to fit one class
_PROGRESS = Progress(f"Fitting a {_NAME}, for comparison", 1)


def _as_one_sentence_each(tokens: Tokens) -> Tokens:
    is_kept = tokens.ids != 0
    is_kept[tokens.starts[1:] - 1] = True
    return Tokens(tokens.words, tokens.ids[is_kept], np.append(0, is_kept.cumsum())[tokens.starts])


def _counts(
    source: Corpus, rows: Indices, column_of: Callable[[np.ndarray], np.ndarray]
) -> Generator[Progress, None, list[sparse.csr_array]]:
    """How often each of these rows, which are in order, holds each word and pair. It comes in batches of rows."""
    of_words, is_wanted = word_hashes(source.tokens.words), np.isin(np.arange(len(source)), rows)
    parts, first = [], 0
    for batch in map(_as_one_sentence_each, source.tokens.in_batches()):
        lengths = np.diff(batch.starts)
        wanted, first = is_wanted[first : first + len(lengths)], first + len(lengths)
        columns = column_of(ngram_hashes(batch.ids[wanted.repeat(lengths)], of_words, 1, 2).ravel())
        row_of = np.arange(wanted.sum(), dtype=np.int32).repeat(2 * lengths[wanted])[columns >= 0]
        entries = np.ones(len(row_of)), (row_of, columns[columns >= 0])
        parts.append(sparse.csr_array(entries, shape=(wanted.sum(), columns.max(initial=0) + 1)))
        yield _PROGRESS
    return parts


def _stacked(parts: list[sparse.csr_array], width: int) -> sparse.csr_array:
    for part in parts:
        part.resize(part.shape[0], width)
    return sparse.vstack(parts, format="csr")


@dataclass(frozen=True)
class SvmBaseline:
    """It learns the training rows of `data` and is scored on its test rows, once for each corpus and split."""

    corpus: Corpus
    data: Dataset[Corpus]

    @property
    def _key(self) -> tuple[str, int]:
        return "svm", len(self.data.train.labels)

    @property
    def _tokens(self) -> int:
        return sum(token_count(part) for part in (self.corpus, self.corpus.test) if part)

    @property
    def _fitted_classes(self) -> range:
        """Each is set against all the others, so of two classes one will do."""
        classes = len(self.data.classes)
        return range(classes) if classes > 2 else range(1, 2)

    @property
    def _is_known(self) -> bool:
        return self.corpus.already_derived(self._key) is not None

    @property
    def is_slow(self) -> bool:
        """Whether it would take more than a second or two."""
        return not self._is_known and self._tokens * (1 + len(self._fitted_classes)) > 2 * _TOKENS_A_SECOND

    @property
    def peak_bytes(self) -> float:
        """Nothing, once its score is known."""
        if self._is_known:
            return 0
        rows = len(self.data.train.labels)
        learned = token_count(self.corpus) * rows / len(self.corpus)
        matrices = _PER_TRAINING_TOKEN * learned + _PER_TEST_TOKEN * (self._tokens - learned)
        return matrices + _PER_DOCUMENT * (rows + len(self.data.test.labels))

    def _accuracy(self) -> Generator[Progress, None, float]:
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.svm import LinearSVC

        corpus, train, test, vocabulary = self.corpus, self.data.train, self.data.test, HashNumbers()
        of_training = yield from _counts(corpus, train.places, vocabulary.add)
        of_test = yield from _counts(corpus.test or corpus, test.places, vocabulary.find)
        width = len(vocabulary)
        del vocabulary
        learned, tested = _stacked(of_training, width), _stacked(of_test, width)
        del of_training, of_test
        tfidf = TfidfTransformer(sublinear_tf=True).fit(learned)
        learned, tested = tfidf.transform(learned, copy=False), tfidf.transform(tested, copy=False)
        winners = np.zeros(len(test.labels), int)
        best = np.full(len(winners), 0.0 if len(self.data.classes) == 2 else -np.inf)
        for label in self._fitted_classes:  # as `LinearSVC` would, but it could not be stopped between them
            yield _PROGRESS
            scores = LinearSVC(random_state=0).fit(learned, train.labels == label).decision_function(tested)
            winners[scores > best], best = label, np.maximum(best, scores)
        return float(np.mean(winners == test.labels))

    def fitting(self) -> Stream[Baseline]:
        """Progress, and then the baseline."""
        accuracy = self.corpus.already_derived(self._key)
        if accuracy is None:
            accuracy = yield from self._accuracy()
        yield Baseline(_NAME, self.corpus.derived(self._key, lambda: accuracy))

    def at_once(self) -> Comparison:
        """For one that is not slow."""
        return Comparison(lambda: (last(self.fitting()),), self.peak_bytes)
