"""Repair that leaves locked transitions alone, and changes a drawing only where that pays."""

import math
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from engines.fsm.discrete import climb
from engines.fsm.discrete.description_length import TRANSITION_BITS, doubt_bits, mistake_bits
from engines.fsm.discrete.repair import with_reset
from engines.fsm.discrete.start import Start, Tables
from engines.fsm.discrete.tape import Fit, Tape
from engines.stream import Progress

_EXACT_BITS = 1e5  # the price of a wrong symbol where the user says that there are none


@dataclass(frozen=True)
class Mender:
    """`mistakes` is the setting of that name."""

    start: Start
    tape: Tape
    mistakes: str

    def _counts(self, targets: np.ndarray) -> np.ndarray:
        """By state and input, how often each output should come. The last column is for unknown outputs."""
        _, counts = climb.count(with_reset(targets), self.tape)
        return counts.reshape(len(targets), self.tape.inputs + 1, -1)[:, :-1]

    def _best_outputs(self, counts: np.ndarray) -> np.ndarray:
        """The commonest for each transition. The drawn one wins a tie, and always wins if it is locked."""
        drawn = self.start.drawn.outputs
        is_drawn = drawn[..., None] == np.arange(self.tape.outputs)
        advantage = np.where(self.start.locked, len(self.tape.x), 0.5)
        return (counts[..., :-1] + is_drawn * advantage[..., None]).argmax(axis=-1).astype(np.int32)

    def _price(self, tables: Tables, counts: np.ndarray) -> float:
        drawn, taken = self.start.drawn, counts.sum(axis=-1) > 0
        redirected = (drawn.targets >= 0) & (tables.targets != drawn.targets)
        rewritten = (drawn.outputs >= 0) & (tables.outputs != drawn.outputs) & counts[..., :-1].any(axis=-1)
        changed = np.count_nonzero(taken & (redirected | rewritten))
        filled = np.count_nonzero(taken & (drawn.targets < 0))
        new_states = np.count_nonzero(taken[self.start.size :].any(axis=1))
        naming_a_transition = math.log2(max(int(taken.sum()), 2))
        drawing_bits = (changed + new_states) * naming_a_transition + (changed + filled) * TRANSITION_BITS

        right = np.take_along_axis(counts, tables.outputs[..., None], axis=-1).sum()
        errors = int(counts[..., :-1].sum() - right)
        if self.mistakes == "none":
            return drawing_bits + _EXACT_BITS * errors
        doubt = doubt_bits(Fit(0, 0, 0, errors), self.tape) if self.mistakes == "unknown" else 0
        return drawing_bits + mistake_bits(errors, self.tape) + doubt

    def bits(self, tables: Tables) -> float:
        """What it takes to describe the machine to someone who has the drawing, and to list its mistakes.

        A change or a new state must name its transition, and a transition that was left open is cheap to fill in.
        So a drawing that fits the examples costs nothing, and is left alone.
        """
        return self._price(tables, self._counts(tables.targets))

    def with_outputs(self, targets: np.ndarray) -> tuple[Tables, float]:
        """These transitions with the outputs that suit them best, and their `bits`."""
        counts = self._counts(targets)
        tables = Tables(targets, self._best_outputs(counts))
        return tables, self._price(tables, counts)

    def hill_climb(self, targets: np.ndarray) -> Generator[Progress, None, Tables]:
        """Redirect one unlocked transition at a time, until none pays."""
        best, shortest = self.with_outputs(targets)
        before = math.inf
        while shortest < before:
            before = shortest
            free = self._counts(best.targets).any(axis=-1) & ~self.start.locked
            for state, symbol in np.argwhere(free[:, : len(self.start.traces.inputs)]):
                for target in range(len(targets)):
                    moved = best.targets.copy()
                    moved[state, symbol] = target
                    tables, bits = self.with_outputs(moved)
                    if bits < shortest:
                        best, shortest = tables, bits
                yield Progress("Repairing around the locks")
        return best
