"""Hill climbing on a transition table. Each transition emits whatever it most often should.

A table here is `targets[state, input]` with one more column for the reset, which holds the start
state in every row. A cell is one (state, input) pair, numbered as in the flattened table.
"""

from typing import NamedTuple

import numpy as np

from engines.compiling import kernel
from engines.fsm.tape import Fit, Tape

_HOPELESS = 24  # net new errors after which a trial move is abandoned


@kernel(nogil=True)
def count(targets: np.ndarray, tape: Tape) -> tuple[np.ndarray, np.ndarray]:
    """The cell that each symbol goes through, and how often each cell should emit each output.

    A last column counts the times that a cell is taken with its output unknown.
    """
    flat, width = targets.reshape(-1), targets.shape[1]
    path = np.empty(len(tape.x), np.int32)
    counts = np.zeros((len(flat), tape.outputs + 1), np.int32)
    state = 0
    for t in range(len(tape.x)):
        path[t] = state * width + tape.x[t]
        counts[path[t], tape.y[t]] += tape.x[t] != tape.inputs
        state = flat[path[t]]
    return path, counts


@kernel(inline="always")
def _uses_and_errors(counts: np.ndarray, cell: int) -> tuple[int, int]:
    known, most = 0, 0
    for output in range(counts.shape[1] - 1):
        known += counts[cell, output]
        most = max(most, counts[cell, output])
    return known + counts[cell, -1], known - most


@kernel(nogil=True)
def commonest_outputs(counts: np.ndarray) -> np.ndarray:
    """What each cell emits; -1 if none of its outputs is known."""
    emits = np.full(len(counts), -1, np.int32)
    for cell in range(len(counts)):
        most = 0
        for output in range(counts.shape[1] - 1):
            if counts[cell, output] > most:
                emits[cell], most = output, counts[cell, output]
    return emits


@kernel(nogil=True)
def measure(targets: np.ndarray, tape: Tape) -> Fit:
    """How much of the table the tape uses, and how many of its symbols come out wrong."""
    _, counts = count(targets, tape)
    flat, width = targets.reshape(-1), targets.shape[1]
    visited, labelled = np.zeros(len(targets), np.bool_), np.zeros((width, tape.outputs), np.bool_)
    visited[targets[0, -1]] = True
    emits, transitions, errors = commonest_outputs(counts), 0, 0
    for cell in range(len(flat)):
        uses, wrong = _uses_and_errors(counts, cell)
        visited[flat[cell]] |= uses > 0 and cell % width != tape.end
        labelled[cell % width, emits[cell]] |= emits[cell] >= 0
        transitions += uses > 0
        errors += wrong
    ignored_repeats = 0
    for output in range(tape.outputs):
        times = counts[:, output].sum()
        if 2 * times > errors and not labelled[:, output].any():
            ignored_repeats = min(times - 1, 2)
    return Fit(visited.sum(), transitions, labelled.sum(), errors, ignored_repeats)


@kernel(inline="always")
def _cell_bits(counts: np.ndarray, cell: int, transition_bits: float, error_bits: float) -> float:
    uses, errors = _uses_and_errors(counts, cell)
    return transition_bits * (uses > 0) + error_bits * errors


class _Traffic(NamedTuple):
    """How the tape runs through a table."""

    path: np.ndarray  # the cell at each time
    counts: np.ndarray  # by cell and output
    emits: np.ndarray  # each cell's commonest output, or -1
    first_use: np.ndarray  # the first time that each cell is taken, or -1
    next_use: np.ndarray  # for each time, the next at which the same cell is taken, or -1
    affected: np.ndarray  # room for the cells that a trial changes
    marked: np.ndarray  # which are among those


@kernel(nogil=True)
def _traffic(targets: np.ndarray, tape: Tape) -> _Traffic:
    path, counts = count(targets, tape)
    emits = commonest_outputs(counts)
    first_use, next_use = np.full(len(counts), -1, np.int32), np.empty(len(path), np.int32)
    for t in range(len(path) - 1, -1, -1):
        next_use[t] = first_use[path[t]]
        first_use[path[t]] = t
    return _Traffic(path, counts, emits, first_use, next_use, np.empty_like(emits), np.zeros(len(emits), np.bool_))


