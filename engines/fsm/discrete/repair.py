"""Discrete repair of a decoded machine: redirect, merge and split while that lowers its cost and breaks no lock.

Tables are as in `climb.py`, and `moves.py` proposes the changes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from heapq import nsmallest
from threading import Condition
from typing import TypeAlias

import numpy as np
from cachetools import LRUCache, cachedmethod

from engines.fsm.discrete import climb, moves
from engines.fsm.discrete.description_length import TRANSITION_BITS, Cost, Fit
from engines.fsm.discrete.start import NO_START, Start
from engines.fsm.discrete.tape import Tape, TransitionTable, traversed
from engines.fsm.memory import REMEMBERED_BYTES

Propose: TypeAlias = Callable[[np.ndarray, Tape], Iterator[np.ndarray]]
Promise: TypeAlias = Callable[["Repair", np.ndarray], float]

_MOST_SWEEPS = 12


def with_reset(targets: np.ndarray) -> np.ndarray:
    """A `TransitionTable`'s targets as a table to repair. Undefined transitions stay where they are."""
    states = np.arange(len(targets))
    filled = np.where(targets < 0, states[:, None], targets)
    return np.column_stack([filled, np.zeros_like(states)]).astype(np.int32, order="C")


def _size(found: np.ndarray | list[np.ndarray]) -> int:
    """In bytes, roughly, with the table that it was found from."""
    return sum(2 * table.nbytes + 400 for table in (found if isinstance(found, list) else [found])) + 400


# Most restarts come to the same few tables, so a `Repair` does each piece of work on one only once.
_remembered = cachedmethod(
    lambda repair: repair._done,
    key=lambda _, targets, *details: (targets.tobytes(), *details),
    condition=lambda repair: repair._doing,
)


@dataclass(frozen=True)
class Repair:
    """Where the cost allows no mistakes, states are added until none is left or none can be fixed."""

    tape: Tape
    most_states: int
    cost: Cost = field(default_factory=Cost)
    start: Start = NO_START
    prefers_common_targets: bool = False  # those to which other states send the same input and output
    _done: LRUCache = field(init=False, default_factory=lambda: LRUCache(REMEMBERED_BYTES, _size))
    _doing: Condition = field(init=False, default_factory=Condition)
    _prices: dict[Fit, float] = field(init=False, default_factory=dict)

    def fit(self, targets: np.ndarray) -> Fit:
        return climb.measure(targets, self.tape, self.start.cells)

    def errors(self, targets: np.ndarray) -> int:
        return self.fit(targets).errors

    def bits(self, targets: np.ndarray) -> float:
        return self.price(self.fit(targets))

    def price(self, fit: Fit) -> float:
        if fit not in self._prices:
            self._prices[fit] = self.cost.bits(fit, self.tape)
        return self._prices[fit]

    def table(self, targets: np.ndarray) -> TransitionTable:
        """What the tape traverses, with the outputs that suit it best, and the rest of the drawing."""
        _, counts = climb.count(targets, self.tape)
        emits = climb.outputs(counts, self.start.cells).reshape(targets.shape)
        goes, writes = (np.array(part[:, :-1], np.int32, order="C") for part in (targets, emits))
        return self.start.completed(*traversed(goes, writes, int(targets[0, -1]), self.tape))[0]

    def hill_climb(self, targets: np.ndarray) -> np.ndarray:
        """Redirect one transition at a time until none pays, and drop the added states that are no longer visited."""
        targets, fit = targets.copy(), self.fit(targets)
        errors, charged = max(fit.errors, 1), 1 - self.cost.discount
        changed = fit._replace(changes=fit.changes + 1)
        prices = climb.Prices(
            transition=charged * TRANSITION_BITS,
            change=charged * (self.cost.machine(changed, self.tape) - self.cost.machine(fit, self.tape)),
            error=self.price(Fit(0, 0, 0, errors)) / errors,
        )
        for _ in range(_MOST_SWEEPS):
            if not climb.sweep(targets, self.tape, self.start.cells, prices, self.prefers_common_targets):
                break
        return with_reset(self.table(targets).targets)

    def _allows(self, move: np.ndarray) -> bool:
        return len(move) <= self.most_states and self.start.allows(move)

    @_remembered
    def _likeliest(self, targets: np.ndarray, propose: Propose, promise: Promise, effort: int) -> list[np.ndarray]:
        allowed = filter(self._allows, propose(targets, self.tape))
        return nsmallest(effort, allowed, key=lambda move: promise(self, move))

    def _paying_merge(self, targets: np.ndarray) -> np.ndarray | None:
        bits = self.bits(targets)
        harmless = filter(self._allows, moves.merges(targets, self.tape, most_clashes=climb.HOPELESS))
        return next((merged for merged in harmless if self.bits(merged) < bits), None)

    def _forced_split(self, targets: np.ndarray) -> np.ndarray | None:
        errors = self.errors(targets)
        splits = filter(self._allows, moves.deep_splits(targets, self.tape, self.most_states))
        return next((split for split in splits if self.errors(split) < errors), None)

    @_remembered
    def _shrink(self, targets: np.ndarray) -> np.ndarray:
        """Climb, make the merges that pay at once, and if there were any, climb again."""
        best = climbed = self.hill_climb(targets)
        while (merged := self._paying_merge(best)) is not None:
            best = with_reset(self.table(merged).targets)
        return best if best is climbed else self.hill_climb(best)

    def improve(self, targets: np.ndarray, effort: int) -> Iterator[np.ndarray]:
        """Yields the best table so far after each piece of work. `effort` is how many moves of a kind are climbed."""
        best = self.hill_climb(targets)
        while True:
            before = self.bits(best)
            for propose, promise in (
                (moves.merges, Repair.bits),
                (moves.memories, Repair.errors),
                (moves.splits, Repair.bits),
            ):
                yield best
                for move in self._likeliest(best, propose, promise, effort):
                    climbed = self._shrink(move)
                    if self.bits(climbed) < self.bits(best):
                        best = climbed
                        break
                    yield best
            if self.bits(best) < before:
                continue
            forced = self._forced_split(best) if self.cost.mistakes == "none" else None
            if forced is None:
                return
            best = min(self.hill_climb(forced), forced, key=self.bits)

    def ever_smaller(self, targets: np.ndarray, effort: int) -> Iterator[np.ndarray]:
        """Merge the two states that cost least to merge, again and again, down to one state."""
        while len(targets) > 1:
            likeliest = nsmallest(effort, moves.merges(targets, self.tape), key=self.bits)
            merged = (with_reset(self.table(move).targets) for move in likeliest)
            targets = min(map(self.hill_climb, merged), key=self.bits)
            yield targets
