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
from engines.stream import Returning

AGREEMENT = math.log(2)  # the evidence of one output that agrees
_BLUES = 128  # the busiest ones, which are all that is tried at a time
_PRIOR = 0.5  # imagined accepted strings on each transition
_BLUR = 0.3  # the most by which a random run lowers a merge's evidence
_TARGET, _OUTPUT, _TRAFFIC, _ACCEPTED = range(4)


class Tree(NamedTuple):
    """`cells[part, state × inputs + input]`, with a log of changes so that a trial merge can be undone."""

    cells: np.ndarray
    inputs: int
    log: np.ndarray  # rows of part, cell, old value
    pairs: np.ndarray  # room for the pairs of states that are still to be folded

    @property
    def targets(self) -> np.ndarray:
        """By state and input, or -1. The rows of states that were merged away mean nothing."""
        return self.cells[_TARGET].reshape(-1, self.inputs)

    @property
    def outputs(self) -> np.ndarray:
        """By state and input, or -1."""
        return self.cells[_OUTPUT].reshape(-1, self.inputs)


class Decision(NamedTuple):
    """One step: the blue state behind the cell `entrance` merges into `red`, or turns red if that is None."""

    entrance: int
    red: int | None
    best: np.ndarray  # for each blue state that was tried, the evidence for its best merge
    trials: int


class Fold(NamedTuple):
    """What a merge does, or would do."""

    evidence: float
    states: int  # that it removes
    changes: int  # rows of the tree's log
    clash: int  # a cell of the blue subtree whose output forbids it, or -1
    other_output: int  # which that cell meets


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
def _likeness(tree: Tree, one: int, other: int) -> float:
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
def _change(tree: Tree, changes: int, part: int, cell: int, value: int) -> int:
    tree.log[changes, 0], tree.log[changes, 1], tree.log[changes, 2] = part, cell, tree.cells[part, cell]
    tree.cells[part, cell] = value
    return changes + 1


@kernel(nogil=True)
def _merge(tree: Tree, entrance: int, red: int, keep: bool) -> tuple[float, int, int, int, int]:
    """Send the cell `entrance` to `red`, and fold the blue subtree in.

    Returns a `Fold`. Its evidence is log 2 for each output that agrees plus each pair's `_likeness`, or -inf for a
    clash.
    """
    cells = tree.cells
    tree.pairs[0, 0], tree.pairs[0, 1] = red, cells[_TARGET, entrance]
    changes = _change(tree, 0, _TARGET, entrance, red)
    waiting, evidence, folded = 1, 0.0, 0
    clash, other_output = -1, -1
    while waiting and evidence > -math.inf:
        waiting -= 1
        folded += 1
        kept_state, gone_state = tree.pairs[waiting, 0], tree.pairs[waiting, 1]
        evidence += _likeness(tree, kept_state, gone_state)
        for symbol in range(tree.inputs):
            kept, gone = kept_state * tree.inputs + symbol, gone_state * tree.inputs + symbol
            if not cells[_TRAFFIC, gone]:
                continue
            if cells[_OUTPUT, gone] >= 0 and cells[_OUTPUT, kept] >= 0:
                if cells[_OUTPUT, gone] == cells[_OUTPUT, kept]:
                    evidence += AGREEMENT
                else:
                    evidence, clash, other_output = -math.inf, gone, cells[_OUTPUT, kept]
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
    return evidence, folded, changes, clash, other_output


@kernel(nogil=True)
def _evidence(tree: Tree, entrances: np.ndarray, reds: np.ndarray, keep: bool) -> np.ndarray:
    scores = np.empty((len(entrances), len(reds)))
    for row, entrance in enumerate(entrances):
        for column, red in enumerate(reds):
            scores[row, column] = _merge(tree, entrance, red, keep)[0]
    return scores


def prefix_tree(tape: Tape, weighs_proportions: bool = False) -> Tree:
    """A state for each beginning of an input. The tape must not contradict itself."""
    size = len(tape.x)
    cells = _prefix_tree(tape, _in_accepted_strings(tape) if weighs_proportions else np.zeros(size, bool))
    return Tree(cells, tape.inputs, np.empty((4 * size + 1, 3), np.int32), np.empty((size, 2), np.int32))


def fold(tree: Tree, entrance: int, red: int, keep: bool) -> Fold:
    """Merge the blue state behind the cell `entrance` into `red`. Without `keep`, only try it."""
    return Fold(*_merge(tree, entrance, red, keep))


def redirected(tree: Tree, made: Fold) -> np.ndarray:
    """The cells that the merge which was just made gave a new target, its entrance first."""
    parts, cells, _ = tree.log[: made.changes].T
    return cells[(parts == _TARGET) & (tree.cells[_TARGET, cells] >= 0)]


def evidence_for(tree: Tree, entrance: int, reds: np.ndarray) -> np.ndarray:
    """For merging one blue state into each of the red ones."""
    return _evidence(tree, np.array([entrance]), reds, False)[0]


def decide(
    tree: Tree, most_states: int, random: np.random.Generator | None = None
) -> Generator[Decision, None, np.ndarray | None]:
    """Merge the tree in place. Returns its red states in order, or None if there are more than `most_states`."""
    cells, reds = tree.cells, np.zeros(1, np.int64)
    while len(reds) <= most_states:
        leaving = (reds[:, None] * tree.inputs + np.arange(tree.inputs)).ravel()
        to_blue = leaving[(cells[_TARGET, leaving] >= 0) & ~np.isin(cells[_TARGET, leaving], reds)]
        if not len(to_blue):
            return np.sort(reds)
        entrances = to_blue[np.argsort(-cells[_TRAFFIC, to_blue], kind="stable")[:_BLUES]]
        scores = _evidence(tree, entrances, reds, False)
        best = scores.max(axis=1)
        unmergeable = entrances[best < 0]
        if len(unmergeable):
            reds = np.append(reds, cells[_TARGET, unmergeable[0]])
            yield Decision(int(unmergeable[0]), None, best, scores.size)
        else:
            blurred = scores * random.uniform(1 - _BLUR, 1, scores.shape) if random else scores
            row, column = np.unravel_index(blurred.argmax(), scores.shape)
            _evidence(tree, entrances[[row]], reds[[column]], True)
            yield Decision(int(entrances[row]), int(reds[column]), best, scores.size)
    return None


def merged_machine(tree: Tree, reds: np.ndarray, tape: Tape) -> tuple[TransitionTable, np.ndarray]:
    """The machine once only `reds` are left, and the state of the tree that each of its states is."""
    targets = np.searchsorted(reds, tree.targets[reds]).astype(np.int32)  # each is numbered by its place among them
    table, places = traversed(targets, tree.outputs[reds], 0, tape)
    return table, reds[places]


def merge_states(
    tape: Tape, most_states: int, random: np.random.Generator | None = None
) -> Generator[int, None, TransitionTable | None]:
    """Yields how many merges each step tried. Returns the machine, or None if it needs more than `most_states`.

    The tape must not contradict itself. Without `random` this is the classic method. With it, it is our
    variant, and the evidence is blurred so that each call goes its own way.
    """
    tree = prefix_tree(tape, weighs_proportions=random is not None)
    work = Returning(decide(tree, most_states, random))
    for decision in work:
        yield decision.trials
    return None if work.value is None else merged_machine(tree, work.value, tape)[0]
