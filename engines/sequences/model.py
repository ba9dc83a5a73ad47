"""A probabilistic automaton: a machine that says how likely each sequence is.

    P(x₁ … xₙ) = start · M[x₁] ⋯ M[xₙ] · stop

M[x][i, j] is the chance that state i writes x and goes to j. A state's edges and its stop add up to 1.

So that nothing is impossible, state i leaves its edges with the small chance `escape[i]`, and draws from
`background` instead. It then either stays (the event was an extra one) or goes where that symbol usually leads
(some events were skipped), each with chance one half. That is how the machine finds its place again.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from engines.sequences.alarms import Alarms
from engines.sequences.data import Sequences, gather
from engines.sequences.fitting.pieces import Pieces
from engines.stream import require


class WeightedEdge(NamedTuple):
    source: int
    symbol: str
    target: int
    probability: float  # given the source
    traffic: float  # how often a sequence takes it, on average


class NextSymbol(NamedTuple):
    symbol: str | None  # None is the end
    probability: float


class Followed(NamedTuple):
    """One sequence of n symbols, step by step. Step n is its end."""

    states: Float[np.ndarray, "n_and_one state"]  # before each step, given the symbols so far
    bits: Float[np.ndarray, " n_and_one"]  # each step's surprise, −log₂ of its probability


@dataclass(frozen=True, eq=False)
class SequenceScores:
    """Many sequences. Each has one step more than it has symbols, which is its end."""

    bits: Float[np.ndarray, " step"]  # of every step of every sequence, end to end
    offsets: Int[np.ndarray, " sequence_and_one"]  # into `bits`
    threshold: float

    def steps(self, row: int) -> Float[np.ndarray, " step"]:
        return self.bits[self.offsets[row] : self.offsets[row + 1]]

    @cached_property
    def log_probabilities(self) -> Float[np.ndarray, " sequence"]:
        """Natural, of each whole sequence."""
        return -np.log(2) * np.add.reduceat(self.bits, self.offsets[:-1])

    @cached_property
    def worst_bits(self) -> Float[np.ndarray, " sequence"]:
        """The surprise of each sequence's least likely step."""
        return np.maximum.reduceat(self.bits, self.offsets[:-1])

    @cached_property
    def worst_positions(self) -> Int[np.ndarray, " sequence"]:
        """Where that step is, from 0. At the sequence's length, it is the end."""
        worst = np.flatnonzero(self.bits == np.repeat(self.worst_bits, np.diff(self.offsets)))
        return worst[np.searchsorted(worst, self.offsets[:-1])] - self.offsets[:-1]

    @property
    def unusual(self) -> Bool[np.ndarray, " sequence"]:
        return self.worst_bits > self.threshold

    @property
    def bits_per_symbol(self) -> float:
        """Each end counts as a symbol."""
        return float(self.bits.mean())


