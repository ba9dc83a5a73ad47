"""Traces as numbers, end to end on one tape, and the way back from number tables to a `Machine`."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int

from engines.fsm.model.kinds import Answer, Symbols
from engines.fsm.model.machine import Machine, Transition, state_name
from engines.fsm.model.traces import Traces

_MOST_BATCHES = 1024
_SHORT = 64  # symbols that Python walks in a fraction of a millisecond


class Tape(NamedTuple):
    """Each trace is preceded by a reset: the extra input numbered `inputs`. `y` is -1 where no output is known.

    A labelled string is followed by one more input, `end`, whose output is the label. So a state's output
    is that of its `end` transition, and everything that learns Mealy machines learns the other kinds too.
    """

    x: Int[np.ndarray, " time"]
    y: Int[np.ndarray, " time"]
    inputs: int
    outputs: int
    end: int  # the last of the inputs, or -1 for a Mealy machine

    @property
    def resets(self) -> np.ndarray:
        return np.flatnonzero(self.x == self.inputs)

    @property
    def answered(self) -> int:
        """How many outputs are known."""
        return int(np.count_nonzero(self.y >= 0))

    def part(self, positions: slice | np.ndarray) -> "Tape":
        return self._replace(x=self.x[positions], y=self.y[positions])

    def earliest(self, length: int) -> "Tape":
        """Each trace up to its last known output within `length` symbols, or within as many as leave one."""
        positions = np.arange(len(self.x))
        trace = np.cumsum(self.x == self.inputs) - 1
        depth = positions - self.resets[trace]
        wanted = (self.y >= 0) & (depth <= max(length, depth[self.y >= 0].min()))
        last_wanted = np.maximum.reduceat(np.where(wanted, positions, -1), self.resets)
        return self.part(positions <= last_wanted[trace])


def encode(traces: Traces) -> Tape:
    """Each symbol becomes its place in the sorted alphabet: 01 → 10 gives x = [2, 0, 1] and y = [-1, 1, 0]."""
    inputs = {symbol: number for number, symbol in enumerate(traces.inputs)}
    outputs = {None: -1} | {symbol: number for number, symbol in enumerate(traces.outputs)}
    ending = [len(inputs)] if traces.kind.outputs_on_states else []
    reset = len(inputs) + len(ending)
    x: list[int] = []
    y: list[int] = []
    for given, expected in traces.pairs:
        x += [reset, *map(inputs.__getitem__, given), *ending]
        y += [-1] * (len(x) - len(y) - len(expected))
        y += map(outputs.__getitem__, expected)
    return Tape(np.array(x, np.int32), np.array(y, np.int32), reset, len(traces.outputs), max(ending, default=-1))


class TransitionTable(NamedTuple):
    """A discrete machine as numbers. State 0 starts, and -1 marks an undefined target or an unknown output."""

    targets: Int[np.ndarray, "state input"]
    outputs: Int[np.ndarray, "state input"]
    counts: Int[np.ndarray, "state input"]  # how often the tape takes each transition
    errors: int

    @property
    def key(self) -> bytes:
        """Equal for equal machines."""
        return self.targets.tobytes() + self.outputs.tobytes()

    def machine(self, traces: Traces, names: Mapping[int, str] | None = None) -> Machine:
        """The same with the traces' symbols. It has the states in `names`, or else all of them under letters."""
        names = names or {state: state_name(state) for state in range(len(self.targets))}
        written, inputs = (*traces.outputs, None), len(traces.inputs)  # so that -1 is None
        cells = [(state, x) for state, x in np.argwhere(self.targets[:, :inputs] >= 0).tolist() if state in names]
        transitions = tuple(
            Transition(names[state], traces.inputs[x], written[self.outputs[state, x]], names[self.targets[state, x]])
            for state, x in cells
        )
        counts = tuple(int(self.counts[state, x]) for state, x in cells)
        state_outputs = tuple(written[y] for y in self.outputs[list(names), inputs:].ravel())
        return Machine(tuple(names.values()), transitions, counts, traces.kind, state_outputs)

    def answer(self, symbols: Symbols, traces: Traces) -> Answer:
        """As `self.machine(traces).answer(symbols)`, but only the transitions on the way are named."""
        on_the_way, state = np.full_like(self.targets, -1), 0
        for x in map(traces.inputs.index, symbols):
            on_the_way[state, x] = self.targets[state, x]
            if (state := self.targets[state, x]) < 0:
                break
        return self._replace(targets=on_the_way).machine(traces).answer(symbols)

    def states_along(self, tape: Tape) -> Int[np.ndarray, " time"]:
        """The state in which each symbol is read. The tape must take defined transitions only."""
        rows = [[*targets, 0] for targets in self.targets.tolist()]  # a reset leads to state 0
        return np.array(list(accumulate(tape.x[:-1].tolist(), lambda state, x: rows[state][x], initial=0)))

    def replayed(self, tape: Tape) -> Tape:
        """The tape with this machine's outputs in place of the recorded ones."""
        with_reset = np.pad(self.outputs, ((0, 0), (0, 1)))
        return tape._replace(y=np.where(tape.y < 0, tape.y, with_reset[self.states_along(tape), tape.x]))


