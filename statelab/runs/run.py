"""One stream under a visitor's control. Pause is "stop pulling", step is "pull once"."""

import itertools
import math
import threading
import time
from collections.abc import Hashable
from typing import Generic

from engines.stream import Progress
from statelab.runs.budget import ASK_AGAIN, BUDGET
from statelab.runs.history import HISTORY_BYTES, F, History
from statelab.runs.source import Source, Start

SPEEDS = {"slow": 0.2, "normal": 1.0, "fast": 4.0, "full": math.inf}
_SLICE = 0.05  # seconds of work before others get a turn
_PROMPT = 2.0  # seconds for which an awaited run goes before all others
_WAITING_AFTER = 0.7
_LONG_FRAME = 1.0  # seconds of work on one frame, after which its progress is worth a note
_THINNED = "The server ran short of memory, so the frames before this one are gone. Press Reset to see them again."
_PUT_AWAY = "The server ran short of memory, and cleared this run. Start it again for the same result."
_numbers = itertools.count()


class LiveRun(Generic[F]):
    """Controls only record wishes and return at once; a pool's worker calls `work` to meet them.

    `rate` is frames a second at normal speed, unless a frame asks for another `screen_time`.
    Without a rate the run is a batch: flat out, with no rewind.
    It carries on from `first` until it is reset. With no `start`, it can only show `first`.
    Runs with the same `key` are computed once.
    """

    def __init__(
        self,
        start: Start[F] | None,
        rate: float | None,
        playing: bool = True,
        first: F | None = None,
        key: Hashable = None,
    ) -> None:
        self._start, self.first, self.rate, self._key = start, first, rate, key
        self._source: Source[F] | None = None
        self.speed = "normal" if rate else "full"
        self.busy = self.playing = False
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
            self._start = self.first = self._key = None
            self._begin(playing=False)

    @property
    def has_history(self) -> bool:
        return self.shown is not None and self.history.frames[:1] != [self.shown]

    @property
    def may_be_put_away(self) -> bool:
        """It holds frames that it could make again, and is at rest or waiting for memory."""
        source = self._source
        goes_on = self.is_moving and not (source and BUDGET.is_waiting(source.claim))
        return self.shown not in (None, self.first) and not goes_on

    def forget_history(self) -> None:
        """Free the frames before the one on show."""
        with self._lock:
            if self.shown and self.has_history:
                self.history.drop_before(self.shown)
                self.notice = _THINNED

    def put_away(self) -> None:
        """Free every frame. Unless it was playing, it starts again only when asked."""
        with self._lock:
            if self.may_be_put_away:
                self._begin(self.playing)
                self._owed, self.notice = 0, "" if self.playing else _PUT_AWAY

    def _begin(self, playing: bool) -> None:
        with self._lock:
            self.number, self.history = next(_numbers), History[F](HISTORY_BYTES if self.rate else 0)
            self.shown: F | None = self.first
            self.notice = ""  # of what it has lost
            self.began = self.grew = time.monotonic()  # the second is when it last got a frame
            self.error: str | None = None
            self._frame_begun = math.inf  # when work on the next frame began
            self._leave_source()
            self._exhausted = self._start is None or bool(self.first and self.first.done)
            self._owed = int(self._lacks_a_first_frame)  # frames to show even if paused
            self._goal: float | None = None  # a step to get to as fast as can be, even if paused
            self._due = time.monotonic()
            self.playing = playing and not self._exhausted
            if self.first:
                self.history.add(self.first)

    @property
    def _lacks_a_first_frame(self) -> bool:
        return self.shown is None and self.rate is not None

    @property
    def _at_head(self) -> bool:
        return not self.history.frames or self.shown is self.history.frames[-1]

    @property
    def finished(self) -> bool:
        return self._exhausted and self._at_head

    def play(self) -> None:
        with self._lock:
            linger = 0.0
            if self.finished and (self.shown is self.first or self.notice):  # there is nothing to rewind to
                self.reset()
            elif self.finished and self.history.frames:
                self.shown = self.history.frames[0]
                linger = self._seconds_for(self.shown, previous=None)
            self.playing, self._due, self.notice = not self.finished, time.monotonic() + linger, ""

    def pause(self) -> None:
        with self._lock:
            self.playing, self._owed = False, int(self._lacks_a_first_frame)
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
                self.pause()
                self._due, self._goal = time.monotonic(), step

    def catch_up_with(self, other: "LiveRun[F]") -> None:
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
    def is_moving(self) -> bool:
        return self.due < math.inf

    @property
    def is_awaited(self) -> bool:
        """Whether it has nothing to show its visitor yet, and that has not turned out to take long.

        Step 0 is nothing to show for a run that hurries to a later one, since it looks alike under most settings.
        """
        shown = self.shown
        is_blank = shown is None or (shown.step == 0 and self.is_hurrying)
        return is_blank and self.rate is not None and time.monotonic() - self.began < _PROMPT

    @property
    def waiting(self) -> bool:
        return not self.busy and time.monotonic() - self.due > _WAITING_AFTER

    @property
    def between_frames(self) -> bool:
        """Whether the work's progress says more than the frame on show: there is none, or the next is slow to come."""
        return self.shown is None or not self.rate or time.monotonic() - self._frame_begun > _LONG_FRAME

    @property
    def progress(self) -> Progress | None:
        """Of the work on the frame that it is waiting for."""
        source = self._source
        return source.progress if source and self._frame_begun < math.inf else None

    def work(self) -> None:
        """One slice. It ends with a frame that was awaited, since others may be waiting for theirs."""
        deadline, was_awaited = time.monotonic() + _SLICE, self.is_awaited
        while self.due <= time.monotonic() < deadline and self.is_awaited == was_awaited:
            if self._at_head:
                self._pull()
            self._show_next()
        self._due = max(self._due, time.monotonic())

    def _pull(self) -> None:
        with self._lock:
            if self._start is None:  # closed meanwhile
                return
            head = self.history.frames[-1] if self.history.frames else None
            number, source = self.number, self._source_after(head.step if head else -math.inf)
            self._frame_begun = min(self._frame_begun, time.monotonic())
        had_ended, frame = source.has_ended, source.after(self, head)
        has_worked = frame is None and source.advance()
        frame = frame or source.after(self, head)
        with self._lock:
            if number != self.number:  # reset meanwhile
                return
            if frame:
                self.history.add(frame)
                if self.shown and self.shown.done:  # the history has put the frame in its place
                    self.shown = frame
                self._exhausted, self._frame_begun, self.grew = frame.is_last, math.inf, time.monotonic()
                self.notice = ""
            elif had_ended and source.reaches(head.step if head else -math.inf):
                self._exhausted, self.error = True, source.error
            elif not has_worked:
                self._due = time.monotonic() + ASK_AGAIN

    def _source_after(self, step: float) -> Source[F]:
        """A run that has fallen too far behind those that share its source goes on with another."""
        assert self._start
        if not (self._source and self._source.reaches(step)):
            self._leave_source()
            self._source = Source.follow(self, step, self._start, self._key, every_frame=bool(self.rate))
        return self._source

    def _leave_source(self) -> None:
        if self._source:
            self._source.leave(self)
        self._source = None

    def _seconds_for(self, frame: F, previous: F | None) -> float:
        """How long it stays on screen while playing. The first frame is set against itself."""
        return frame.screen_time(previous or frame) / (self.rate * SPEEDS[self.speed]) if self.rate else 0.0

    def _show_next(self) -> None:
        """A frame that arrives after Pause waits in the history, so pausing takes effect at once."""
        with self._lock:
            if not self._at_head and self._wants_a_frame:
                previous = self.shown
                self.shown = self.history.at(previous.step, 1) if previous else self.history.frames[0]
                self._owed = max(self._owed - 1, 0)
                if self._goal is not None and self.shown.step >= self._goal:
                    self._goal = None
                if self.playing and self.rate and self._goal is None:
                    began = self._due if previous else time.monotonic()  # the first frame may have been long in coming
                    self._due = max(began + self._seconds_for(self.shown, previous), time.monotonic())
            if self.finished:
                self.playing, self._owed, self._goal = False, 0, None
