"""A few workers, shared fairly: the visitor who has had the least time goes next, one slice at a time.

A run that is awaited goes before that. One more worker serves only those, since the others may be in long slices.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Protocol

from engines.runtime.parallel import CORES
from engines.stream import Frame
from statelab.runs.foreground import FOREGROUND
from statelab.runs.run import LiveRun

WORKERS = CORES + 1  # one more, so that a long read or a compilation does not hold everybody up
_CREDIT = 0.5  # seconds by which an idle visitor may fall behind the busy ones


class Owner(Protocol):
    served: float

    def active_runs(self) -> Iterable[LiveRun[Frame]]: ...


class Pool:
    def __init__(self, owners: Callable[[], Iterable[Owner]]) -> None:
        self._owners, self._changed = owners, threading.Condition()
        self._clock = 0.0
        duties = [self._serve_the_awaited, *[self._serve_all] * WORKERS]
        self._threads = [threading.Thread(target=duty, name="run", daemon=True) for duty in duties]

    def wake(self) -> None:
        """Call after anything that may have made a run due."""
        with self._changed:
            while self._threads:
                self._threads.pop().start()
            self._changed.notify_all()

    def _choose(self, only_awaited: bool) -> tuple[Owner, LiveRun[Frame]] | float:
        """Who goes next, or else how long to sleep."""
        now, soonest, ready = time.monotonic(), math.inf, []
        for owner in self._owners():
            runs = list(owner.active_runs())
            is_being_served = any(run.busy for run in runs)  # a run that was replaced holds nothing up
            for run in runs:
                if run.busy or (not run.is_awaited and (only_awaited or is_being_served)):
                    continue
                soonest = min(soonest, due := run.due)
                if due <= now:
                    ready.append((owner, run))
        if not ready:
            return min(soonest - now, 5.0)
        return min(ready, key=lambda pair: (not pair[1].is_awaited, pair[0].served, pair[1].due))

    def _serve_the_awaited(self) -> None:
        while True:
            self._serve_one(only_awaited=True)
            self.wake()  # another worker goes on from there

    def _serve_all(self) -> None:
        while True:
            FOREGROUND.give_way()
            self._serve_one(only_awaited=False)

    def _serve_one(self, only_awaited: bool) -> None:
        with self._changed:
            while isinstance(choice := self._choose(only_awaited), float):
                self._changed.wait(choice)
            owner, run = choice
            owner.served = max(owner.served, self._clock - _CREDIT)
            self._clock, run.busy = max(self._clock, owner.served), True
        started = time.monotonic()
        try:
            with FOREGROUND.answering() if run.is_awaited else nullcontext():
                run.work()
        finally:
            with self._changed:
                owner.served += time.monotonic() - started
                run.busy = False
