"""Testing a clause at every place of a picture at once.

A set of places is a row of bits. Each row of places takes `stride` whole bytes of it, so the 19 × 19 places of a window
of 10 on 28 × 28 pixels take 57 bytes, which is one vector. A clause holds at the AND of its literals' sets.

Those sets need not be made one by one. Strip c is the picture without its first c columns, at `stride` bytes a row.
Read from its row r on, it is the set of places at which the window's pixel (r, c) is 1. So a literal is only an
offset into the strips, and a clause is a list of offsets.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, UInt8, UInt32, UInt64
from numba import uint64

from engines.pictures.patches import Window
from engines.runtime.compiling import kernel_part
from engines.tsetlin.kernels.bank import ORIGINAL, VECTOR_BYTES, WORD_BITS, aligned_zeros, pack_bits
from engines.tsetlin.kernels.simd import any_bit, both, either, filled, load, load_from, lowest_bit, store, store_word
from engines.tsetlin.kernels.simd import without

GROUP = 4  # literals that are tested in one step
EVERY_PLACE = 0  # the offset of the set of all places, which fills up a list's last group


class Strips(NamedTuple):
    """All literals' sets of places for one picture. Beyond the places their bits mean nothing."""

    side: int  # of the window
    place_rows: int
    stride: int
    vectors: int  # in a set of places
    cut_from: int  # the vectors of a half that change with the picture start here
    sets: UInt8[np.ndarray, "half byte"]
    offsets: UInt32[np.ndarray, "half feature"]  # of each literal's set, from the start of `sets`
    follows: UInt64[np.ndarray, " word"]  # the features that follow from the next, as "row > 3" does from "row > 4"

    @classmethod
    def for_window(cls, window: Window) -> "Strips":
        """With the sets that are the same for every picture filled in."""
        shared = _laid_out(window)
        own = aligned_zeros(shared.sets.shape, shared.sets.dtype)
        own[:] = shared.sets
        return shared._replace(sets=own)


class Lists(NamedTuple):
    """Clauses as the offsets of their literals."""

    offsets: UInt32[np.ndarray, "clause literal"]
    lengths: UInt32[np.ndarray, " clause"]  # in whole groups

    @classmethod
    def empty(cls, clauses: int, most_literals: int) -> "Lists":
        """Rows are an odd number of cache lines long, so that their starts spread over the whole cache."""
        per_line = VECTOR_BYTES // 4
        lines = math.ceil(most_literals / per_line) | 1
        return cls(aligned_zeros((clauses, lines * per_line), np.dtype(np.uint32)), np.zeros(clauses, np.uint32))


def vectors_for(window: Window) -> int:
    """How many vectors hold a set of the window's places."""
    rows, columns = window.places
    return math.ceil(rows * math.ceil(columns / 8) / VECTOR_BYTES)


def _as_sets(places: Bool[np.ndarray, "set row column"], size: int) -> UInt8[np.ndarray, "set byte"]:
    packed = np.packbits(places, axis=-1, bitorder="little").reshape(len(places), -1)
    return np.pad(packed, [(0, 0), (0, size - packed.shape[1])])


@lru_cache(maxsize=8)
def _laid_out(window: Window) -> Strips:
    """A half has the set of all places, then those of the position features, then the strips, and room to overrun."""
    (rows, columns), vectors = window.places, vectors_for(window)
    stride, size = math.ceil(columns / 8), vectors * VECTOR_BYTES
    positions = window.position_features().T
    fixed = _as_sets(np.vstack([np.ones(rows * columns, bool), positions]).reshape(-1, rows, columns), size).ravel()
    strip_vectors = math.ceil(window.planes * window.side * window.rows * stride / VECTOR_BYTES)
    half = np.pad(fixed, (0, strip_vectors * VECTOR_BYTES + size))

    plane, row, column = np.indices((window.planes, window.side, window.side)).reshape(3, -1)
    of_pixels = len(fixed) + ((plane * window.side + column) * window.rows + row) * stride
    offsets = np.append(of_pixels, size * np.arange(1, len(positions) + 1))
    follows = np.zeros(window.features, bool)
    follows[window.pixel_features : -1] = (positions[:-1] >= positions[1:]).all(axis=1)
    both_halves = np.array([offsets, offsets + len(half)], np.uint32)
    cut_from = len(fixed) // VECTOR_BYTES
    return Strips(window.side, rows, stride, vectors, cut_from, np.array([half, ~half]), both_halves, pack_bits(follows))


@kernel_part
def cut_strips(picture: np.ndarray, strips: Strips) -> None:
    """Fill in the pixels' sets. Each row is written as a whole word, whose surplus the next row overwrites."""
    sets, at = strips.sets, strips.cut_from * VECTOR_BYTES
    for plane in range(len(picture)):
        for column in range(strips.side):
            for row in range(picture.shape[1]):
                store_word(sets, at, picture[plane, row] >> uint64(column))
                at += strips.stride
    half = sets.shape[1] // VECTOR_BYTES
    for vector in range(strips.cut_from, half):
        store(sets, half + vector, without(filled(sets, -1), load(sets, vector)))


@kernel_part
def list_literals(included: np.ndarray, strips: Strips, lists: Lists, clause: int) -> None:
    """Make one clause's list from its `included` bits, without the literals that follow from others."""
    length, one = uint64(0), uint64(1)
    for word in range((strips.offsets.shape[1] + WORD_BITS - 1) // WORD_BITS):
        for half in range(2):
            bits, follows = included[half, word], strips.follows[word]
            bits &= ~(bits >> one & follows if half == ORIGINAL else (bits & follows) << one)
            while bits:
                lists.offsets[clause, length] = strips.offsets[half, uint64(word * WORD_BITS + lowest_bit(bits))]
                bits &= bits - one  # clears that bit
                length += one
    while length % uint64(GROUP):
        lists.offsets[clause, length] = EVERY_PLACE
        length += one
    lists.lengths[clause] = length


@kernel_part
def places_of(strips: Strips, lists: Lists, clause: int, vector: int) -> Any:
    """One vector of the set of places at which a clause holds."""
    sets, start = strips.sets, vector * VECTOR_BYTES
    places = load(sets, vector)
    for group in range(lists.lengths[clause] // GROUP):
        for literal in range(GROUP):
            places = both(places, load_from(sets, start + lists.offsets[clause, uint64(group * GROUP + literal)]))
    return places


@kernel_part
def holds_anywhere(strips: Strips, lists: Lists, clause: int) -> bool:
    """Whether a clause holds at any place. An empty one does."""
    places = places_of(strips, lists, clause, uint64(0))
    for vector in range(1, strips.vectors):
        places = either(places, places_of(strips, lists, clause, uint64(vector)))
    return any_bit(places)
