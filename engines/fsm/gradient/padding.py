"""The padded shapes that descent is compiled for. Sizes are rounded up, which keeps compilations few."""

from collections.abc import Sequence
from typing import NamedTuple

from engines import limits
from engines.fsm.discrete.tape import Tape

FEWEST_RESTARTS = 16  # where the recipe chooses their number
_WIDE_BLOCK, _NARROW_BLOCK = 128, 8  # restarts
_SMALL_PROBLEM = 32_000  # multiply-adds in one restart's pass, up to which a wide block stays in the cache


def _alphabet_bucket(size: int) -> int:
    return next(bucket for bucket in (2, 4, 8, 12, 16, 24, 32, 64, 128, limits.ALPHABET) if size <= bucket)


def _length_bucket(length: int, smallest: int) -> int:
    return smallest if length <= smallest else _length_bucket(length, 4 * smallest)


class PaddedSizes(NamedTuple):
    inputs: int
    outputs: int
    states: int
    tapes: int
    length: int  # of each tape

    @classmethod
    def of(cls, tapes: Sequence[Tape], states: int) -> "PaddedSizes":
        inputs, outputs = _alphabet_bucket(tapes[0].inputs), _alphabet_bucket(tapes[0].outputs)
        longest = max(len(tape.x) for tape in tapes)
        return cls(inputs, outputs, states, _length_bucket(len(tapes), 1), _length_bucket(longest, 64))

    @property
    def per_input(self) -> int:
        """A restart's parameters for one input, and so its multiply-adds for one symbol."""
        return self.states * (self.states + self.outputs)

    @property
    def per_block(self) -> int:
        """How many restarts descend together."""
        is_small = (self.length + 16 * self.inputs) * self.per_input <= _SMALL_PROBLEM
        return _WIDE_BLOCK if is_small else _NARROW_BLOCK
