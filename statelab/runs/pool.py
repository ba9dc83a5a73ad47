"""A few workers, shared fairly: the visitor who has had the least time goes next, one slice at a time."""

import math
import threading
import time
from collections.abc import Callable, Iterable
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
        self._threads = [threading.Thread(target=self._serve, name="run", daemon=True) for _ in range(WORKERS)]

    def wake(self) -> None:
        """Call after anything that may have made a run due."""
        with self._changed:
            while self._threads:
                self._threads.pop().start()
            self._changed.notify_all()

    def _choose(self) -> tuple[Owner, LiveRun[Frame]] | float:
        """Who goes next, or else how long to sleep."""
        now, soonest, ready = time.monotonic(), math.inf, []
        for owner in self._owners():
            runs = list(owner.active_runs())
            run = min(runs, key=lambda run: run.due, default=None)
            if run and not any(other.busy for other in runs):  # a run that was replaced holds nothing up
                soonest = min(soonest, run.due)
                if run.due <= now:
                    ready.append((owner, run))
        return min(ready, key=lambda pair: pair[0].served) if ready else min(soonest - now, 5.0)

    def _serve(self) -> None:
        while True:
            FOREGROUND.give_way()
            self._serve_one()

    def _serve_one(self) -> None:
        with self._changed:
            while isinstance(choice := self._choose(), float):
                self._changed.wait(choice)
            owner, run = choice
            owner.served = max(owner.served, self._clock - _CREDIT)
            self._clock, run.busy = max(self._clock, owner.served), True
        started = time.monotonic()
        try:
            run.work()
        finally:
            with self._changed:
                owner.served += time.monotonic() - started
                run.busy = False
