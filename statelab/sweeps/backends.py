"""Where the items of a batch run: on this computer's cores, or on a Dask cluster."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import TypeVar

from engines.errors import InputError
from engines.parallel import CORES, thread_map
from engines.stream import Progress, Stream

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Shared = TypeVar("Shared")
Work = Callable[[Shared, Item], Stream[Outcome]]  # (shared data, item) → a stream whose one value is the outcome

_SLICE = 0.15  # seconds between chances to pause


def run_all(
    work: Work[Shared, Item, Outcome], data: Shared, items: Mapping[int, Item], scheduler: str | None = None
) -> Stream[tuple[int, Outcome]]:
    """Yields (key, outcome) as items finish. Stop pulling, and the work stops."""
    return run_queue(work, data, deque(items.items()), scheduler)


def run_queue(
    work: Work[Shared, Item, Outcome], data: Shared, waiting: deque[tuple[int, Item]], scheduler: str | None = None
) -> Stream[tuple[int, Outcome]]:
    """`run_all` for (key, item) pairs, to which more may be appended whenever an outcome has been yielded."""
    if not (scheduler and waiting):
        return _locally(work, data, waiting)
    try:
        from statelab.sweeps.cluster import on_cluster
    except ImportError as error:
        raise InputError('--scheduler needs Dask. In a checkout, run: pip install ".[cluster]"') from error
    return on_cluster(work, data, waiting, scheduler)


def _locally(
    work: Work[Shared, Item, Outcome], data: Shared, waiting: deque[tuple[int, Item]]
) -> Stream[tuple[int, Outcome]]:
    running = dict[int, tuple[int, Stream[Outcome]]]()

    def turn(core: int) -> list[tuple[int, Outcome]]:
        """Keep one core busy for a slice of time, taking up new items as others end."""
        deadline, finished = time.monotonic() + _SLICE, []
        while time.monotonic() < deadline:
            if core not in running:
                try:
                    key, item = waiting.popleft()
                except IndexError:
                    break
                running[core] = key, work(data, item)
            if not isinstance(outcome := next(running[core][1]), Progress):
                finished.append((running.pop(core)[0], outcome))
        return finished

    while waiting or running:
        yield Progress("Running")
        for finished in thread_map(turn, range(CORES)):
            yield from finished
