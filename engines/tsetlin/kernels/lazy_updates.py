"""The rules at s = 1, at a cost that follows the example's length and not the vocabulary's.

At s = 1 no literal has a draw of its own, so in one clause all absent features take the same step. A feature can
therefore be left alone while it is absent, and be given all its steps at once when an example next holds it. Meanwhile
a clause needs to know only the highest state among the absent features' originals: it cannot fire if that is included.

The updates are known in advance, so the features wait in two calendars (`waiting_features.py`). A slot of the
outer one is a batch of 64 updates. When its turn comes, its features move to the inner one, whose slots are those
updates. The result equals that of `updates.train_on_examples`, state for state.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int, UInt
from numba import boolean, int64, uint64

from engines.runtime.compiling import kernel, kernel_part
from engines.tsetlin.kernels.bank import (
    NEGATED,
    VECTOR_BYTES,
    Bank,
    Scratch,
    aligned_zeros,
    refresh_included,
    state_bytes,
    state_type,
)
from engines.tsetlin.kernels.feedback import FORGET, INVALIDATE, MEMORISE, NONE, choose_feedback
from engines.tsetlin.kernels.random_numbers import draw
from engines.tsetlin.kernels.simd import (
    any_bit,
    filled,
    load,
    lowest_bit,
    maximum,
    minus,
    plus,
    store,
    zip_first,
    zip_second,
)
from engines.tsetlin.kernels.updates import BEGIN, END, LABEL, OUTPUT, PLACE, fetch_example
from engines.tsetlin.kernels.waiting_features import (
    LATER,
    SLOT_BITS,
    SLOTS,
    Calendar,
    catch_up,
    clear,
    enter,
    highest_after,
    load_drifts,
    move,
    pass_slot,
)
from engines.tsetlin.rules import Hyperparameters

# Of `deferring_cost` × updates, for a call of about 0.2 s. The other kernel's limit allows for every clause getting
# feedback, which here costs no more; and each call turns the automata twice.
DEFERRED_BYTES_PER_CALL = 80_000_000_000
_UPDATES_AT_ONCE = SLOTS * SLOTS


class _Work(NamedTuple):
    """What the kernel works on. Only the active clauses have a lane."""

    table: UInt[np.ndarray, "group feature half lane"]
    clauses: UInt[np.ndarray, " active"]  # each lane's clause in the bank
    negations: bool  # whether they may move
    every_feature: UInt[np.ndarray, " feature"]
    outer: Calendar
    inner: Calendar
    uses_before: Int[np.ndarray, " update"]  # the total length of the examples before each update
    next_use: UInt[np.ndarray, " feature"]  # the first update from now on that holds the feature
    later_uses: UInt[np.ndarray, " use"]  # what `next_use` becomes after each use
    blocking: UInt[np.ndarray, " lane"]  # the highest state of a false literal
    given: UInt[np.ndarray, "feedback lane"]  # 1 where a clause gets it


@kernel_part
def _link_uses(work: _Work, features: np.ndarray, updates: np.ndarray) -> None:
    """Fill in `later_uses` and `next_use`, going backwards."""
    for time in range(len(updates) - 1, -1, -1):
        fetch_example(features, updates, time - 1)
        first, example = work.uses_before[time], features[updates[time, BEGIN] : updates[time, END]]
        for at in range(len(example) - 1, -1, -1):
            feature = uint64(example[uint64(at)])
            work.later_uses[uint64(first + at)] = work.next_use[feature]
            work.next_use[feature] = time


@kernel_part
def _fire(work: _Work, present: np.ndarray, slot: int, n: int, fired: np.ndarray) -> None:
    """The false literals are the absent features' originals, and the present ones' negations."""
    for group in range(len(work.table)):
        highest = highest_after(work.inner, group, slot)
        for at in range(len(present)):
            highest = maximum(highest, load(work.table[group], 2 * present[at] + NEGATED))
        store(work.blocking, group, highest)
    for lane in range(len(work.clauses)):
        fired[work.clauses[lane]] = work.blocking[lane] < n


@kernel_part
def _take_steps(work: _Work, present: np.ndarray, slot: int, boost: bool, top: Any, has_outsiders: bool) -> None:
    """Move the present features, and note the others' step. Up is the drift (0, 1, top), and down (1, 0, top - 1)."""
    zero = filled(work.table, 0)
    for group in range(len(work.table)):
        memorise, forget = load(work.given[MEMORISE], group), load(work.given[FORGET], group)
        lowered = plus(memorise, forget)
        if_true = forget, memorise if boost else zero, minus(top, forget)
        if_false = lowered, load(work.given[INVALIDATE], group), minus(top, lowered)
        stay = zero, zero, top
        for at in range(len(present)):
            move(work.table[group], present[at], (if_true, if_false if work.negations else stay))
        pass_slot(work.inner, group, slot, (if_false, if_true if work.negations else stay), has_outsiders)


