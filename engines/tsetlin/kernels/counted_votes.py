"""Counting votes for 512 rows at a time, which suits short clauses and rows with many features, as tables have.

Where a literal is false in a block of rows is one vector, with a bit for each row. So is each binary digit of the
count of a clause's false literals, and a clause costs its length once for the whole block. The count starts `fuzzy`
below a power of two, so it overflows in just those rows where the clause is silent. An ordinary clause has fuzzy = 1.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Int, UInt8, UInt64
from numba import uint64

from engines.runtime.compiling import kernel, kernel_part
from engines.tsetlin.kernels.bank import BLOCK_WORDS, NEGATED, ORIGINAL, WORD_BITS
from engines.tsetlin.kernels.simd import add, both, differ, either, filled, load, load_bits, lowest_bit, store

BLOCK_ROWS = BLOCK_WORDS * WORD_BITS


class ListedClauses(NamedTuple):
    """Clause c includes `literals[starts[c]:starts[c + 1]]`. The rest is as in a `Predictor`."""

    starts: Int[np.ndarray, " clause_and_1"]
    literals: Int[np.ndarray, " entry"]
    weights: Int[np.ndarray, "clause output"]
    first_class: Int[np.ndarray, " clause"]
    fuzzy: int


class BlockWorkings(NamedTuple):
    """Room for what is worked out for one block."""

    false: UInt64[np.ndarray, "half feature word"]
    digits: UInt64[np.ndarray, "digit word"]  # of the count, the lowest first; the last says that it overflowed
    strengths: UInt8[np.ndarray, " row"]  # in one word's rows
    sums: Int[np.ndarray, "class row"]

    @classmethod
    def empty(cls, features: int, classes: int, fuzzy: int) -> "BlockWorkings":
        digits = max((fuzzy - 1).bit_length(), 2) + 1
        false, count = np.empty((2, features, BLOCK_WORDS), np.uint64), np.empty((digits, BLOCK_WORDS), np.uint64)
        return cls(false, count, np.empty(WORD_BITS, np.uint8), np.zeros((classes, BLOCK_ROWS), np.int64))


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
def _find_false(
    false: np.ndarray, starts: np.ndarray, features: np.ndarray, is_known: np.ndarray, first: int, rows: int
) -> None:
    """For so many `rows` from the `first`. An unknown answer makes both literals false."""
    for feature in range(false.shape[1]):
        store(false, ORIGINAL * false.shape[1] + feature, filled(false, -1))
        store(false, NEGATED * false.shape[1] + feature, filled(false, 0))
    for row in range(rows):
        word, bit = uint64(row) >> uint64(6), uint64(row & 63)
        for at in range(uint64(starts[first + row]), uint64(starts[first + row + 1])):
            false[ORIGINAL, uint64(features[at]), word] &= ~(uint64(is_known[at]) << bit)
            false[NEGATED, uint64(features[at]), word] |= uint64(1) << bit


@kernel_part
def _count_false(false: np.ndarray, literals: np.ndarray, begin: int, end: int, fuzzy: int, digits: np.ndarray) -> None:
    """The two lowest digits stay in registers. Four literals make them carry at most once."""
    last = len(digits) - 1
    for digit in range(last + 1):
        store(digits, digit, filled(digits, -((((1 << last) - fuzzy) >> digit) & 1)))
    ones, twos, overflow = load(digits, 0), load(digits, 1), load(digits, last)
    for four in range(begin, end, 4):
        carry = filled(digits, 0)
        for at in range(four, four + 4):
            if at < end:
                is_false = load(false, literals[uint64(at)])
                ones, to_twos = differ(ones, is_false), both(ones, is_false)
                twos, carry = differ(twos, to_twos), either(carry, both(twos, to_twos))
        for digit in range(2, last):
            before = load(digits, digit)
            store(digits, digit, differ(before, carry))
            carry = both(before, carry)
        overflow = either(overflow, carry)
    store(digits, 0, ones)
    store(digits, 1, twos)
    store(digits, last, overflow)


@kernel_part
def _write_strengths(digits: np.ndarray, word: int, strengths: np.ndarray) -> None:
    """How far the count is from overflowing, for one word's rows. `load_bits` gives -1 for a digit that is set."""
    last, less_count = len(digits) - 1, filled(strengths, 1)
    for digit in range(last - 1, -1, -1):
        less_count = add(add(less_count, less_count), load_bits(digits, digit * BLOCK_WORDS + word))
    is_firing = differ(load_bits(digits, last * BLOCK_WORDS + word), filled(strengths, -1))
    store(strengths, 0, both(less_count, is_firing))


@kernel(nogil=True, _nrt=False)
def add_votes_by_block(
    clauses: ListedClauses,
    starts: np.ndarray,
    features: np.ndarray,
    is_known: np.ndarray,
    votes: np.ndarray,
    room: BlockWorkings,
) -> None:
    """Σ weight × strength. An empty clause is silent."""
    false, digits, strengths, sums = room
    for first in range(0, len(starts) - 1, BLOCK_ROWS):
        rows = min(BLOCK_ROWS, len(starts) - 1 - first)
        _find_false(false, starts, features, is_known, first, rows)
        for clause in range(len(clauses.weights)):
            begin, end = clauses.starts[clause], clauses.starts[clause + 1]
            if begin == end:
                continue
            _count_false(false, clauses.literals, begin, end, clauses.fuzzy, digits)
            for word in range((rows + WORD_BITS - 1) // WORD_BITS):
                if not ~digits[len(digits) - 1, word]:
                    continue  # it is silent in all these rows
                _write_strengths(digits, word, strengths)
                for output in range(clauses.weights.shape[1]):
                    own = sums[clauses.first_class[clause] + output, word * WORD_BITS :]
                    weight = clauses.weights[clause, output]
                    for row in range(WORD_BITS):
                        own[row] += weight * strengths[row]
        for of_class in range(len(sums)):
            for row in range(rows):
                votes[first + row, of_class] = sums[of_class, row]
                sums[of_class, row] = 0
