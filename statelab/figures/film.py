"""The frames of an animation: a figure through a run, or a machine along a tape."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from engines.stream import Frame
from statelab.figures.panel import Panel

F = TypeVar("F", bound=Frame)

MOST_FRAMES = 60
_RUN_LASTS, _SLOWEST = 8000, 700  # milliseconds


class Still(NamedTuple):
    panel: Panel
    caption: Sequence[str]  # lines, in letters of equal width


def spread(frames: Sequence[F], most: int = MOST_FRAMES) -> list[F]:
    """At most so many, evenly, with the first and the last."""
    return [frames[at] for at in np.linspace(0, len(frames) - 1, min(len(frames), most)).round().astype(int)]


def of_run(frames: Sequence[F], draw: Callable[[F], Panel]) -> Iterator[Still]:
    """Each is drawn only when it is asked for. A moment at which the figure is only a message is left out."""
    stills = (Still(draw(frame), [frame.caption]) for frame in spread(frames))
    return (still for still in stills if still.panel["kind"] != "html")


def delay(stills: int) -> int:
    """For how many milliseconds each of so many is shown."""
    return min(_RUN_LASTS // stills, _SLOWEST)
