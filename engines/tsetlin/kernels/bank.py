"""A bank of clauses, laid out for the kernels.

A clause has two halves: the automata of its original literals, and those of their negations. A set of literals
is a row of bits, packed into 64-bit machine words. "Word" always means such a word here.
"""

import math
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int, UInt, UInt64

WORD_BITS = 64
BLOCK_WORDS = 8  # a block is the 512 automata that are tested and moved together
ORIGINAL, NEGATED = 0, 1  # the halves
VECTOR_BYTES = 64  # also a cache line
_BYTES_AT_ONCE = 1 << 18  # of states, so that the comparisons stay in the cache


class Bank(NamedTuple):
    """Each half of a clause is padded to whole blocks with literals that never move."""

    states: UInt[np.ndarray, "clause half padded"]
    included: UInt64[np.ndarray, "clause half word"]  # states >= N, one bit each
    has_originals: Bool[np.ndarray, " clause"]  # if not, only its negations need testing
    usable: UInt64[np.ndarray, "half word"]  # the literals that may move
    weights: Int[np.ndarray, "output clause"]
    events: Int[np.ndarray, "clause feedback"]  # how often each kind of feedback was given


class Scratch(NamedTuple):
    """Room for one update's workings, so that the kernels allocate nothing."""

    present: UInt64[np.ndarray, " word"]  # the example's features
    false: UInt64[np.ndarray, "half word"]  # the usable literals that it makes false
    fired: UInt[np.ndarray, " clause"]  # 0 or 1, or a fuzzy clause's strength
    feedback: UInt[np.ndarray, " clause"]
    candidates: UInt[np.ndarray, " clause"]  # a list of clauses
    tile: UInt[np.ndarray, " byte"]  # one block of states

    @classmethod
    def for_bank(cls, bank: Bank) -> "Scratch":
        """Empty, and of the sizes that `bank` needs."""
        clauses, halves, words = bank.included.shape
        return cls(
            present=np.zeros(words, np.uint64),
            false=aligned_zeros((halves, words), np.dtype(np.uint64)),
            fired=np.zeros(clauses, np.uint8),
            feedback=np.zeros(clauses, np.uint8),
            candidates=np.zeros(clauses, np.uint32),
            tile=aligned_zeros((WORD_BITS * BLOCK_WORDS * bank.states.itemsize,), np.dtype(np.uint8)),
        )


def words_per_half(features: int) -> int:
    """The words that hold a bit per feature, in whole blocks: 8 for up to 512 features, 16 for up to 1,024."""
    blocks = math.ceil(features / (WORD_BITS * BLOCK_WORDS))
    return blocks * BLOCK_WORDS


def state_type(n: int) -> np.dtype:
    """The smallest type for the states 0 to 2n-1: one byte up to n = 128, and two beyond."""
    return np.dtype(np.uint8 if n <= 128 else np.uint16)


def state_bytes(clauses: int, features: int, n: int) -> int:
    """The size of a bank's automata: clauses × 2 halves × padded features × bytes per state."""
    padded_features = words_per_half(features) * WORD_BITS
    return clauses * 2 * padded_features * state_type(n).itemsize


def starting_states(shape: tuple[int, ...], n: int) -> np.ndarray:
    """Every automaton at n-1, one step short of being included. Takes no memory."""
    return np.broadcast_to(state_type(n).type(n - 1), shape)


def starting_weights(clauses: int) -> Int[np.ndarray, " clause"]:
    """Half the clauses vote for, and half against: [1 1 1 -1 -1] for five."""
    return np.where(np.arange(clauses) < clauses / 2, 1, -1)


def aligned_zeros(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * dtype.itemsize
    raw = np.zeros(size + VECTOR_BYTES, np.uint8)
    start = -raw.ctypes.data % VECTOR_BYTES
    return raw[start : start + size].view(dtype).reshape(shape)


def pack_bits(flags: Bool[np.ndarray, "... feature"]) -> UInt64[np.ndarray, "... word"]:
    """Feature i becomes bit i % 64 of word i // 64: [True, False, True] gives [5 0 0 0 0 0 0 0]."""
    *rows, features = flags.shape
    packed = np.packbits(flags, axis=-1, bitorder="little")
    words = aligned_zeros((*rows, words_per_half(features)), np.dtype(np.uint64))
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def padded_states(states: UInt[np.ndarray, "... feature"], n: int) -> UInt[np.ndarray, "... padded"]:
    """A copy that the kernels may change, of which `[..., :features]` equals `states`."""
    *rows, features = states.shape
    padded = aligned_zeros((*rows, words_per_half(features) * WORD_BITS), state_type(n))
    padded[..., :features] = states
    return padded


def is_mostly_unpadded(features: int) -> bool:
    """Whether under a fifth of a clause's automata are padding."""
    return features > 0.8 * words_per_half(features) * WORD_BITS


def without_padding(padded: UInt[np.ndarray, "... padded"], features: int) -> UInt[np.ndarray, "... feature"]:
    """A view; or a copy, if a view would keep much padding in memory."""
    return padded[..., :features] if is_mostly_unpadded(features) else padded[..., :features].copy()


def make_bank(
    padded: UInt[np.ndarray, "clause half padded"],
    weights: Int[np.ndarray, "output clause"],
    events: Int[np.ndarray, "clause feedback"],
    usable: Bool[np.ndarray, "half feature"],
    n: int,
) -> Bank:
    """A bank around these `padded_states`, with copies of the rest."""
    clauses, halves, features = padded.shape
    bank = Bank(
        states=padded,
        included=aligned_zeros((clauses, halves, features // WORD_BITS), np.dtype(np.uint64)),
        has_originals=np.zeros(clauses, bool),
        usable=pack_bits(usable),
        weights=np.array(weights, np.int32),
        events=np.array(events, np.int64),
    )
    refresh_included(bank, np.arange(clauses), n)
    return bank


def refresh_included(bank: Bank, clauses: Int[np.ndarray, " chosen"], n: int) -> None:
    """Make `included` and `has_originals` agree with the states of these clauses."""
    at_once = math.ceil(_BYTES_AT_ONCE / bank.states[0].nbytes)
    for begin in range(0, len(clauses), at_once):
        some = clauses[begin : begin + at_once]
        bits = np.packbits(bank.states[some] >= n, axis=-1, bitorder="little").view(np.uint64)
        bank.included[some] = bits
        bank.has_originals[some] = bits[:, ORIGINAL].any(axis=1)
