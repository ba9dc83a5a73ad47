"""Automata as bit planes, the form in which `updates.py` moves them 512 at a time.

A block of 512 one-byte states is 8 vectors. Sliced, the same 8 vectors each hold one binary digit of all 512, the
lowest first. (Two-byte states make 16.) A set of literals is a row of bits too, so it can be added to them as it is,
with a carry from plane to plane. Sliced states are raised so that N falls on 100…0: the last plane in use says which
literals are included, and the highest state is the lowest with every digit flipped.
"""

from typing import Any

import numpy as np
from numba import int64

from engines.runtime.compiling import kernel, kernel_part
from engines.tsetlin.kernels.bank import BLOCK_WORDS, Bank
from engines.tsetlin.kernels.simd import (
    add,
    bit_length,
    both,
    differ,
    either,
    filled,
    lane_bits,
    load,
    load_bits,
    store,
    store_top_bits,
    without,
    zip_first,
    zip_second,
)


@kernel_part
def _digits(states: np.ndarray, n: int) -> tuple[int, int]:
    """How many planes are in use, and what state 0 is raised to: (8, 124) for n = 4, and (12, 0) for n = 2048."""
    used = 8 if lane_bits(states) == 8 else bit_length(2 * n - 1)  # as a constant, 8 lets the loops be unrolled
    return used, (1 << (used - 1)) - n


@kernel_part
def _bytes_of(tile: np.ndarray, word: int, planes: int, first: int) -> Any:
    """For the 64 automata in one word of a sliced block, the byte of digits that starts at plane `first`."""
    lanes = filled(tile, 0)
    for digit in range(8):
        if first + digit < planes:
            is_set = load_bits(tile, (first + digit) * BLOCK_WORDS + word)
            lanes = either(lanes, both(is_set, filled(tile, 1 << digit)))
    return lanes


@kernel(nogil=True, _nrt=False)
def slice_states(bank: Bank, chosen: np.ndarray, n: int, tile: np.ndarray, back: bool) -> None:
    """Turn the `chosen` clauses' states into planes, or `back`, in place. `tile` has the bytes for one block."""
    vectors, (used, lowest) = lane_bits(bank.states), _digits(bank.states, n)
    shift = filled(bank.states, -lowest if back else lowest)
    for clause in range(len(chosen)):
        states = bank.states[clause]
        for block in range(bank.usable.size // BLOCK_WORDS if chosen[clause] else 0):
            first = block * vectors
            for part in range(vectors):
                store(tile, part, load(states, first + part))
            if not back:
                for part in range(vectors):
                    lanes = add(shift, load(tile, part))
                    for plane in range(vectors - 1, -1, -1):
                        store_top_bits(states, (first + plane) * vectors + part, lanes)
                        lanes = add(lanes, lanes)  # the next digit comes to the top
                continue
            for word in range(BLOCK_WORDS):
                low = _bytes_of(tile, word, used, int64(0))
                if vectors == 8:
                    store(states, first + word, add(shift, low))
                else:
                    high = _bytes_of(tile, word, used, int64(8))
                    store(states, first + 2 * word, add(shift, zip_first(low, high)))
                    store(states, first + 2 * word + 1, add(shift, zip_second(low, high)))


@kernel_part
def step_automata(states: np.ndarray, block: int, moving: Any, rising: Any, n: int) -> Any:
    """Move a sliced block's automata by one where `moving` has a bit: up where `rising` has one too, or else down.

    They stay within 0..2n-1. Returns a bit for each that is now at n or above.
    Going up is going down with every digit flipped, and going down flips the digits as far as the first 1.
    """
    (used, lowest), first = _digits(states, n), block * lane_bits(states)
    has_room = filled(states, 0)
    if lowest == 0:  # as below, with less to keep in registers
        for plane in range(used):
            has_room = either(has_room, differ(load(states, first + plane), rising))
    else:  # none is below the lowest, so one is above it if it has a 1 where that has a 0
        for plane in range(used):
            digits = differ(load(states, first + plane), rising)
            has_room = either(has_room, without(digits, filled(states, -(lowest >> plane & 1))))
    borrow = both(moving, has_room)
    for plane in range(used):
        digits = load(states, first + plane)
        store(states, first + plane, differ(digits, borrow))
        borrow = without(borrow, differ(digits, rising))
    return load(states, first + used - 1)
