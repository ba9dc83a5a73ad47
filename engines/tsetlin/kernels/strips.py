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
from engines.tsetlin.kernels.simd import (
    any_bit,
    both,
    filled,
    load,
    load_from,
    lowest_bit,
    store,
    store_word,
    without,
)

GROUP = 8  # literals that are tested in one step
EVERY_PLACE = 0  # the offset of the set of all places, which fills up the rest of a list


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


class LiteralOffsets(NamedTuple):
    """Clauses as the offsets of their literals, and room for the work on them."""

    offsets: UInt32[np.ndarray, "clause literal"]
    lengths: UInt32[np.ndarray, " clause"]
    before: UInt64[np.ndarray, "half word"]  # a clause's literals before it changed; at first, none
    left: UInt32[np.ndarray, " clause"]  # the clauses that may still fire
    places: UInt8[np.ndarray, " byte"]  # a vector for each of those

    @classmethod
    def empty(cls, clauses: int, most_literals: int, window: Window) -> "LiteralOffsets":
        """Rows are an odd number of cache lines long, so that their starts spread over the whole cache."""
        per_line = VECTOR_BYTES // 4
        lines = math.ceil(most_literals / per_line) | 1
        return cls(
            offsets=aligned_zeros((clauses, lines * per_line), np.dtype(np.uint32)),
            lengths=np.zeros(clauses, np.uint32),
            before=pack_bits(np.zeros((2, window.features), bool)),
            left=np.zeros(clauses, np.uint32),
            places=aligned_zeros((clauses * VECTOR_BYTES,), np.dtype(np.uint8)),
        )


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
    return Strips(
        window.side, rows, stride, vectors, cut_from, np.array([half, ~half]), both_halves, pack_bits(follows)
    )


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
def _needed(included: np.ndarray, half: int, word: int, strips: Strips) -> int:
    """One word of a clause's literals, without those that follow from others."""
    bits, follows, one = included[half, word], strips.follows[word], uint64(1)
    return bits & ~(bits >> one & follows if half == ORIGINAL else (bits & follows) << one)


@kernel_part
def relist(before: np.ndarray, included: np.ndarray, strips: Strips, lists: LiteralOffsets, clause: int) -> None:
    """Bring a clause's list from the literals that it had `before` to those that are `included` now."""
    offsets, length, one = lists.offsets[clause], uint64(lists.lengths[clause]), uint64(1)
    last_word = (strips.offsets.shape[1] - 1) // WORD_BITS
    for half in range(2):
        for word in range(last_word, -1, -1):  # literals about the place sift best, so they go first
            now = _needed(included, half, word, strips)
            changed = now ^ _needed(before, half, word, strips)
            while changed:
                bit = lowest_bit(changed)
                changed &= changed - one  # clears that bit
                offset = strips.offsets[half, uint64(word * WORD_BITS + bit)]
                if now >> uint64(bit) & one:
                    offsets[length] = offset
                    length += one
                    continue
                at, length = uint64(0), length - one
                while offsets[at] != offset:
                    at += one
                offsets[at] = offsets[length]
                offsets[length] = EVERY_PLACE
    lists.lengths[clause] = length


@kernel_part
def list_all(included: np.ndarray, strips: Strips, lists: LiteralOffsets) -> None:
    """Fill in empty lists."""
    for clause in range(len(included)):
        relist(lists.before, included[clause], strips, lists, clause)


@kernel_part
def _narrowed(places: Any, strips: Strips, lists: LiteralOffsets, clause: int, first: int, vector: int) -> Any:
    """Those of a vector of `places` at which a group of a clause's literals is true, from its `first` on."""
    for literal in range(GROUP):
        offset = lists.offsets[uint64(clause), uint64(first + literal)]
        places = both(places, load_from(strips.sets, vector * VECTOR_BYTES + offset))
    return places


@kernel_part
def places_of(strips: Strips, lists: LiteralOffsets, clause: int, vector: int) -> Any:
    """One vector of the set of places at which a clause holds."""
    places, first = load(strips.sets, vector), 0
    while first < lists.lengths[clause] and any_bit(places):
        places = _narrowed(places, strips, lists, clause, first, vector)
        first += GROUP
    return places


@kernel_part
def fire_anywhere(strips: Strips, lists: LiteralOffsets, active: np.ndarray, fired: np.ndarray) -> None:
    """Mark the active clauses that hold at any place, as an empty one does.

    Group after group of literals sifts the clauses that have places left. None of this branches on the picture.
    """
    left, places = lists.left, lists.places
    for clause in range(len(fired)):
        fired[clause] = 0
    for vector in range(strips.vectors):
        count, first, every_place = 0, 0, load(strips.sets, vector)
        for clause in range(len(fired)):
            left[uint64(count)] = clause
            count += active[clause] & (fired[clause] == 0)
        while count:
            kept = 0
            for at in range(count):
                clause = left[at]
                narrowed = _narrowed(load(places, at) if first else every_place, strips, lists, clause, first, vector)
                holds, has_more = any_bit(narrowed), first + GROUP < lists.lengths[clause]
                fired[clause], left[uint64(kept)] = holds, clause
                store(places, kept, narrowed)
                kept += holds & has_more
            count, first = kept, first + GROUP
