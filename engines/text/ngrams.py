"""The featuriser for text: whether a document holds a word, phrase or piece, for those that chi² finds most telling.

An n-gram is known by a 64-bit hash of its words, so only the chosen ones are ever spelled out.
N-grams do not cross the end of a sentence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Bool, Float, Int, UInt64
from scipy import sparse

from engines.dataset import Indices, Labels
from engines.errors import InputError
from engines.text.corpus import Corpus
from engines.text.pieces import piece_length, pieces_of
from engines.text.tokens import Tokens, presence_matrix

_MIX = np.uint64(0x9E3779B97F4A7C15)
SMALL_CORPUS = 1000


class FeatureChoice(NamedTuple):
    """Which features to make of a corpus."""

    longest: int  # words in a phrase
    size: int  # features in all
    pieces: int = 0  # characters in a piece of a word; 0 for no pieces
    prefer_common: bool = False

    def fewest_documents(self, rows: int) -> int:
        """How many of the training rows must hold a candidate."""
        return 1 if self.prefer_common or rows < SMALL_CORPUS else 3


class _Ngrams(NamedTuple):
    """The n words that start at each token."""

    n: int
    hashes: UInt64[np.ndarray, " token"]
    in_one_sentence: Bool[np.ndarray, " token"]


class _Candidates(NamedTuple):
    """The best n-grams of one length, or the best pieces."""

    matrix: sparse.csr_array
    scores: Float[np.ndarray, " ngram"]
    names: list[str]


def _word_hashes(words: Sequence[str]) -> np.ndarray:
    import pandas as pd  # slow to load, and not needed when the features come from the cache

    return pd.util.hash_array(np.array(words, object), categorize=False)


def _extend(hashes: np.ndarray, following: np.ndarray) -> np.ndarray:
    """The hashes of phrases, each made one word longer."""
    longer = hashes >> np.uint64(29)
    longer ^= hashes  # in place, since there is one for each token of the corpus
    longer *= _MIX
    longer += following
    return longer


def _ngrams(tokens: Tokens, longest: int) -> Iterator[_Ngrams]:
    single = _word_hashes(tokens.words)[tokens.ids]
    is_word = tokens.ids != 0
    hashes, in_one_sentence = single, is_word
    for n in range(1, longest + 1):
        if n > 1:
            hashes = _extend(hashes, np.roll(single, 1 - n))
            in_one_sentence = in_one_sentence & np.roll(is_word, 1 - n)
        yield _Ngrams(n, hashes, in_one_sentence)


def _chi2(matrix: sparse.csr_array, labels: Labels) -> Float[np.ndarray, " feature"]:
    """Σ (observed - expected)² / expected over the classes, which equals Σ observed² / expected - total.

    This is scikit-learn's `chi2`, without its dense classes × features table.
    """
    documents, features = matrix.shape
    membership = sparse.csr_array((np.ones(documents, np.float32), (labels, np.arange(documents))))
    observed = (membership @ matrix).tocoo()
    totals = np.bincount(matrix.indices, minlength=features)
    class_shares = np.bincount(labels) / documents
    expected = class_shares[observed.row] * totals[observed.col]
    return np.bincount(observed.col, observed.data.astype(float) ** 2 / expected, features) - totals


def _frequent(ngrams: _Ngrams, fewest: int) -> UInt64[np.ndarray, " ngram"]:
    """The hashes that occur `fewest` times. In sorted order, such a one is still there `fewest - 1` places on."""
    hashes = ngrams.hashes[ngrams.in_one_sentence]
    hashes.sort()
    later = hashes[fewest - 1 :]
    is_first = np.ones(len(later), bool)
    is_first[1:] = hashes[1 : len(later)] != hashes[: len(later)][:-1]
    return later[is_first & (later == hashes[: len(later)])]


def _columns(ngrams: _Ngrams, known: UInt64[np.ndarray, " ngram"]) -> Int[np.ndarray, " token"]:
    """Each n-gram's place among the `known` ones, or -1."""
    found = pc.index_in(ngrams.hashes, pa.array(known)).fill_null(-1)
    return np.where(ngrams.in_one_sentence, found, -1)


