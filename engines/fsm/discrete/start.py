"""A sketch as the start of a run: its tables of numbers, softening them, and the way back to its names."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from engines.errors import InputError
from engines.fsm.discrete.tape import Tape, traversed
from engines.fsm.model.machine import Machine, Transition, with_spare_states
from engines.fsm.model.sketch import Sketch
from engines.fsm.model.traces import Traces
from engines.wording import quoted

# A logit this far ahead has probability exactly 1 in floating point, so its row's gradient is exactly 0.
_CERTAIN = 1e4


class Tables(NamedTuple):
    """A machine whose states are numbered as the sketch's, with any spare ones last. -1 marks what is not given."""

    targets: Int[np.ndarray, "state input"]
    outputs: Int[np.ndarray, "state input"]


class NamedMachine(NamedTuple):
    """A machine under the sketch's names."""

    machine: Machine
    errors: int
    order: list[int]  # the numbers of its states, and then of those that it leaves out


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


@dataclass(frozen=True, eq=False)
class Start:
    """A state's own output is that of its `end` input, as on a `Tape`."""

    sketch: Sketch
    traces: Traces
    drawn: Tables
    locked: Bool[np.ndarray, "state input"]

    @classmethod
    def of(cls, sketch: Sketch, traces: Traces, tape: Tape, states: int) -> "Start":
        """With room for `states` states. Symbols that no example has are left out."""
        machine = sketch.machine
        number = {state: index for index, state in enumerate(machine.states)}
        written: dict[str | None, int] = {symbol: index for index, symbol in enumerate(traces.outputs)}
        targets, outputs = np.full((2, states, tape.inputs), -1, np.int32)
        locked = np.zeros(targets.shape, bool)
        for source, symbol, output, target in machine.transitions:
            if symbol in traces.inputs:
                cell = number[source], traces.inputs.index(symbol)
                targets[cell], outputs[cell] = number[target], written.get(output, -1)
                locked[cell] = (source, symbol) in sketch.locked
        for state, output in machine.output_of.items():
            outputs[number[state], tape.end] = written.get(output, -1)
        return cls(sketch, traces, Tables(targets, outputs), locked)

    @property
    def size(self) -> int:
        """How many states were drawn."""
        return len(self.sketch.machine.states)

    def soften(self, logits: list[np.ndarray], head_start: float, spare_states: int, lazy_bias: float) -> None:
        """Give each drawn choice a head start in one restart's logits. Locks and the start state become certain."""
        T, R, s0 = logits
        states, symbols = np.nonzero(self.drawn.targets >= 0)
        T[symbols, states, states] -= lazy_bias  # the drawing takes its place
        for table, choices in ((T, self.drawn.targets), (R, self.drawn.outputs)):
            states, symbols = np.nonzero(choices >= 0)
            is_locked = self.locked[states, symbols]
            table[symbols, states, choices[states, symbols]] += np.where(is_locked, _CERTAIN, head_start)
        T[:, :, self.size + spare_states :] -= _CERTAIN
        s0[0] += _CERTAIN

    def named(self, tables: Tables, tape: Tape) -> NamedMachine:
        """What the tape takes of `tables`. Where no example goes, the drawing stays as it was."""
        table, visited = traversed(tables.targets, tables.outputs, 0, tape)
        targets, outputs = self.drawn.targets.copy(), self.drawn.outputs.copy()
        counts = np.zeros_like(targets)
        targets[visited] = np.where(table.targets >= 0, visited[table.targets], targets[visited])
        outputs[visited] = np.where(table.outputs >= 0, table.outputs, outputs[visited])
        counts[visited] = table.counts

        kept = self._reachable(targets)
        drawn_states, inputs = self.sketch.machine.states, self.traces.inputs
        added = [state for state in kept if state >= self.size]
        all_names = with_spare_states(drawn_states, self.size + len(added))
        names = dict(zip([*range(self.size), *added], all_names, strict=True))
        written = (*self.traces.outputs, None)  # so that -1 is None
        cells = [(state, x) for state in kept for x in range(len(inputs)) if targets[state, x] >= 0]
        machine = Machine(
            tuple(names[state] for state in kept),
            tuple(
                Transition(names[state], inputs[x], written[outputs[state, x]], names[targets[state, x]])
                for state, x in cells
            ),
            tuple(int(counts[cell]) for cell in cells),
            self.traces.kind,
            tuple(written[y] for y in outputs[kept, len(inputs) :].ravel()),
        )
        return NamedMachine(machine, table.errors, kept + [state for state in range(len(targets)) if state not in kept])

    def _reachable(self, targets: np.ndarray) -> list[int]:
        """From the start, or from a state with a locked transition."""
        found = sorted({0, *np.nonzero(self.locked)[0].tolist()})
        for state in found:
            found += {target for target in targets[state].tolist() if target >= 0} - set(found)
        return sorted(found)
