"""A sketch as the start of a run: its table and its locks as numbers, and the way back to its names.

Throughout a run the drawn states keep their numbers, and added ones come after them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from engines.errors import InputError
from engines.fsm.discrete.tape import Tape, TransitionTable, numbered
from engines.fsm.model.machine import with_spare_states
from engines.fsm.model.sketch import Sketch
from engines.fsm.model.traces import Traces
from engines.wording import quoted


def check_suits(sketch: Sketch, traces: Traces) -> None:
    """Refuse a sketch that these examples cannot train."""
    machine = sketch.machine
    if machine.kind != traces.kind:
        raise InputError(f"The start machine is {machine.kind.called}, but the examples are for {traces.kind.called}.")
    if machine.inputs and not set(machine.inputs) & set(traces.inputs):
        raise InputError(f"The start machine reads {quoted(machine.inputs[:5])}, which no example has.")
    for edge in (machine.table[cell] for cell in sorted(sketch.locked)):
        if edge.input not in traces.inputs or edge.output not in (*traces.outputs, None):
            raise InputError(
                f"The locked transition from {edge.source} on {edge.input!r} has a symbol that no training example "
                "has. Unlock it, or add an example."
            )


class DrawnCells(NamedTuple):
    """A start by cell, as `climb.py` reads it. The cells of added states lie past its end."""

    targets: Int[np.ndarray, " cell"]
    outputs: Int[np.ndarray, " cell"]
    locked: Bool[np.ndarray, " cell"]


@dataclass(frozen=True, eq=False)
class Start:
    """A run without a drawing has `NO_START`, which has no states."""

    names: tuple[str, ...]
    table: TransitionTable
    locked: Bool[np.ndarray, "state input"]

    @classmethod
    def of(cls, sketch: Sketch, traces: Traces, tape: Tape) -> "Start":
        check_suits(sketch, traces)
        names, table = sketch.machine.states, numbered(sketch.machine, traces, tape)
        locked = np.zeros(table.targets.shape, bool)
        for state, symbol in sketch.locked:
            locked[names.index(state), traces.inputs.index(symbol)] = True
        return cls(names, table, locked)

    @property
    def size(self) -> int:
        """How many states were drawn."""
        return len(self.names)

    @cached_property
    def cells(self) -> DrawnCells:
        reset = (0, 0), (0, 1)  # one more column
        targets, outputs = (np.pad(part, reset, constant_values=-1).ravel() for part in self.table[:2])
        return DrawnCells(targets, outputs, np.pad(self.locked, reset).ravel())

    def allows(self, targets: np.ndarray) -> bool:
        """Whether a table as in `climb.py` keeps the start state and the locks."""
        if not self.size:
            return True
        redirected = targets[: self.size, :-1] != self.table.targets
        return targets[0, -1] == 0 and not redirected[self.locked].any()

    def completed(self, taken: TransitionTable, numbers: np.ndarray) -> tuple[TransitionTable, np.ndarray]:
        """What `traversed` gives, with the drawn states back in their places, and as drawn where no example goes."""
        if not self.size:
            return taken, numbers
        is_added = numbers >= self.size
        places = np.where(is_added, self.size + np.cumsum(is_added) - 1, numbers)
        blank = np.full((np.count_nonzero(is_added), taken.targets.shape[1]), -1, np.int32)
        targets, outputs = np.vstack([self.table.targets, blank]), np.vstack([self.table.outputs, blank])
        counts = np.zeros_like(targets)
        targets[places] = np.where(taken.targets >= 0, places[taken.targets], targets[places])
        outputs[places] = np.where(taken.outputs >= 0, taken.outputs, outputs[places])
        counts[places] = taken.counts
        table = TransitionTable(targets, outputs, counts, taken.errors)
        return table, np.concatenate([np.arange(self.size), numbers[is_added]])

    def names_in(self, table: TransitionTable) -> dict[int, str]:
        """By number, the states that can be reached from the start or from a state with a locked transition."""
        found = sorted({0, *np.nonzero(self.locked)[0].tolist()})
        for state in found:
            found += set(table.targets[state].tolist()) - {-1, *found}
        names = with_spare_states(self.names, len(table.targets))
        return {state: names[state] for state in sorted(found)}


_NOTHING = np.empty((0, 0), np.int32)
NO_START = Start((), TransitionTable(_NOTHING, _NOTHING, _NOTHING, 0), _NOTHING.astype(bool))
