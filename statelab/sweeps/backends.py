"""Where the items of a batch run: on this computer's cores, or on a Dask cluster."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from engines.errors import InputError
from engines.parallel import CORES, thread_map
from engines.stream import Progress, Stream, last

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Shared = TypeVar("Shared")
Work = Callable[[Shared, Item], Stream[Outcome]]  # (shared data, item) → a stream whose one value is the outcome

_SLICE = 0.15  # seconds between chances to pause


def run_all(
    work: Work[Shared, Item, Outcome], data: Shared, items: Mapping[int, Item], scheduler: str | None = None
) -> Stream[tuple[int, Outcome]]:
    """Yields (key, outcome) as items finish. Stop pulling, and the work stops."""
    return _on_cluster(work, data, items, scheduler) if scheduler else _locally(work, data, items)


def _locally(work: Work[Shared, Item, Outcome], data: Shared, items: Mapping[int, Item]) -> Stream[tuple[int, Outcome]]:
    waiting, running = deque(items.items()), dict[int, tuple[int, Stream[Outcome]]]()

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


class _Parcel:
    """Keeps Dask from taking a tuple or a dict of data apart."""

    def __init__(self, data: Any) -> None:
        self.data = data


def _to_the_end(parcel: _Parcel, job: _Parcel) -> Any:
    work, item = job.data
    return last(work(parcel.data, item))


def _on_cluster(
    work: Work[Shared, Item, Outcome], data: Shared, items: Mapping[int, Item], address: str
) -> Stream[tuple[int, Outcome]]:
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise InputError('--scheduler needs Dask. In a checkout, run: pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Start one, or check the address.") from error
    with client:
        yield Progress("Sending the data to the workers")
        # A copy on every worker, so that losing one loses no data; Dask then reruns that worker's items.
        shared = client.scatter(_Parcel(data), broadcast=True, hash=False, timeout=60)
        futures = {
            client.submit(_to_the_end, shared, _Parcel((work, item)), pure=False): key for key, item in items.items()
        }
        for future in as_completed(futures, loop=client.loop):
            if isinstance(error_ := future.exception() if future.status == "error" else None, InputError):
                raise error_
            if future.status != "finished":
                raise InputError(
                    f"The cluster could not finish the work ({error_ or future.status}). Check its "
                    "workers, then run again."
                )
            yield futures.pop(future), future.result()
