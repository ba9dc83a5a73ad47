"""Changing a machine's states: merging those that are alike, and splitting those that may hide a difference."""

import numpy as np
from jaxtyping import Float

from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.kernels import look_further
from engines.sequences.fitting.pieces import Pieces
from engines.sequences.fitting.starts import every_edge

_HORIZON = 3  # symbols
_SLIGHT = 0.003  # of a state's visits; edges below that share say little of what it is like


def likeness(machine: EdgeCounts) -> Float[np.ndarray, "state state"]:
    """How alike the futures of two states are, from 0 to 1: Σ over the next few symbols w of √(P(w | i) P(w | j)).

    That is exact for a deterministic machine. Where a symbol has several targets, their blend stands for the target.
    """
    machine = machine.keeping(machine.counts >= np.minimum(_SLIGHT * machine.visits[machine.sources], 0.5))
    sources, targets = machine.sources.astype(np.uint32), machine.targets.astype(np.uint32)
    blocks = np.flatnonzero(np.diff(machine.labels, prepend=-1, append=-1))
    alike = np.ones((machine.size, machine.size))
    for _ in range(_HORIZON):
        further = np.zeros_like(alike)
        look_further(
            blocks, sources, targets, machine.normalised(machine.counts), alike, np.empty((2, machine.size)), further
        )
        alike = further + np.tril(further, -1).T
        alike[-1, -1] = 1
    return alike[:-1, :-1]


def merge_costs(machine: EdgeCounts, pasts: bool) -> Float[np.ndarray, "state state"]:
    """About how much log-likelihood it costs to merge two states: 4 nᵢ nⱼ / (nᵢ + nⱼ) × (1 − likeness).

    Two states are also one if their pasts are alike, which are the futures of the machine run backwards.
    """
    alike = likeness(machine)
    if pasts:
        labels, sources, targets, counts = machine.edges
        alike = np.maximum(
            alike, likeness(EdgeCounts.of(machine.symbols, machine.states, (labels, targets, sources, counts)))
        )
    visits = machine.visits[:-1] + 1e-9
    return 4 * np.outer(visits, visits) / np.add.outer(visits, visits) * np.maximum(1 - alike, 0)


def cheapest_pairs(machine: EdgeCounts, pasts: bool = True) -> list[tuple[int, int]]:
    """The pairs of states that are best merged, in order."""
    costs = merge_costs(machine, pasts)
    firsts, seconds = np.triu_indices(len(costs), 1)
    order = np.argsort(costs[firsts, seconds], kind="stable")[: 8 * len(costs)]
    return list(zip(firsts[order].tolist(), seconds[order].tolist(), strict=True))


def merged(machine: EdgeCounts, pairs: list[tuple[int, int]], most: int) -> EdgeCounts:
    """With up to `most` of these pairs merged, from the first on. A state that has joined another takes in none."""
    into = np.arange(machine.states)
    hosts: set[int] = set()
    guests: set[int] = set()
    for pair in pairs[: 3 * most]:
        guest, host = sorted(pair, key=machine.visits.__getitem__)
        if len(guests) < most and guest not in hosts and not guests & {guest, host}:
            into[guest] = host
            hosts.add(host)
            guests.add(guest)
    return machine.renumbered(np.unique(into, return_inverse=True)[1])


def split(machine: EdgeCounts, twins: int, random: np.random.Generator) -> EdgeCounts:
    """With a twin for so many states, the busy ones sooner. Twins share the edges in and out at random."""
    odds = np.sqrt(machine.visits[:-1] + 1)
    chosen = random.choice(machine.states, min(twins, machine.states), replace=False, p=odds / odds.sum())
    states = machine.states + len(chosen)
    own = np.append(np.arange(machine.states), states)
    twin = own.copy()
    twin[chosen] = np.arange(machine.states, states)
    labels, sources, targets, counts = machine.edges
    ways_in = sources * machine.size + targets if machine.tied else np.arange(len(counts))
    entering = random.uniform(0.1, 0.9, ways_in.max() + 1)[ways_in]
    leaving = random.uniform(0.3, 0.7, machine.rows.max() + 1)[machine.rows]
    groups = [
        (labels, one[sources], other[targets], counts * out * into)
        for one, out in ((own, leaving), (twin, 1 - leaving))
        for other, into in ((own, entering), (twin, 1 - entering))
    ]
    return EdgeCounts.of(machine.symbols, states, *groups, tied=machine.tied)


def loosened(machine: EdgeCounts, pieces: Pieces) -> EdgeCounts:
    """With every edge that it lacks, at count 0. EM never brings back an edge that is not there."""
    labels, sources, targets, _ = every_edge(pieces, machine.states).edges
    return machine.with_edges((labels, sources, targets, 0.0))
