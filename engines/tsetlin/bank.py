"""A bank of clauses, laid out for the kernels.

A clause has two halves: the automata of its original literals, and those of their negations. A set of literals
is a row of bits, packed into 64-bit machine words. "Word" always means such a word here.
"""

import math
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int, UInt, UInt64

WORD_BITS = 64  # also how many automata move together
BLOCK_WORDS = 8  # words that are tested together
ORIGINAL, NEGATED = 0, 1  # the halves
_CACHE_LINE = 64  # bytes


class Bank(NamedTuple):
    """Each half of a clause is padded to whole blocks with literals that never move."""

    states: UInt[np.ndarray, "clause half padded"]
    included: UInt64[np.ndarray, "clause half word"]  # states >= N, one bit each
    has_originals: Bool[np.ndarray, " clause"]  # if not, only its negations need testing
    usable: UInt64[np.ndarray, "half word"]  # the literals that may move
    weights: Int[np.ndarray, "output clause"]
    events: Int[np.ndarray, "clause feedback"]  # how often each kind of feedback was given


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


def _aligned_zeros(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * dtype.itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def pack_bits(flags: Bool[np.ndarray, "... feature"]) -> UInt64[np.ndarray, "... word"]:
    """Feature i becomes bit i % 64 of word i // 64: [True, False, True] gives [5 0 0 0 0 0 0 0]."""
    *rows, features = flags.shape
    packed = np.packbits(flags, axis=-1, bitorder="little")
    words = _aligned_zeros((*rows, words_per_half(features)), np.dtype(np.uint64))
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def make_bank(
    states: UInt[np.ndarray, "clause half feature"],
    weights: Int[np.ndarray, "output clause"],
    events: Int[np.ndarray, "clause feedback"],
    usable: Bool[np.ndarray, "half feature"],
    n: int,
) -> Bank:
    """A padded and packed copy that the kernels may change. `bank.states[..., :features]` equals `states`."""
    clauses, _, features = states.shape
    padded = _aligned_zeros((clauses, 2, words_per_half(features) * WORD_BITS), state_type(n))
    padded[..., :features] = states
    included = pack_bits(states >= n)
    return Bank(
        states=padded,
        included=included,
        has_originals=np.array(included[:, ORIGINAL].any(axis=1)),
        usable=pack_bits(usable),
        weights=np.array(weights, np.int32),
        events=np.array(events, np.int64),
    )
