"""What the sequence learner shows at one moment."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from engines.sequences.config import SequenceConfig
from engines.sequences.model import SequenceModel
from engines.stream import Snapshot, require

STAGES = DESCEND, MERGE, AVERAGE, FINISHED = "descend", "merge", "average", "finished"


class SizeFit(NamedTuple):
    """A point of the chart of size against fit, in bits per symbol."""

    states: int
    training: float
    held_out: float


class NgramFit(NamedTuple):
    """A smoothed n-gram, which predicts from the last n − 1 symbols alone."""

    name: str  # "3-gram"
    bits: float  # per symbol, on the same sequences as the machine's


@dataclass(frozen=True, eq=False, kw_only=True)
class SequenceSnapshot(Snapshot):
    """In all bits per symbol, each sequence's end counts as a symbol."""

    config: SequenceConfig
    stage: str  # one of STAGES
    model: SequenceModel  # it has a threshold once the run is done
    sequences: int
    events: int
    held_out: int  # sequences (or pieces of long ones) behind `bits_per_symbol`. If 0, that is of the training ones
    bits_per_symbol: float
    curves: Float[np.ndarray, "frame 2"]  # bits per symbol at each frame so far: training, held out
    baselines: tuple[NgramFit, ...] = ()  # shortest memory first
    sizes: tuple[SizeFit, ...] = ()  # smallest first

    @property
    def best_baseline(self) -> NgramFit:
        return min(self.baselines, key=lambda baseline: baseline.bits)

    def with_false_alarms(self, rate: float) -> "SequenceSnapshot":
        """The same moment at another rate of false alarms, which needs no training."""
        config = self.config.with_settings(false_alarms=rate)
        return replace(self, config=config, model=self.model.with_false_alarms(config.false_alarms))

    def check(self) -> None:
        self.model.check()
        require(self.curves, "f", len(self.curves), 2)

    def summary(self) -> dict[str, float | None]:
        return {
            "states": self.model.states,
            "bits_per_symbol": self.bits_per_symbol,
            "bits_saved": self.best_baseline.bits - self.bits_per_symbol,
            "validation_accuracy": 2**-self.bits_per_symbol if self.held_out else None,  # a symbol's typical chance
        }
