"""The featuriser for text: whether a document holds a word, phrase or piece, for those that chi² finds most telling.

N-grams do not cross the end of a sentence.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy import sparse

from engines.dataset import Indices, Labels
from engines.errors import InputError
from engines.runtime.parallel import thread_map
from engines.text.corpus import Corpus
from engines.text.counting import Counted, chi2, frequent, ngram_hashes, word_hashes
from engines.text.numbering import HashNumbers
from engines.text.pieces import piece_length, pieces_of
from engines.text.tokens import Tokens, presence_matrix

SMALL_CORPUS = 1000


class FeatureChoice(NamedTuple):
    """Which features to make of a corpus."""

    longest: int  # words in a phrase
    size: int  # features in all
    pieces: int = 0  # characters in a piece of a word; 0 for no pieces
    selection: str = "chi2"  # or "common" or "distinct"; see `_best_columns`

    def fewest_documents(self, rows: int) -> int:
        """How many of the training rows must hold a candidate."""
        if rows < SMALL_CORPUS or self.selection == "common":
            return 1
        return 2 if self.selection == "distinct" else 3


class _Candidates(NamedTuple):
    """The best n-grams of one length, or the best pieces, the best first."""

    scores: Float[np.ndarray, " ngram"]
    first_names: Callable[[int], list[str]]  # spells so many of them


def _best_columns(
    counted: Counted, n: int, of_parts: np.ndarray | float, hashes: np.ndarray, fewest: int, choice: FeatureChoice
) -> tuple[Indices, np.ndarray]:
    """The columns with the highest scores, and those scores.

        chi2       chi²
        common     chi² × log(documents)
        distinct   chi² × log(documents / n) × (1 - documents / of_parts)

    There are far more phrases than words to be lucky, so one of n words needs n times the documents. `of_parts` is how
    many hold it less its first or its last word, whichever is rarer. A phrase that comes whenever its part does says
    nothing new, and a signature or a quotation would give dozens of those.
    """
    scores, documents = counted
    if choice.selection == "common":
        scores = scores * np.log(np.maximum(documents, 1))
    elif choice.selection == "distinct":
        scores = scores * np.log(np.maximum(documents / n, 1)) * (1 - documents / np.maximum(of_parts, 1))
    scores = scores.round(9)
    columns = np.flatnonzero(documents >= fewest)
    if len(columns) > choice.size:  # sorting all is slow
        columns = columns[scores[columns] >= np.partition(scores[columns], -choice.size)[-choice.size]]
    # Ties go by hash, since column order depends on rows that are not for training.
    best = columns[np.lexsort((hashes[columns], -scores[columns]))[: choice.size]]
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
    fewest = choice.fewest_documents(len(rows))
    best, scores = _best_columns(chi2(matrix, rows, labels), 1, np.inf, word_hashes(names), fewest, choice)
    return _Candidates(scores, lambda count: [names[column] for column in best[:count].tolist()])


def _spelled(tokens: Tokens, starts: Int[np.ndarray, " ngram"], n: int, count: int) -> list[str]:
    """The n words from each of the first `count` of these places in `tokens.ids`, as in "not good"."""
    phrases = np.array(tokens.words, object)[tokens.ids[starts[:count, None] + np.arange(n)]]
    return list(map(" ".join, phrases.tolist()))


def _best_of_each_length(tokens: Tokens, rows: Indices, labels: Labels, choice: FeatureChoice) -> Iterator[_Candidates]:
    of_words, fewest = word_hashes(tokens.words), choice.fewest_documents(len(rows))
    of_shorter = None  # at each token, how many documents hold the n - 1 words that start there
    for n in range(1, choice.longest + 1):
        hashes, columns = frequent(ngram_hashes(tokens.ids, of_words, n, n).ravel(), fewest)
        starts = np.zeros(len(hashes) + 1, np.int32)  # of one occurrence each; the spare last entry takes the -1s
        starts[columns] = np.arange(len(columns), dtype=np.int32)
        starts = starts[:-1]

        counted = chi2(presence_matrix(columns, tokens.starts, len(hashes)), rows, labels)
        of_parts = np.inf if of_shorter is None else np.minimum(of_shorter[starts], of_shorter[starts + 1])
        best, scores = _best_columns(counted, n, of_parts, hashes, fewest, choice)
        yield _Candidates(scores, partial(_spelled, tokens, starts[best], n))
        of_shorter = np.append(counted.documents, 0).astype(np.int32)[columns]


def _best_names(tokens: Tokens, rows: Indices, labels: Labels, choice: FeatureChoice) -> tuple[str, ...]:
    groups = list(_best_of_each_length(tokens, rows, labels, choice))
    if choice.pieces:
        groups.insert(1, _best_pieces(tokens, rows, labels, choice))  # in a tie, after words and before phrases
    scores = np.concatenate([group.scores for group in groups])
    group_of = np.repeat(np.arange(len(groups)), [len(group.scores) for group in groups])
    chosen_from = group_of[np.argsort(-scores, kind="stable")[: choice.size]]
    counts = np.bincount(chosen_from, minlength=len(groups)).tolist()
    names = [iter(group.first_names(count)) for group, count in zip(groups, counts, strict=True)]
    return tuple(next(names[group]) for group in chosen_from.tolist())


@dataclass(frozen=True)
class NgramFeaturiser:
    """With the names ("good", "not good"), "Not good." becomes [1 1] and "Good!" becomes [1 0]."""

    names: tuple[str, ...]

    @classmethod
    def fit(
        cls, corpus: Corpus, rows: Indices, labels: Labels, choice: FeatureChoice
    ) -> tuple["NgramFeaturiser", sparse.csr_array]:
        """The features that say most about the labels of `rows`; and all documents' matrix."""
        featuriser = cls(_best_names(corpus.tokens, rows, labels, choice))
        if not featuriser.names:
            raise InputError("The vocabulary is empty: the training documents hold no words. Check the text column.")
        return featuriser, featuriser.transform(corpus)

    @cached_property
    def _lengths(self) -> Int[np.ndarray, " feature"]:
        return np.array([name.count(" ") + 1 for name in self.names])

    @cached_property
    def _columns(self) -> HashNumbers:
        """Each feature's hash, numbered by its column. The names are hashed as one long sentence."""
        words, lengths = ["", *" ".join(self.names).split(" ")], self._lengths
        hashes = ngram_hashes(np.arange(1, len(words), dtype=np.int32), word_hashes(words), 1, int(lengths.max()))
        columns = HashNumbers()
        columns.add(hashes[lengths.cumsum() - lengths, lengths - 1])
        return columns

    def transform(self, examples: Corpus) -> sparse.csr_array:
        """Which of the features each document holds."""
        return self.matrix_of(examples.tokens)

    def matrix_of(self, tokens: Tokens) -> sparse.csr_array:
        """`transform`, for documents that are already tokens."""
        of_words, longest, width = word_hashes(tokens.words), int(self._lengths.max()), len(self.names)
        features = self._columns  # made here, and not by each thread

        def phrases_in(batch: Tokens) -> sparse.csr_array:
            columns = features.find(ngram_hashes(batch.ids, of_words, 1, longest).ravel())
            return presence_matrix(columns, longest * batch.starts, width)

        matrix = sparse.vstack(thread_map(phrases_in, tokens.in_batches()), format="csr")
        if length := piece_length(self.names):
            pieces, by_document = _piece_matrix(tokens, length)
            columns = features.find(word_hashes(pieces))
            matrix += presence_matrix(columns[by_document.indices], by_document.indptr, width)
        return matrix
