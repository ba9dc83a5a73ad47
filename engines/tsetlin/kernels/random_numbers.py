"""Random numbers addressed by position, so that no result depends on chunks, threads or pauses."""

from functools import lru_cache

import numpy as np
from numba import int64, uint64

from engines.runtime.compiling import kernel
from engines.tsetlin.kernels.bank import WORD_BITS, words_per_half
from engines.tsetlin.rules import Draws

DRAW_RANGE = 1 << 24  # a draw d below this stands for the fraction d / DRAW_RANGE
_FEWEST_POOL_WORDS = 2048


@kernel(forceinline=True)
def draw(key: int, index: int) -> int:
    """The `index`-th number of the stream named `key` (SplitMix64), from 0 to 2⁶³-1.

    A number can name a stream in turn: `draw(draw(seed, epoch), bank)` is one bank's key for one epoch.
    """
    z = uint64(key) + uint64(index + 1) * uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> uint64(31))) >> uint64(1))  # type: ignore[return-value]


@kernel(forceinline=True)
def clause_draws(key: int, clause: int) -> tuple[int, int, int]:
    """For one clause in one update: its feedback and weight draws, below DRAW_RANGE, and a key for its mask."""
    number = draw(key, clause)
    for_feedback = number % DRAW_RANGE
    for_weight = (number // DRAW_RANGE) % DRAW_RANGE
    return for_feedback, for_weight, number


@kernel(forceinline=True)
def mask_place(mask_key: int, pool: np.ndarray) -> tuple[int, int]:
    """`(start, rotation)`: word i of a clause's 1/s mask is `rotate_left(pool[start + i], rotation)`."""
    number = draw(mask_key, int64(0))
    ring_words = len(pool) // 2  # a power of two, so that & takes the remainder
    return (number >> 6) & (ring_words - 1), number & 63


@kernel(nogil=True, _nrt=False)
def draw_units(key: int, begin: int, having: int, lacking: int, labels: np.ndarray, places: np.ndarray) -> None:
    """Fill in an autoencoder's examples: a label, and places among the units `having` the word or `lacking` it."""
    for example in range(len(labels)):
        round_key = draw(key, begin + example)
        labels[example] = draw(round_key, int64(0)) % 2 == 1
        units_key, choices = draw(round_key, int64(1)), having if labels[example] else lacking
        for pick in range(places.shape[1]):
            places[example, pick] = draw(units_key, pick) % choices


@lru_cache(maxsize=8)
def mask_pool(s: float, mask_words: int, seed: int) -> np.ndarray:
    """A ring of bits of which exactly 1/s are set, stored twice so that no mask has to wrap.

    A clause's mask is `mask_words` words of it from a random start, rotated by a random amount.
    Each literal is thus equally likely to meet each bit of the ring.
    """
    next_power_of_two = 1 << (mask_words - 1).bit_length()
    size = WORD_BITS * max(_FEWEST_POOL_WORDS, next_power_of_two)
    chosen = np.random.default_rng(seed).choice(size, round(size / s), replace=False, shuffle=False)
    bits = np.zeros(size, bool)
    bits[chosen] = True
    ring = np.packbits(bits, bitorder="little").view(np.uint64)
    return np.tile(ring, 2)


def _unpacked_mask(mask_key: int, pool: np.ndarray, features: int) -> np.ndarray:
    start, rotation = mask_place(mask_key, pool)
    words = pool[start : start + 2 * words_per_half(features)]
    bits_by_word = np.unpackbits(words.view(np.uint8), bitorder="little").reshape(-1, WORD_BITS)
    padded_halves = np.roll(bits_by_word, rotation, axis=1).reshape(2, -1)
    return padded_halves[:, :features].ravel()


def kernel_draws(key: int, pool: np.ndarray, clauses: int, features: int) -> Draws:
    """The draws that `updates.update_bank` makes for `key`, in the form that `rules.update` takes."""
    for_feedback, for_weight, mask_keys = zip(*(clause_draws(key, clause) for clause in range(clauses)), strict=True)
    masks = [_unpacked_mask(mask_key, pool, features) for mask_key in mask_keys]
    return Draws(np.array(for_feedback) / DRAW_RANGE, np.array(for_weight) / DRAW_RANGE, np.array(masks, bool))
