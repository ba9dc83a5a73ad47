"""A trained machine reduced to what prediction needs: each clause's literals and weights."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int, UInt64
from numba import uint64
from scipy import sparse

from engines.answers import UNKNOWN, LazyAnswers
from engines.limits import MB
from engines.runtime.compiling import kernel
from engines.runtime.parallel import thread_map
from engines.tsetlin.kernels.bank import NEGATED, ORIGINAL, WORD_BITS
from engines.tsetlin.kernels.counted_votes import (
    BLOCK_ROWS,
    BlockWorkings,
    ListedClauses,
    add_votes_by_block,
    list_literals,
)
from engines.tsetlin.kernels.simd import lowest_bit

VOTES_AT_ONCE = 4_000_000  # rows × classes, where the rows can be taken in parts
_ROWS_PER_JOB = 2048
_WORDS_IN_ONE_STEP = 2  # of the index, in the time that a block takes for one literal
_STEPS_TO_VOTE = 32  # that a block takes to add up one clause
_MOST_JOINED = 32 * MB  # of several epochs' clauses


class _ClauseIndex(NamedTuple):
    """The clauses, arranged for looking up a row's features. Sets of clauses are rows of bits."""

    forbidding: UInt64[np.ndarray, "feature word"]  # the clauses that include its negation
    nonempty: UInt64[np.ndarray, " word"]  # those that include anything
    # The words of originals that are not all zeros. Clause c's are entries `required_starts[c]:required_starts[c + 1]`.
    required_starts: Int[np.ndarray, " clause_and_1"]
    required_words: Int[np.ndarray, " entry"]
    required_bits: UInt64[np.ndarray, " entry"]


class _Rows(NamedTuple):
    """Some rows of a CSR matrix, and the votes on them."""

    starts: Int[np.ndarray, " row_and_1"]
    features: Int[np.ndarray, " entry"]
    is_known: Bool[np.ndarray, " entry"]
    votes: Int[np.ndarray, "row class"]


@dataclass(frozen=True, eq=False)
class Predictor:
    """Clause c, when it fires, adds `weights[c, j]` to the vote of class `first_class[c] + j`.

    A fuzzy clause adds that many times its strength.
    """

    included: UInt64[np.ndarray, "clause half word"]
    weights: Int[np.ndarray, "clause output"]
    first_class: Int[np.ndarray, " clause"]
    fuzzy: int = 1

    def __post_init__(self) -> None:
        for array in (self.included, self.weights, self.first_class):
            array.flags.writeable = False  # as in a snapshot; Numba would compile once for each kind

    @property
    def class_count(self) -> int:
        """How many columns `votes` has."""
        return int(self.first_class.max()) + self.weights.shape[1]

    @property
    def clauses_per_bank(self) -> int:
        """The first bank's clauses are those that start at class 0."""
        return int(np.searchsorted(self.first_class, 1))

    def literals(self, clause: int) -> tuple[np.ndarray, np.ndarray]:
        """The features that a clause requires, and those it forbids: ([0], [2]) for x₀ AND NOT x₂."""
        bits = np.unpackbits(self.included[clause].view(np.uint8), axis=1, bitorder="little")
        return np.flatnonzero(bits[ORIGINAL]), np.flatnonzero(bits[NEGATED])

    def literal_counts(self) -> Int[np.ndarray, "clause half"]:
        """How many originals and negations each clause includes: [1 2] for x₀ AND NOT x₁ AND NOT x₂."""
        return np.bitwise_count(self.included).sum(axis=-1, dtype=np.int64)

    def includes(self, half: int, features: np.ndarray) -> Bool[np.ndarray, "clause feature"]:
        """Whether each clause includes the ORIGINAL or the NEGATED literal of each of `features`."""
        word, bit = np.divmod(features, WORD_BITS)
        return (self.included[:, half, word] >> bit.astype(np.uint64)) & 1 == 1

    def weights_for(self, class_: int) -> Int[np.ndarray, " clause"]:
        """Each clause's weight for one class; 0 if it serves another."""
        classes = self.first_class[:, None] + np.arange(self.weights.shape[1])
        return (self.weights * (classes == class_)).sum(axis=1)

    def votes(self, matrix: sparse.csr_array, threads: int = 0) -> Int[np.ndarray, "row class"]:
        """Σ weight over the clauses that fire. Here, unlike in training, an empty clause is silent."""
        return self.votes_counted(matrix, threads, by_block=self.fuzzy > 1 or self._is_quicker_by_block(matrix))

    def _is_quicker_by_block(self, matrix: sparse.csr_array) -> bool:
        """A block of rows reads every clause and its literals. A single row looks up each of its own features."""
        clauses, _, words = self.included.shape
        blocks = math.ceil(matrix.shape[0] / BLOCK_ROWS)
        per_block = int(self.literal_counts().sum()) + 2 * words * WORD_BITS + _STEPS_TO_VOTE * clauses
        return (
            self.included.size + blocks * per_block < matrix.nnz * math.ceil(clauses / WORD_BITS) / _WORDS_IN_ONE_STEP
        )

    def votes_counted(self, matrix: sparse.csr_array, threads: int, by_block: bool) -> Int[np.ndarray, "row class"]:
        """`votes`, counted for blocks of rows or, of ordinary clauses, for each row by an index, with equal results."""
        clauses, words = self._listed() if by_block else self._index(), self.included.shape[2]

        def count(rows: _Rows) -> None:
            if isinstance(clauses, ListedClauses):
                add_votes_by_block(
                    clauses, *rows, BlockWorkings.empty(words * WORD_BITS, rows.votes.shape[1], self.fuzzy)
                )
            else:
                room = np.zeros(words, np.uint64), np.empty_like(clauses.nonempty)
                _add_votes(clauses, self.weights, self.first_class, *rows, *room)

        return self._in_jobs(count, matrix, threads)

    def _listed(self) -> ListedClauses:
        starts = np.append(0, self.literal_counts().sum(axis=1).cumsum())
        clauses = ListedClauses(starts, np.empty(starts[-1], np.int32), self.weights, self.first_class, self.fuzzy)
        list_literals(self.included, clauses.literals)
        return clauses

    def _in_jobs(self, count: Callable[[_Rows], None], matrix: sparse.csr_array, threads: int) -> np.ndarray:
        """`count` adds up the votes on some of the rows."""
        is_known = matrix.data != UNKNOWN
        votes = np.zeros((matrix.shape[0], self.class_count), np.int64)

        def job(begin: int) -> None:
            count(_Rows(matrix.indptr[begin : begin + _ROWS_PER_JOB + 1], matrix.indices, is_known, votes[begin:]))

        thread_map(job, range(0, len(votes), _ROWS_PER_JOB), threads)
        return votes

    def _index(self) -> _ClauseIndex:
        clauses, _, words = self.included.shape
        clause_words = math.ceil(clauses / WORD_BITS)
        entries = np.count_nonzero(self.included[:, ORIGINAL], axis=1)
        index = _ClauseIndex(
            forbidding=np.zeros((words * WORD_BITS, clause_words), np.uint64),
            nonempty=np.zeros(clause_words, np.uint64),
            required_starts=np.append(0, entries.cumsum()),
            required_words=np.empty(entries.sum(), np.int32),
            required_bits=np.empty(entries.sum(), np.uint64),
        )
        _fill_index(index, self.included)
        return index


