"""The frames kept for rewinding."""

from bisect import bisect_right
from typing import Generic, TypeVar

from engines import limits
from engines.stream import Frame, arrays

F = TypeVar("F", bound=Frame)

BUDGET = 24 * limits.MB
_OVERHEAD = 4096  # a frame's share of Python objects


def size_of(frame: Frame) -> int:
    return _OVERHEAD + sum(array.nbytes for array in arrays(frame))


class History(Generic[F]):
    """Past the budget, frames are thinned where they lie densest. The latest always stays."""

    def __init__(self, budget: int = BUDGET) -> None:
        self.frames: list[F] = []
        self._budget, self._bytes = budget, 0

    def add(self, frame: F) -> None:
        frames = [*self.frames, frame]  # readers on other threads keep the list they have
        self._bytes += size_of(frame)
        while self._bytes > self._budget and len(frames) > 1:
            inner = range(1, len(frames) - 1)
            self._bytes -= size_of(
                frames.pop(min(inner, key=lambda at: frames[at + 1].step - frames[at - 1].step, default=0))
            )
        self.frames = frames

    def at(self, step: int, offset: int = 0) -> F:
        """The last frame at or before `step`, or one `offset` frames from it, staying within those kept."""
        frames = self.frames
        return frames[
            min(max(bisect_right(frames, step, key=lambda frame: frame.step) - 1 + offset, 0), len(frames) - 1)
        ]