@kernel(nogil=True)
def _target_bits(targets: np.ndarray, traffic: _Traffic, cell: int) -> np.ndarray:
    """Bits for each possible target: few where other states send the same input and output."""
    width = targets.shape[1]
    source, symbol = divmod(cell, width)
    weight = np.full(len(targets), 0.2)
    for other in range(len(targets)):
        sibling, target = other * width + symbol, targets[other, symbol]
        if other != source and traffic.first_use[sibling] >= 0:
            likeness = 1.0 if traffic.emits[sibling] == traffic.emits[cell] else 0.2
            weight[target] += likeness
            weight[source] += likeness * (target == other)
    return -np.log2(weight)


@kernel(inline="always")
def _detours(
    targets: np.ndarray, tape: Tape, traffic: _Traffic, cell: int, times: np.ndarray, cells: np.ndarray
) -> int:
    """Note in `times` and `cells` the symbols that take another cell now that `cell` has a new target.

    Only those from each use of the cell until the old path is met again need replaying.
    Returns how many there are, or -1 if the change is hopeless.
    """
    flat, width = targets.reshape(-1), targets.shape[1]
    path, emits = traffic.path, traffic.emits
    moved, new_errors, t = 0, 0, 0
    use = traffic.first_use[cell]
    while use >= 0:
        if use >= t:
            t, state = use + 1, flat[cell]
            while t < len(path) and tape.x[t] != tape.inputs and state * width + tape.x[t] != path[t]:
                taken = state * width + tape.x[t]
                if tape.y[t] >= 0:
                    new_errors += (emits[taken] >= 0 and emits[taken] != tape.y[t]) - (emits[path[t]] != tape.y[t])
                if new_errors >= _HOPELESS:
                    return -1
                times[moved], cells[moved] = t, taken
                moved += 1
                t, state = t + 1, flat[taken]
        use = traffic.next_use[use]
    return moved


@kernel(inline="always")
def _recount(tape: Tape, traffic: _Traffic, times: np.ndarray, cells: np.ndarray, sign: int) -> None:
    for index, t in enumerate(times):
        traffic.counts[traffic.path[t], tape.y[t]] -= sign
        traffic.counts[cells[index], tape.y[t]] += sign


@kernel(inline="always")
def _extra_bits(
    tape: Tape, traffic: _Traffic, times: np.ndarray, cells: np.ndarray, transition_bits: float, error_bits: float
) -> float:
    """How much longer the description gets if the symbols at `times` go through `cells`."""
    affected = 0
    for index, t in enumerate(times):
        for cell in (traffic.path[t], cells[index]):
            if not traffic.marked[cell]:
                traffic.marked[cell], traffic.affected[affected] = True, cell
                affected += 1
    change = 0.0
    for sign in (1, -1):  # after the move, then back as it was
        _recount(tape, traffic, times, cells, sign)
        for cell in traffic.affected[:affected]:
            change += sign * _cell_bits(traffic.counts, cell, transition_bits, error_bits)
            traffic.marked[cell] = False
    return change


@kernel(nogil=True)
def sweep(
    targets: np.ndarray, tape: Tape, transition_bits: float, error_bits: float, prefer_common_targets: bool
) -> int:
    """Give each traversed transition in turn the target that saves most bits. Returns how many changed.

    `prefer_common_targets` settles the transitions that the data leaves open.
    """
    flat, traffic = targets.reshape(-1), _traffic(targets, tape)
    times, cells = np.empty(len(tape.x), np.int32), np.empty(len(tape.x), np.int32)
    changed = 0
    for cell in range(len(flat)):
        symbol = cell % targets.shape[1]
        if traffic.first_use[cell] < 0 or symbol in (tape.inputs, tape.end):
            continue
        current, best, best_change = flat[cell], flat[cell], -1e-6
        target_bits = prefer_common_targets * _target_bits(targets, traffic, cell)
        for candidate in range(len(targets)):
            flat[cell] = candidate
            moved = -1 if candidate == current else _detours(targets, tape, traffic, cell, times, cells)
            if moved >= 0:
                change = _extra_bits(tape, traffic, times[:moved], cells[:moved], transition_bits, error_bits)
                change += target_bits[candidate] - target_bits[current]
                if change < best_change:
                    best, best_change = candidate, change
        flat[cell] = best
        if best != current:
            changed += 1
            traffic = _traffic(targets, tape)
    return changed