def _joined(predictors: Sequence[Predictor]) -> Predictor:
    """One that votes as these epochs of a machine do together. A clause that stayed the same gets its weights' sum."""
    parts, weights = [], predictors[0].weights
    for earlier, later in pairwise(predictors):
        changes = (earlier.included != later.included).any(axis=(1, 2))
        parts.append((earlier.included[changes], weights[changes], earlier.first_class[changes]))
        weights = np.where(changes[:, None], 0, weights) + later.weights
    last = predictors[-1]
    parts.append((last.included, weights, last.first_class))
    included, weights, first_class = map(np.concatenate, zip(*parts, strict=True))
    return Predictor(included, weights, first_class, last.fuzzy)


def total_votes(
    predictors: Sequence[Predictor], matrix: sparse.csr_array, threads: int = 0
) -> Int[np.ndarray, "row class"]:
    """The sum of several epochs' votes. The predicted class is `argmax(axis=1)` of it."""
    is_small = sum(each.included.nbytes for each in predictors) <= _MOST_JOINED
    if is_small and sparse.issparse(matrix) and matrix.shape[0] >= BLOCK_ROWS:  # the rows are then read only once
        return _joined(predictors).votes(matrix, threads)
    first, *others = predictors
    votes = first.votes(matrix, threads)
    for predictor in others:
        votes += predictor.votes(matrix, threads)
    return votes


def all_votes(predictors: Sequence[Predictor], answers: LazyAnswers, threads: int = 0) -> Int[np.ndarray, "row class"]:
    """`total_votes`, for any number of examples."""
    classes = predictors[0].class_count
    votes = np.zeros((len(answers.sizes), classes), np.int64)
    for rows in answers.pieces(classes):
        votes[rows] = total_votes(predictors, answers.of(rows), threads)
    return votes


@kernel(nogil=True, _nrt=False)
def _fill_index(index: _ClauseIndex, included: np.ndarray) -> None:
    entry = 0
    for clause in range(len(included)):
        clause_word, clause_bit = uint64(clause) >> uint64(6), uint64(1) << uint64(clause & 63)
        for word in range(included.shape[2]):
            originals, negations = included[clause, ORIGINAL, word], included[clause, NEGATED, word]
            if originals | negations:
                index.nonempty[clause_word] |= clause_bit
            if originals:
                index.required_words[entry], index.required_bits[entry] = word, originals
                entry += 1
            while negations:
                index.forbidding[word * WORD_BITS + lowest_bit(negations), clause_word] |= clause_bit
                negations &= negations - uint64(1)  # clears that bit


@kernel(nogil=True, _nrt=False)
def _add_votes(
    index: _ClauseIndex,
    weights: np.ndarray,
    first_class: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    is_known: np.ndarray,
    votes: np.ndarray,
    present: np.ndarray,
    candidates: np.ndarray,
) -> None:
    """A row's features strike out the clauses that forbid them. Of the rest, those fire that find their originals.

    A feature whose answer is unknown strikes them out too, but is not there to be found.
    """
    for row in range(len(starts) - 1):
        for word in range(len(candidates)):  # assigning a slice would take two seconds more to compile
            candidates[word] = index.nonempty[word]
        for at in range(starts[row], starts[row + 1]):
            feature = uint64(features[at])
            present[feature >> uint64(6)] |= uint64(is_known[at]) << (feature & uint64(63))
            for word in range(len(candidates)):
                candidates[word] &= ~index.forbidding[feature, word]
        for word in range(len(candidates)):
            bits = candidates[word]
            while bits:
                clause = word * WORD_BITS + lowest_bit(bits)
                bits &= bits - uint64(1)  # clears that bit
                at, end = index.required_starts[clause], index.required_starts[clause + 1]
                while at < end and not index.required_bits[at] & ~present[index.required_words[at]]:
                    at += 1
                if at == end:
                    for output in range(weights.shape[1]):
                        votes[row, first_class[clause] + output] += weights[clause, output]
        for at in range(starts[row], starts[row + 1]):
            present[uint64(features[at]) >> uint64(6)] = 0
