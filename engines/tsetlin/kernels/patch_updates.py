"""The rule of `../convolution/rules.py`, and counting a convolutional machine's votes.

`strips.py` finds where a clause holds. The feedback is that of every other machine, from `feedback.py`.
"""

import numpy as np
from numba import int64, uint64

from engines.runtime.compiling import kernel, kernel_part
from engines.tsetlin.kernels.bank import BLOCK_WORDS, WORD_BITS, Bank, Scratch
from engines.tsetlin.kernels.feedback import FORGET, choose_feedback, give_feedback, list_chosen
from engines.tsetlin.kernels.random_numbers import clause_draws, draw
from engines.tsetlin.kernels.simd import (
    any_bit,
    count_bits,
    differ,
    either,
    filled,
    load,
    lowest_bit,
    prefetch,
    store,
)
from engines.tsetlin.kernels.strips import (
    LiteralOffsets,
    Strips,
    cut_strips,
    fire_anywhere,
    list_all,
    places_of,
    relist,
)
from engines.tsetlin.kernels.updates import BEGIN, LABEL, OUTPUT, PLACE, find_false
from engines.tsetlin.rules import Hyperparameters


@kernel(forceinline=True)
def place_draw(key: int, clause: int) -> int:
    """The number by which a clause picks its patch in one update."""
    return draw(clause_draws(key, clause)[2], int64(1))


@kernel_part
def _pick_place(strips: Strips, lists: LiteralOffsets, clause: int, number: int, room: np.ndarray) -> tuple[int, int]:
    """Of the n places at which a clause holds, the row and column of the (`number` mod n)-th."""
    count = 0
    for vector in range(strips.vectors):
        store(room, vector, places_of(strips, lists, clause, vector))
        for word in range(BLOCK_WORDS):
            count += count_bits(room[uint64(vector * BLOCK_WORDS + word)])
    to_skip, word = number % count, 0
    while to_skip >= count_bits(room[uint64(word)]):
        to_skip -= count_bits(room[uint64(word)])
        word += 1
    bits = room[uint64(word)]
    for _ in range(to_skip):
        bits &= bits - uint64(1)  # clears the lowest
    return divmod(word * WORD_BITS + lowest_bit(bits), 8 * strips.stride)


@kernel_part
def _ones(count: int) -> int:
    """A word whose lowest `count` bits are set."""
    return ~uint64(0) >> uint64(WORD_BITS - count) if count else uint64(0)


@kernel_part
def _write_bits(words: np.ndarray, at: int, bits: int) -> None:
    """Set `bits` in a row of bits, from position `at` on."""
    word, shift = uint64(at) >> uint64(6), uint64(at) & uint64(63)
    if word < len(words):
        words[word] |= bits << shift
    if word + uint64(1) < len(words):
        words[word + uint64(1)] |= bits >> uint64(1) >> (uint64(63) - shift)


@kernel_part
def _read_patch(picture: np.ndarray, strips: Strips, row: int, column: int, present: np.ndarray) -> None:
    """Set the bits of the features that one patch has."""
    at, in_window = 0, _ones(strips.side)
    for plane in range(len(picture)):
        for below in range(strips.side):
            _write_bits(present, at, picture[plane, uint64(row + below)] >> uint64(column) & in_window)
            at += strips.side
    _write_bits(present, at, _ones(row))
    _write_bits(present, at + strips.place_rows - 1, _ones(column))


@kernel(nogil=True, _nrt=False, error_model="numpy")
def train_on_pictures(
    bank: Bank,
    settings: Hyperparameters,
    pool: np.ndarray,
    pictures: np.ndarray,
    updates: np.ndarray,
    active: np.ndarray,
    key: int,
    scratch: Scratch,
    strips: Strips,
    lists: LiteralOffsets,
    room: np.ndarray,
) -> None:
    """The training of one sliced bank. `room` has the words for a set of places."""
    blocks = bank.usable.size // BLOCK_WORDS
    list_all(bank.included, strips, lists)
    for time in range(len(updates)):
        picture = pictures[updates[time, BEGIN]]
        cut_strips(picture, strips)
        if time + 1 < len(updates):  # pictures come in a shuffled order, so ask for the next one now
            for word in range(0, picture.size, BLOCK_WORDS):
                prefetch(pictures, updates[time + 1, BEGIN] * picture.size + word)
        fire_anywhere(strips, lists, active, scratch.fired)
        label, update_key = updates[time, LABEL] == 1, draw(key, updates[time, PLACE])
        if not choose_feedback(settings, bank.weights[updates[time, OUTPUT]], label, active, update_key, scratch):
            continue
        for at in range(list_chosen(scratch)):
            clause = int64(scratch.candidates[at])
            if scratch.feedback[clause] != FORGET:
                row, column = _pick_place(strips, lists, clause, place_draw(update_key, clause), room)
                _read_patch(picture, strips, row, column, scratch.present)
                find_false(bank.usable, scratch)
            included, changes = bank.included[clause], filled(room, 0)
            for block in range(blocks):
                store(lists.before, block, load(included, block))
            give_feedback(bank, settings, pool, clause, update_key, scratch)
            for block in range(blocks):
                changes = either(changes, differ(load(lists.before, block), load(included, block)))
            if any_bit(changes):
                relist(lists.before, included, strips, lists, clause)


@kernel(nogil=True, _nrt=False, error_model="numpy")
def add_picture_votes(
    included: np.ndarray,
    weights: np.ndarray,
    active: np.ndarray,
    pictures: np.ndarray,
    votes: np.ndarray,
    strips: Strips,
    lists: LiteralOffsets,
    fired: np.ndarray,
) -> None:
    """One bank's votes, `votes[picture, output]`, by its `weights[output, clause]` of the `active` clauses."""
    list_all(included, strips, lists)
    for picture in range(len(pictures)):
        cut_strips(pictures[picture], strips)
        fire_anywhere(strips, lists, active, fired)
        for output in range(len(weights)):
            vote = 0
            for clause in range(len(included)):
                vote += weights[output, clause] * fired[clause]
            votes[picture, output] += vote


@kernel(nogil=True, _nrt=False, error_model="numpy")
def find_places(
    included: np.ndarray, picture: np.ndarray, places: np.ndarray, strips: Strips, lists: LiteralOffsets
) -> None:
    """Fill in each clause's set of `places` in one picture. An empty clause's stays as it is."""
    list_all(included, strips, lists)
    cut_strips(picture, strips)
    for clause in range(len(included)):
        for vector in range(strips.vectors if lists.lengths[clause] else 0):
            store(places[clause], vector, places_of(strips, lists, clause, vector))
