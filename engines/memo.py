"""A bounded cache that builds each value once, however many threads ask at the same moment."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Built = TypeVar("Built")


class Memo:
    def __init__(self, size: int) -> None:
        self._size = size
        self._lock = threading.Lock()
        self._slots: OrderedDict[Hashable, tuple[threading.Lock, list[Any]]] = OrderedDict()

    def get(self, key: Hashable, build: Callable[[], Built]) -> Built:
        with self._lock:
            building, value = self._slots.setdefault(key, (threading.Lock(), []))
            self._slots.move_to_end(key)
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
        with building:
            if not value:
                value.append(build())
        return value[0]

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """A copy sent to another process starts empty."""
        return Memo, (self._size,)
