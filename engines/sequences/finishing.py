"""From counts to a `SequenceModel`: smoothed so that nothing is impossible, and numbered for reading."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.pieces import BEGIN, END, UNSEEN
from engines.sequences.model import SequenceModel

_LEAST = 1e-9  # counts; it keeps a state that no piece leaves, or a start that no piece shows, well defined


class Smoothing(NamedTuple):
    """Of a state's visits, `discount` from each symbol that it writes and `strength` more are set aside to escape."""

    discount: float = 0.03
    strength: float = 0.1


SMOOTHINGS = (Smoothing(0.003, 0.01), Smoothing(), Smoothing(0.25, 0.3), Smoothing(0.75, 1))  # lightest first


def finished(machine: EdgeCounts, symbols: tuple[str, ...], smoothing: Smoothing) -> SequenceModel:
    """The model with these counts.

    As in Kneser–Ney smoothing, a symbol's share of the background is the number of states that write it. Symbols
    never seen also share, after Good and Turing, the number of symbols that were seen once.
    """
    machine = machine.renumbered(first_visits(machine))
    labels, sources, targets, counts = machine.edges
    end, states = machine.symbols + END, machine.states
    writes = machine.tables(counts)[0][: machine.symbols + UNSEEN, :states]
    stops = writes[end] + _LEAST * (writes.sum(0) == 0)
    visits = writes[:end].sum(0) + stops
    set_aside = smoothing.discount * np.minimum(writes, 1)
    left = visits - set_aside.sum(0)
    totals = np.append(writes.sum(1), 0)
    is_new = totals == 0
    seen_once = np.count_nonzero(~is_new & (totals < 1.5))
    background = np.append(np.minimum(writes, 1).sum(1), 0) + 0.5 + is_new * seen_once / is_new.sum()
    begins = labels == machine.symbols + BEGIN
    start = np.bincount(targets[begins], counts[begins], states)
    start = start if start.any() else visits
    edges = (labels < end) & (counts > 0)
    rows = labels[edges], sources[edges]
    return SequenceModel(
        symbols=symbols,
        start=start / start.sum(),
        stop=(stops - set_aside[end]) / left,
        sources=sources[edges].astype(np.int32),
        labels=labels[edges].astype(np.int32),
        targets=targets[edges].astype(np.int32),
        probabilities=counts[edges] * (1 - set_aside[rows] / writes[rows]) / left[sources[edges]],
        visits=visits / max(stops.sum(), 1),
        escape=1 - left / (visits + smoothing.strength),
        background=background / background.sum(),
    )


def first_visits(machine: EdgeCounts) -> np.ndarray:
    """A number for each state. From the start on, the next one goes to the state most entered from those before."""
    flow = machine.tables(machine.counts)[1][:, :-1]
    begins = machine.labels == machine.symbols + BEGIN
    entered = np.bincount(machine.targets[begins], machine.counts[begins], machine.states).astype(float)
    numbers = np.zeros(machine.states, np.int64)
    for number in range(machine.states):
        state = entered.argmax()
        numbers[state] = number
        entered += flow[state]
        entered[state] = -np.inf
    return numbers


def mixture(models: Sequence[SequenceModel], weights: np.ndarray) -> SequenceModel:
    """The weighted average of machines is a machine too: they stand side by side, and the start picks one."""
    if len(models) == 1:
        return models[0]
    order = np.argsort(-weights, kind="stable")
    models, weights = [models[index] for index in order], weights[order] / weights.sum()
    sizes = [model.states for model in models]
    firsts = np.cumsum([0, *sizes])
    labels = np.concatenate([model.labels for model in models])
    by_label = np.argsort(labels, kind="stable")
    shifts = np.repeat(firsts[:-1], [len(model.labels) for model in models]).astype(np.int32)

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(model, name) for model in models])

    return SequenceModel(
        symbols=models[0].symbols,
        start=joined("start") * np.repeat(weights, sizes),
        stop=joined("stop"),
        sources=(joined("sources") + shifts)[by_label],
        labels=labels[by_label],
        targets=(joined("targets") + shifts)[by_label],
        probabilities=joined("probabilities")[by_label],
        visits=joined("visits") * np.repeat(weights, sizes),
        escape=joined("escape"),
        background=np.average([model.background for model in models], 0, weights),
        members=tuple(sizes),
    )