@kernel(nogil=True, _nrt=False)
def _train(
    work: _Work,
    bank: Bank,
    settings: Hyperparameters,
    features: np.ndarray,
    updates: np.ndarray,
    active: np.ndarray,
    key: int,
    scratch: Scratch,
) -> None:
    table, clauses, outer, inner, next_use = work.table, work.clauses, work.outer, work.inner, work.next_use
    top = filled(table, 2 * settings.N - 1)
    # Numba would compile a function anew for each constant that it is given, so these are made plain numbers.
    zero, batch_bits, later = int64(0), int64(SLOT_BITS), int64(LATER)
    _link_uses(work, features, updates)
    clear(outer, work.uses_before, zero, batch_bits, top)
    enter(outer, table, work.every_feature, zero, next_use, zero, batch_bits)
    for first in range(0, len(updates), SLOTS):
        batch = first >> SLOT_BITS
        catch_up(outer, table, batch)
        in_batch = outer.features[outer.begin[batch] : outer.end[batch]]
        has_outsiders = len(in_batch) < len(work.every_feature)
        clear(inner, work.uses_before, first, zero, top)
        for group in range(len(table)):
            store(inner.highest[group], LATER, highest_after(outer, group, batch))
            within_reach = plus(load(outer.highest[group], batch), filled(table, SLOTS))
            inner.is_watched[group] = any_bit(minus(within_reach, filled(table, settings.N - 1)))
        enter(inner, table, in_batch, zero, next_use, first, zero)

        for time in range(first, min(first + SLOTS, len(updates))):
            slot = time - first
            fetch_example(features, updates, time + 1)
            catch_up(inner, table, slot)
            present = inner.features[inner.begin[slot] : inner.end[slot]]
            _fire(work, present, slot, settings.N, scratch.fired)
            weights, label = bank.weights[updates[time, OUTPUT]], updates[time, LABEL] == 1
            if choose_feedback(settings, weights, label, active, draw(key, updates[time, PLACE]), scratch):
                for lane in range(len(clauses)):
                    for kind in range(NONE):
                        work.given[kind, lane] = is_given = scratch.feedback[clauses[lane]] == kind
                        bank.events[clauses[lane], kind] += is_given
                _take_steps(work, present, slot, settings.boost, top, has_outsiders)
            first_use, example = work.uses_before[time], features[updates[time, BEGIN] : updates[time, END]]
            for at in range(len(example)):
                next_use[uint64(example[at])] = work.later_uses[uint64(first_use + at)]
            enter(inner, table, present, slot + 1, next_use, first, zero)

        catch_up(inner, table, later)
        for group in range(len(table)):
            pass_slot(outer, group, batch, load_drifts(inner.drifts[group], zero), boolean(False))
        enter(outer, table, in_batch, batch + 1, next_use, zero, batch_bits)
    catch_up(outer, table, later)


