"""A machine's outputs against the recorded ones, on the training traces and on those held out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engines.errors import InputError
from engines.fsm.model.machine import Machine
from engines.fsm.model.symbols import spelled
from engines.fsm.model.traces import Traces


class Mismatch(NamedTuple):
    """`trace` and `position` count from 1. `produced` is None where the machine is undefined.

    Where an answer is right or wrong as a whole, `input` is the whole string and `position` its length.
    """

    trace: int
    position: int
    input: str
    recorded: str
    produced: str | None


def mismatches(machine: Machine, traces: Traces) -> Iterator[Mismatch]:
    """Every known output on which the machine and the traces disagree."""
    kind = traces.kind
    for number, (given, expected) in enumerate(traces.pairs, start=1):
        both = zip(kind.units(expected), kind.units(machine.answer(given)), strict=True)
        for index, (recorded, produced) in enumerate(both):
            if recorded is not None and recorded != produced:
                position, read = (len(given), spelled(given)) if kind.answers_whole else (index + 1, given[index])
                yield Mismatch(number, position, read, recorded, produced)


def accuracy(machine: Machine, traces: Traces) -> float:
    """The share of symbols, or of whole strings, that are right. Undefined counts as wrong."""
    return 1 - sum(1 for _ in mismatches(machine, traces)) / traces.answered


def held_out_indices(traces: Traces, share: float) -> frozenset[int]:
    """Which traces are kept out of training. The same for every seed."""
    if not share:
        return frozenset()
    if len(traces) < 2:
        raise InputError("One example cannot be split for validation. Add examples, or set the share to 0.")
    count = max(int(share * len(traces)), 1)
    return frozenset(np.random.default_rng(0).permutation(len(traces))[:count].tolist())


def split(traces: Traces, share: float) -> tuple[Traces, Traces | None]:
    """The traces to train on, and those held out."""
    held = held_out_indices(traces, share)
    if not held:
        return traces, None
    training = tuple(pair for index, pair in enumerate(traces.pairs) if index not in held)
    held_out = tuple(traces.pairs[index] for index in sorted(held))
    return Traces(training, kind=traces.kind), Traces(held_out, kind=traces.kind)
