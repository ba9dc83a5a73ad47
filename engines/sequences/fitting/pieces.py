"""Sequences as the kernels take them: marked at both ends, each different one once, and long ones cut up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int

from engines.sequences.data import Sequences, first_copies, gather

END, UNSEEN, BEGIN, RESUME = range(4)  # the marks' codes, counted on from the last symbol's
MARKS = 4


@dataclass(frozen=True, eq=False)
class Pieces:
    """A whole sequence is BEGIN, its symbols and END. A piece that was cut off from its past opens with RESUME."""

    symbols: int
    codes: Int[np.ndarray, " code"]
    offsets: Int[np.ndarray, " piece_and_one"]
    weights: Float[np.ndarray, " piece"]  # how often each occurs

    @classmethod
    def of(cls, data: Sequences, longest: int | None = None) -> "Pieces":
        """Pieces of at most `longest` steps, in the order of the data."""
        symbols = len(data.symbols)
        steps = np.insert(data.codes, data.offsets[1:], symbols + END)
        firsts = data.offsets[:-1] + np.arange(len(data))
        positions = np.arange(len(steps)) - np.repeat(firsts, data.lengths + 1)
        cuts = np.flatnonzero(positions % longest == 0) if longest else firsts
        codes = np.insert(steps, cuts, symbols + np.where(positions[cuts] == 0, BEGIN, RESUME))
        offsets = np.append(cuts + np.arange(len(cuts)), len(codes))
        return cls(symbols, codes.astype(np.int32), offsets, np.ones(len(cuts)))

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def steps(self) -> float:
        """Symbols and ends, repeats included."""
        return float((self.weights * (np.diff(self.offsets) - 1)).sum())

    @cached_property
    def code_weights(self) -> Float[np.ndarray, " code"]:
        return np.repeat(self.weights, np.diff(self.offsets))

    @cached_property
    def frequencies(self) -> Float[np.ndarray, " label"]:
        """How often each symbol and each mark occurs."""
        return np.bincount(self.codes, self.code_weights, self.symbols + MARKS)

    def take(self, rows: np.ndarray) -> "Pieces":
        return Pieces(self.symbols, *gather(self.codes, self.offsets, rows), self.weights[rows])

    def distinct(self, most_codes: float = np.inf) -> "Pieces":
        """The same likelihood for less work. With `most_codes`, of only as many of the first pieces as that allows."""
        firsts, rows = first_copies(self.codes, self.offsets)
        fitting = np.count_nonzero(np.cumsum(np.diff(self.offsets)[firsts]) <= most_codes) or 1
        used = slice(firsts[fitting] if fitting < len(firsts) else None)
        weights = np.bincount(rows[used], self.weights[used])
        return Pieces(self.symbols, *gather(self.codes, self.offsets, firsts[:fitting]), weights)

    def parts(self, codes: int) -> list["Pieces"]:
        """Dealt out like cards into parts of about so many codes, so that each is a fair sample."""
        count = int(np.clip(round(len(self.codes) / codes), 1, len(self)))
        if count not in self._dealt:
            order = np.argsort(-self.weights, kind="stable")
            self._dealt[count] = [self.take(order[first::count]) for first in range(count)]
        return self._dealt[count]

    @cached_property
    def _dealt(self) -> dict[int, list["Pieces"]]:
        return {}
