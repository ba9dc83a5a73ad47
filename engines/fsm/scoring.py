"""A machine's outputs against the recorded ones, on the training traces and on those held out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engines.errors import InputError
from engines.fsm.machine import Machine
from engines.fsm.traces import Traces


class Mismatch(NamedTuple):
    """`trace` and `position` count from 1. `produced` is None from an undefined transition on."""

    trace: int
    position: int
    input: str
    recorded: str
    produced: str | None


def mismatches(machine: Machine, traces: Traces) -> Iterator[Mismatch]:
    """Every symbol on which the machine and the traces disagree."""
    for number, (given, expected) in enumerate(traces.pairs, start=1):
        rows = zip(given, expected, machine.answer(given), strict=True)
        for position, (symbol, recorded, produced) in enumerate(rows, start=1):
            if recorded != produced:
                yield Mismatch(number, position, symbol, recorded, produced)


def accuracy(machine: Machine, traces: Traces) -> float:
    """The share of symbols that are right, with undefined counting as wrong."""
    return 1 - sum(1 for _ in mismatches(machine, traces)) / traces.symbols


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
    return Traces(training), Traces(tuple(traces.pairs[index] for index in sorted(held)))
