"""Sequences of symbols, stored end to end."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from jaxtyping import Int

from engines.stream import require


@dataclass(frozen=True, eq=False)
class Sequences:
    """Sequence i is `codes[offsets[i]:offsets[i + 1]]`, and a code is a position in `symbols`."""

    symbols: tuple[str, ...]
    codes: Int[np.ndarray, " event"]  # int32
    offsets: Int[np.ndarray, " sequence_and_one"]  # int64
    names: tuple[str, ...] = ()  # of each session, or of none

    @classmethod
    def of(cls, sequences: Iterable[Iterable[str]], names: Iterable[str] = ()) -> "Sequences":
        """`Sequences.of([["open", "close"], []])`. A string is a sequence of its characters. Symbols are sorted."""
        numbers: dict[str, int] = {}
        codes: list[int] = []
        offsets = [0]
        for sequence in sequences:
            codes.extend(numbers.setdefault(symbol, len(numbers)) for symbol in sequence)
            offsets.append(len(codes))
        as_met = cls(tuple(numbers), np.array(codes, np.int32), np.array(offsets, np.int64), tuple(names))
        return as_met.compacted()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> tuple[str, ...]:
        row = range(len(self))[index]
        return tuple(self.symbols[code] for code in self.codes[self.offsets[row] : self.offsets[row + 1]].tolist())

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return (self[row] for row in range(len(self)))

    @property
    def events(self) -> int:
        return len(self.codes)

    @property
    def lengths(self) -> Int[np.ndarray, " sequence"]:
        return np.diff(self.offsets)

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the content, whatever file it came from."""
        content = json.dumps(self.symbols).encode() + self.codes.tobytes() + self.offsets.tobytes()
        return hashlib.sha256(content).hexdigest()[:16]

    def take(self, rows: Sequence[int] | np.ndarray) -> "Sequences":
        """These sequences, in this order, with the same `symbols`."""
        rows = np.asarray(rows, np.int64)
        codes, offsets = gather(self.codes, self.offsets, rows)
        return Sequences(self.symbols, codes, offsets, tuple(self.names[row] for row in rows) if self.names else ())

    def compacted(self) -> "Sequences":
        """The same sequences, with only the symbols that occur, sorted."""
        used = sorted(np.unique(self.codes).tolist(), key=self.symbols.__getitem__)
        renumbered = np.zeros(len(self.symbols), np.int32)
        renumbered[used] = np.arange(len(used))
        return Sequences(tuple(self.symbols[code] for code in used), renumbered[self.codes], self.offsets, self.names)

    def distinct(self) -> tuple["Sequences", Int[np.ndarray, " sequence"]]:
        """Each different sequence once, and for every sequence here its row among those."""
        firsts, rows = first_copies(self.codes, self.offsets)
        return self.take(firsts), rows

    def check(self) -> None:
        """Raise ValueError unless the parts fit together."""
        require(self.codes, np.dtype(np.int32), self.events)
        require(self.offsets, np.dtype(np.int64), len(self.offsets))
        in_order = self.offsets[:1].tolist() == [0] and self.offsets[-1] == self.events and np.all(self.lengths >= 0)
        known = np.all((self.codes >= 0) & (self.codes < len(self.symbols)))
        if not (in_order and known and len(self.names) in (0, len(self))):
            raise ValueError("the sequences' codes, offsets and names do not fit together")


def gather(values: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some rows of a ragged array, as another one: its values and its offsets."""
    lengths = offsets[rows + 1] - offsets[rows]
    new_offsets = np.concatenate([[0], np.cumsum(lengths)])
    return values[np.repeat(offsets[rows] - new_offsets[:-1], lengths) + np.arange(new_offsets[-1])], new_offsets


def first_copies(values: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of a ragged array: where each different row first stands, and for every row which of those it equals."""
    raw = values.tobytes()
    numbers: dict[bytes, int] = {}
    bounds = pairwise((offsets * values.itemsize).tolist())
    rows = np.array([numbers.setdefault(raw[low:high], len(numbers)) for low, high in bounds], np.int64)
    return np.unique(rows, return_index=True)[1], rows
