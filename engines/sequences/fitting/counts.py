"""A machine in training: a list of edges, each with the number of times that the data takes it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int

from engines.sequences.fitting.pieces import BEGIN, END, MARKS, RESUME


@dataclass(frozen=True, eq=False)
class EdgeCounts:
    """Edges are sorted by label, source and target.

    One more state, `outside`, makes starting and stopping into edges like any other. Edges labelled BEGIN or RESUME
    come from it, and those labelled END lead to it.

    In a `tied` machine, where a state goes does not depend on what it writes. That is a hidden Markov model, which
    has far fewer numbers to learn.
    """

    symbols: int
    states: int
    labels: Int[np.ndarray, " edge"]
    sources: Int[np.ndarray, " edge"]
    targets: Int[np.ndarray, " edge"]
    counts: Float[np.ndarray, " edge"]
    tied: bool = False

    @classmethod
    def of(cls, symbols: int, states: int, *groups: tuple, tied: bool = False) -> "EdgeCounts":
        """From groups of (labels, sources, targets, counts), which are broadcast. Edges that repeat are added up."""
        columns = zip(*(map(np.ravel, np.broadcast_arrays(*group)) for group in groups), strict=True)
        labels, sources, targets, counts = map(np.concatenate, columns)
        size = states + 1
        keys, places = np.unique((labels.astype(np.int64) * size + sources) * size + targets, return_inverse=True)
        rows, targets = np.divmod(keys, size)
        return cls(symbols, states, rows // size, rows % size, targets, np.bincount(places, counts), tied)

    @property
    def outside(self) -> int:
        return self.states

    @property
    def size(self) -> int:
        """The states, with `outside`."""
        return self.states + 1

    @property
    def edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self.labels, self.sources, self.targets, self.counts

    @cached_property
    def rows(self) -> Int[np.ndarray, " edge"]:
        """A row is the edges of one label from one state."""
        return self.labels * self.size + self.sources

    @cached_property
    def visits(self) -> Float[np.ndarray, " size"]:
        return np.bincount(self.sources, self.counts, self.size)

    @property
    def parameters(self) -> float:
        """How many numbers it takes to write the machine down. One that is used less than once counts in part."""
        counts = np.concatenate([table.ravel() for table in self.tables(self.counts)]) if self.tied else self.counts
        return float(np.minimum(counts, 1).sum())

    @property
    def guesses(self) -> float:
        """The edges that share a row with another. A deterministic machine has none."""
        used = np.minimum(self.counts, 1)
        return float(used.sum() - np.minimum(np.bincount(self.rows, used), 1).sum())

    def tables(self, counts: np.ndarray) -> tuple[Float[np.ndarray, "label size"], Float[np.ndarray, "size size"]]:
        """What each state writes, and where it goes if it does not stop."""
        writes = np.bincount(self.rows, counts, (self.symbols + MARKS) * self.size)
        going_on = np.where(self.targets == self.outside, 0, counts)
        moves = np.bincount(self.sources * self.size + self.targets, going_on, self.size**2)
        return writes.reshape(-1, self.size), moves.reshape(-1, self.size)

    def normalised(self, weights: np.ndarray) -> Float[np.ndarray, " edge"]:
        """Probabilities in proportion to `weights`, which add up to 1 for each source."""
        return weights / np.bincount(self.sources, weights, self.size)[self.sources]

    def with_counts(self, counts: np.ndarray) -> "EdgeCounts":
        return replace(self, counts=counts)

    def with_edges(self, *groups: tuple) -> "EdgeCounts":
        return EdgeCounts.of(self.symbols, self.states, self.edges, *groups, tied=self.tied)

    def keeping(self, kept: np.ndarray) -> "EdgeCounts":
        """Only some of the edges."""
        labels, sources, targets, counts = (column[kept] for column in self.edges)
        return replace(self, labels=labels, sources=sources, targets=targets, counts=counts)

    def renumbered(self, numbers: Int[np.ndarray, " state"]) -> "EdgeCounts":
        """State i becomes `numbers[i]`. States with the same number are merged, and those with −1 are dropped."""
        states = int(numbers.max()) + 1
        numbers = np.append(numbers, states)
        sources, targets = numbers[self.sources], numbers[self.targets]
        kept = (sources >= 0) & (targets >= 0)
        edges = (self.labels[kept], sources[kept], targets[kept], self.counts[kept])
        return EdgeCounts.of(self.symbols, states, edges, tied=self.tied)

    def pruned(self, least: float) -> "EdgeCounts":
        """Without the edges that are taken less often than this, and the states that are then never left."""
        machine = self.keeping(self.counts >= least)
        used = machine.visits[:-1] > 0
        return machine if used.all() else machine.renumbered(np.where(used, np.cumsum(used) - 1, -1))

    def completed(self) -> "EdgeCounts":
        """With an edge of count 0 in each empty row, to where its label most often leads, so that no piece is stuck."""
        labels = self.symbols + MARKS
        arrivals = np.bincount(self.labels * self.size + self.targets, self.counts, labels * self.size)
        usual = arrivals.reshape(labels, self.size).argmax(1)
        usual[self.symbols + END] = self.outside
        missing = np.zeros((labels, self.size), bool)
        missing[: self.symbols + END + 1, : self.outside] = True
        missing[[self.symbols + BEGIN, self.symbols + RESUME], self.outside] = True
        missing[self.labels, self.sources] = False
        new_labels, sources = np.nonzero(missing)
        return self.with_edges((new_labels, sources, usual[new_labels], 0.0))
