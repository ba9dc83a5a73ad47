"""Features that wait, untouched, for the next example that holds them. `lazy_updates.py` says why they can.

Any number of steps up and down, each stopping at 0 and at 2N-1, add up to one *drift* of three numbers:

    state → min(low + max(state - fall, 0), high)

The automata stand in a table in which a vector is one literal in a *group* of 64 clauses, or 32 if a state takes two
bytes. In `table[group]`, vector 2f is feature f's original and 2f + 1 its negation. Drifts are vectors too.
"""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Int, UInt
from numba import uint64

from engines.runtime.compiling import kernel_part
from engines.tsetlin.kernels.bank import ORIGINAL, aligned_zeros
from engines.tsetlin.kernels.simd import filled, load, maximum, minimum, minus, plus, prefetch, store

SLOT_BITS = 6
SLOTS = 1 << SLOT_BITS
LATER = SLOTS  # one more slot, for the features that none of the others needs
_AHEAD = 12  # entries whose automata are on their way into the cache

Drift = tuple[Any, Any, Any]  # fall, low, high


class Calendar(NamedTuple):
    """A run of updates, cut into SLOTS equal slots. Each feature is entered under the first slot that needs it."""

    features: UInt[np.ndarray, " entry"]
    since: UInt[np.ndarray, " entry"]  # the slot since whose start the feature has waited
    begin: Int[np.ndarray, " slot"]  # of its entries
    end: Int[np.ndarray, " slot"]
    drifts: UInt[np.ndarray, "group slot half 3 lane"]  # of a feature that has been absent since the slot's start
    highest: UInt[np.ndarray, "group slot lane"]  # the highest state that the slot's originals have by now
    is_watched: Bool[np.ndarray, " group"]  # if not, no original can come to be included, and `highest` is not kept
    slots: UInt[np.ndarray, " feature"]  # room for those of the features being entered

    @classmethod
    def empty(cls, uses: int, table: UInt[np.ndarray, "group feature half lane"]) -> "Calendar":
        """For updates whose examples hold `uses` features in all."""
        groups, features, halves, lanes = table.shape
        return cls(
            features=np.empty(uses + features + _AHEAD, np.uint32),
            since=np.empty(uses + features, np.uint8),
            begin=np.zeros(SLOTS + 1, np.int64),
            end=np.zeros(SLOTS + 1, np.int64),
            drifts=aligned_zeros((groups, SLOTS + 1, halves, 3, lanes), table.dtype),
            highest=aligned_zeros((groups, SLOTS + 1, lanes), table.dtype),
            is_watched=np.ones(groups, bool),
            slots=np.empty(features, np.uint8),
        )


@kernel_part
def drifted(states: Any, drift: Drift) -> Any:
    """The formula above."""
    fall, low, high = drift
    return minimum(plus(low, minus(states, fall)), high)


@kernel_part
def load_drifts(drifts: np.ndarray, slot: int) -> tuple[Drift, Drift]:
    """A slot's drift of the originals, and that of the negations."""
    at = 6 * slot
    original = load(drifts, at), load(drifts, at + 1), load(drifts, at + 2)
    return original, (load(drifts, at + 3), load(drifts, at + 4), load(drifts, at + 5))


@kernel_part
def _store_drift(drifts: np.ndarray, slot: int, half: int, drift: Drift) -> None:
    for part in range(3):
        store(drifts, 6 * slot + 3 * half + part, drift[part])


@kernel_part
def move(states: np.ndarray, feature: int, drifts: tuple[Drift, Drift]) -> None:
    """Give a feature's two literals their drifts, in one group."""
    for half in range(2):
        store(states, 2 * feature + half, drifted(load(states, 2 * feature + half), drifts[half]))


@kernel_part
def clear(calendar: Calendar, uses_before: np.ndarray, first: int, slot_bits: int, top: Any) -> None:
    """Start at update `first`, with 2^slot_bits updates a slot. A slot has room for each use of a feature in it."""
    zero = filled(calendar.highest, 0)
    for slot in range(SLOTS + 1):
        calendar.begin[slot] = calendar.end[slot] = uses_before[first + (slot << slot_bits)] - uses_before[first]
        for group in range(len(calendar.highest)):
            store(calendar.highest[group], slot, zero)
            for half in range(2):
                _store_drift(calendar.drifts[group], slot, half, (zero, zero, top))


@kernel_part
def enter(
    calendar: Calendar, table: np.ndarray, features: np.ndarray, since: int, next_use: np.ndarray, first: int, bits: int
) -> None:
    """Let `features` wait, whose states are those at the start of slot `since`. `first` and `bits` are `clear`'s."""
    for at in range(len(features)):
        slot = (next_use[features[at]] - first) >> bits
        slot = calendar.slots[at] = uint64(slot if slot < LATER else LATER)
        entry = calendar.end[slot]
        calendar.features[uint64(entry)], calendar.since[uint64(entry)] = features[at], since
        calendar.end[slot] = entry + 1
    for group in range(len(table)):
        highest, states = calendar.highest[group], table[group]
        for at in range(len(features) if calendar.is_watched[group] else 0):
            original = load(states, 2 * features[at] + ORIGINAL)
            store(highest, calendar.slots[at], maximum(load(highest, calendar.slots[at]), original))


@kernel_part
def catch_up(calendar: Calendar, table: np.ndarray, slot: int) -> None:
    """Bring a slot's features up to date."""
    for group in range(len(table)):
        drifts, states = calendar.drifts[group], table[group]
        for entry in range(calendar.begin[slot], calendar.end[slot]):
            for half in range(2):
                prefetch(states, (2 * calendar.features[uint64(entry + _AHEAD)] + half) * table.shape[3])
            move(states, calendar.features[uint64(entry)], load_drifts(drifts, calendar.since[uint64(entry)]))


@kernel_part
def highest_after(calendar: Calendar, group: int, slot: int) -> Any:
    """For each clause of a group, the highest original that waits for a slot after `slot`."""
    found = filled(calendar.highest, 0)
    for later in range(slot + 1, SLOTS + 1):
        found = maximum(found, load(calendar.highest[group], later))
    return found


@kernel_part
def pass_slot(calendar: Calendar, group: int, slot: int, drifts: tuple[Drift, Drift], has_outsiders: bool) -> None:
    """Note that the features that wait have been through `drifts` in `slot`.

    `has_outsiders` says that LATER's `highest` also stands for features that are not entered here.
    """
    totals, highest = calendar.drifts[group], calendar.highest[group]
    for earlier in range(slot + 1):
        so_far = load_drifts(totals, earlier)
        for half in range(2):
            (fall, low, high), drift = so_far[half], drifts[half]
            total = plus(fall, minus(drift[0], low)), drifted(low, drift), drifted(high, drift)
            _store_drift(totals, earlier, half, total)
    for later in range(slot + 1, SLOTS + 1):
        if calendar.end[uint64(later)] > calendar.begin[uint64(later)] or (later == LATER and has_outsiders):
            store(highest, later, drifted(load(highest, later), drifts[ORIGINAL]))
