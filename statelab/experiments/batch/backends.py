"""Where the items of a batch run: one by one, on this computer's cores, or on a Dask cluster.

A back end takes (key, item) pairs from a queue, and yields (key, outcome) as they finish. Whenever it has yielded,
more may be added to the queue.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from engines.errors import InputError
from engines.runtime.parallel import CORES, thread_map
from engines.stream import Progress, Stream
from statelab.experiments.batch.lanes import Crowded, Lanes

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Shared = TypeVar("Shared")
Work = Callable[[Shared, Item], Stream[Outcome]]  # (shared data, item) → a stream whose one value is the outcome
Failed = Callable[[Item, str], Outcome]  # (item, what went wrong) → its outcome
Queue = deque[tuple[int, Item]]
Backend = Callable[[Work[Any, Any, Any], Any, Queue[Any], Failed[Any, Any] | None], Stream[tuple[int, Any]]]

_SLICE = 0.15  # seconds between chances to pause


def backend_at(scheduler: str | None) -> Backend:
    """The cluster at that address, or with none this computer's cores."""
    if not scheduler:
        return on_cores
    try:
        from statelab.experiments.batch.cluster import on_cluster
    except ImportError as error:
        raise InputError('--scheduler needs Dask. In a checkout, run: pip install ".[cluster]"') from error
    return partial(on_cluster, scheduler)


def one_by_one(
    work: Work[Shared, Item, Outcome], data: Shared, waiting: Queue[Item], _: object
) -> Stream[tuple[int, Outcome]]:
    """On the caller's thread, which gets control back as often, and needs as much memory, as with one run."""
    while waiting:
        key, item = waiting.popleft()
        for news in work(data, item):
            yield news if isinstance(news, Progress) else (key, news)


def on_cores(
    work: Work[Shared, Item, Outcome], data: Shared, waiting: Queue[Item], _: object
) -> Stream[tuple[int, Outcome]]:
    running, lanes = dict[int, tuple[int, Item, Stream[Outcome]]](), Lanes(CORES)

    def turn(core: int) -> list[tuple[int, Outcome]]:
        """Keep one core busy for a slice of time, taking up new items as others end."""
        deadline, finished = time.monotonic() + _SLICE, []
        while time.monotonic() < deadline:
            if core not in running:
                try:
                    key, item = waiting.popleft()
                except IndexError:
                    break
                running[core] = key, item, work(data, item)
            try:
                with lanes.inside(core):
                    outcome = next(running[core][2])
            except Crowded:
                waiting.appendleft(running.pop(core)[:2])
                break
            if not isinstance(outcome, Progress):
                finished.append((running.pop(core)[0], outcome))
                lanes.vacate(core)
        return finished

    while waiting or running:
        yield Progress("Running")
        for finished in thread_map(turn, lanes.open):
            yield from finished
