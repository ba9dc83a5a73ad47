"""A back end for work that is mostly Python, which threads would do no faster than one after the other."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor  # unlike Python's own, it does not run a user's script anew

from engines.errors import InputError
from engines.stream import Progress, Stream, last

_LOOK_EVERY = 0.2  # seconds


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when that does, even if it was killed."""

    def end_with(process: psutil.Process) -> None:
        while process.is_running() and os.getppid() == started_by:
            time.sleep(_LOOK_EVERY)
        os._exit(1)

    started_by = os.getppid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with, args=(psutil.Process(parent),), daemon=True).start()


def _to_the_end(work: Callable[[Any, Any], Stream[Any]], data: object, item: object) -> Any:
    return last(work(data, item))


def on_processes(
    count: int, work: Callable[[Any, Any], Stream[Any]], data: object, waiting: deque[tuple[int, Any]], _: object
) -> Stream[tuple[int, Any]]:
    """On `count` new processes. The shared data goes with each item, so keep it small."""
    pool, running = ProcessPoolExecutor(count, initializer=_serve, initargs=(os.getpid(),)), dict[Future, int]()
    try:
        while waiting or running:
            while waiting:
                key, item = waiting.popleft()
                running[pool.submit(_to_the_end, work, data, item)] = key
            for future in wait(running, _LOOK_EVERY, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
            yield Progress("Running")
    except BrokenProcessPool as error:
        raise InputError("A worker process died, perhaps for lack of memory. Run the same command again.") from error
    finally:
        pool.shutdown(kill_workers=True)
