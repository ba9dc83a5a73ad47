"""Expectation maximisation (EM): count how often each edge is taken, and make those counts its probability."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from engines.runtime.parallel import thread_map
from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.kernels import forward_backward
from engines.sequences.fitting.pieces import MARKS, Pieces

Result = TypeVar("Result")
Working: TypeAlias = Generator[None, None, Result]  # work that hands back control every so often

BEAM = 1e-5  # a state less probable than this is not followed
_FLOOR = 1e-5  # the least weight of an edge, in counts
UNUSED = 0.01  # an edge taken less often than this is dropped
_TRACE = 1e-4  # the same for a tied machine, whose edges are products
BATCH = 4000  # codes in a step of descent or of stepwise EM
_PART = 30_000  # codes in one call of the kernel. Parts are added in order, so any number of threads gives one sum
_PARTS_AT_ONCE = 8
_MOMENTUM = 0.7
_RATE = 0.5  # of stepwise EM
_HAZE = 0.3  # counts that stepwise EM spreads over each row, so that an edge can come back
_SETTLED = 0.1  # a change of the log-likelihood that is not worth another pass
_WORK_PER_EDGE, _WORK_PER_CALL, _WORK_PER_LAYOUT = 12, 40_000, 300  # outside the kernel, in the kernel's units


class Fitted(NamedTuple):
    machine: EdgeCounts
    likelihood: float  # natural log, of the training pieces

    def merit(self, price: float) -> float:
        """The likelihood, less a price for each parameter."""
        return self.likelihood - price * self.machine.parameters


class Expectation:
    """The expected counts of one machine's edges, under any probabilities."""

    def __init__(self, machine: EdgeCounts, beam: float = BEAM) -> None:
        lengths = np.bincount(machine.rows, minlength=(machine.symbols + MARKS) * machine.size)
        self._rows = np.append(0, np.cumsum(lengths)).astype(np.uint32)
        self._targets = machine.targets.astype(np.uint32)
        self._size, self._beam = machine.size, beam

    def __call__(self, pieces: Pieces, chances: np.ndarray) -> tuple[np.ndarray, float, int]:
        """The counts, the log-likelihood, and the work done. A count is chance × ∂ log-likelihood / ∂ chance."""
        steps = int(np.diff(pieces.offsets).max()) + 2
        slopes = np.zeros(len(chances), np.float32)
        likelihood, work = forward_backward(
            pieces.codes,
            pieces.offsets,
            pieces.weights,
            self._rows,
            self._targets,
            chances.astype(np.float32),
            self._beam,
            np.empty(steps * self._size + 1, np.uint32),
            np.empty(steps * self._size, np.float32),
            np.empty(steps, np.uint64),
            np.empty(steps, np.float32),
            np.zeros((2, self._size), np.float32),
            slopes,
        )
        return chances * slopes, likelihood, work + _WORK_PER_CALL + _WORK_PER_EDGE * len(chances)


def discounted(counts: np.ndarray, discount: float) -> np.ndarray:
    """c² / (c + d): about c − d for a large count. A small one shrinks at each pass, unless the data insists on it."""
    return counts * counts / (counts + discount + 1e-30)


def maximised(machine: EdgeCounts, counts: np.ndarray, discount: float) -> np.ndarray:
    """The edges' probabilities, given their counts."""
    if not machine.tied:
        return machine.normalised(discounted(counts, discount) + _FLOOR)
    writes, moves = (discounted(table, discount).ravel() + _FLOOR for table in machine.tables(counts))
    going = moves[machine.sources * machine.size + machine.targets]
    return machine.normalised(writes[machine.rows] * going / np.bincount(machine.rows, going)[machine.rows])


def tied_counts(machine: EdgeCounts) -> np.ndarray:
    """The counts of a tied machine, shared out so that where a state goes does not depend on what it writes."""
    return maximised(machine, machine.counts, 0) * machine.visits[machine.sources]


def laid_out(machine: EdgeCounts) -> EdgeCounts:
    """The edges that EM works on: those in use, and one in each row that has none."""
    if not machine.tied:
        return machine.pruned(UNUSED).completed()
    machine = machine.pruned(_TRACE)
    writes, moves = machine.tables(machine.counts)
    labels, sources = np.nonzero(writes[: machine.symbols] > UNUSED)
    rows, targets = np.nonzero(moves[sources] > UNUSED)
    in_use = (moves[machine.sources, machine.targets] > UNUSED) | (machine.targets == machine.outside)
    in_use &= writes[machine.labels, machine.sources] > UNUSED
    return machine.keeping(in_use).with_edges((labels[rows], sources[rows], targets, 0.0)).completed()


@dataclass
class Fitter:
    """Fits machines to one set of pieces, and adds up the work. Unlike time, that is the same on every computer."""

    pieces: Pieces
    threads: int = 1
    work: int = 0

    def settle(self, machine: EdgeCounts, passes: int, discount: float) -> Working[Fitted]:
        """EM on all the pieces, with momentum, for at most so many passes."""
        machine = laid_out(machine)
        self.work += _WORK_PER_LAYOUT * len(machine.counts)
        expectation, counts = Expectation(machine), machine.counts
        before, likelihood = None, -np.inf
        for _ in range(passes):
            plain = maximised(machine, counts, discount)
            push = 1 if before is None else np.clip(plain / before, 0.5, 2) ** _MOMENTUM
            chances = machine.normalised(plain * push)
            last = likelihood
            counts, likelihood = yield from self._count(expectation, chances)
            if abs(likelihood - last) < _SETTLED:
                break
            before = plain
            if np.count_nonzero(counts < _TRACE) > len(counts) / 2 + machine.symbols * machine.size:
                machine = laid_out(machine.with_counts(counts))
                expectation, counts, before = Expectation(machine), machine.counts, None
        machine = machine.with_counts(counts)
        if machine.tied:
            machine = machine.with_counts(tied_counts(machine))
        return Fitted(machine.pruned(_TRACE if machine.tied else UNUSED), likelihood)

    def explore(self, machine: EdgeCounts, steps: int, random: np.random.Generator) -> Working[EdgeCounts]:
        """Stepwise EM: each step moves the counts towards those of one batch. It goes far for little work.

        The rate falls until the counts are an average over all batches, so that rare edges are not forgotten.
        """
        machine = machine.completed()
        expectation, counts = Expectation(machine), machine.counts
        batches = self.pieces.parts(BATCH)
        first = random.integers(len(batches))
        steady = max(steps - len(batches), steps // 2)
        for step in range(steps):
            batch = batches[(first + step) % len(batches)]
            seen, _, work = expectation(batch, maximised(machine, counts + _HAZE / machine.size, 0))
            share = max(_RATE / (1 + _RATE * max(step - steady, 0)), 1 / len(batches))
            counts = (1 - share) * counts + share * self.pieces.steps / batch.steps * seen
            self.work += work
            yield
        return machine.with_counts(counts)

    def _count(self, expectation: Expectation, chances: np.ndarray) -> Working[tuple[np.ndarray, float]]:
        parts = self.pieces.parts(_PART)
        counts, likelihood = np.zeros(len(chances)), 0.0
        for first in range(0, len(parts), _PARTS_AT_ONCE):
            some = parts[first : first + _PARTS_AT_ONCE]
            for seen, more, work in thread_map(lambda part: expectation(part, chances), some, self.threads):
                counts += seen
                likelihood += more
                self.work += work
            yield
        return counts, likelihood