def numbered(machine: Machine, traces: Traces, tape: Tape) -> TransitionTable:
    """A machine as numbers, before any tape has run through it. Symbols that no example has are left out."""
    number = {state: index for index, state in enumerate(machine.states)}
    targets, outputs = np.full((2, len(number), tape.inputs), -1, np.int32)
    written: dict[str | None, int] = {symbol: index for index, symbol in enumerate(traces.outputs)}
    for source, symbol, output, target in machine.transitions:
        if symbol in traces.inputs:
            cell = number[source], traces.inputs.index(symbol)
            targets[cell], outputs[cell] = number[target], written.get(output, -1)
    for state, output in machine.output_of.items():
        outputs[number[state], tape.end] = written.get(output, -1)
    return TransitionTable(targets, outputs, np.zeros_like(targets), 0)


def to_table(machine: Machine, traces: Traces, tape: Tape) -> TransitionTable:
    """A machine that was learned from `traces`, as numbers again."""
    table = numbered(machine, traces, tape)
    return traversed(table.targets, table.outputs, 0, tape)[0]


def _walk(targets: np.ndarray, outputs: np.ndarray, start: int, tape: Tape) -> tuple[TransitionTable, np.ndarray]:
    new_name, old_name = np.full(len(targets), -1, np.int32), np.zeros(len(targets), np.int32)
    kept_targets, kept_outputs = np.full(targets.shape, -1, np.int32), np.full(targets.shape, -1, np.int32)
    counts = np.zeros(targets.shape, np.int32)
    new_name[start], old_name[0] = 0, start
    state, used, errors = start, 1, 0
    for t, symbol in enumerate(tape.x):
        if symbol == tape.inputs:
            state = start
            continue
        target = state if symbol == tape.end else targets[state, symbol]
        if new_name[target] < 0:
            new_name[target], old_name[used] = used, target
            used += 1
        kept_targets[new_name[state], symbol] = new_name[target]
        counts[new_name[state], symbol] += 1
        if tape.y[t] >= 0:
            kept_outputs[new_name[state], symbol] = outputs[state, symbol]
            errors += 1 if outputs[state, symbol] != tape.y[t] else 0
        state = target
    return TransitionTable(kept_targets[:used], kept_outputs[:used], counts[:used], errors), old_name[:used]


@cache
def _compiled_walk() -> Callable[..., Any]:
    from engines.runtime.compiling import kernel

    return kernel(nogil=True)(_walk)


def traversed(
    targets: np.ndarray, outputs: np.ndarray, start: int, tape: Tape, often: bool = True
) -> tuple[TransitionTable, np.ndarray]:
    """What the tape traverses, renamed by first visit; and the old names.

    Unless it is asked `often`, a short tape is not worth the half second that Numba takes to load.
    """
    walk = _compiled_walk() if often or len(tape.x) > _SHORT else _walk
    return walk(targets, outputs, start, tape)


def _likeliest(logits: Sequence[Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The argmax of T, R and s0: targets and outputs by state and input, and the start. Restarts may come first."""
    T, R, s0 = logits
    targets, outputs = (np.array(table.argmax(-1).swapaxes(-1, -2), np.int32, order="C") for table in (T, R))
    return targets, outputs, s0.argmax(-1)


def decode(logits: Sequence[Any], tape: Tape, often: bool = True) -> tuple[TransitionTable, np.ndarray]:
    """The argmax machine, and the soft state that each of its states was."""
    targets, outputs, start = _likeliest(logits)
    return traversed(targets, outputs, int(start), tape, often)


def decode_each(logits: Sequence[Any], tape: Tape) -> list[TransitionTable]:
    """The argmax machine of each restart. Restarts lie along the first axis."""
    targets, outputs, starts = _likeliest(logits)
    return [traversed(*restart, tape, len(starts) > 1)[0] for restart in zip(targets, outputs, starts, strict=True)]


def batches(tape: Tape, size: int, seed: int) -> list[Tape]:
    """Whole traces, shuffled into tapes of about `size` symbols."""
    traces = np.split(np.arange(len(tape.x)), tape.resets[1:])
    groups: list[list[np.ndarray]] = [[]]
    for index in np.random.default_rng(seed).permutation(len(traces)):
        if sum(map(len, groups[-1])) >= size:
            groups.append([])
        groups[-1].append(traces[index])
    return [tape.part(np.concatenate(group)) for group in groups[:_MOST_BATCHES]]


def by_majority(tape: Tape) -> Tape:
    """The tape without contradictions: where traces begin with the same inputs, all get the commonest output."""
    children: dict[tuple[int, int], int] = {}  # the prefix tree; node 0 is the empty input
    nodes, node = [], 0
    for symbol in tape.x.tolist():
        node = 0 if symbol == tape.inputs else children.setdefault((node, symbol), len(children) + 1)
        nodes.append(node)
    node_at, known = np.array(nodes), tape.y >= 0
    seen, times = np.unique(node_at[known] * tape.outputs + tape.y[known], return_counts=True)
    node_seen, output_seen = np.divmod(seen[np.argsort(times, kind="stable")], tape.outputs)
    commonest = np.zeros(len(children) + 1, np.int32)
    commonest[node_seen] = output_seen  # the commonest is written last
    return tape._replace(y=np.where(known, commonest[node_at], tape.y))
