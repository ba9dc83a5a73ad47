"""In a crowd, answering a visitor comes before training and drawing.

A page's script answers a click, and a run's first picture answers a slider. All later frames are background work.
Python's threads take turns. Beside several busy ones, the server would wait for a turn at each of the hundred or more
messages that make up a page.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_A_FEW = 10  # visitors
_SENDING = 0.005  # seconds after a message in which another is likely to follow
_STINT = 0.02  # seconds of processor time that a thread may use before it gives way again
_PATIENCE = 0.5  # seconds; after them, background work goes ahead anyway


class Foreground:
    def __init__(self) -> None:
        self.visitors = 0  # who are connected
        self._answers: dict[object, float] = {}  # → when each began
        self._sent = 0.0
        self._stint = threading.local()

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
        self._stint.ends, deadline = time.thread_time() + _STINT, time.monotonic() + _PATIENCE
        while self._is_busy and time.monotonic() < deadline:
            time.sleep(2 * _SENDING)


FOREGROUND = Foreground()
