"""Traces as numbers, end to end on one tape, and the way back from number tables to a `Machine`."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int

from engines.fsm.machine import Machine, Transition, state_name
from engines.fsm.traces import Traces

_SHORT = 64  # symbols that Python walks in a fraction of a millisecond


class Tape(NamedTuple):
    """Each trace is preceded by a reset: the extra input numbered `inputs`, which has no output."""

    x: Int[np.ndarray, " time"]
    y: Int[np.ndarray, " time"]
    inputs: int
    outputs: int

    @property
    def resets(self) -> np.ndarray:
        return np.flatnonzero(self.x == self.inputs)

    @property
    def symbols(self) -> int:
        return len(self.x) - len(self.resets)

    def part(self, positions: slice | np.ndarray) -> "Tape":
        return self._replace(x=self.x[positions], y=self.y[positions])

    def prefixes(self, length: int) -> "Tape":
        """Every trace cut to its first `length` symbols."""
        positions = np.arange(len(self.x))
        return self.part(positions - np.maximum.accumulate(positions * (self.x == self.inputs)) <= length)


def encode(traces: Traces) -> Tape:
    inputs = {symbol: number for number, symbol in enumerate(traces.inputs)}
    outputs = {symbol: number for number, symbol in enumerate(traces.outputs)}
    x: list[int] = []
    y: list[int] = []
    for given, expected in traces.pairs:
        x += [len(inputs), *map(inputs.__getitem__, given)]
        y += [0, *map(outputs.__getitem__, expected)]
    return Tape(np.array(x, np.int32), np.array(y, np.int32), len(inputs), len(outputs))


class Table(NamedTuple):
    """A discrete machine as numbers. State 0 starts, and -1 marks an undefined transition."""

    targets: Int[np.ndarray, "state input"]
    outputs: Int[np.ndarray, "state input"]
    errors: int

    @property
    def key(self) -> bytes:
        return self.targets.tobytes() + self.outputs.tobytes()

    def machine(self, traces: Traces) -> Machine:
        edges = (
            Transition(
                state_name(state),
                traces.inputs[symbol],
                traces.outputs[self.outputs[state, symbol]],
                state_name(self.targets[state, symbol]),
            )
            for state, symbol in np.argwhere(self.targets >= 0).tolist()
        )
        return Machine(tuple(map(state_name, range(len(self.targets)))), tuple(edges))


def _walk(
    targets: np.ndarray, outputs: np.ndarray, start: int, x: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int, np.ndarray]:
    renamed, order = np.full(len(targets), -1, np.int32), np.zeros(len(targets), np.int32)
    kept_targets, kept_outputs = np.full(targets.shape, -1, np.int32), np.full(targets.shape, -1, np.int32)
    renamed[start], order[0] = 0, start
    state, used, errors = start, 1, 0
    for t in range(len(x)):
        if x[t] == targets.shape[1]:
            state = start
            continue
        target = targets[state, x[t]]
        if renamed[target] < 0:
            renamed[target], order[used] = used, target
            used += 1
        kept_targets[renamed[state], x[t]] = renamed[target]
        kept_outputs[renamed[state], x[t]] = outputs[state, x[t]]
        errors += outputs[state, x[t]] != y[t]
        state = target
    return kept_targets[:used], kept_outputs[:used], errors, order[:used]


@cache
def _compiled_walk() -> Callable[..., Any]:
    from numba import njit

    return njit(cache=True, nogil=True)(_walk)


def traversed(
    targets: np.ndarray, outputs: np.ndarray, start: int, tape: Tape, often: bool = True
) -> tuple[Table, np.ndarray]:
    """What the tape traverses, renamed by first visit; and the old names.

    Unless it is asked `often`, a short tape is not worth the half second that Numba takes to load.
    """
    walk = _compiled_walk() if often or len(tape.x) > _SHORT else _walk
    kept_targets, kept_outputs, errors, order = walk(targets, outputs, start, tape.x, tape.y)
    return Table(kept_targets, kept_outputs, int(errors)), order


def decode(logits: Sequence[np.ndarray], tape: Tape, often: bool = True) -> tuple[Table, np.ndarray]:
    """The argmax machine, and all soft states in order of first visit with the unvisited last."""
    T, R, s0 = logits
    targets, outputs = (np.array(table.argmax(-1).T, np.int32, order="C") for table in (T, R))
    table, order = traversed(targets, outputs, int(s0.argmax()), tape, often)
    unvisited = np.ones(len(s0), bool)
    unvisited[order] = False
    return table, np.concatenate([order, np.flatnonzero(unvisited)])
