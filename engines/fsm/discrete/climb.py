"""Hill climbing on a transition table. Each transition emits whatever it most often should, unless it is locked.

A table here is `targets[state, input]` with one more column for the reset, which holds the start
state in every row. A cell is one (state, input) pair, numbered as in the flattened table.
"""

from typing import NamedTuple

import numpy as np

from engines.fsm.discrete.description_length import Fit
from engines.fsm.discrete.start import DrawnCells
from engines.fsm.discrete.tape import Tape
from engines.runtime.compiling import kernel, kernel_part

HOPELESS = 12  # net new errors after which a trial move is abandoned
_RARELY = 4  # times that a transition is taken
_BY_CHANCE = 4  # standard deviations

_at = np.uintp  # an index without a sign, which Numba need not check for counting from the end


@kernel(nogil=True)
def count(targets: np.ndarray, tape: Tape) -> tuple[np.ndarray, np.ndarray]:
    """The cell that each symbol goes through, and how often each cell should emit each output.

    A last column counts the times that a cell is taken with its output unknown.
    """
    flat, width = targets.reshape(-1), targets.shape[1]
    path = np.empty(len(tape.x), np.int32)
    counts = np.zeros((len(flat), tape.outputs + 1), np.int32)
    t = 0
    while t < len(path):  # each trace starts afresh, so the processor can work on the next before one has ended
        path[t], state = tape.inputs, flat[tape.inputs]
        t += 1
        while t < len(path) and tape.x[_at(t)] != tape.inputs:
            cell = _at(state * width + tape.x[_at(t)])
            path[_at(t)], state = cell, flat[cell]
            counts[cell, tape.y[_at(t)]] += 1
            t += 1
    return path, counts


@kernel_part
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
def outputs(counts: np.ndarray, drawn: DrawnCells) -> np.ndarray:
    """The commonest outputs, except that a drawn one wins a tie, and always wins if it is locked."""
    emits = commonest_outputs(counts)
    for cell, output in enumerate(drawn.outputs):
        if min(output, emits[cell]) >= 0 and (drawn.locked[cell] or counts[cell, output] == counts[cell, emits[cell]]):
            emits[cell] = output
    return emits


@kernel_part
def _beside_drawing(
    flat: np.ndarray, counts: np.ndarray, drawn: DrawnCells, cell: int, uses: int, errors: int
) -> tuple[bool, bool, int]:
    """Whether a cell is taken and drawn, whether it is changed, and its errors. `errors` takes no heed of locks."""
    if cell >= len(drawn.targets) or not uses or max(drawn.targets[cell], drawn.outputs[cell]) < 0:
        return False, False, errors
    target, output = drawn.targets[cell], drawn.outputs[cell]
    errors_as_drawn = uses - counts[cell, -1] - counts[cell, output] if output >= 0 else errors
    if drawn.locked[cell]:
        return True, False, errors_as_drawn
    return True, errors < errors_as_drawn or 0 <= target != flat[cell], errors


@kernel_part
def _thin_places(counts: np.ndarray, width: int) -> tuple[int, int]:
    """A `Fit`'s `rare` and `missed`, if each state meets each input on about an equal share of its visits.

    Pearson's χ² = Σ (uses - share)² / share tests that. Inputs that fail it were chosen and not drawn at random, so
    new data will keep to the same paths, and nothing counts as a guess.
    """
    rare, missed, chi_squared, freedom, inputs = 0, 0.0, 0.0, 0, width - 1
    for first in range(0, len(counts), width):
        visits, squares, left_open = 0, 0, 0
        for cell in range(first, first + inputs):
            uses, _ = _uses_and_errors(counts, cell)
            visits += uses
            squares += uses * uses
            left_open += int(uses == 0)
            rare += int(0 < uses <= _RARELY)
        if visits:
            missed += visits * left_open / inputs
            chi_squared += squares * inputs / visits - visits
            freedom += inputs - 1
    is_even = chi_squared <= freedom + _BY_CHANCE * np.sqrt(2 * freedom)
    return (rare, int(missed)) if is_even else (0, 0)


