"""Running a batch on a Dask cluster whose workers may come and go.

The shared data is the result of a task. The scheduler keeps a task and can run it again, whereas scattered data is
gone for good with the last worker that holds it. Everything travels pickled, which keeps Dask from taking it apart.
"""

import logging
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError

from engines.errors import InputError
from engines.runtime.libraries import show_pandas
from engines.runtime.memo import Memo
from engines.stream import Progress, Stream, last

_PATIENCE = 60  # seconds for the first worker to join
_LOOK_AGAIN = 5.0  # seconds without an outcome, after which the workers are counted
_DESERTED = "The cluster has no workers left. The work goes on when one joins, so start some, or press Ctrl-C."
_DEADLY = "Every worker that took this run died. Give the workers more memory, or see their logs."
_unpacked = Memo(2)  # on a worker: the data of the latest batches, and so the features made of it, whatever Dask drops


class _Parcel:
    """Dask takes this for light. Bare bytes it would weigh, and then keep the work on the workers that have them."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed


def _to_the_end(batch: str, data: _Parcel, packed_job: bytes) -> Any:
    work, item = pickle.loads(packed_job)
    return last(work(_unpacked.get(batch, lambda: pickle.loads(data.packed)), item))


@contextmanager
def _without_logged_errors() -> Iterator[None]:
    """Dask's client logs errors and tracebacks when it loses its scheduler, where one message says enough."""

    def is_plain(record: logging.LogRecord) -> bool:
        return record.levelno < logging.ERROR and not record.exc_info

    loggers = [logging.getLogger(name) for name in ("distributed.client", "distributed.batched")]
    for logger in loggers:
        logger.addFilter(is_plain)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(is_plain)


@contextmanager
def _connected(address: str) -> Iterator[Client]:
    """A client that has a worker. Whatever goes wrong with the cluster meanwhile becomes an `InputError`."""
    show_pandas()  # Dask compares the libraries' versions with its workers'
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Start one, or check the address.") from error
    try:
        try:
            client.wait_for_workers(1, _PATIENCE)
        except TimeoutError as error:
            raise InputError(f"The Dask scheduler at {address} has no workers. Start some, then run again.") from error
        yield client
    except (CancelledError, ClosedClientError, OSError) as error:
        raise InputError(f"The Dask scheduler at {address} was lost. Start it again, then run again.") from error
    finally:
        client.close()


def _next_finished(client: Client, finished: SimpleQueue[Future]) -> Future:
    """Lost workers may be replaced at any time, so this never gives up. It says so when the last one has gone."""
    had_workers = True
    while True:
        with suppress(Empty):
            return finished.get(timeout=_LOOK_AGAIN)
        has_workers = bool(client.nthreads())
        if had_workers and not has_workers:
            logging.getLogger(__name__).warning(_DESERTED)
        had_workers = has_workers


def _outcome(future: Future) -> Any:
    """If its worker was lost meanwhile, this waits for another to repeat the work."""
    try:
        return future.result()
    except (InputError, CancelledError):
        raise
    except Exception as error:
        if isinstance(error, KilledWorker) and error.task == future.key:  # not the task that holds the data
            raise
        raise InputError(
            f"The cluster could not finish the work ({error}). Check its workers, then run again."
        ) from error


def on_cluster(
    address: str,
    work: Callable[[Any, Any], Stream[Any]],
    data: object,
    waiting: deque[tuple[int, Any]],
    failed: Callable[[Any, str], Any] | None,
) -> Stream[tuple[int, Any]]:
    """The back end of the cluster whose scheduler is at `address`.

    Dask gives up a task once four workers have died holding it, even if it only waited there behind the one that
    killed them. So such an item is a suspect. It is tried again when nothing else runs, and only then can it fail.
    """
    yield Progress("Sending the data to the workers")
    with _without_logged_errors(), _connected(address) as client:
        batch = uuid4().hex
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = client.submit(_Parcel, pickle.dumps(data), key=f"data-{batch}")
        running, suspects = dict[Future, tuple[int, Any]](), deque[tuple[int, Any]]()
        finished = SimpleQueue[Future]()

        def submit(key: int, item: object) -> None:
            future = client.submit(_to_the_end, batch, shared, pickle.dumps((work, item)), pure=False)
            running[future] = key, item
            future.add_done_callback(finished.put)

        while waiting or running or suspects:
            while waiting:
                submit(*waiting.popleft())
            is_retry = not running
            if is_retry:
                submit(*suspects.popleft())
            future = _next_finished(client, finished)
            key, item = running.pop(future)
            try:
                outcome = _outcome(future)
            except KilledWorker as error:
                if not is_retry:
                    suspects.append((key, item))
                    continue
                if failed is None:
                    raise InputError(_DEADLY) from error
                outcome = failed(item, _DEADLY)
            yield key, outcome
