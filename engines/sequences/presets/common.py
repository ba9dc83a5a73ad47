"""What a preset tells `learn.py`, and the steps that both presets take."""

from collections.abc import Generator, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from engines.sequences.finishing import Smoothing, finished
from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.descent import descend
from engines.sequences.fitting.em import Result
from engines.sequences.fitting.pieces import Pieces
from engines.sequences.fitting.reshaping import split
from engines.sequences.holding_out import Judged
from engines.sequences.model import SequenceModel
from engines.sequences.snapshot import DESCEND, SizeFit
from engines.stream import Progress, Returning

_FRAMES = 50  # of descent
_FAINT = 0.05  # of a state's mean edge; a frame of descent leaves out those below


class Interim(NamedTuple):
    """Something to show. It becomes a snapshot."""

    stage: str
    fraction: float
    caption: str
    model: SequenceModel
    sizes: tuple[SizeFit, ...] = ()


class Chosen(NamedTuple):
    """The machines to average, which have not seen the held-out sequences."""

    members: list[Judged]
    weights: np.ndarray
    sizes: tuple[SizeFit, ...]
    last_fit: Pieces  # what their probabilities are fitted to in the end


Showing: TypeAlias = Generator[Interim | Progress, None, Result]


def noting(work: Generator[None, None, Result], note: str, fraction: float) -> Generator[Progress, None, Result]:
    """Do the work, with a `Progress` whenever it hands back control."""
    steps = Returning(work)
    for _ in steps:
        yield Progress(note, fraction)
    return steps.value


def watched_descent(
    machine: EdgeCounts, pieces: Pieces, symbols: tuple[str, ...], steps: int, share: float
) -> Showing[EdgeCounts]:
    """Descent, which takes this share of the run. Frames come closer together at first, when more changes."""
    shown = set(np.round(steps * np.linspace(0, 1, _FRAMES) ** 1.5).tolist())
    machines: Iterator[EdgeCounts] = descend(machine, pieces)
    for step in range(steps + 1):
        machine = next(machines) if step else machine
        if step in shown:
            mean = machine.visits / np.maximum(np.bincount(machine.sources, minlength=machine.size), 1)
            model = finished(machine.keeping(machine.counts > _FAINT * mean[machine.sources]), symbols, Smoothing())
            yield Interim(DESCEND, share * step / steps, f"Improving a random machine: step {step} of {steps}", model)
        else:
            yield Progress("Improving a random machine", share * step / steps)
    return machine


def padded(machine: EdgeCounts, states: int, random: np.random.Generator) -> EdgeCounts:
    """With twins of its states, if it has fewer than were asked for."""
    while machine.states < states:
        machine = split(machine, states - machine.states, random)
    return machine
