"""A bounded cache that builds each value once, however many threads ask at the same moment."""

import threading
from collections.abc import Callable, Hashable
from typing import TypeVar

from cachetools import LRUCache, cached

Built = TypeVar("Built")


class Memo:
    """Keeps the `size` values that were last asked for."""

    def __init__(self, size: int) -> None:
        self._size = size
        remember = cached(LRUCache(size), key=lambda key, build: key, condition=threading.Condition())
        self._get = remember(lambda key, build: build())

    def get(self, key: Hashable, build: Callable[[], Built]) -> Built:
        """The value kept under `key`, or else `build()`: `memo.get(path, lambda: read(path))`."""
        return self._get(key, build)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """A copy sent to another process starts empty."""
        return Memo, (self._size,)
