"""Repair by simulated annealing: a change that adds d bits to the description is kept with the chance 2^(-d / heat)."""

import math
from typing import NamedTuple

import numpy as np

from engines.fsm.rewriting import moves
from engines.fsm.rewriting.cells import (
    LONGEST_TEMPLATE,
    POOL_SIZE,
    TARGET,
    WRITES,
    TemplatePool,
    Walk,
    as_int,
    drafted,
    edits,
    empty_pool,
    mark_of,
    room_to_walk,
    walk,
)
from engines.fsm.rewriting.description_length import BitPrices, Tally, machine_bits
from engines.fsm.rewriting.pairs import Pairs
from engines.fsm.rewriting.table import RewritingTable
from engines.runtime.compiling import kernel, kernel_part

MOST_STATES = 64
_COLD = 0.4  # bits
_HOPELESS = 3  # wrong pairs more than a change can afford, at which the rest are not looked at
_PER_TRIAL = 60  # the work of making a change, where walking one symbol is 1


class Repaired(NamedTuple):
    """A machine, and what its description takes."""

    table: RewritingTable
    machine_bits: float
    errors: int  # wrong pairs
    edits: int  # in all of those

    @property
    def states(self) -> int:
        return len(self.table.targets)

    def bits(self, prices: BitPrices) -> float:
        """Of the machine and its mistakes together."""
        return self.machine_bits + prices.wrong_pair * self.errors + prices.edit * self.edits


@kernel_part
def _reach(cells: np.ndarray, states: int, alive: np.ndarray, place: np.ndarray) -> int:
    """List the states that can be reached in `alive`, with each one's `place` there or -1. Returns how many."""
    for state in range(states):
        place[state] = -1
    alive[0], place[0], count, done = 0, 0, 1, 0
    while done < count:
        for x in range(cells.shape[2] - 1):
            target = cells[TARGET, alive[done], x]
            if place[target] < 0:
                alive[count], place[target] = target, count
                count += 1
        done += 1
    return count


@kernel(nogil=True)
def _copy(source: np.ndarray, copy: np.ndarray, states: int) -> None:
    for layer in range(2):
        for state in range(states):
            for x in range(source.shape[2]):
                copy[layer, state, x] = source[layer, state, x]


@kernel_part
def _changed(cells: np.ndarray, trial: np.ndarray, states: int) -> int:
    """The marks of the cells that differ."""
    marks = 0
    for state in range(states):
        for x in range(cells.shape[2]):
            if cells[TARGET, state, x] != trial[TARGET, state, x] or cells[WRITES, state, x] != trial[WRITES, state, x]:
                marks |= mark_of(state, x)
    return marks


@kernel(nogil=True)
def _rescore(
    cells: np.ndarray,
    pool: TemplatePool,
    pairs: Pairs,
    way: Walk,
    prices: BitPrices,
    scores: np.ndarray,
    changed: int,
    most: float,
) -> tuple[float, int]:
    """Walk the pairs that may pass through a `changed` cell. Returns the bits that their mistakes add, and the work.

    `scores[0]` has each pair's edits and marks so far, and `scores[1]` gets the new ones. It gives up past `most` bits.
    """
    added, work = 0.0, 0
    for p in range(scores.shape[1]):
        before = count = scores[0, p, 0]
        marks = scores[0, p, 1]
        if marks & changed:
            length, marks = walk(cells, pool, pairs, p, way)
            count = edits(pairs, p, way, length)
            work += 4 + pairs.x_starts[p + 1] - pairs.x_starts[p] + count * count
            added += prices.edit * (count - before) + prices.wrong_pair * (min(count, 1) - min(before, 1))
            if added > most:
                return math.inf, work + p // 4
        scores[1, p, 0], scores[1, p, 1] = count, marks
    return added, work + scores.shape[1] // 4


