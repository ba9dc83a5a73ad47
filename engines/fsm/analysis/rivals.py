"""Machines that do on the examples exactly what a learned one does, and something else on other inputs."""

import math
from typing import NamedTuple

import numpy as np

from engines.fsm.discrete.search import BUDGET, MOST_SEARCHED_STATES, fitting_machine
from engines.fsm.discrete.tape import Tape, TransitionTable, traversed

EXTRA_STATES = 2  # how much larger than the learned machine a rival may be
_SAMPLES = 48  # of each size


class Rivals(NamedTuple):
    tables: list[TransitionTable]  # a random sample, in which a machine may come several times
    ruled_out: int  # there is no rival with this many states or fewer


def find_rivals(table: TransitionTable, tape: Tape) -> Rivals:
    """Search each size from the machine's own. `tape` holds the machine's own outputs."""
    random, size = np.random.default_rng(0), len(table.targets)
    found: list[TransitionTable] = []
    ruled_out = 0
    for states in range(size, min(size + EXTRA_STATES, MOST_SEARCHED_STATES) + 1):
        budget, wanted = BUDGET, len(found) + _SAMPLES
        while len(found) < wanted:
            searched = fitting_machine(tape, states, table, random, budget)
            budget -= searched.steps
            if searched.ruled_out:
                ruled_out = states
            if searched.table is None:
                break
            found.append(searched.table)
    paths = untried_paths(table, tape, random)
    return Rivals(found + [_leaving_open(table, tape, *path) for path in paths], ruled_out)


def untried_paths(table: TransitionTable, tape: Tape, random: np.random.Generator) -> list[list[int]]:
    """Some of the shortest (state, input, input, ...) that no example takes, of up to `EXTRA_STATES` + 1 inputs.

    Each gives a rival without any search, however large the machine.
    """
    paths = table.states_along(tape).astype(np.int64)  # the path that starts at each position, as one number
    whole = np.ones(len(paths), bool)  # whether it stays within its trace
    for length in range(1, EXTRA_STATES + 2):
        symbols = np.roll(tape.x, 1 - length)  # the tape starts with a reset, so rolling ends the last trace too
        paths = paths * tape.inputs + symbols
        whole &= symbols != tape.inputs
        tried = np.unique(paths[whole])
        shape = (len(table.targets), *[tape.inputs] * length)
        numbers = np.setdiff1d(np.arange(min(math.prod(shape), 2 * len(tape.x) + _SAMPLES)), tried)
        untried = np.column_stack(np.unravel_index(numbers, shape))
        untried = untried[(untried[:, 1:-1] != tape.end).all(axis=1)]  # nothing follows the end of a string
        if len(untried):
            return random.permutation(untried)[:_SAMPLES].tolist()
    return []


def _leaving_open(table: TransitionTable, tape: Tape, state: int, *symbols: int) -> TransitionTable:
    """The same machine, with copies of the states along a path. No example takes the last step, so it is open."""
    targets, outputs = table.targets.copy(), table.outputs.copy()
    original = state
    for symbol in symbols[:-1]:
        original = table.targets[original, symbol]
        targets[state, symbol] = len(targets)
        state = len(targets)
        targets = np.vstack([targets, table.targets[original]])
        outputs = np.vstack([outputs, table.outputs[original]])
    return traversed(targets, outputs, 0, tape)[0]
