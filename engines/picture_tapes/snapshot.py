"""What the learner that reads pictures shows at one moment."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float

from engines.fsm.config import FsmConfig
from engines.fsm.model.machine import Machine
from engines.fsm.model.soft import SoftMachine
from engines.fsm.snapshot import FsmSnapshot
from engines.picture_tapes.config import PictureTapeConfig
from engines.picture_tapes.encoder import HIDDEN, SYMBOLS, PictureEncoder
from engines.picture_tapes.scoring import PictureScore
from engines.stream import Snapshot, require
from engines.tables.pixels import PIXELS

_SORTING_SHARE = 0.25  # of a run: the pictures sort themselves in its first steps, which therefore play slowly
_WHILE_SORTING, _AFTERWARDS = 1.2, 0.3  # times the usual time on screen


@dataclass(frozen=True, eq=False, kw_only=True)
class PictureTapeSnapshot(Snapshot):
    """`soft` numbers its states as `machine` does, with the unused ones last."""

    config: PictureTapeConfig
    restart: int  # the one that is shown, counted from 0
    tried: int  # restarts, before it was chosen
    encoder: PictureEncoder
    average: Float[np.ndarray, " pixel"]  # of the training pictures
    outputs: tuple[str, ...]
    soft: SoftMachine
    machine: Machine
    errors: int  # among the training outputs
    score: PictureScore
    curves: Float[np.ndarray, "step 2"]  # error, entropy
    optimiser: Float[np.ndarray, " number"]  # the parameters and Adam's moments

    def chances(self, pictures: Float[np.ndarray, "*picture pixel"]) -> Float[np.ndarray, "*picture symbol"]:
        """How likely each picture is to be each symbol."""
        logits = self.encoder.logits(pictures - self.average)
        return np.exp(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))

    def read(self, pictures: Float[np.ndarray, "picture pixel"]) -> tuple[str, ...]:
        """Each picture's likeliest symbol."""
        return tuple(SYMBOLS[symbol] for symbol in self.chances(pictures).argmax(axis=-1))

    @cached_property
    def of_machine(self) -> FsmSnapshot:
        """The machine's part of this moment, as the figures of any other soft machine take it."""
        return FsmSnapshot(
            config=FsmConfig(steps=self.config.steps),
            step=self.step,
            fraction=self.fraction,
            caption=self.caption,
            seconds=self.seconds,
            inputs=SYMBOLS,
            outputs=self.outputs,
            soft=self.soft,
            machine=self.machine,
            errors=self.errors,
            curves=self.curves,
        )

    def screen_time(self, previous: "PictureTapeSnapshot") -> float:
        return _WHILE_SORTING if self.fraction < _SORTING_SHARE else _AFTERWARDS

    def check(self) -> None:
        self.of_machine.check()
        require(self.soft.s0, "f", self.config.states)
        require(self.encoder.first, "f", len(PIXELS), HIDDEN)
        require(self.encoder.bias, "f", HIDDEN)
        require(self.encoder.second, "f", HIDDEN, len(SYMBOLS))
        require(self.average, "f", len(PIXELS))
        require(self.curves, "f", self.step, 2)
        tables = (*vars(self.encoder).values(), self.soft.T, self.soft.R, self.soft.s0)
        require(self.optimiser, "f", 3 * sum(table.size for table in tables) + 1)  # with two moments, and a count
        is_in_run = self.step <= self.config.steps and 0 <= self.restart < self.tried
        if not (is_in_run and len(self.score.digits) == len(SYMBOLS) and self.score.unseen > 0):
            raise ValueError("its step, its restart or its score is impossible")

    def summary(self) -> dict[str, float | None]:
        return {
            "exact": int(self.score.exact),
            "encoder_accuracy": self.score.accuracy,
            "states": len(self.machine.states),
            "errors": self.errors,
        }
