"""Machines to start from: a random one, and one that remembers the last few symbols."""

from math import isqrt

import numpy as np

from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.pieces import BEGIN, END, MARKS, RESUME, Pieces

_MOST_EDGES = 150_000
_LONGEST_CONTEXT = 16


def every_edge(pieces: Pieces, states: int, tied: bool = False) -> EdgeCounts:
    """The machine that knows only how common each symbol is: every state is the same, and leads to every state.

    With many symbols that would be too many edges. Each of the rarest then leads to one state alone.
    """
    symbols, each = pieces.symbols, np.arange(states)
    shares = pieces.frequencies / states
    ranked = np.argsort(-shares[:symbols], kind="stable")
    common, rare = np.split(ranked, [_MOST_EDGES // states**2])
    common, rare = common[:, None, None], rare[:, None]
    marks = symbols + np.array([[BEGIN], [RESUME]])
    return EdgeCounts.of(
        symbols,
        states,
        (common, each[:, None], each, shares[common] / states),
        (rare, each, np.arange(len(rare))[:, None] % states, shares[rare]),
        (symbols + END, each, states, shares[symbols + END]),
        (marks, states, each, shares[marks]),
        tied=tied,
    )


def most_connected(symbols: int) -> int:
    """The most states with which `every_edge` lets each symbol lead anywhere."""
    return isqrt(_MOST_EDGES // symbols)


def random_machine(pieces: Pieces, states: int, random: np.random.Generator, tied: bool = False) -> EdgeCounts:
    """`every_edge`, with noise on what each state writes, where it goes, and where each symbol leads."""
    machine = every_edge(pieces, states, tied)
    writes, leads = random.normal(size=(2, machine.symbols + MARKS, machine.size))
    moves = random.normal(size=(machine.size, machine.size))
    labels, sources, targets, counts = machine.edges
    going = moves[sources, targets] if tied else leads[labels, targets] + random.normal(size=len(counts))
    logs = writes[labels, sources] + going
    return machine.with_counts(machine.normalised(counts * np.exp(logs) + 1e-30) * machine.visits[sources])


def context_machine(pieces: Pieces, states: int) -> EdgeCounts:
    """A machine whose states are the commonest runs of symbols. It is in the longest one that has just been read.

    A run may open with BEGIN, so this holds the top of the tree of prefixes, which state merging usually starts from.
    No run is commoner than its parts, so with each run those are states too, and the machine is deterministic.
    """
    codes, labels = pieces.codes.astype(np.int64), len(pieces.frequencies)
    places = np.flatnonzero(codes != pieces.symbols + END)
    runs = np.zeros(len(places), np.int64)  # the run of the present length that ends at each place
    found: list[tuple[np.ndarray, np.ndarray]] = []
    frequencies = np.zeros(0)
    for length in range(_LONGEST_CONTEXT):
        _, runs = np.unique(runs * labels + codes[places - length], return_inverse=True)
        numbers = runs + len(frequencies)
        frequencies = np.append(frequencies, np.bincount(runs, pieces.code_weights[places]))
        commonest = np.argsort(-frequencies, kind="stable")[: states - 1]
        kept = np.isin(numbers, commonest)
        found.append((places[kept], numbers[kept]))
        kept &= codes[places - length] < pieces.symbols
        places, runs = places[kept], runs[kept]
    after = np.full(len(codes), states - 1)  # the last state stands for the empty run
    state_of = np.full(len(frequencies), -1)
    state_of[commonest] = np.arange(len(commonest))
    for places, numbers in found:
        kept = state_of[numbers] >= 0
        after[places[kept]] = state_of[numbers[kept]]
    before = np.roll(after, 1)
    before[pieces.offsets[:-1]] = after[codes == pieces.symbols + END] = states
    return EdgeCounts.of(pieces.symbols, states, (codes, before, after, pieces.code_weights)).pruned(0)
