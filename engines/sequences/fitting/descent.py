"""Gradient descent on a machine's logits, with Adam."""

from collections.abc import Iterator

import numpy as np

from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.em import BATCH, Expectation
from engines.sequences.fitting.pieces import Pieces

_RATE, _BETA1, _BETA2 = 0.3, 0.7, 0.95
_LOWEST = -20.0  # logit, so that no edge becomes impossible


def gradient(machine: EdgeCounts, chances: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """∂ log-likelihood / ∂ logit: how often the data takes an edge, less how often the machine would."""
    return counts - chances * np.bincount(machine.sources, counts, machine.size)[machine.sources]


def descend(machine: EdgeCounts, pieces: Pieces) -> Iterator[EdgeCounts]:
    """The machine after each step, without end. A step looks at one batch."""
    machine = machine.completed()
    expectation, batches = Expectation(machine), pieces.parts(BATCH)
    chances = machine.normalised(machine.counts + np.exp(_LOWEST))
    visits = machine.visits
    mean, square = np.zeros((2, len(chances)))
    step = 0
    while True:
        batch = batches[step % len(batches)]
        step += 1
        counts = expectation(batch, chances)[0] * (pieces.steps / batch.steps)
        slope = gradient(machine, chances, counts)
        mean = _BETA1 * mean + (1 - _BETA1) * slope
        square = _BETA2 * square + (1 - _BETA2) * slope**2
        move = _RATE * (mean / (1 - _BETA1**step)) / (np.sqrt(square / (1 - _BETA2**step)) + 1e-3)
        chances = machine.normalised(np.exp(np.maximum(np.log(chances) + move, _LOWEST)))
        visits = (visits + np.bincount(machine.sources, counts, machine.size)) / 2
        yield machine.with_counts(chances * visits[machine.sources])
