"""Random numbers addressed by position, so that no result depends on chunks, threads or pauses."""

from functools import lru_cache

import numpy as np
from numba import njit, uint64

from engines.tsetlin.bank import LANES
from engines.tsetlin.rules import Draws

FRACTION = 1 << 24
POOL_WORDS = 2048


@njit(cache=True, inline="always")
def draw(key: int, index: int) -> int:
    """The `index`-th number of the stream named `key` (SplitMix64). It can name a stream in turn."""
    z = uint64(key) + uint64(index + 1) * uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> uint64(31))) >> uint64(1))  # type: ignore[return-value]


@njit(cache=True, inline="always")
def clause_draws(key: int, clause: int) -> tuple[int, int, int]:
    """For one clause in one update: feedback and weight draws below FRACTION, and a key for its mask."""
    number = draw(key, clause)
    return number % FRACTION, (number // FRACTION) % FRACTION, number


@njit(cache=True, inline="always")
def window(mask_key: int, pool: np.ndarray) -> tuple[int, int]:
    """Where a clause's 1/s mask starts in the pool, and by how many bits each word is rotated."""
    number = draw(mask_key, 0)
    return (number >> 6) & (len(pool) // 2 - 1), number & 63


@njit(cache=True, inline="always")
def rotated(word: int, turn: int) -> int:
    return (word << uint64(turn)) | (word >> uint64((64 - turn) & 63))


@lru_cache(maxsize=8)
def mask_pool(s: float, words: int, seed: int) -> np.ndarray:
    """A ring of bits of which exactly 1/s are set, stored twice so that no window has to wrap.

    A clause's mask is a window of `words` words at a random start, rotated by a random amount.
    Each literal is thus equally likely to meet each bit of the ring.
    """
    size = LANES * max(POOL_WORDS, 1 << (words - 1).bit_length())
    bits = np.zeros(size, bool)
    bits[np.random.default_rng(seed).choice(size, round(size / s), replace=False, shuffle=False)] = True
    return np.tile(np.packbits(bits, bitorder="little").view(np.uint64), 2)


def spelled_out(key: int, pool: np.ndarray, clauses: int, features: int, half_words: int) -> Draws:
    """The draws that the kernel makes for `key`, in the form `rules.update` takes."""
    feedback, weight, rare = [], [], []
    for clause in range(clauses):
        for_feedback, for_weight, mask_key = clause_draws(key, clause)
        start, turn = window(mask_key, pool)
        bits = np.unpackbits(pool[start : start + 2 * half_words].view(np.uint8), bitorder="little")
        feedback.append(for_feedback / FRACTION)
        weight.append(for_weight / FRACTION)
        rare.append(np.roll(bits.reshape(-1, LANES), turn, axis=1).reshape(2, -1)[:, :features].ravel())
    return Draws(np.array(feedback), np.array(weight), np.array(rare, bool))
