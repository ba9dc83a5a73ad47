"""Discrete repair of a decoded machine: redirect, merge and split while its description gets shorter.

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
from engines.fsm.discrete.description_length import TRANSITION_BITS, description_length, machine_bits
from engines.fsm.discrete.tape import Fit, Tape, TransitionTable, traversed
from engines.fsm.memory import REMEMBERED_BYTES

Propose: TypeAlias = Callable[[np.ndarray, Tape], Iterator[np.ndarray]]
Promise: TypeAlias = Callable[["Repair", np.ndarray], float]

_EXACT_BITS = 1e5  # the price of a wrong symbol where none is allowed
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
    """With `exact`, a wrong symbol costs more than any machine, so the tape must not contradict itself."""

    tape: Tape
    most_states: int
    exact: bool = False
    discount: float = 0.0  # the share of the machine's bits that is not charged
    _done: LRUCache = field(init=False, default_factory=lambda: LRUCache(REMEMBERED_BYTES, _size))
    _doing: Condition = field(init=False, default_factory=Condition)
    _prices: dict[Fit, float] = field(init=False, default_factory=dict)

    def fit(self, targets: np.ndarray) -> Fit:
        return climb.measure(targets, self.tape)

    def errors(self, targets: np.ndarray) -> int:
        return self.fit(targets).errors

    def bits(self, targets: np.ndarray) -> float:
        fit = self.fit(targets)
        if fit not in self._prices:
            self._prices[fit] = self._price(fit)
        return self._prices[fit]

    def _price(self, fit: Fit) -> float:
        if self.exact:
            return machine_bits(fit, self.tape) + _EXACT_BITS * fit.errors
        return description_length(fit, self.tape) - self.discount * machine_bits(fit, self.tape)

    def table(self, targets: np.ndarray) -> TransitionTable:
        """What the tape traverses, with each transition's commonest output."""
        _, counts = climb.count(targets, self.tape)
        emits = climb.commonest_outputs(counts).reshape(targets.shape)
        goes, writes = (np.array(part[:, :-1], np.int32, order="C") for part in (targets, emits))
        return traversed(goes, writes, int(targets[0, -1]), self.tape)[0]

    def hill_climb(self, targets: np.ndarray, prefer_common_targets: bool = False) -> np.ndarray:
        """Redirect one transition at a time until none pays, and drop the states that are no longer visited."""
        targets = targets.copy()
        errors = max(self.errors(targets), 1)
        error_bits = self._price(Fit(0, 0, 0, errors)) / errors
        transition_bits = (1 - self.discount) * TRANSITION_BITS
        for _ in range(_MOST_SWEEPS):
            if not climb.sweep(targets, self.tape, transition_bits, error_bits, prefer_common_targets):
                break
        return with_reset(self.table(targets).targets)

    @_remembered
    def _likeliest(self, targets: np.ndarray, propose: Propose, promise: Promise, effort: int) -> list[np.ndarray]:
        allowed = (move for move in propose(targets, self.tape) if len(move) <= self.most_states)
        return nsmallest(effort, allowed, key=lambda move: promise(self, move))

    def _paying_merge(self, targets: np.ndarray) -> np.ndarray | None:
        bits = self.bits(targets)
        harmless = moves.merges(targets, self.tape, most_clashes=climb.HOPELESS)
        return next((merged for merged in harmless if self.bits(merged) < bits), None)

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
            forced = moves.forced_split(best, self.tape, self.most_states) if self.exact else None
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