@kernel(nogil=True, _nrt=False)
def _turn(states: np.ndarray, clauses: np.ndarray, table: np.ndarray, tiles: np.ndarray, back: bool) -> None:
    """Copy the automata of `clauses` into the table, or `back` from it, a square tile at a time.

    Zipping a tile's upper rows with its lower ones, log₂(lanes) times over, transposes it.
    """
    groups, features, _, lanes = table.shape
    for group in range(groups):
        members = clauses[group * lanes : (group + 1) * lanes]
        for stretch in range(features // lanes):
            for half in range(2):
                tile, spare, first = tiles[0], tiles[1], 2 * stretch * lanes + half
                for row in range(lanes):
                    if back:
                        store(tile, row, load(table[group], first + 2 * row))
                    else:  # the lanes that are left over stay at 0
                        is_member = row < len(members)
                        store(tile, row, load(states[members[row], half], stretch) if is_member else filled(tile, 0))
                for _round in range(lowest_bit(lanes)):
                    for row in range(lanes // 2):
                        upper, lower = load(tile, row), load(tile, row + lanes // 2)
                        store(spare, 2 * row, zip_first(upper, lower))
                        store(spare, 2 * row + 1, zip_second(upper, lower))
                    tile, spare = spare, tile
                for row in range(len(members) if back else lanes):
                    if back:
                        store(states[members[row], half], stretch, load(tile, row))
                    else:
                        store(table[group], first + 2 * row, load(tile, row))


def _work(table: np.ndarray, clauses: np.ndarray, negations: bool, features: int, updates: np.ndarray) -> _Work:
    lengths = np.zeros(_UPDATES_AT_ONCE + 1, np.int64)
    lengths[1 : len(updates) + 1] = updates[:, END] - updates[:, BEGIN]
    uses_before, lanes = lengths.cumsum(), len(table) * table.shape[-1]
    return _Work(
        table=table,
        clauses=clauses,
        negations=negations,
        every_feature=np.arange(features, dtype=np.uint32),
        outer=Calendar.empty(uses_before[-1], table),
        inner=Calendar.empty(np.diff(uses_before[::SLOTS]).max(), table),
        uses_before=uses_before,
        next_use=np.full(features, _UPDATES_AT_ONCE, np.uint16),
        later_uses=np.empty(uses_before[-1], np.uint16),
        blocking=aligned_zeros((lanes,), table.dtype),
        given=aligned_zeros((NONE, lanes), table.dtype),
    )


def train_deferring(
    bank: Bank,
    settings: Hyperparameters,
    feature_count: int,
    features: np.ndarray,
    updates: np.ndarray,
    active: np.ndarray,
    key: int,
) -> None:
    """`updates.train_on_examples` at s = 1 with no literal budget, for a bank whose halves are usable as wholes."""
    clauses, dtype = np.flatnonzero(active).astype(np.uint32), bank.states.dtype
    lanes = VECTOR_BYTES // dtype.itemsize
    table = aligned_zeros((math.ceil(len(clauses) / lanes), bank.states.shape[-1], 2, lanes), dtype)
    tiles, scratch = aligned_zeros((2, lanes, lanes), dtype), Scratch.for_bank(bank)
    _turn(bank.states, clauses, table, tiles, False)
    for begin in range(0, len(updates), _UPDATES_AT_ONCE):
        some = updates[begin : begin + _UPDATES_AT_ONCE]
        work = _work(table, clauses, bool(bank.usable[NEGATED].any()), feature_count, some)
        _train(work, bank, settings, features, some, active, key, scratch)
    _turn(bank.states, clauses, table, tiles, True)
    refresh_included(bank, clauses, settings.N)


def deferring_cost(clauses: int, features: int, n: int, length: float, updates: float) -> float:
    """The cost of an update, if there are `updates` of them on examples of this mean `length`.

    It is given as the size in bytes of a bank that `updates.py` would update in that time. The numbers are measured,
    and rounded up: this kernel takes longer to compile, so it has to be clearly the faster.
    """
    vectors_per_feature = 2 * math.ceil(clauses * state_type(n).itemsize / VECTOR_BYTES)
    turning = 250 * state_bytes(clauses, features, n) / updates
    return 50 * (length + 30) * vectors_per_feature * VECTOR_BYTES + turning
