"""Exhaustive search for the machines that fit a tape exactly.

Every trace runs until it meets a transition that has no target yet, and waits there. The search gives
the transition with the longest queue each possible target in turn, lets its traces run on, and takes the
choice back as soon as one transition would need two outputs. A new state is always the next unused
one, so no machine is met twice under other names.
"""

from typing import NamedTuple

import numpy as np

from engines.fsm.discrete.tape import Tape, TransitionTable, traversed
from engines.runtime.compiling import kernel, kernel_part

BUDGET = 5_000_000  # steps of one search: about a tenth of a second
MOST_SEARCHED_STATES = 16
_NOTHING = np.empty((0, 0), np.int32)


class _Queues(NamedTuple):
    """The tape positions that wait at each cell, as linked lists. A cell is state × inputs + input."""

    length: np.ndarray
    last: np.ndarray  # the position that joined most recently
    before: np.ndarray  # for each position, the one that joined before it
    log: np.ndarray  # so that they can be undone: the cell of each joining, and ~cell for each output that was fixed
    counters: np.ndarray  # entries in the log, and steps taken


@kernel_part
def _note(queues: _Queues, entry: int) -> None:
    queues.log[queues.counters[0]] = entry
    queues.counters[0] += 1


@kernel_part
def _run_on(tape: Tape, targets: np.ndarray, emits: np.ndarray, queues: _Queues, state: int, position: int) -> bool:
    """Follow one trace until it ends or has to wait. False if it contradicts an output that is already fixed."""
    while position < len(tape.x) and tape.x[position] != tape.inputs:
        queues.counters[1] += 1
        cell, output = state * tape.inputs + tape.x[position], tape.y[position]
        if output >= 0 and emits[cell] != output:
            if emits[cell] >= 0:
                return False
            emits[cell] = output
            _note(queues, ~cell)
        if tape.x[position] == tape.end:
            break
        if targets[cell] < 0:
            queues.before[position] = queues.last[cell]
            queues.last[cell] = position
            queues.length[cell] += 1
            _note(queues, cell)
            break
        state = targets[cell]
        position += 1
    return True


@kernel_part
def _undo(queues: _Queues, emits: np.ndarray, entries: int) -> None:
    while queues.counters[0] > entries:
        queues.counters[0] -= 1
        cell = queues.log[queues.counters[0]]
        if cell < 0:
            emits[~cell] = -1
        else:
            queues.last[cell] = queues.before[queues.last[cell]]
            queues.length[cell] -= 1


@kernel_part
def _longest_queue(targets: np.ndarray, queues: _Queues) -> int:
    """-1 when every trace has ended."""
    best, longest = -1, 0
    for cell in range(len(targets)):
        if targets[cell] < 0 and queues.length[cell] > longest:
            best, longest = cell, queues.length[cell]
    queues.counters[1] += len(targets) // 4
    return best


@kernel(nogil=True)
def _may_differ(
    targets: np.ndarray, emits: np.ndarray, other_targets: np.ndarray, other_emits: np.ndarray, end: int
) -> bool:
    """Whether some input gets two answers from the two machines, or no answer from one of them."""
    others, inputs = other_targets.shape
    reached = np.zeros(len(targets) // inputs * others, np.bool_)
    pairs = [0]
    while pairs:
        state, other = divmod(pairs.pop(), others)
        for symbol in range(inputs):
            cell = state * inputs + symbol
            has_output = end < 0 or symbol == end
            if has_output and (emits[cell] < 0 or emits[cell] != other_emits[other, symbol]):
                return True
            if symbol == end:
                continue
            if targets[cell] < 0 or other_targets[other, symbol] < 0:
                return True
            pair = targets[cell] * others + other_targets[other, symbol]
            if not reached[pair]:
                reached[pair] = True
                pairs.append(pair)
    return False


@kernel(nogil=True)
def _search(
    tape: Tape, order: np.ndarray, avoid_targets: np.ndarray, avoid_emits: np.ndarray, budget: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Targets and outputs by cell (empty if none was found), and the steps taken.

    `order` has a row for each choice, listing the states in the order in which they are tried.
    """
    cells, states = order.shape
    targets, emits = np.full(cells, -1, np.int32), np.full(cells, -1, np.int32)
    lengths, lasts = np.zeros(cells, np.int32), np.zeros(cells, np.int32)
    before, log = np.zeros(len(tape.x), np.int32), np.zeros(len(tape.x) + cells, np.int32)
    queues = _Queues(lengths, lasts, before, log, np.zeros(2, np.int64))
    fits = True
    for position in range(len(tape.x)):
        if tape.x[position] == tape.inputs:
            fits = fits and _run_on(tape, targets, emits, queues, 0, position + 1)

    # For each choice on the stack: its cell, the targets tried, and the log entries and states in use before it.
    chosen, tried, logged, in_use = np.ones((4, cells + 1), np.int64)
    depth = -1
    while queues.counters[1] < budget:
        if fits:
            cell = _longest_queue(targets, queues)
            if cell >= 0:
                depth += 1
                chosen[depth], tried[depth], logged[depth] = cell, 0, queues.counters[0]
            elif not len(avoid_targets) or _may_differ(targets, emits, avoid_targets, avoid_emits, tape.end):
                return targets, emits, queues.counters[1]
        while depth >= 0 and tried[depth] == states:
            targets[chosen[depth]] = -1
            depth -= 1
        if depth < 0:
            break
        cell, target = chosen[depth], order[depth, tried[depth]]
        tried[depth] += 1
        _undo(queues, emits, logged[depth])
        targets[cell] = target
        in_use[depth + 1] = max(in_use[depth], target + 1)
        fits = target <= in_use[depth]
        position = queues.last[cell]
        for _ in range(queues.length[cell]):
            fits = fits and _run_on(tape, targets, emits, queues, target, position + 1)
            position = queues.before[position]
    return targets[:0], emits[:0], queues.counters[1]


class SearchOutcome(NamedTuple):
    table: TransitionTable | None
    steps: int
    ruled_out: bool  # the search came to its end, and there is no such machine


def fitting_machine(
    tape: Tape,
    most_states: int,
    unlike: TransitionTable | None = None,
    random: np.random.Generator | None = None,
    budget: int = BUDGET,
) -> SearchOutcome:
    """A machine that gets every symbol right and, on some other input, may answer `unlike` the given one.

    With `random`, targets are tried in a random order, so that repeated calls find different machines.
    """
    order = np.tile(np.arange(most_states), (most_states * tape.inputs, 1))
    if random:
        order = random.permuted(order, axis=1)
    avoid_targets, avoid_emits = (unlike.targets, unlike.outputs) if unlike else (_NOTHING, _NOTHING)
    targets, emits, steps = _search(tape, order, avoid_targets, avoid_emits, budget)
    if not len(targets):
        return SearchOutcome(None, steps, ruled_out=steps < budget)
    table, _ = traversed(targets.reshape(most_states, -1), emits.reshape(most_states, -1), 0, tape)
    return SearchOutcome(table, steps, ruled_out=False)


class Smallest(NamedTuple):
    table: TransitionTable | None  # of `at_least` states, if the search got that far
    at_least: int  # no machine with fewer states fits


def smallest_machine(tape: Tape, most_states: int) -> Smallest:
    """Search with 1, 2, 3, ... states, until a machine is found or a search runs out of its budget."""
    most_states = min(most_states, MOST_SEARCHED_STATES)
    for states in range(1, most_states + 1):
        searched = fitting_machine(tape, states)
        if not searched.ruled_out:
            return Smallest(searched.table, states)
    return Smallest(None, most_states + 1)
