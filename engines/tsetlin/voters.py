"""A trained machine reduced to what prediction needs: each clause's literals and weights."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Int, UInt64
from numba import njit, uint64
from scipy import sparse

from engines.parallel import thread_map
from engines.tsetlin.bank import LANES
from engines.tsetlin.lanes import lowest_bit

_ROWS_PER_JOB = 2048


@dataclass(frozen=True, eq=False)
class Voters:
    """Clause c, when it fires, adds `weights[c, j]` to the vote of class `first_class[c] + j`."""

    included: UInt64[np.ndarray, "clause half word"]
    weights: Int[np.ndarray, "clause output"]
    first_class: Int[np.ndarray, " clause"]

    @property
    def classes(self) -> int:
        return int(self.first_class.max()) + self.weights.shape[1]

    def literals(self, clause: int) -> tuple[np.ndarray, np.ndarray]:
        """The features that a clause requires, and those that it forbids."""
        bits = np.unpackbits(self.included[clause].view(np.uint8), axis=1, bitorder="little")
        return np.flatnonzero(bits[0]), np.flatnonzero(bits[1])

    def sizes(self) -> Int[np.ndarray, "clause half"]:
        """How many original and negated literals each clause includes."""
        return np.bitwise_count(self.included).sum(axis=-1, dtype=np.int64)

    def holding(self, half: int, features: np.ndarray) -> Bool[np.ndarray, "clause feature"]:
        """Which clauses include the originals (half 0) or negations (half 1) of `features`."""
        return (self.included[:, half, features // LANES] >> (features % LANES).astype(np.uint64)) & 1 == 1

    def weights_for(self, number: int) -> Int[np.ndarray, " clause"]:
        """Each clause's weight for one class; 0 if it serves another."""
        offsets = number - self.first_class[:, None] == np.arange(self.weights.shape[1])
        return (self.weights * offsets).sum(axis=1)

    def votes(self, matrix: sparse.csr_array, threads: int = 0) -> Int[np.ndarray, "document class"]:
        """The weighted sum of firing clauses. Here, unlike in training, an empty clause is silent."""
        index = _index(self.included)
        votes = np.zeros((matrix.shape[0], self.classes), np.int64)

        def count(begin: int) -> None:
            starts, out = matrix.indptr[begin : begin + _ROWS_PER_JOB + 1], votes[begin:]
            _count(*index, self.weights, self.first_class, starts, matrix.indices, out)

        thread_map(count, range(0, len(votes), _ROWS_PER_JOB), threads)
        return votes


@njit(cache=True, nogil=True)
def _index(included: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A feature → clauses bitmap of negations, the non-empty clauses, and each clause's originals."""
    clauses, _, words = included.shape
    forbidden = np.zeros((words * LANES, -(-clauses // LANES)), np.uint64)
    nonempty = np.zeros(forbidden.shape[1], np.uint64)
    ends, required = np.zeros(clauses + 1, np.int64), [np.int32(0)][:0]
    for clause in range(clauses):
        bit = uint64(1) << uint64(clause % LANES)
        for half in range(2):
            for word in range(words):
                rest = included[clause, half, word]
                while rest:
                    nonempty[clause // LANES] |= bit
                    if half:
                        forbidden[word * LANES + lowest_bit(rest), clause // LANES] |= bit
                    else:
                        required.append(np.int32(word * LANES + lowest_bit(rest)))
                    rest &= rest - uint64(1)
        ends[clause + 1] = len(required)
    return forbidden, nonempty, ends, np.array(required)


@njit(cache=True, nogil=True)
def _count(
    forbidden: np.ndarray,
    nonempty: np.ndarray,
    ends: np.ndarray,
    required: np.ndarray,
    weights: np.ndarray,
    first_class: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    votes: np.ndarray,
) -> None:
    last_seen, standing = np.full(len(forbidden), -1, np.int32), nonempty.copy()
    for document in range(len(starts) - 1):
        for word in range(len(standing)):  # assigning a slice would take two seconds more to compile
            standing[word] = nonempty[word]
        for feature in features[starts[document] : starts[document + 1]]:
            last_seen[feature] = document
            for word in range(len(standing)):
                standing[word] &= ~forbidden[uint64(feature), word]
        for word, rest in enumerate(standing):
            while rest:
                clause = word * LANES + lowest_bit(rest)
                rest &= rest - uint64(1)
                at = ends[clause]
                while at < ends[clause + 1] and last_seen[required[at]] == document:
                    at += 1
                if at == ends[clause + 1]:
                    for output in range(weights.shape[1]):
                        votes[document, first_class[clause] + output] += weights[clause, output]