def _best_columns(
    training: sparse.csr_array, labels: Labels, hashes: np.ndarray, choice: FeatureChoice
) -> tuple[Indices, np.ndarray]:
    """The columns with the highest scores, and those scores: chi², or chi² × log(documents) to prefer the common."""
    documents = np.bincount(training.indices, minlength=training.shape[1])
    too_rare = documents < choice.fewest_documents(len(labels))
    scores = _chi2(training, labels)
    if choice.prefer_common:
        scores = scores * np.log(np.maximum(documents, 1))
    scores = scores.round(9)
    # Ties go by hash, since column order depends on rows that are not for training.
    ranking = np.lexsort((hashes, -scores, too_rare))
    best = ranking[: min(choice.size, np.count_nonzero(~too_rare))]
    return best, scores[best]


def _piece_matrix(tokens: Tokens, length: int) -> tuple[list[str], sparse.csr_array]:
    """Every piece of the corpus's words, and which of them each document holds."""
    numbers: dict[str, int] = {}
    columns: list[int] = []
    starts = [0]
    for word in tokens.words:
        columns += [numbers.setdefault(piece, len(numbers)) for piece in pieces_of(word, length)]
        starts.append(len(columns))
    pieces_by_word = presence_matrix(np.array(columns, np.int32), np.array(starts), len(numbers))
    words_by_document = presence_matrix(tokens.ids, tokens.starts, len(tokens.words))
    return list(numbers), words_by_document @ pieces_by_word


def _best_pieces(tokens: Tokens, rows: Indices, labels: Labels, choice: FeatureChoice) -> _Candidates:
    names, matrix = _piece_matrix(tokens, choice.pieces)
    best, scores = _best_columns(matrix[rows], labels, _word_hashes(names), choice)
    return _Candidates(matrix[:, best], scores, [names[column] for column in best])


def _best_of_length(
    tokens: Tokens, ngrams: _Ngrams, rows: Indices, labels: Labels, choice: FeatureChoice
) -> _Candidates:
    hashes = _frequent(ngrams, choice.fewest_documents(len(rows)))
    columns = _columns(ngrams, hashes)
    starts = np.zeros(len(hashes) + 1, np.int32)  # of one occurrence each; the spare last entry takes the -1s
    starts[columns] = np.arange(len(columns), dtype=np.int32)

    matrix = presence_matrix(columns, tokens.starts, len(hashes))
    best, scores = _best_columns(matrix[rows], labels, hashes, choice)
    names = [tokens.spell(slice(start, start + ngrams.n)) for start in starts[best].tolist()]
    return _Candidates(matrix[:, best], scores, names)


@dataclass(frozen=True)
class NgramFeaturiser:
    """With the names ("good", "not good"), "Not good." becomes [1 1] and "Good!" becomes [1 0]."""

    names: tuple[str, ...]

    @classmethod
    def fit(
        cls, corpus: Corpus, rows: Indices, labels: Labels, choice: FeatureChoice
    ) -> tuple["NgramFeaturiser", sparse.csr_array]:
        """The features that say most about the labels of `rows`; and all documents' matrix."""
        tokens = corpus.tokens
        groups = [_best_of_length(tokens, ngrams, rows, labels, choice) for ngrams in _ngrams(tokens, choice.longest)]
        if choice.pieces:
            groups.insert(1, _best_pieces(tokens, rows, labels, choice))  # in a tie, after words and before phrases
        names = [name for candidates in groups for name in candidates.names]
        if not names:
            raise InputError("The vocabulary is empty: the training documents hold no words. Check the text column.")
        scores = np.concatenate([candidates.scores for candidates in groups])
        matrix = sparse.hstack([candidates.matrix for candidates in groups], format="csr")
        chosen = np.argsort(-scores, kind="stable")[: choice.size]
        return cls(tuple(names[column] for column in chosen)), matrix[:, chosen]

    def transform(self, examples: Corpus) -> sparse.csr_array:
        """Which of the features each document holds."""
        phrases = [name.split(" ") for name in self.names]
        lengths = np.array([len(words) for words in phrases])
        known = _word_hashes([words[0] for words in phrases])
        for n in range(1, lengths.max()):
            following = _word_hashes([words[n] for words in phrases if len(words) > n])
            known[lengths > n] = _extend(known[lengths > n], following)

        tokens = examples.tokens
        matrix = sparse.csr_array((len(examples), len(self.names)), dtype=bool)
        for ngrams in _ngrams(tokens, lengths.max()):
            matrix += presence_matrix(_columns(ngrams, known), tokens.starts, len(self.names))
        if length := piece_length(self.names):
            pieces, by_document = _piece_matrix(tokens, length)
            found = pc.index_in(pa.array(pieces, pa.string()), pa.array(self.names)).fill_null(-1).to_numpy()
            matrix += presence_matrix(found[by_document.indices], by_document.indptr, len(self.names))
        return matrix
