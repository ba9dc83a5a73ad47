"""Where the items of a batch run: on this computer's cores, or on a Dask cluster."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import TypeVar

from engines.errors import InputError
from engines.runtime.parallel import CORES, thread_map
from engines.stream import Progress, Stream
from statelab.experiments.batch.lanes import Crowded, Lanes

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Shared = TypeVar("Shared")
Work = Callable[[Shared, Item], Stream[Outcome]]  # (shared data, item) → a stream whose one value is the outcome
Failed = Callable[[Item, str], Outcome]  # (item, what went wrong) → its outcome

_SLICE = 0.15  # seconds between chances to pause


def run_all(
    work: Work[Shared, Item, Outcome],
    data: Shared,
    items: Mapping[int, Item],
    scheduler: str | None = None,
    failed: Failed[Item, Outcome] | None = None,
) -> Stream[tuple[int, Outcome]]:
    """Yields (key, outcome) as items finish. Stop pulling, and the work stops.

    `failed` gives the outcome of an item that kills a cluster's workers. Without it, such an item ends the batch.
    """
    return run_queue(work, data, deque(items.items()), scheduler, failed)


def run_queue(
    work: Work[Shared, Item, Outcome],
    data: Shared,
    waiting: deque[tuple[int, Item]],
    scheduler: str | None = None,
    failed: Failed[Item, Outcome] | None = None,
) -> Stream[tuple[int, Outcome]]:
    """`run_all` for (key, item) pairs, to which more may be appended whenever an outcome has been yielded."""
    if not (scheduler and waiting):
        return _locally(work, data, waiting)
    try:
        from statelab.experiments.batch.cluster import on_cluster
    except ImportError as error:
        raise InputError('--scheduler needs Dask. In a checkout, run: pip install ".[cluster]"') from error
    return on_cluster(work, data, waiting, scheduler, failed)


def _locally(
    work: Work[Shared, Item, Outcome], data: Shared, waiting: deque[tuple[int, Item]]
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
