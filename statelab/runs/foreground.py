"""In a crowd, answering a visitor comes before training and drawing.

A page's script answers a click, and a run's first picture answers a slider. All later frames are background work.
Python's threads take turns. Beside several busy ones, the server would wait for a turn at each of the hundred or more
messages that make up a page.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

_A_FEW = 10  # visitors
_SENDING = 0.005  # seconds after a message in which another is likely to follow
_STINT = 0.02  # seconds of processor time that a thread may use before it gives way again
_PATIENCE = 0.5  # seconds; after them, one piece of background work goes ahead anyway


class _ScriptTurn(NamedTuple):
    begun: threading.Event
    ended: threading.Event


class Foreground:
    def __init__(self) -> None:
        self.visitors = 0  # who are connected
        self._answers: dict[object, float] = {}  # → when each began
        self._sent = self._went_ahead = 0.0
        self._stint = threading.local()
        self._last_in_line: _ScriptTurn | None = None
        self._joining = threading.Lock()

    @property
    def crowding(self) -> float:
        """1 for a few visitors, and beyond that in proportion to their number."""
        return max(1, self.visitors / _A_FEW)

    @property
    def is_crowded(self) -> bool:
        return self.crowding > 1

    @contextmanager
    def answering(self) -> Iterator[None]:
        self._answers[this := object()] = time.monotonic()
        try:
            yield
        finally:
            del self._answers[this]
            self.note_message()

    @contextmanager
    def in_turn(self) -> Iterator[None]:
        """A crowd's scripts run one after another. Side by side, each would take as long as all of them together.

        One that takes long, as when it reads a file, goes on beside the next.
        """
        turn = _ScriptTurn(threading.Event(), threading.Event())
        with self._joining:
            ahead, self._last_in_line = self._last_in_line, turn
        if ahead and self.is_crowded:
            ahead.begun.wait()
            ahead.ended.wait(_PATIENCE)
        turn.begun.set()
        try:
            yield
        finally:
            turn.ended.set()

    def note_message(self) -> None:
        self._sent = time.monotonic()

    @property
    def _is_busy(self) -> bool:
        """An answer that takes long, such as a script that reads a file, no longer counts."""
        now = time.monotonic()
        return now - self._sent < _SENDING or any(now - began < _PATIENCE for began in list(self._answers.values()))

    def give_way(self) -> None:
        """Background work calls this between its pieces."""
        if not self.is_crowded or time.thread_time() < getattr(self._stint, "ends", 0):
            return
        while self._is_busy and time.monotonic() < self._went_ahead + _PATIENCE:
            time.sleep(2 * _SENDING)
        self._stint.ends, self._went_ahead = time.thread_time() + _STINT, time.monotonic()


FOREGROUND = Foreground()
