"""When a sequence is unusual: when its least likely step is more surprising than those of nearly all normal ones."""

import math
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

_ROUNDING = 1e-6  # bits; a sequence that ties with the threshold is never flagged


@dataclass(frozen=True, eq=False)
class Alarms:
    """The bits of the least likely step of normal sequences, sorted. Any rate's threshold follows from them."""

    held_out: Float[np.ndarray, " held_out"]  # of sequences whose counts were taken out of the machine
    seen: Float[np.ndarray, " seen"]  # of all that it learned from; they only ever raise the threshold
    rate: float = 0.01  # the share of normal sequences that may be flagged

    @property
    def threshold(self) -> float:
        """In bits. A sequence with a step above it is unusual.

        A new normal sequence is as likely to take any rank among n held-out ones. So it lies above the k-th
        highest of them with probability at most k / (n + 1), and k is the largest for which that is within `rate`.
        """
        ranked = [bits[-max(math.floor(self.rate * (len(bits) + 1)), 1)] for bits in self._known]
        return float(max(ranked, default=math.inf)) + _ROUNDING

    @property
    def least_rate(self) -> float:
        """The lowest rate that so many held-out sequences can vouch for. Any lower one gives the same threshold."""
        return 1 / (len(self.held_out) + 1)

    @property
    def _known(self) -> list[np.ndarray]:
        return [bits for bits in (self.held_out, self.seen) if len(bits)]