@kernel(nogil=True)
def _anneal(
    best: np.ndarray,
    states: int,
    pool: TemplatePool,
    pairs: Pairs,
    way: Walk,
    tally: Tally,
    prices: BitPrices,
    heat: float,
    budget: int,
    seed: int,
) -> tuple[int, float, int, int]:
    """Cool from `heat` while the budget of work lasts. `best` comes in as the start, and goes out as the best one seen.

    Returns its states, its own bits, its wrong pairs and their edits.
    """
    np.random.seed(seed)
    cells, trial, count = best.copy(), best.copy(), len(pairs.x_starts) - 1
    alive, place, wrong = (
        np.zeros(best.shape[1], np.int64),
        np.zeros(best.shape[1], np.int64),
        np.zeros(count, np.int64),
    )
    scores = np.zeros((2, count, 2), np.int64)
    for p in range(count):
        scores[0, p, 1] = 1
    every_cell, slack = as_int(-1), _HOPELESS * (prices.wrong_pair + 2 * prices.edit)
    size, changed, own_bits, shortest, errors, work = states, every_cell, math.inf, math.inf, 0, 0
    result = (states, 0.0, 0, 0)
    while True:  # the first trial is the start itself
        reached = _reach(trial, size, alive, place)
        bits = machine_bits(trial, alive, reached, pool, pairs.copy, prices, tally)
        allowed = own_bits - bits - heat * (_COLD / heat) ** (work / (budget + 1)) * math.log2(1 - np.random.random())
        added, spent = math.inf, 0
        if errors or allowed >= 0:
            added, spent = _rescore(trial, pool, pairs, way, prices, scores, changed, max(allowed, 0.0) + slack)
        work += spent + 2 * size * best.shape[2]
        if added <= allowed:
            if reached < size:
                for at in range(reached):
                    for x in range(best.shape[2]):
                        cells[TARGET, at, x] = max(place[trial[TARGET, alive[at], x]], 0)
                        cells[WRITES, at, x] = trial[WRITES, alive[at], x]
                _rescore(cells, pool, pairs, way, prices, scores, every_cell, math.inf)  # for the new marks
            else:
                _copy(trial, cells, size)
            states, own_bits, errors, all_edits = reached, bits, 0, 0
            for p in range(count):
                scores[0, p, 0], scores[0, p, 1] = scores[1, p, 0], scores[1, p, 1]
                if scores[0, p, 0]:
                    wrong[errors] = p
                    errors, all_edits = errors + 1, all_edits + scores[0, p, 0]
            total = bits + prices.wrong_pair * errors + prices.edit * all_edits
            if total < shortest:
                shortest, result = total, (states, bits, errors, all_edits)
                _copy(cells, best, states)
        changed = 0
        while not changed:
            work += _PER_TRIAL
            if work > budget:
                return result
            _copy(cells, trial, states)
            size = states
            if np.random.random() < (0.6 if errors else 0.2):
                p = wrong[np.random.randint(0, errors)] if errors else np.random.randint(0, count)
                size = moves.mend(trial, states, pool, pairs, p, way)
            else:
                moves.tidy(trial, states, pool, pairs.copy)
            changed = _changed(cells, trial, states)


@kernel(nogil=True)
def _pack(targets: np.ndarray, writes: np.ndarray, nothing: int, pool: TemplatePool, cells: np.ndarray) -> None:
    for state in range(len(targets)):
        for x in range(targets.shape[1]):
            length = 0
            for slot in range(writes.shape[2]):
                if writes[state, x, slot] != nothing:
                    pool.draft[length] = writes[state, x, slot]
                    length += 1
            cells[TARGET, state, x], cells[WRITES, state, x] = targets[state, x], drafted(pool, length)


def anneal(
    table: RewritingTable,
    pairs: Pairs,
    prices: BitPrices,
    most_states: int,
    budget: int = 0,
    heat: float = _COLD,
    seed: int = 0,
) -> Repaired:
    """The machine with the shortest description that was met. Without a budget, that is the same one, measured."""
    room, width, nothing = max(min(most_states, MOST_STATES), len(table.targets)), pairs.end + 1, pairs.copy + 1
    pool, cells = empty_pool(), np.zeros((2, room, width), np.int64)
    _pack(np.ascontiguousarray(table.targets), np.ascontiguousarray(table.writes), nothing, pool, cells)
    defaults, rules = np.zeros(room, np.int32), np.zeros(width, np.int32)
    alone, heeding, lead = np.zeros((3, room))
    tally = Tally(np.zeros(POOL_SIZE), alone, heeding, lead, defaults, rules, *np.zeros((2, room, width)))
    states, bits, errors, all_edits = _anneal(
        cells, len(table.targets), pool, pairs, room_to_walk(pairs), tally, prices, float(heat), int(budget), seed
    )
    targets, templates = cells[:, :states]
    is_filled = np.arange(LONGEST_TEMPLATE) < pool.lengths[templates][..., None]
    writes = np.where(is_filled, pool.symbols[templates], nothing)[..., : pool.lengths[templates].max()]
    return Repaired(RewritingTable(targets.astype(np.int32), writes.astype(np.int32)), bits, errors, all_edits)
