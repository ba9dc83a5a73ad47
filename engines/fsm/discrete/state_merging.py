"""Evidence-driven state merging (EDSM), the classic way to learn a machine from examples.

The examples start as a prefix tree, in which every beginning of an input is a state. *Red* states are
settled, and their other children are *blue*. A blue state that can merge with no red one turns red.
Otherwise the merge is made under which most outputs agree. One wrong output forbids a right merge,
which is why noise blows the result up.

Our variant also asks whether accepted strings go on from the two states in the same proportions, as they
do if they are one state. It refuses a merge whose evidence is negative.
"""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from engines.fsm.discrete.tape import Tape, TransitionTable, traversed
from engines.runtime.compiling import kernel

_BLUES = 128  # the busiest ones, which are all that is tried at a time
_PRIOR = 0.5  # imagined accepted strings on each transition
_BLUR = 0.3  # the most by which a random run lowers a merge's evidence
_TARGET, _OUTPUT, _TRAFFIC, _ACCEPTED = range(4)


class _Tree(NamedTuple):
    """`cells[part, state × inputs + input]`, with a log of changes so that a trial merge can be undone."""

    cells: np.ndarray
    inputs: int
    log: np.ndarray  # rows of part, cell, old value
    pairs: np.ndarray  # room for the pairs of states that are still to be folded


@kernel(nogil=True)
def _prefix_tree(tape: Tape, accepted: np.ndarray) -> np.ndarray:
    cells = np.zeros((4, len(tape.x) * tape.inputs), np.int32)
    cells[_TARGET] = cells[_OUTPUT] = -1
    state, size = 0, 1
    for t, symbol in enumerate(tape.x):
        if symbol == tape.inputs:
            state = 0
            continue
        cell = state * tape.inputs + symbol
        cells[_OUTPUT, cell] = max(cells[_OUTPUT, cell], tape.y[t])
        cells[_TRAFFIC, cell] += 1
        cells[_ACCEPTED, cell] += accepted[t]
        if symbol != tape.end and cells[_TARGET, cell] < 0:
            cells[_TARGET, cell] = size
            size += 1
        state = cells[_TARGET, cell]
    return cells


def _in_accepted_strings(tape: Tape) -> np.ndarray:
    """For each position, whether its string has the first label, which for an acceptor is "accept"."""
    lengths = np.diff(tape.resets, append=len(tape.x))
    last = tape.resets + lengths - 1
    return np.repeat((tape.x[last] == tape.end) & (tape.y[last] == 0), lengths)


@kernel(inline="always")
def _pooling_gain(a: int, b: int, prior: float) -> float:
    if not (a and b):
        return 0.0
    return math.lgamma(a + b + prior) + math.lgamma(prior) - math.lgamma(a + prior) - math.lgamma(b + prior)


@kernel(inline="always")
def _likeness(tree: _Tree, one: int, other: int) -> float:
    """The log of how much likelier two states' accepted strings are with one set of proportions than with two.

    It is the Bayes factor of a Dirichlet-multinomial model of the next symbol.
    """
    total_a, total_b, gain = 0, 0, 0.0
    for symbol in range(tree.inputs):
        a, b = tree.cells[_ACCEPTED, one * tree.inputs + symbol], tree.cells[_ACCEPTED, other * tree.inputs + symbol]
        gain += _pooling_gain(a, b, _PRIOR)
        total_a, total_b = total_a + a, total_b + b
    return gain - _pooling_gain(total_a, total_b, _PRIOR * tree.inputs)


@kernel(inline="always")
def _change(tree: _Tree, changes: int, part: int, cell: int, value: int) -> int:
    tree.log[changes, 0], tree.log[changes, 1], tree.log[changes, 2] = part, cell, tree.cells[part, cell]
    tree.cells[part, cell] = value
    return changes + 1