@dataclass(frozen=True, eq=False, kw_only=True)
class SequenceModel:
    """States are numbered from 0 in order of first visit. Edges are sorted by symbol, and then by source."""

    symbols: tuple[str, ...]
    start: Float[np.ndarray, " state"]
    stop: Float[np.ndarray, " state"]
    sources: Int[np.ndarray, " edge"]
    labels: Int[np.ndarray, " edge"]  # positions in `symbols`
    targets: Int[np.ndarray, " edge"]
    probabilities: Float[np.ndarray, " edge"]
    visits: Float[np.ndarray, " state"]  # how often a sequence is in each state, on average
    escape: Float[np.ndarray, " state"]
    background: Float[np.ndarray, " symbol_and_two"]  # each symbol, the end, and any symbol never seen
    members: tuple[int, ...] = ()  # of a mixture: the sizes of the machines that stand side by side, weightiest first
    alarms: Alarms = field(default_factory=lambda: Alarms(np.zeros(0), np.zeros(0)))

    @property
    def states(self) -> int:
        return len(self.start)

    @property
    def end(self) -> int:
        """The code of the end of a sequence."""
        return len(self.symbols)

    @property
    def unseen(self) -> int:
        """The code of every symbol that is not in `symbols`."""
        return len(self.symbols) + 1

    @property
    def threshold(self) -> float:
        """The bits above which one step makes its sequence unusual. Infinite until training has ended."""
        return self.alarms.threshold

    def with_false_alarms(self, rate: float) -> "SequenceModel":
        """The same machine, flagging this share of normal sequences."""
        return replace(self, alarms=replace(self.alarms, rate=rate))

    def edges(self, least: float = 0.0) -> list[WeightedEdge]:
        """Those of at least this probability, the busiest first."""
        traffic = self.visits[self.sources] * self.probabilities
        kept = np.flatnonzero(self.probabilities >= least)
        kept = kept[np.argsort(-traffic[kept], kind="stable")]
        columns = (self.sources, self.labels, self.targets, self.probabilities, traffic)
        rows = zip(*(column[kept].tolist() for column in columns), strict=True)
        return [WeightedEdge(source, self.symbols[label], *rest) for source, label, *rest in rows]

    @cached_property
    def main_member(self) -> "SequenceModel":
        """The machine to draw: this one, or the weightiest of a mixture, whose states are the mixture's first."""
        if len(self.members) < 2:
            return self
        size = self.members[0]
        kept, weight = self.sources < size, self.start[:size].sum()
        return SequenceModel(
            symbols=self.symbols,
            start=self.start[:size] / weight,
            stop=self.stop[:size],
            sources=self.sources[kept],
            labels=self.labels[kept],
            targets=self.targets[kept],
            probabilities=self.probabilities[kept],
            visits=self.visits[:size] / weight,
            escape=self.escape[:size],
            background=self.background,
        )

    def follow(self, sequence: Iterable[str]) -> Followed:
        """The state probabilities and the surprise at each step of one sequence. It needs no compiled code."""
        states, chances = [self.start], []
        for code in self.encode(sequence):
            arriving = self._step(states[-1], code)
            chances.append(arriving.sum())
            states.append(arriving / chances[-1])
        chances.append(self.next_probabilities(states[-1])[self.end])
        return Followed(np.array(states), np.log2(1 / np.array(chances)))

    def next_probabilities(self, states: Float[np.ndarray, " state"]) -> Float[np.ndarray, " symbol_and_two"]:
        """From these state probabilities, the chance of each symbol, of the end, and of a symbol never seen."""
        usual = states * (1 - self.escape)
        chances = (states @ self.escape) * self.background
        chances += np.bincount(self.labels, usual[self.sources] * self.probabilities, len(chances))
        chances[self.end] += usual @ self.stop
        return chances

    def next_after(self, start: Iterable[str], most: int | None = None) -> list[NextSymbol]:
        """What comes after this start, the likeliest first. With `sequence[:k]`, what was expected at step k."""
        chances = self.next_probabilities(self.follow(start).states[-1])[: self.unseen]
        names = (*self.symbols, None)
        return [NextSymbol(names[code], float(chances[code])) for code in np.argsort(-chances, kind="stable")[:most]]

    def score(self, data: Sequences) -> SequenceScores:
        """Every step's surprise, for any number of sequences, whose symbols need not be the machine's."""
        distinct, rows = data.distinct()
        codes = np.array(self.encode(data.symbols), np.int32)[distinct.codes]
        scores = self.score_pieces(Pieces.of(Sequences(self.symbols, codes, distinct.offsets)))
        return SequenceScores(*gather(scores.bits, scores.offsets, rows), self.threshold)

    def score_pieces(self, pieces: Pieces) -> SequenceScores:
        """`score`, for training. A piece that was cut off from its past opens in any state, as `visits` says."""
        from engines.sequences.fitting.kernels import step_chances

        each = np.arange(self.states)
        sources, targets = (np.append(ends, each).astype(np.uint32) for ends in (self.sources, self.targets))
        labels = np.append(self.labels, np.full(self.states, self.end))  # stopping is an edge too
        chances = np.empty(len(pieces.codes))
        step_chances(
            pieces.codes,
            np.searchsorted(labels, np.arange(len(self.background) + 1)),
            sources,
            targets,
            np.append(self.probabilities, self.stop) * (1 - self.escape[sources]),
            self.escape.astype(float),
            self.background.astype(float),
            self.landing,
            np.array([self.start, self.visits / self.visits.sum()], float),
            np.empty((2, self.states)),
            chances,
        )
        bits = np.log2(1 / np.delete(chances, pieces.offsets[:-1]))
        return SequenceScores(bits, pieces.offsets - np.arange(len(pieces) + 1), self.threshold)

    def sample(self, count: int, seed: int = 0, start: Iterable[str] = (), longest: int = 200) -> list[tuple[str, ...]]:
        """New sequences that begin with `start`, drawn along the edges alone and cut off at `longest` symbols."""
        random = np.random.default_rng(seed)
        start = tuple(start)
        drawn = []
        for state in random.choice(self.states, count, p=self.follow(start).states[-1]):
            sequence = list(start)
            while len(sequence) < longest:
                edges, cumulative = self._leaving[state]
                choice = np.searchsorted(cumulative, random.random(), side="right")
                if choice == len(edges):
                    break
                sequence.append(self.symbols[self.labels[edges[choice]]])
                state = self.targets[edges[choice]]
            drawn.append(tuple(sequence))
        return drawn

    def encode(self, symbols: Iterable[str]) -> list[int]:
        return [self._codes.get(symbol, self.unseen) for symbol in symbols]

    def check(self) -> None:
        """Raise ValueError unless the parts fit together; kernels trust them to."""
        for each_state in (self.start, self.stop, self.visits, self.escape):
            require(each_state, "f", self.states)
        require(self.probabilities, "f", len(self.sources))
        require(self.background, "f", len(self.symbols) + 2)
        for numbers, bound in ((self.sources, self.states), (self.targets, self.states), (self.labels, self.end)):
            require(numbers, "i", len(self.sources))
            if np.any((numbers < 0) | (numbers >= bound)):
                raise ValueError("an edge names an unknown state or symbol")
        if np.any(np.diff(self.labels.astype(np.int64) * self.states + self.sources) < 0):
            raise ValueError("the edges are out of order")
        totals = [*(np.bincount(self.sources, self.probabilities, self.states) + self.stop)]
        totals += [self.start.sum(), self.background.sum()]
        chances = np.concatenate([self.start, self.stop, self.probabilities, 1 - self.escape])
        positive = np.concatenate([self.escape, self.background, self.visits])
        if not (
            np.allclose(totals, 1, 0, 1e-8) and np.all(chances >= 0) and np.all((positive > 0) & (positive < np.inf))
        ):
            raise ValueError("the probabilities are out of range, or do not add up to 1")
        if not 0 <= self.alarms.rate < 1:
            raise ValueError("the rate of false alarms is not a share")
        if self.members and (sum(self.members) != self.states or min(self.members) < 1):
            raise ValueError("the members' sizes do not add up to the states")

    def _step(self, states: np.ndarray, code: int) -> np.ndarray:
        """`states · M[code]`, escapes included."""
        edges = slice(*np.searchsorted(self.labels, [code, code + 1]))
        taken = (states * (1 - self.escape))[self.sources[edges]] * self.probabilities[edges]
        escaping = states * self.escape * self.background[code]
        recovering = (escaping + escaping.sum() * self.landing[code]) / 2
        return np.bincount(self.targets[edges], taken, self.states) + recovering

    @cached_property
    def landing(self) -> Float[np.ndarray, "symbol_and_two state"]:
        """Where each symbol usually leads. One with no edge leads to any state, as often as that is visited."""
        arrivals = np.zeros((len(self.background), self.states))
        np.add.at(arrivals, (self.labels, self.targets), self.visits[self.sources] * self.probabilities)
        arrivals[arrivals.sum(1) == 0] = self.visits
        return arrivals / arrivals.sum(1, keepdims=True)

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {symbol: code for code, symbol in enumerate(self.symbols)}

    @cached_property
    def _leaving(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each state, its edges and the running total of their probabilities."""
        ends = np.cumsum(np.bincount(self.sources, minlength=self.states))
        groups = np.split(np.argsort(self.sources, kind="stable"), ends[:-1])
        return [(edges, np.cumsum(self.probabilities[edges])) for edges in groups]
