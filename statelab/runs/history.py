"""The frames kept for rewinding."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

from engines import limits
from engines.stream import Frame, Snapshot, arrays

F = TypeVar("F", bound=Frame)
Summary = Mapping[str, float | None]

HISTORY_BYTES = 24 * limits.MB  # the budget for one run's frames
FEWEST_FRAMES = 8  # kept past the budget, as long as they take under a quarter of a run's memory
_OVERHEAD = 4096  # a frame's share of Python objects


def size_of(frame: Frame) -> int:
    return _OVERHEAD + sum(array.nbytes for array in arrays(frame))


class StepSummary(NamedTuple):
    """The little that is kept of every snapshot, so that another run can be compared with it at any step."""

    summary: Summary
    caption: str
    is_final: bool

    @classmethod
    def of(cls, snapshot: Snapshot) -> "StepSummary":
        return cls(snapshot.summary(), snapshot.caption, snapshot.done)


class History(Generic[F]):
    """Past the budget, frames are thinned where they lie densest. The latest always stays; with no budget, it alone."""

    def __init__(self, budget: int = HISTORY_BYTES) -> None:
        self.frames: list[F] = []
        self.scores: dict[int, StepSummary] = {}  # by step; never thinned
        self._budget, self._fewest = budget, FEWEST_FRAMES if budget else 1
        self._bytes = 0
        self._holders: Counter[int] = Counter()  # of each array, by its id

    def _count(self, frame: F, change: int) -> None:
        """Note that a frame comes (+1) or goes (-1). Its arrays count with their first holder and their last."""
        self._bytes += change * _OVERHEAD
        for array in arrays(frame):
            before = self._holders[id(array)]
            self._holders[id(array)] += change
            if 0 in (before, before + change):
                self._bytes += change * array.nbytes
            if before + change == 0:
                del self._holders[id(array)]

    def _is_too_full(self, frames: int) -> bool:
        allowed = self._budget if frames > self._fewest else max(self._budget, limits.in_force().run_bytes // 4)
        return frames > 1 and self._bytes > allowed

    def add(self, frame: F) -> None:
        if isinstance(frame, Snapshot):
            self.scores[frame.step] = StepSummary.of(frame)
        frames = [*self.frames, frame]  # readers on other threads keep the list they have
        self._count(frame, +1)
        if len(frames) > 1 and frames[-2].done and not frames[-2].is_last:  # the same result, with more to tell
            self._count(frames.pop(-2), -1)
        while self._is_too_full(len(frames)):
            inner = range(1, len(frames) - 1)
            densest = min(inner, key=lambda at: frames[at + 1].step - frames[at - 1].step, default=0)
            self._count(frames.pop(densest), -1)
        self.frames = frames

    def drop_before(self, kept: F) -> None:
        at = self.frames.index(kept)
        for frame in self.frames[:at]:
            self._count(frame, -1)
        self.frames = self.frames[at:]

    def at(self, step: int, offset: int = 0) -> F:
        """The last frame at or before `step`, or one `offset` frames from it, staying within those kept."""
        frames = self.frames
        return frames[
            min(max(bisect_right(frames, step, key=lambda frame: frame.step) - 1 + offset, 0), len(frames) - 1)
        ]
