"""One stream under a visitor's control. Pause is "stop pulling", step is "pull once"."""

import itertools
import logging
import math
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeAlias

from engines.errors import InputError
from engines.stream import Progress, Report, Stream
from statelab.runs.history import BUDGET, F, History

SPEEDS = {"slow": 0.2, "normal": 1.0, "fast": 4.0, "full": math.inf}
UNEXPECTED = "Something went wrong on the server, and its log has the details. Press Reset, or change a setting."
_SLICE = 0.05  # seconds of work before others get a turn
_WAITING_AFTER = 0.7
_LONG_FRAME = 1.0  # seconds of work on one frame, after which its progress is worth a note
_numbers = itertools.count()

Start: TypeAlias = Callable[[Report], Stream[F]]


class Run(Generic[F]):
    """Controls only record wishes and return at once; a pool's worker calls `work` to meet them.

    `rate` is frames a second at normal speed. Without one the run is a batch: flat out, with no rewind.
    It carries on from `first` until it is reset. With no `start`, it can only show `first`.
    """

    def __init__(
        self, start: Start[F] | None, rate: float | None, playing: bool = True, first: F | None = None
    ) -> None:
        self._start, self.first, self.rate = start, first, rate
        self.speed = "normal" if rate else "full"
        self.busy = False
        self._lock = threading.RLock()
        self._begin(playing)

    @property
    def frozen(self) -> bool:
        return self._start is None

    def reset(self, playing: bool = False) -> None:
        with self._lock:
            self.first = self.first if self.frozen else None
            self._begin(playing)

    def close(self) -> None:
        """Stop for good, and free the frames at once."""
        with self._lock:
            self._start = self.first = None
            self._begin(playing=False)

    def _begin(self, playing: bool) -> None:
        with self._lock:
            self.number, self.history = next(_numbers), History[F](BUDGET if self.rate else 0)
            self.shown: F | None = self.first
            self.progress: Progress | None = None
            self.error: str | None = None
            self._frame_begun = math.inf  # when work on the next frame began
            self._stream: Stream[F] | None = None
            self._exhausted = self._start is None or bool(self.first and self.first.done)
            self._owed = int(self.first is None and self.rate is not None)  # frames to show even if paused
            self._goal: float | None = None  # a step to get to as fast as can be, even if paused
            self._due = time.monotonic()
            self.playing = playing and not self._exhausted
            if self.first:
                self.history.add(self.first)

    @property
    def _at_head(self) -> bool:
        return not self.history.frames or self.shown is self.history.frames[-1]

    @property
    def finished(self) -> bool:
        return self._exhausted and self._at_head

    def play(self) -> None:
        with self._lock:
            if self.finished and self.shown is self.first:  # a saved ending has nothing to rewind to
                self.reset()
            elif self.finished and self.history.frames:
                self.shown = self.history.frames[0]
            self.playing, self._due = not self.finished, time.monotonic()

    def pause(self) -> None:
        with self._lock:
            self.playing, self._owed = False, int(self.shown is None and self.rate is not None)
            self._goal = None

    def step(self, frames: int = 1) -> None:
        with self._lock:
            self.playing, self._due, self._goal = False, time.monotonic(), None
            self._owed = 0 if self.finished else self._owed + frames

    def pause_at(self, step: int) -> None:
        """Get to a step as fast as can be, and wait there."""
        with self._lock:
            if self.history.frames and self.history.frames[-1].step >= step:
                self.seek(step)
            else:
                self.playing, self._due, self._goal = False, time.monotonic(), step

    def catch_up_with(self, other: "Run[F]") -> None:
        """Hurry to where another run is or is hurrying to, be it a step or the end, and then do as it does."""
        with self._lock, other._lock:
            reached = math.inf if other.finished else other.shown.step if other.shown else 0
            self._goal = reached if other._goal is None else other._goal
            self.playing, self.speed = other.playing or other.finished, other.speed

    @property
    def is_hurrying(self) -> bool:
        return self._goal is not None and not self.finished

    def seek(self, step: int, offset: int = 0) -> None:
        with self._lock:
            if self.history.frames:
                self.playing, self._owed, self.shown = False, 0, self.history.at(step, offset)
                self._goal = None

    def set_speed(self, speed: str) -> None:
        if speed in SPEEDS and self.rate:
            self.speed, self._due = speed, time.monotonic()

    @property
    def _wants_a_frame(self) -> bool:
        return self.playing or self._owed > 0 or self._goal is not None

    @property
    def due(self) -> float:
        """When it next wants a worker."""
        return self._due if self._wants_a_frame and not self.finished else math.inf

    @property
    def waiting(self) -> bool:
        return not self.busy and time.monotonic() - self.due > _WAITING_AFTER

    @property
    def between_frames(self) -> bool:
        """Whether the work's progress says more than the frame on show: there is none, or the next is slow to come."""
        return self.shown is None or not self.rate or time.monotonic() - self._frame_begun > _LONG_FRAME

    def work(self) -> None:
        deadline = time.monotonic() + _SLICE
        while self.due <= time.monotonic() < deadline:
            if self._at_head:
                self._pull()
            self._show_next()
        self._due = max(self._due, time.monotonic())

    def _pull(self) -> None:
        with self._lock:
            number, start, stream, error = self.number, self._start, self._stream, None
            self._frame_begun = min(self._frame_begun, time.monotonic())
        if start is None:  # closed meanwhile
            return

        def report(progress: Progress) -> None:
            if number == self.number:
                self.progress = progress

        try:
            stream = stream or start(report)
            item = next(stream, None)
        except InputError as problem:
            item, error = None, str(problem)
        except Exception:
            logging.getLogger(__name__).exception("A run failed")
            item, error = None, UNEXPECTED
        with self._lock:
            if number != self.number:  # reset meanwhile
                return
            self.progress, self.error = item if isinstance(item, Progress) else None, error
            self._exhausted = item is None or (not isinstance(item, Progress) and item.done)
            self._stream = None if self._exhausted else stream
            if item and not isinstance(item, Progress):
                self.history.add(item)
                self._frame_begun = math.inf

    def _show_next(self) -> None:
        """A frame that arrives after Pause waits in the history, so pausing takes effect at once."""
        with self._lock:
            if not self._at_head and self._wants_a_frame:
                self.shown = self.history.at(self.shown.step, 1) if self.shown else self.history.frames[0]
                self._owed = max(self._owed - 1, 0)
                if self._goal is not None and self.shown.step >= self._goal:
                    self._goal = None
                if self.playing and self.rate and self._goal is None:
                    self._due = max(self._due + 1 / (self.rate * SPEEDS[self.speed]), time.monotonic())
            if self.finished:
                self.playing, self._owed, self._goal = False, 0, None
