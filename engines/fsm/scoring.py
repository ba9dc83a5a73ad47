"""A machine's outputs against the expected ones."""

from collections.abc import Iterator
from typing import NamedTuple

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
    for number, (given, expected) in enumerate(traces.pairs, start=1):
        for position, row in enumerate(zip(given, expected, machine.answer(given), strict=True), start=1):
            if row[1] != row[2]:
                yield Mismatch(number, position, *row)


def accuracy(machine: Machine, traces: Traces) -> float:
    """Per symbol, with undefined counting as wrong."""
    return 1 - sum(1 for _ in mismatches(machine, traces)) / traces.symbols
