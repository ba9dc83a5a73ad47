"""Counting votes for 64 rows at a time, which suits short clauses and rows with many features, as tables have.

Each literal's truth in a block of rows is one word, with a bit for each row. A clause is the AND of its literals'
words, so it costs its length once for the whole block.
"""

import numpy as np
from numba import uint64

from engines.runtime.compiling import kernel, kernel_part
from engines.tsetlin.kernels.bank import NEGATED, ORIGINAL, WORD_BITS
from engines.tsetlin.kernels.simd import lowest_bit


@kernel_part
def fill_truth(truth: np.ndarray, starts: np.ndarray, features: np.ndarray, is_known: np.ndarray, first: int) -> int:
    """For the block that starts at row `first`, whose size it returns. An unknown answer makes both literals false."""
    size = min(WORD_BITS, len(starts) - 1 - first)
    block = ~uint64(0) >> uint64(WORD_BITS - size)
    for feature in range(truth.shape[1]):
        truth[ORIGINAL, feature], truth[NEGATED, feature] = uint64(0), block
    for row in range(size):
        for at in range(uint64(starts[first + row]), uint64(starts[first + row + 1])):
            truth[ORIGINAL, uint64(features[at])] |= uint64(is_known[at]) << uint64(row)
            truth[NEGATED, uint64(features[at])] &= ~(uint64(1) << uint64(row))
    return size


@kernel(nogil=True, _nrt=False)
def _rows_where_it_fires(clause: np.ndarray, truth: np.ndarray) -> int:
    """An empty clause fires in none."""
    rows, anything = ~uint64(0), uint64(0)
    for word in range(clause.shape[1]):
        for half in range(2):
            literals = clause[half, word]
            anything |= literals
            while literals and rows:
                rows &= truth[half, word * WORD_BITS + lowest_bit(literals)]
                literals &= literals - uint64(1)  # clears that bit
    return rows if anything else uint64(0)


@kernel(nogil=True, _nrt=False)
def add_votes_by_block(
    included: np.ndarray,
    weights: np.ndarray,
    first_class: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    is_known: np.ndarray,
    votes: np.ndarray,
    truth: np.ndarray,
) -> None:
    """`truth` is room for a word for each literal."""
    for first in range(0, len(starts) - 1, WORD_BITS):
        fill_truth(truth, starts, features, is_known, first)
        for clause in range(len(included)):
            rows = _rows_where_it_fires(included[clause], truth)
            while rows:
                for output in range(weights.shape[1]):
                    votes[first + lowest_bit(rows), first_class[clause] + output] += weights[clause, output]
                rows &= rows - uint64(1)  # clears that bit
