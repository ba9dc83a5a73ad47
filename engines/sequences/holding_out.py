"""Which sequences train a machine, and which are held out to judge it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engines.sequences.data import Sequences
from engines.sequences.finishing import SMOOTHINGS, Smoothing, finished
from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.pieces import Pieces
from engines.sequences.model import SequenceModel

_FEWEST = 20  # sequences or pieces, of which a fifth is worth holding out
_MOST_HELD_OUT = 2000
_NO_SMOOTHING, _ESCAPE_BITS = Smoothing(1e-7, 1e-7), 21  # with so little, only an escape takes so many bits
_SHORTEST_PIECE, LONGEST_PIECE = 25, 1000


class Judged(NamedTuple):
    """A machine, smoothed and scored on the held-out pieces."""

    machine: EdgeCounts
    smoothing: Smoothing
    model: SequenceModel
    bits: np.ndarray  # of each different held-out piece


@dataclass(frozen=True, eq=False)
class HeldOutSplit:
    symbols: tuple[str, ...]
    training: Pieces  # in random order
    judging: Pieces  # each different one once. Where nothing can be held out, these are the training pieces
    everything: Pieces  # each different one once
    held_out: int
    judged_length: int | None  # of the pieces that are held out, unless they are whole sequences

    @classmethod
    def of(cls, data: Sequences, random: np.random.Generator) -> "HeldOutSplit":
        """Hold out a fifth of the sequences. A few long ones are cut into pieces first."""
        length = None
        if len(data) < _FEWEST and data.events >= _FEWEST * _SHORTEST_PIECE:
            length = int(np.clip(data.events // 100, _SHORTEST_PIECE, LONGEST_PIECE))
            everything = Pieces.of(data, length)
            held, rest = _two_parts(len(everything), random)
            judging, training = everything.take(held), everything.take(rest)
        else:
            everything = Pieces.of(data, LONGEST_PIECE)
            held, rest = _two_parts(len(data), random)
            judging, training = Pieces.of(data.take(held)), Pieces.of(data.take(rest), LONGEST_PIECE)
        judging = judging if len(held) else training
        return cls(data.symbols, training, judging.distinct(), everything.distinct(), len(held), length)

    def judged(self, machine: EdgeCounts, smoothing: Smoothing) -> Judged:
        model = finished(machine, self.symbols, smoothing)
        return Judged(machine, smoothing, model, piece_bits(model, self.judging))

    def smoothing_for(self, machine: EdgeCounts, slack: float = 0) -> Smoothing:
        """The lightest smoothing that takes at most this share of bits more than the best.

        The lighter it is, the more a step that was never seen stands out from one that is merely rare.
        """
        bits = np.array([self.per_symbol(self.judged(machine, smoothing).bits) for smoothing in SMOOTHINGS])
        return SMOOTHINGS[np.argmax(bits <= (1 + slack) * bits.min())]

    def explained_by(self, machine: EdgeCounts) -> Pieces:
        """All the pieces that the machine can follow along its edges, with no escape."""
        bare = finished(machine, self.symbols, _NO_SMOOTHING)
        return self.everything.take(np.flatnonzero(bare.score_pieces(self.everything).worst_bits < _ESCAPE_BITS))

    def per_symbol(self, bits: np.ndarray) -> float:
        """From the bits of each different held-out piece."""
        return float((bits * self.judging.weights).sum() / self.judging.steps)

    def standard_error(self, bits: np.ndarray) -> float:
        """Of `per_symbol(bits)`."""
        weights = self.judging.weights
        spread = (weights * (bits - np.average(bits, weights=weights)) ** 2).sum()
        return float(np.sqrt(spread) / self.judging.steps)


def piece_bits(model: SequenceModel, pieces: Pieces) -> np.ndarray:
    return model.score_pieces(pieces).log_probabilities / -np.log(2)


def bits_per_symbol(model: SequenceModel, pieces: Pieces) -> float:
    return float((piece_bits(model, pieces) * pieces.weights).sum() / pieces.steps)


def _two_parts(count: int, random: np.random.Generator) -> list[np.ndarray]:
    return np.split(random.permutation(count), [min(count // 5, _MOST_HELD_OUT) if count >= _FEWEST else 0])
