"""A bounded cache that builds each value once, however many threads ask at the same moment."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakSet

from cachetools import LRUCache, cached

Built = TypeVar("Built")

_memos = WeakSet["Memo"]()
_listing = threading.Lock()


class Memo:
    """Keeps the `size` values that were last asked for."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._kept = LRUCache[Hashable, _Entry](size)
        self._changing = threading.Condition()
        remember = cached(self._kept, key=lambda key, build: key, condition=self._changing)
        self._get = remember(lambda key, build: _Entry(build()))
        with _listing:
            _memos.add(self)

    def get(self, key: Hashable, build: Callable[[], Built]) -> Built:
        """The value kept under `key`, or else `build()`: `memo.get(path, lambda: read(path))`."""
        entry = self._get(key, build)
        entry.asked = time.monotonic()
        return entry.value

    def _forget_older(self, moment: float) -> None:
        with self._changing:
            for key, entry in sorted(self._kept.items(), key=lambda item: item[1].asked):
                if entry.asked < moment:
                    del self._kept[key]
                else:
                    self._kept[key] = entry  # looking at them has upset their order

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """A copy sent to another process starts empty."""
        return Memo, (self._size,)


class _Entry:
    def __init__(self, value: Any) -> None:
        self.value, self.asked = value, time.monotonic()


def forget_unused(seconds: float) -> None:
    """From every memo, drop what has not been asked for in so long. It is built again when it is."""
    with _listing:
        memos = list(_memos)
    for memo in memos:
        memo._forget_older(time.monotonic() - seconds)
