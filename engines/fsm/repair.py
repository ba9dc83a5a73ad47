"""Discrete repair of a decoded machine: redirect, merge and split while its description shortens.

The description is the machine plus the symbols it gets wrong, in bits. Tables are as in `climb.py`.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from heapq import nsmallest

import numpy as np

from engines.fsm import climb
from engines.fsm.tape import Table, Tape, traversed

_EXACT_BITS = 1e5
_STATE_BITS = 8
_MOST_SWEEPS = 12
_MERGES = 64


def with_reset(targets: np.ndarray, start: int = 0) -> np.ndarray:
    """A table to repair. Undefined transitions stay where they are."""
    filled = np.where(targets < 0, np.arange(len(targets))[:, None], targets)
    return np.column_stack([filled, np.full(len(targets), start)]).astype(np.int32, order="C")


@dataclass(frozen=True)
class Repair:
    tape: Tape
    noise_rate: float  # sets the price of a wrong symbol; 0 demands an exact fit
    most_states: int

    @property
    def exact(self) -> bool:
        return self.noise_rate == 0

    @property
    def _arguments(self) -> tuple[np.ndarray, np.ndarray, int]:
        return self.tape.x, self.tape.y, self.tape.outputs

    @property
    def _error_bits(self) -> float:
        return _EXACT_BITS if self.exact else math.log2(max(self.tape.outputs - 1, 1) / self.noise_rate)

    def _edge_bits(self, states: int) -> float:
        # Half of what naming a target and an output costs, since states tend to resemble each other.
        # Exact fitting is after the fewest states, so there transitions only break ties.
        return math.log2(max(states, 2) * self.tape.outputs) * (0.01 if self.exact else 0.5)

    def bits(self, targets: np.ndarray) -> float:
        states, edges, errors = climb.measure(targets, *self._arguments)
        return _STATE_BITS * states + edges * self._edge_bits(states) + errors * self._error_bits

    def table(self, targets: np.ndarray) -> Table:
        emits = climb.count(targets, *self._arguments)[1].argmax(1).reshape(targets.shape)
        moves, outputs = (np.array(part[:, :-1], np.int32, order="C") for part in (targets, emits))
        return traversed(moves, outputs, int(targets[0, -1]), self.tape)[0]

    def climbed(self, targets: np.ndarray, taste: float = 0.0) -> np.ndarray:
        """At a local optimum of redirecting one transition, with unvisited states dropped."""
        targets, edge_bits = targets.copy(), self._edge_bits(len(targets))
        for _ in range(_MOST_SWEEPS):
            if not climb.sweep(targets, *self._arguments, edge_bits, self._error_bits, taste):
                break
        return with_reset(self.table(targets).targets)

    def _merges(self, targets: np.ndarray) -> Iterator[np.ndarray]:
        """Pairs of states as one, which keeps the busier of their two transitions for each input.

        Only the pairs that least often emit different outputs or go to different states are offered.
        """
        counts = climb.count(targets, *self._arguments)[1].reshape(*targets.shape, -1)
        traffic, emits = counts.sum(-1), counts.argmax(-1)
        first, second = np.triu_indices(len(targets), 1)
        apart = (emits[first] != emits[second]) + 0.05 * (targets[first] != targets[second])
        likeliest = np.argsort((np.minimum(traffic[first], traffic[second]) * apart).sum(1), kind="stable")
        for kept, gone in zip(first[likeliest[:_MERGES]], second[likeliest[:_MERGES]], strict=True):
            merged = targets.copy()
            merged[kept] = np.where(traffic[gone] > traffic[kept], targets[gone], targets[kept])
            merged[merged == gone] = kept
            yield merged

    def _shrunk(self, targets: np.ndarray) -> np.ndarray:
        """Climbed, and with the merges made that pay at once."""
        best = self.climbed(targets)
        while True:
            bits = self.bits(best)
            merged = next((merged for merged in self._merges(best) if self.bits(merged) < bits), None)
            if merged is None:
                return self.climbed(best)
            best = with_reset(self.table(merged).targets)

    def _mistakes(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        path, counts = climb.count(targets, *self._arguments)
        wrong = (counts.argmax(1)[path] != self.tape.y) & (self.tape.x != self.tape.inputs)
        return path, np.flatnonzero(wrong)

    def _split(self, targets: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Fresh copies of the states along a run of cells, so that the run ends in a state of its own."""
        size, width = targets.shape
        split = np.vstack([targets, targets[targets.ravel()[cells]]])
        sources = np.concatenate([cells[:1] // width, size + np.arange(len(cells) - 1)])
        split[sources, cells % width] = size + np.arange(len(cells))
        if cells[0] % width == width - 1:
            split[:, -1] = size
        return split

    def _lead_up(self, path: np.ndarray, mistake: int, depth: int) -> np.ndarray:
        """The `depth` cells before a mistake, going back no further than its trace's reset."""
        cells = path[max(mistake - depth, 0) : mistake]
        resets = np.flatnonzero(cells % (self.tape.inputs + 1) == self.tape.inputs)
        return cells[resets[-1] :] if len(resets) else cells

    def _splits(self, targets: np.ndarray) -> Iterator[np.ndarray]:
        path, mistakes = self._mistakes(targets)
        runs = dict.fromkeys(
            tuple(self._lead_up(path, mistake, depth).tolist())
            for mistake in mistakes[:: -(-len(mistakes) // 150) or 1]
            for depth in (1, 2, 3)
        )
        for cells in runs:
            if len(targets) + len(cells) <= self.most_states:
                yield self._split(targets, np.array(cells))

    def _memories(self, targets: np.ndarray) -> Iterator[np.ndarray]:
        """Remember that one transition was taken: until its target is left, or for the rest of the trace.

        The second doubles the machine. Climbing then finds where the memory is no longer needed.
        """
        size, (path, mistakes) = len(targets), self._mistakes(targets)
        recent = np.concatenate([self._lead_up(path, mistake, 12) for mistake in mistakes[:100]] or [path[:0]])
        for state, symbol in zip(*np.divmod(np.unique(recent), targets.shape[1]), strict=True):
            target = targets[state, symbol]
            copies = (np.where(targets[target] == target, size, targets[target])[None], targets + size)
            for copy, entry in zip(copies, (size, target + size), strict=True):
                if symbol < self.tape.inputs and size + len(copy) <= min(self.most_states, size + 24):
                    grown = np.vstack([targets, copy])
                    grown[state, symbol], grown[:, -1] = entry, targets[0, -1]
                    yield grown

    def _errors(self, targets: np.ndarray) -> int:
        return climb.measure(targets, *self._arguments)[2]

    def _forced_split(self, targets: np.ndarray) -> np.ndarray | None:
        """Fix one mistake at any price. Copying its whole trace always does, if the data agrees with itself."""
        path, mistakes = self._mistakes(targets)
        for depth in range(1, self.most_states - len(targets) + 1):
            for mistake in mistakes[:4]:
                split = self._split(targets, self._lead_up(path, mistake, depth))
                if self._errors(split) < len(mistakes):
                    return split
        return None

    def improved(self, targets: np.ndarray, effort: int) -> Generator[np.ndarray, None, np.ndarray]:
        """Yields the table so far after each piece of work. `effort` is how many moves of a kind are climbed."""
        best = self.climbed(targets)
        while True:
            before = self.bits(best)
            for moves, promise in (
                (self._merges, self.bits),
                (self._memories, self._errors),
                (self._splits, self.bits),
            ):
                yield best
                for move in nsmallest(effort, moves(best), key=promise):
                    better = min(best, self._shrunk(move), key=self.bits)
                    yield better
                    if better is not best:
                        best = better
                        break
            if self.bits(best) < before:
                continue
            forced = self._forced_split(best) if self.exact and len(self._mistakes(best)[1]) else None
            if forced is None:
                return best
            best = min(self.climbed(forced), forced, key=self.bits)
