"""The traces as a prefix tree, and exhaustive search for the machines that fit it exactly."""

from typing import NamedTuple

import numpy as np
from numba import njit

from engines.fsm.tape import Table, Tape, traversed

MOST_MACHINES = 200
_BUDGET = 30_000_000  # steps of one search: about a tenth of a second


class PrefixTree(NamedTuple):
    """Node 0 is the empty input. Nodes come in order of depth, each with its commonest output."""

    parent: np.ndarray
    x: np.ndarray
    y: np.ndarray
    agreed: Tape  # the tape with every output replaced by its node's
    repeats: int  # symbols whose whole input so far also occurs in an earlier trace
    contradictions: int  # symbols that `agreed` changed


def prefix_tree(tape: Tape) -> PrefixTree:
    children: dict[tuple[int, int], int] = {}
    nodes, depths, node = [], [0], 0
    for symbol in tape.x.tolist():
        if symbol == tape.inputs:
            node = 0
        else:
            parent, node = node, children.setdefault((node, symbol), len(depths))
            if node == len(depths):
                depths.append(depths[parent] + 1)
        nodes.append(node)
    at = np.array(nodes)
    seen, times = np.unique(at * tape.outputs + tape.y, return_counts=True)
    seen = seen[np.argsort(times, kind="stable")]
    y = np.zeros(len(depths), np.int32)
    y[seen // tape.outputs] = seen % tape.outputs  # the commonest is written last
    parents, x = np.array([(0, 0), *children]).T
    order = np.argsort(depths, kind="stable")
    return PrefixTree(
        np.argsort(order)[parents[order]],
        x[order],
        y[order],
        tape._replace(y=y[at]),
        tape.symbols - len(children),
        int((y[at] != tape.y).sum()),
    )


@njit(cache=True, nogil=True)
def _enumerate(parent: np.ndarray, x: np.ndarray, y: np.ndarray, states: int, inputs: int) -> tuple[np.ndarray, bool]:
    """Depth-first over the target of each transition when first needed; a new state is the next unused."""
    found, count = np.empty((MOST_MACHINES, 2, states, inputs), np.int32), 0
    table = np.full((2, states, inputs), -1, np.int32)
    targets, outputs, state = table[0], table[1], np.zeros(len(x), np.int32)
    choices, in_use, depth = np.zeros(states * inputs, np.int64), np.ones(states * inputs + 1, np.int64), 0
    node = 1
    for _ in range(_BUDGET):
        if node < len(x):
            source, symbol = state[parent[node]], x[node]
            if targets[source, symbol] < 0:
                targets[source, symbol], outputs[source, symbol] = 0, y[node]
                choices[depth], in_use[depth + 1], depth = node, in_use[depth], depth + 1
            if outputs[source, symbol] == y[node]:
                state[node], node = targets[source, symbol], node + 1
                continue
        else:
            for cell in np.ndindex(table.shape):  # assigning a slice would take two seconds more to compile
                found[count][cell] = table[cell]
            count += 1
            if count == MOST_MACHINES:
                break
        while True:
            if depth == 0:
                return found[:count], True
            node = choices[depth - 1]
            source, symbol = state[parent[node]], x[node]
            targets[source, symbol] += 1
            if targets[source, symbol] < min(in_use[depth - 1] + 1, states):
                in_use[depth] = max(in_use[depth - 1], targets[source, symbol] + 1)
                break
            targets[source, symbol], depth = -1, depth - 1
    return found[:count], False


class Smallest(NamedTuple):
    tables: list[Table]  # of the fewest states that fit; empty if the search did not get that far
    at_least: int  # no machine with fewer states fits
    complete: bool  # whether `tables` are all there are


def smallest_machines(tree: PrefixTree, most_states: int) -> Smallest:
    tape = tree.agreed
    for states in range(1, most_states + 1):
        found, complete = _enumerate(tree.parent, tree.x, tree.y, states, tape.inputs)
        if len(found) or not complete:
            tables = [traversed(targets, outputs, 0, tape)[0] for targets, outputs in found]
            return Smallest(tables, states, complete)
    return Smallest([], most_states + 1, True)
