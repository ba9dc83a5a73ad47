"""Automata as bit planes, the form in which `kernels.py` moves them 512 at a time.

A block of 512 one-byte states is 8 vectors. Sliced, the same 8 vectors each hold one binary digit of all 512, the
lowest first. (Two-byte states make 16.) A set of literals is a row of bits too, so it can be added to them as it is,
with a carry from plane to plane. Sliced states are raised so that N falls on 100…0: the last plane then says which
literals are included, and the highest state is the lowest with every digit flipped.
"""

from typing import Any

import numpy as np

from engines.compiling import kernel, kernel_part
from engines.tsetlin.bank import BLOCK_WORDS, Bank
from engines.tsetlin.simd import (
    add,
    both,
    differ,
    either,
    filled,
    lane_bits,
    load,
    load_bits,
    minus,
    store,
    store_top_bits,
    without,
)


@kernel_part
def _lowest_state(states: np.ndarray, n: int) -> int:
    """What state 0 is raised to: 0 for one byte and n = 128, and 124 for n = 4."""
    return (1 << lane_bits(states) - 1) - n


@kernel(nogil=True, _nrt=False)
def slice_states(bank: Bank, chosen: np.ndarray, n: int, tile: np.ndarray, back: bool) -> None:
    """Turn the `chosen` clauses' states into planes, or `back`, in place. `tile` has room for one block."""
    planes, lowest = lane_bits(bank.states), filled(bank.states, _lowest_state(bank.states, n))
    for clause in range(len(chosen)):
        states = bank.states[clause]
        for block in range(bank.usable.size // BLOCK_WORDS if chosen[clause] else 0):
            for part in range(planes):
                store(tile, part, load(states, block * planes + part))
            for part in range(planes):
                if back:
                    lanes = filled(tile, 0)
                    for plane in range(planes - 1, -1, -1):
                        lanes = add(add(lanes, lanes), load_bits(tile, plane * planes + part))
                    store(states, block * planes + part, minus(lanes, lowest))
                else:
                    lanes = add(load(tile, part), lowest)
                    for plane in range(planes - 1, -1, -1):
                        store_top_bits(states, (block * planes + plane) * planes + part, lanes)
                        lanes = add(lanes, lanes)  # the next digit comes to the top


@kernel_part
def step_automata(states: np.ndarray, block: int, moving: Any, rising: Any, n: int) -> Any:
    """Move a sliced block's automata by one where `moving` has a bit: up where `rising` has one too, or else down.

    They stay within 0..2n-1. Returns a bit for each that is now at n or above.
    Going up is going down with every digit flipped, and going down flips the digits as far as the first 1.
    """
    planes, lowest = lane_bits(states), _lowest_state(states, n)
    has_room = filled(states, 0)
    if lowest == 0:  # as below, with less to keep in registers
        for plane in range(planes):
            has_room = either(has_room, differ(load(states, block * planes + plane), rising))
    else:  # none is below the lowest, so one is above it if it has a 1 where that has a 0
        for plane in range(planes):
            digits = differ(load(states, block * planes + plane), rising)
            has_room = either(has_room, without(digits, filled(states, -(lowest >> plane & 1))))
    borrow = both(moving, has_room)
    for plane in range(planes):
        digits = load(states, block * planes + plane)
        store(states, block * planes + plane, differ(digits, borrow))
        borrow = without(borrow, differ(digits, rising))
    return load(states, (block + 1) * planes - 1)
