"""What learners tell a search."""

from typing import NamedTuple

CHECKPOINTS = (0.1, 0.3)  # the shares of its training after which a poor trial may be stopped


class Score(NamedTuple):
    """How a trial stands on its held-out data, at a checkpoint or at its end."""

    accuracy: float
    is_final: bool
    tie_break: float = 0.0  # from 0 to 1; of equally accurate trials, the higher is the better


class Times(NamedTuple):
    """A range in multiples of a setting's starting value."""

    lowest: float
    highest: float

    def of(self, start: float) -> tuple[float, float]:
        """A start of 0 counts as 1."""
        return self.lowest * (start or 1), self.highest * (start or 1)
