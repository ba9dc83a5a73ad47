"""The strengths of `fuzzy.py`, in training and in prediction. Unlike an ordinary clause, a fuzzy one is read whole."""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int
from numba import int64, uint64

from engines.runtime.compiling import kernel, kernel_part
from engines.tsetlin.kernels.bank import BLOCK_WORDS, WORD_BITS
from engines.tsetlin.kernels.block_votes import fill_truth
from engines.tsetlin.kernels.simd import (
    add,
    bits_per_lane,
    both,
    filled,
    load,
    load_bits,
    lowest_bit,
    minus,
    store,
    sum_of_lanes,
)

_GROUP = 8  # literals that are counted before they are subtracted, so that the processor can work on several at once


class ListedClauses(NamedTuple):
    """Clause c includes `literals[starts[c]:starts[c + 1]]`. The rest is as in a `Predictor`."""

    starts: Int[np.ndarray, " clause_and_1"]
    literals: Int[np.ndarray, " entry"]
    weights: Int[np.ndarray, "clause output"]
    first_class: Int[np.ndarray, " clause"]
    fuzzy: int


@kernel_part
def strength_of(included: np.ndarray, clause: int, false: np.ndarray, fuzzy: int) -> int:
    """`fuzzy`, less the literals that the clause includes and that are `false`; and at least 0."""
    counts, blocks = filled(included, 0), false.size // BLOCK_WORDS
    for block in range(blocks):
        counts = add(counts, bits_per_lane(both(load(included, clause * blocks + block), load(false, block))))
    strength = fuzzy - sum_of_lanes(counts)
    return strength if strength > 0 else 0


@kernel(nogil=True, _nrt=False)
def list_literals(included: np.ndarray, literals: np.ndarray) -> None:
    """The places of all the bits that are set, clause after clause, each counted from its own clause's start."""
    count, words = 0, included.shape[2]
    for clause in range(len(included)):
        for half in range(2):
            for word in range(words):
                bits = included[clause, half, word]
                while bits:
                    literals[count] = (half * words + word) * WORD_BITS + lowest_bit(bits)
                    count += 1
                    bits &= bits - uint64(1)  # clears that bit


@kernel_part
def _false_among(truth: np.ndarray, literals: np.ndarray, first: int, count: int, like: np.ndarray) -> Any:
    """For each of 64 rows, how many of `count` literals are false. A true one adds 255, which wraps round to -1."""
    false = filled(like, count)
    for at in range(count):
        false = add(false, load_bits(truth, literals[uint64(first + at)]))
    return false


@kernel(nogil=True, _nrt=False)
def add_fuzzy_votes(
    clauses: ListedClauses,
    starts: np.ndarray,
    features: np.ndarray,
    is_known: np.ndarray,
    votes: np.ndarray,
    truth: np.ndarray,
    strengths: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For 64 rows at a time, a lane each. `truth`, `strengths` and `sums` are room for one block's workings."""
    for first in range(0, len(starts) - 1, WORD_BITS):
        size = fill_truth(truth, starts, features, is_known, first)
        for clause in range(len(clauses.weights)):
            literals = clauses.literals[clauses.starts[clause] : clauses.starts[clause + 1]]
            left = filled(strengths, clauses.fuzzy if len(literals) else 0)
            in_groups = len(literals) - len(literals) % _GROUP
            for at in range(0, in_groups, _GROUP):
                left = minus(left, _false_among(truth, literals, at, int64(_GROUP), strengths))
            left = minus(left, _false_among(truth, literals, in_groups, len(literals) - in_groups, strengths))
            store(strengths, 0, left)
            for output in range(clauses.weights.shape[1]):
                own, weight = sums[clauses.first_class[clause] + output], clauses.weights[clause, output]
                for row in range(WORD_BITS):
                    own[row] += weight * strengths[row]
        for of_class in range(len(sums)):
            for row in range(size):
                votes[first + row, of_class] = sums[of_class, row]
                sums[of_class, row] = 0