@kernel(nogil=True)
def measure(targets: np.ndarray, tape: Tape, drawn: DrawnCells) -> Fit:
    """How much of the table the tape uses, and how many of its symbols come out wrong."""
    _, counts = count(targets, tape)
    flat, width = targets.reshape(-1), targets.shape[1]
    visited, labelled = np.zeros(len(targets), np.bool_), np.zeros((width, tape.outputs), np.bool_)
    visited[targets[0, -1]] = True
    emits = outputs(counts, drawn)
    transitions, drawn_transitions, changes, errors = 0, 0, 0, 0
    for cell in range(len(flat)):
        uses, wrong = _uses_and_errors(counts, cell)
        is_drawn, is_changed, wrong = _beside_drawing(flat, counts, drawn, cell, uses, wrong)
        visited[flat[cell]] |= uses > 0 and cell % width != tape.end
        labelled[cell % width, emits[cell]] |= emits[cell] >= 0
        transitions += int(uses > 0)
        drawn_transitions += int(is_drawn)
        changes += int(is_changed)
        errors += wrong
    ignored_repeats = 0
    for output in range(tape.outputs):
        times = counts[:, output].sum()
        if 2 * times > errors and not labelled[:, output].any():
            ignored_repeats = min(times - 1, 2)
    states, drawn_states = visited.sum(), visited[: len(drawn.targets) // width].sum()
    labels, (rare, missed) = labelled.sum(), _thin_places(counts, width)
    return Fit(
        states, transitions, labels, errors, ignored_repeats, drawn_states, drawn_transitions, changes, rare, missed
    )


class Prices(NamedTuple):
    """What a sweep takes each of these to cost, in bits."""

    transition: float  # that is not drawn
    change: float  # to one that is
    error: float


class _Traffic(NamedTuple):
    """How the tape runs through a table."""

    path: np.ndarray  # the cell at each time
    counts: np.ndarray  # by cell and output
    uses: np.ndarray  # by cell
    emits: np.ndarray  # each cell's output, or -1
    first_use: np.ndarray  # the first time that each cell is taken, or -1
    next_use: np.ndarray  # for each time, the next at which the same cell is taken, or -1
    affected: np.ndarray  # room for the cells that a trial changes
    marked: np.ndarray  # which are among those


@kernel(nogil=True)
def _traffic(targets: np.ndarray, tape: Tape, drawn: DrawnCells) -> _Traffic:
    path, counts = count(targets, tape)
    emits = outputs(counts, drawn)
    first_use, next_use = np.full(len(counts), -1, np.int32), np.empty(len(path), np.int32)
    for t in range(len(path) - 1, -1, -1):
        next_use[_at(t)] = first_use[_at(path[_at(t)])]
        first_use[_at(path[_at(t)])] = t
    affected, marked = np.empty(len(emits) + 1, np.int32), np.zeros(len(emits), np.bool_)
    return _Traffic(path, counts, counts.sum(1), emits, first_use, next_use, affected, marked)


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


@kernel_part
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
            while t < len(path):
                symbol, output, before = tape.x[_at(t)], tape.y[_at(t)], path[_at(t)]
                taken = state * width + symbol
                if (symbol == tape.inputs) | (taken == before):
                    break
                wrong_now = (emits[_at(taken)] >= 0) & (emits[_at(taken)] != output)
                new_errors += (output >= 0) * (wrong_now - (emits[_at(before)] != output))
                if new_errors >= HOPELESS:
                    return -1
                times[_at(moved)], cells[_at(moved)] = t, taken
                moved += 1
                t, state = t + 1, flat[_at(taken)]
        use = traffic.next_use[_at(use)]
    return moved


@kernel_part
def _recount(tape: Tape, traffic: _Traffic, times: np.ndarray, cells: np.ndarray, sign: int) -> None:
    for index, t in enumerate(times):
        before, now, output = _at(traffic.path[_at(t)]), _at(cells[index]), tape.y[_at(t)]
        traffic.counts[before, output] -= sign
        traffic.counts[now, output] += sign
        traffic.uses[before] -= sign
        traffic.uses[now] += sign


@kernel_part
def _errors(traffic: _Traffic, cell: int) -> int:
    """A cell's errors. While its usual output has half of its uses, the others need not be looked at."""
    known = traffic.uses[_at(cell)] - traffic.counts[_at(cell), -1]
    usual = traffic.counts[_at(cell), _at(max(traffic.emits[_at(cell)], 0))]
    return known - usual if 2 * usual >= known else _uses_and_errors(traffic.counts, cell)[1]


@kernel_part
def _note_affected(traffic: _Traffic, redirected: int, times: np.ndarray, cells: np.ndarray) -> int:
    """List the redirected cell, and those that the symbols at `times` leave or come to. Returns how many they are."""
    traffic.affected[0], traffic.marked[_at(redirected)], affected = redirected, True, 1
    for index, t in enumerate(times):
        for cell in (traffic.path[_at(t)], cells[index]):
            traffic.affected[_at(affected)] = cell
            affected += int(not traffic.marked[_at(cell)])  # a branch here would be hard to predict
            traffic.marked[_at(cell)] = True
    return affected


@kernel_part
def _extra_bits(
    flat: np.ndarray,
    tape: Tape,
    traffic: _Traffic,
    drawn: DrawnCells,
    prices: Prices,
    move: tuple[int, int, np.ndarray, np.ndarray],
) -> float:
    """How much a move raises the cost. It is a cell, the target that it had, and the `_detours` of its new one."""
    redirected, old_target, times, cells = move
    affected = _note_affected(traffic, redirected, times, cells)
    transitions, changes, errors = 0, 0, 0
    for sign in (1, -1):  # after the move, then back as it was
        _recount(tape, traffic, times, cells, sign)
        for cell in traffic.affected[:affected]:
            uses, wrong = traffic.uses[_at(cell)], _errors(traffic, cell)
            is_drawn, is_changed, wrong = _beside_drawing(flat, traffic.counts, drawn, cell, uses, wrong)
            transitions += sign * int(uses > 0 and not is_drawn)
            changes += sign * int(is_changed)
            errors += sign * wrong
            traffic.marked[_at(cell)] = False
        flat[redirected] = old_target
    return prices.transition * transitions + prices.error * errors + prices.change * changes


@kernel(nogil=True)
def sweep(targets: np.ndarray, tape: Tape, drawn: DrawnCells, prices: Prices, prefer_common_targets: bool) -> int:
    """Give each taken, unlocked transition in turn the target that saves most bits. Returns how many changed.

    `prefer_common_targets` settles the transitions that the data leaves open.
    """
    flat, traffic = targets.reshape(-1), _traffic(targets, tape, drawn)
    times, cells = np.empty(len(tape.x), np.int32), np.empty(len(tape.x), np.int32)
    changed, target_bits = 0, np.zeros(len(targets))
    for cell in range(len(flat)):
        symbol, is_locked = cell % targets.shape[1], cell < len(drawn.locked) and drawn.locked[cell]
        if traffic.first_use[cell] < 0 or symbol in (tape.inputs, tape.end) or is_locked:
            continue
        current, best, least_extra = flat[cell], flat[cell], -1e-6
        if prefer_common_targets:
            target_bits = _target_bits(targets, traffic, cell)
        for candidate in range(len(targets)):
            flat[cell] = candidate
            moved = -1 if candidate == current else _detours(targets, tape, traffic, cell, times, cells)
            if moved >= 0:
                extra = _extra_bits(flat, tape, traffic, drawn, prices, (cell, current, times[:moved], cells[:moved]))
                extra += target_bits[candidate] - target_bits[current]
                if extra < least_extra:
                    best, least_extra = candidate, extra
        flat[cell] = best
        if best != current:
            changed += 1
            traffic = _traffic(targets, tape, drawn)
    return changed
