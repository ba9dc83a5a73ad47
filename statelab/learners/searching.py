"""What learners tell a search."""

from typing import NamedTuple

CHECKPOINTS = (0.1, 0.3)  # the shares of its training after which a poor trial may be stopped


class TrialScore(NamedTuple):
    """How a trial stands on its held-out data, at a checkpoint or at its end."""

    accuracy: float
    is_final: bool
    tie_break: float = 0.0  # from 0 to 1; of equally accurate trials, the higher is the better


class Times(NamedTuple):
    """A range in multiples of a setting's starting value: its own, or that `of` another."""

    lowest: float
    highest: float
    of: str = ""
