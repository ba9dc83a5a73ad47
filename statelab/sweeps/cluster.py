"""Running a batch on a Dask cluster whose workers may come and go.

The shared data is the result of a task. The scheduler keeps a task and can run it again, whereas scattered data is
gone for good with the last worker that holds it. Everything travels pickled, which keeps Dask from taking it apart.
"""

import pickle
import warnings
from collections import deque
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from distributed import Client, Future, as_completed

from engines.errors import InputError
from engines.memo import Memo
from engines.stream import Progress, Stream, last

_PATIENCE = 60  # seconds for the first worker to join
_unpacked = Memo(2)  # on a worker: the data of the latest batches, and so the features made of it, whatever Dask drops


class _Parcel:
    """Dask takes this for light. Bare bytes it would weigh, and then keep the work on the workers that have them."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed


def _to_the_end(batch: str, data: _Parcel, packed_job: bytes) -> Any:
    work, item = pickle.loads(packed_job)
    return last(work(_unpacked.get(batch, lambda: pickle.loads(data.packed)), item))


def _connect(address: str) -> Client:
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Start one, or check the address.") from error


def _outcome(future: Future) -> Any:
    """If its worker was lost meanwhile, this waits for another to repeat the work."""
    try:
        return future.result()
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"The cluster could not finish the work ({error}). Check its workers, then run again."
        ) from error


def on_cluster(
    work: Callable[[Any, Any], Stream[Any]], data: object, waiting: deque[tuple[int, Any]], address: str
) -> Stream[tuple[int, Any]]:
    """`backends.run_queue` on the cluster whose scheduler is at `address`."""
    with _connect(address) as client:
        yield Progress("Sending the data to the workers")
        try:
            client.wait_for_workers(1, _PATIENCE)
        except TimeoutError as error:
            raise InputError(f"The Dask scheduler at {address} has no workers. Start some, then run again.") from error
        batch = uuid4().hex
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = client.submit(_Parcel, pickle.dumps(data), key=f"data-{batch}")
        keys, finished = dict[Future, int](), as_completed(loop=client.loop)
        while waiting or keys:
            while waiting:
                key, item = waiting.popleft()
                future = client.submit(_to_the_end, batch, shared, pickle.dumps((work, item)), pure=False)
                keys[future] = key
                finished.add(future)
            future = next(finished)
            yield keys.pop(future), _outcome(future)
