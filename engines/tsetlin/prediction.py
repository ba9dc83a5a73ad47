"""A trained machine reduced to what prediction needs: each clause's literals and weights."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Int, UInt64
from numba import uint64
from scipy import sparse

from engines.compiling import kernel
from engines.parallel import thread_map
from engines.tsetlin.bank import NEGATED, ORIGINAL, WORD_BITS
from engines.tsetlin.simd import lowest_bit

_ROWS_PER_JOB = 2048


@dataclass(frozen=True, eq=False)
class Predictor:
    """Clause c, when it fires, adds `weights[c, j]` to the vote of class `first_class[c] + j`."""

    included: UInt64[np.ndarray, "clause half word"]
    weights: Int[np.ndarray, "clause output"]
    first_class: Int[np.ndarray, " clause"]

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
        index = _index_literals(self.included)
        votes = np.zeros((matrix.shape[0], self.class_count), np.int64)

        def count(begin: int) -> None:
            starts = matrix.indptr[begin : begin + _ROWS_PER_JOB + 1]
            _add_votes(*index, self.weights, self.first_class, starts, matrix.indices, votes[begin:])

        thread_map(count, range(0, len(votes), _ROWS_PER_JOB), threads)
        return votes


def total_votes(
    predictors: Iterable[Predictor], matrix: sparse.csr_array, threads: int = 0
) -> Int[np.ndarray, "row class"]:
    """The sum of several epochs' votes. The predicted class is `argmax(axis=1)` of it."""
    return np.sum([predictor.votes(matrix, threads) for predictor in predictors], axis=0)


@kernel(nogil=True)
def _index_literals(included: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Returns `forbidding`, `nonempty`, `required_starts` and `required`.

    `forbidding[f]` has a bit for each clause that includes NOT f, and `nonempty` for each that includes anything.
    Clause c's originals are `required[required_starts[c]:required_starts[c + 1]]`.
    """
    clauses, _, words = included.shape
    clause_words = (clauses + WORD_BITS - 1) // WORD_BITS
    forbidding = np.zeros((words * WORD_BITS, clause_words), np.uint64)
    nonempty = np.zeros(clause_words, np.uint64)
    required_starts = np.zeros(clauses + 1, np.int64)
    required = [np.int32(0)][:0]  # an empty list whose type Numba can tell
    for clause in range(clauses):
        clause_word = clause // WORD_BITS
        clause_bit = uint64(1) << uint64(clause % WORD_BITS)
        for half in range(2):
            for word in range(words):
                bits = included[clause, half, word]
                while bits:
                    feature = word * WORD_BITS + lowest_bit(bits)
                    bits &= bits - uint64(1)  # clears that bit
                    nonempty[clause_word] |= clause_bit
                    if half == NEGATED:
                        forbidding[feature, clause_word] |= clause_bit
                    else:
                        required.append(np.int32(feature))
        required_starts[clause + 1] = len(required)
    return forbidding, nonempty, required_starts, np.array(required)


@kernel(nogil=True)
def _add_votes(
    forbidding: np.ndarray,
    nonempty: np.ndarray,
    required_starts: np.ndarray,
    required: np.ndarray,
    weights: np.ndarray,
    first_class: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    votes: np.ndarray,
) -> None:
    """A row's features strike out the clauses that forbid them. Of the rest, those fire that find their originals."""
    last_row_with = np.full(len(forbidding), -1, np.int32)
    candidates = nonempty.copy()
    for row in range(len(starts) - 1):
        for word in range(len(candidates)):  # assigning a slice would take two seconds more to compile
            candidates[word] = nonempty[word]
        for feature in features[starts[row] : starts[row + 1]]:
            last_row_with[feature] = row
            for word in range(len(candidates)):
                candidates[word] &= ~forbidding[uint64(feature), word]
        for word, bits in enumerate(candidates):
            while bits:
                clause = word * WORD_BITS + lowest_bit(bits)
                bits &= bits - uint64(1)  # clears that bit
                at, end = required_starts[clause], required_starts[clause + 1]
                while at < end and last_row_with[required[at]] == row:
                    at += 1
                if at == end:
                    for output in range(weights.shape[1]):
                        votes[row, first_class[clause] + output] += weights[clause, output]
