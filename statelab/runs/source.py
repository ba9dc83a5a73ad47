"""The computation behind a run. Runs with the same key follow the same one, each at its own pace."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeAlias
from weakref import WeakKeyDictionary, WeakSet

from engines import limits
from engines.errors import InputError
from engines.stream import Progress, Report, Stream
from statelab.runs.budget import BUDGET, MemoryClaim, NoRoom
from statelab.runs.history import HISTORY_BYTES, F, size_of

UNEXPECTED = "Something went wrong on the server, and its log has the details. Press Reset, or change a setting."
FIRST_TURN = 120.0  # seconds for which it may keep its memory while other work waits
_WINDOW = 2 * HISTORY_BYTES  # bytes of frames kept for each follower
_CATCHING_UP = Progress("Training up to here again")

Start: TypeAlias = Callable[[Report], Stream[F]]

_sources = WeakSet["Source[Any]"]()
_lock = threading.RLock()  # for all of their bookkeeping; never held while one computes


class Source(Generic[F]):
    """Streams are seeded, so one that had to give up its memory can start again and skip to where it was.

    With `every_frame`, a follower gets just the frames that it would get alone. Otherwise it gets the latest.
    """

    def __init__(self, start: Start[F], key: Hashable, every_frame: bool) -> None:
        self._start, self._key, self._every_frame = start, key, every_frame
        self.claim = MemoryClaim()
        self.progress: Progress | None = None
        self.error: str | None = None
        self.has_ended = False
        self._stream: Stream[F] | None = None
        self._is_busy = self._is_unwanted = False
        self._began, self._turn = math.inf, FIRST_TURN
        self._followers = WeakKeyDictionary[object, float]()  # → the last step that each has had
        self._window = deque[F]()  # the latest frames
        self._bytes = 0
        self._dropped = self._latest = -math.inf  # steps

    @staticmethod
    def follow(follower: object, step: float, start: Start[F], key: Hashable, every_frame: bool) -> "Source[F]":
        """One that can go on from a step. With no key, it is the follower's own."""
        with _lock:
            alike = (each for each in _sources if each._key == key and each._followers) if key is not None else ()
            usable = (each for each in alike if each.reaches(step) and not each.error)
            source = max(usable, key=lambda each: each._latest, default=None) or Source(start, key, every_frame)
            source._followers[follower] = step
            _sources.add(source)
            return source

    def leave(self, follower: object) -> None:
        with _lock:
            self._followers.pop(follower, None)
            if not self._followers:
                self._window.clear()
                self.set_aside()

    def reaches(self, step: float) -> bool:
        """Whether it still has, or has yet to make, what comes after a step."""
        return self._dropped <= step or not self._every_frame

    def after(self, follower: object, head: F | None) -> F | None:
        """The frame that follows `head`, if it is ready."""
        with _lock:
            step = head.step if head else -math.inf
            if not self.reaches(step) or follower not in self._followers:
                return None
            if self._every_frame:
                frame = next((frame for frame in self._window if frame.step > step or frame.is_last), None)
            else:
                frame = next((frame for frame in self._window if frame is not head and frame.step >= step), None)
            self._followers[follower] = frame.step if frame else step
            if self._key is None or self._dropped > -math.inf:  # so nobody can join from the start
                self.drop_passed_frames()
            return frame

    def advance(self) -> bool:
        """Pull the stream once. False if that has to wait, for memory or for another follower's pull."""
        with _lock:
            if self._is_busy or self.has_ended:
                return False
            self._is_busy, self._is_unwanted = True, False
        try:
            if not (BUDGET.take(self.claim) and self._pull()):
                self.progress = Progress(BUDGET.note(self.claim))
                return False
        except InputError as problem:
            self.error, self.has_ended = str(problem), True
        except Exception:
            logging.getLogger(__name__).exception("A run failed")
            self.error, self.has_ended = UNEXPECTED, True
        finally:
            with _lock:
                self._is_busy = False
                if self.has_ended or self._is_unwanted:
                    self.set_aside()
        return True

    def _pull(self) -> bool:
        """False if the stream asked for more memory than there is, and so has to start again."""
        self._began = min(self._began, time.monotonic())
        try:
            with limits.claims_go_to(self._grow):
                self._stream = self._stream or self._start(self._report)
                item = next(self._stream, None)
        except NoRoom:
            self._stream, self._began = None, math.inf
            BUDGET.rest(self.claim, has_frame=False)
            return False
        BUDGET.rest(self.claim, has_frame=not isinstance(item, Progress))
        with _lock:
            if item is None:
                self.has_ended = True
            elif isinstance(item, Progress):
                self.progress = item
            elif item.is_last or item.step > self._latest or (item.step == self._latest and not self._every_frame):
                self._keep(item)
            else:
                self.progress = _CATCHING_UP
        return True

    def _grow(self, needed: float) -> None:
        if not BUDGET.take(self.claim, needed):
            raise NoRoom

    def _report(self, progress: Progress) -> None:
        self.progress = progress

    def _keep(self, frame: F) -> None:
        self._window.append(frame)
        self._bytes += size_of(frame)
        self.progress, self._latest, self.has_ended = None, frame.step, frame.is_last
        room = _WINDOW * len(self._followers) if self._every_frame else 0
        while len(self._window) > 1 and self._bytes > room:
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        frame = self._window.popleft()
        self._bytes, self._dropped = self._bytes - size_of(frame), frame.step

    def drop_passed_frames(self) -> None:
        """Those that every follower has had, which only a latecomer could use."""
        with _lock:
            slowest = min(self._followers.values(), default=math.inf) if self._every_frame else -math.inf
            while self._window and self._window[0].step <= slowest and not self._window[0].is_last:
                self._drop_oldest()

    @property
    def is_under_way(self) -> bool:
        return self._stream is not None

    @property
    def has_had_its_turn(self) -> bool:
        return time.monotonic() - self._began > self._turn

    def set_aside(self) -> None:
        """Free the stream and all that it works with, now or when its pull ends. The frames stay."""
        with _lock:
            self._is_unwanted = True
            if not self._is_busy:
                self._stream, self._began = None, math.inf
                BUDGET.release(self.claim)

    def give_way(self) -> None:
        """Go to the back of the queue. The next turn is twice as long, so that even a long run ends."""
        with _lock:
            self.set_aside()
            self.claim.ticket, self._turn = MemoryClaim().ticket, 2 * self._turn


def sources() -> list[Source[Any]]:
    """Those that are in use, the newest first."""
    with _lock:
        return sorted(_sources, key=lambda source: -source.claim.ticket)