@kernel(nogil=True)
def _merge(tree: _Tree, entrance: int, red: int, keep: bool) -> float:
    """Send the cell `entrance` to `red`, and fold the blue subtree in.

    Returns the evidence: log 2 for each output that agrees plus each pair's `_likeness`, or -inf for a clash.
    """
    cells = tree.cells
    tree.pairs[0, 0], tree.pairs[0, 1] = red, cells[_TARGET, entrance]
    changes = _change(tree, 0, _TARGET, entrance, red)
    waiting, evidence = 1, 0.0
    while waiting and evidence > -math.inf:
        waiting -= 1
        kept_state, gone_state = tree.pairs[waiting, 0], tree.pairs[waiting, 1]
        evidence += _likeness(tree, kept_state, gone_state)
        for symbol in range(tree.inputs):
            kept, gone = kept_state * tree.inputs + symbol, gone_state * tree.inputs + symbol
            if not cells[_TRAFFIC, gone]:
                continue
            if cells[_OUTPUT, gone] >= 0 and cells[_OUTPUT, kept] >= 0:
                evidence += math.log(2) if cells[_OUTPUT, gone] == cells[_OUTPUT, kept] else -math.inf
            elif cells[_OUTPUT, gone] >= 0:
                changes = _change(tree, changes, _OUTPUT, kept, cells[_OUTPUT, gone])
            for part in (_TRAFFIC, _ACCEPTED):
                changes = _change(tree, changes, part, kept, cells[part, kept] + cells[part, gone])
            if cells[_TARGET, kept] < 0:
                changes = _change(tree, changes, _TARGET, kept, cells[_TARGET, gone])
            elif cells[_TARGET, gone] >= 0:
                tree.pairs[waiting, 0], tree.pairs[waiting, 1] = cells[_TARGET, kept], cells[_TARGET, gone]
                waiting += 1
    if not keep:
        for index in range(changes - 1, -1, -1):
            cells[tree.log[index, 0], tree.log[index, 1]] = tree.log[index, 2]
    return evidence


@kernel(nogil=True)
def _evidence(tree: _Tree, entrances: np.ndarray, reds: np.ndarray, keep: bool) -> np.ndarray:
    scores = np.empty((len(entrances), len(reds)))
    for row, entrance in enumerate(entrances):
        for column, red in enumerate(reds):
            scores[row, column] = _merge(tree, entrance, red, keep)
    return scores


def merge_states(
    tape: Tape, most_states: int, random: np.random.Generator | None = None
) -> Generator[int, None, TransitionTable | None]:
    """Yields how many merges each step tried. Returns the machine, or None if it needs more than `most_states`.

    The tape must not contradict itself. Without `random` this is the classic method. With it, it is our
    variant, and the evidence is blurred so that each call goes its own way.
    """
    size = len(tape.x)
    cells = _prefix_tree(tape, _in_accepted_strings(tape) if random else np.zeros(size, bool))
    tree = _Tree(cells, tape.inputs, np.empty((4 * size + 1, 3), np.int32), np.empty((size, 2), np.int32))
    reds = np.zeros(1, np.int64)
    while len(reds) <= most_states:
        leaving = (reds[:, None] * tape.inputs + np.arange(tape.inputs)).ravel()
        to_blue = leaving[(cells[_TARGET, leaving] >= 0) & ~np.isin(cells[_TARGET, leaving], reds)]
        if not len(to_blue):
            reds.sort()  # only they are left, so each is numbered by its place among them
            targets, outputs = (cells[part].reshape(-1, tape.inputs)[reds] for part in (_TARGET, _OUTPUT))
            return traversed(np.searchsorted(reds, targets).astype(np.int32), outputs, 0, tape)[0]
        entrances = to_blue[np.argsort(-cells[_TRAFFIC, to_blue], kind="stable")[:_BLUES]]
        scores = _evidence(tree, entrances, reds, False)
        unmergeable = entrances[scores.max(axis=1) < 0]
        if len(unmergeable):
            reds = np.append(reds, cells[_TARGET, unmergeable[0]])
        else:
            blurred = scores * random.uniform(1 - _BLUR, 1, scores.shape) if random else scores
            row, column = np.unravel_index(blurred.argmax(), scores.shape)
            _evidence(tree, entrances[[row]], reds[[column]], True)
        yield scores.size
    return None
