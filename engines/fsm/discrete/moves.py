"""The changes that repair tries: merging states, and splitting them to remember something.

Tables and cells are as in `climb.py`.
"""

import math
from collections.abc import Iterator

import numpy as np

from engines.fsm.discrete import climb
from engines.fsm.discrete.tape import Tape
from engines.runtime.compiling import kernel

_MOST_MERGES = 64
_MOST_MISTAKES = 150  # at which moves are proposed at a time
_LONGEST_MEMORY = 12  # symbols before a mistake in which its cause is looked for
_LARGEST_DOUBLED = 24  # states


def merges(targets: np.ndarray, tape: Tape, most_clashes: float = math.inf) -> Iterator[np.ndarray]:
    """Pairs of states as one, which keeps the busier of their two transitions for each input.

    Only the pairs that least often emit different outputs or go to different states are offered.
    A clash is a symbol whose output the other state of the pair would overrule.
    """
    _, counts = climb.count(targets, tape)
    traffic = counts.sum(1).reshape(targets.shape)
    pairs, clashes, upset = _upsets(targets, counts)
    least = np.argsort(upset, kind="stable")[:_MOST_MERGES]
    for kept, gone in pairs[least[clashes[least] <= most_clashes]].tolist():
        merged = targets.copy()
        merged[kept] = np.where(traffic[gone] > traffic[kept], targets[gone], targets[kept])
        merged[merged == gone] = kept
        yield merged


@kernel(nogil=True)
def _upsets(targets: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair of states; its clashes; and those plus a twentieth of the symbols that it would send elsewhere."""
    size, width = targets.shape
    emits, traffic = climb.commonest_outputs(counts), counts.sum(1)
    answered = traffic - counts[:, -1]
    pairs = np.empty((size * (size - 1) // 2, 2), np.int32)
    clashes, detours, pair = np.zeros(len(pairs)), np.zeros(len(pairs)), 0
    for first in range(size):
        for second in range(first + 1, size):
            pairs[pair, 0], pairs[pair, 1] = first, second
            for symbol in range(width):
                one, other = first * width + symbol, second * width + symbol
                if emits[one] != emits[other]:
                    clashes[pair] += min(answered[one], answered[other])
                if targets[first, symbol] != targets[second, symbol]:
                    detours[pair] += min(traffic[one], traffic[other])
            pair += 1
    return pairs, clashes, clashes + 0.05 * detours


def splits(targets: np.ndarray, tape: Tape) -> Iterator[np.ndarray]:
    """States of their own for the last one, two or three symbols before a mistake."""
    path, mistakes = _mistakes(targets, tape)
    stride = max(math.ceil(len(mistakes) / _MOST_MISTAKES), 1)
    lead_ups = (_lead_up(path, tape, mistake, 3).tolist() for mistake in mistakes[::stride])
    for cells in dict.fromkeys(tuple(cells[-depth:]) for cells in lead_ups for depth in (1, 2, 3)):
        yield _split(targets, np.array(cells))


def memories(targets: np.ndarray, tape: Tape) -> Iterator[np.ndarray]:
    """Remember a transition that is taken shortly before a mistake: until its target is left, or for good.

    The second doubles the machine. Climbing then finds where the memory is no longer needed.
    """
    size, width = targets.shape
    path, mistakes = _mistakes(targets, tape)
    lead_ups = (_lead_up(path, tape, mistake, _LONGEST_MEMORY) for mistake in mistakes[:_MOST_MISTAKES])
    for cell in sorted({cell for cells in lead_ups for cell in cells.tolist() if cell % width != tape.inputs}):
        target = targets.flat[cell]
        twin = np.where(targets[target] == target, size, targets[target])
        yield _with_states(targets, twin, cell, size)
        if size <= _LARGEST_DOUBLED:
            yield _with_states(targets, targets + size, cell, target + size)


def deep_splits(targets: np.ndarray, tape: Tape, most_states: int) -> Iterator[np.ndarray]:
    """Ever longer ones, to fix a mistake at any price. Copying its whole trace does, if the tape agrees with itself."""
    path, mistakes = _mistakes(targets, tape)
    for depth in range(1, most_states - len(targets) + 1):
        for mistake in mistakes[:4]:
            yield _split(targets, _lead_up(path, tape, mistake, depth))


def _mistakes(targets: np.ndarray, tape: Tape) -> tuple[np.ndarray, np.ndarray]:
    """The cell that each symbol goes through, and the positions of the symbols that come out wrong."""
    path, counts = climb.count(targets, tape)
    wrong = (climb.commonest_outputs(counts)[path] != tape.y) & (tape.y >= 0)
    return path, np.flatnonzero(wrong)


def _lead_up(path: np.ndarray, tape: Tape, mistake: int, depth: int) -> np.ndarray:
    """The `depth` cells before a mistake, going back no further than its trace's reset."""
    begin = mistake - 1
    while begin > mistake - depth and tape.x[begin] != tape.inputs:
        begin -= 1
    return path[begin:mistake]


def _with_states(targets: np.ndarray, rows: np.ndarray, entrance: int, entered: int) -> np.ndarray:
    """More states, of which the cell `entrance` leads to the one numbered `entered`."""
    grown = np.vstack([targets, rows])
    grown.flat[entrance] = entered
    grown[:, -1] = targets[0, -1]
    return grown


def _split(targets: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Fresh copies of the states along a run of cells, so that the run ends in a state of its own."""
    size, width = targets.shape
    split = np.concatenate([targets, targets.take(targets.take(cells), axis=0)])
    copies = size + np.arange(len(cells))
    sources = np.concatenate([cells[:1] // width, copies[:-1]])
    split[sources, cells % width] = copies
    if cells[0] % width == width - 1:  # the run begins with the reset, so the first copy is the start
        split[:, -1] = size
    return split
