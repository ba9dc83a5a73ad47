"""The machine that reads pictures, from Python."""

import numpy as np
from numpy.typing import ArrayLike

from engines.errors import InputError
from engines.picture_tapes.snapshot import PictureTapeSnapshot
from engines.tables.pixels import FULL_INK, PIXELS, SIDE
from statelab.api.drawing import DrawnMachine, drawn
from statelab.api.runs import Run

_TAPE = f"Give a list of pictures, each {SIDE} × {SIDE} or {len(PIXELS)} numbers from 0 (blank) to {FULL_INK} (ink)."


class PictureRun(Run[PictureTapeSnapshot]):
    """What `learn_from_pictures` found: an encoder that reads each picture as x or y, and a machine that reads those.

    >>> from sklearn.datasets import load_digits
    >>> digits = load_digits()
    >>> eights = digits.images[digits.target == 8][:3]
    >>> run = statelab.learn_from_pictures("drop-second")
    >>> run.answer(eights)
    ('keep', 'drop', 'keep')
    >>> run.machine.answer(run.read(eights))
    ('keep', 'drop', 'keep')
    >>> run.summary()["exact"], run.findings()["states"], run.command
    (1, 2, 'statelab fsm pictures')
    >>> figure = run.figures()["loss"]
    >>> run.save_figure("sorting", "sorting.svg")
    >>> run.save("pictures.statelab")
    """

    snapshot: PictureTapeSnapshot

    @property
    def machine(self) -> DrawnMachine:
        """The machine, whose inputs are x and y. A notebook draws it."""
        return drawn(self.snapshot.machine)

    def read(self, pictures: ArrayLike) -> tuple[str, ...]:
        """The symbol for each of the `pictures`, which have 8 × 8 pixels from 0 to 16, as scikit-learn's digits do."""
        try:
            ink = np.asarray(pictures, float)
        except (TypeError, ValueError) as problem:
            raise InputError(f"The pictures are not one array of numbers. {_TAPE}") from problem
        if ink.shape[1:] not in ((SIDE, SIDE), (len(PIXELS),)):
            raise InputError(f"The pictures have shape {ink.shape}. {_TAPE}")
        if not np.all((ink >= 0) & (ink <= FULL_INK)):
            raise InputError(f"The pixels range from {ink.min():g} to {ink.max():g}. {_TAPE}")
        return self.snapshot.read(ink.reshape(-1, len(PIXELS)) / FULL_INK)

    def answer(self, pictures: ArrayLike) -> tuple[str | None, ...]:
        """The machine's output for each of the `pictures` of one tape, which are as for `read`."""
        return self.snapshot.machine.answer(self.read(pictures))
