"""One thread pool for kernels that release the interpreter lock."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_pool = ThreadPoolExecutor(CORES, thread_name_prefix="kernel")


def thread_map(work: Callable[[Item], Result], items: Iterable[Item], threads: int = 0) -> list[Result]:
    """`[work(item) for item in items]` on up to `threads` threads; 0 means one per core.

    The caller works too, and never waits for a thread that has not started. So calls may nest, and
    a pool kept busy by one visitor only slows another down to a single thread.
    """
    jobs = list(enumerate(items))
    results: dict[int, Result] = {}
    remaining = iter(jobs)
    lock = threading.Lock()

    def drain() -> None:
        while True:
            with lock:
                job = next(remaining, None)
            if job is None:
                return
            index, item = job
            results[index] = work(item)

    workers = min(threads or CORES, len(jobs))
    others = [_pool.submit(copy_context().run, drain) for _ in range(workers - 1)]
    try:
        drain()
    finally:
        for other in others:
            if not other.cancel():
                other.result()
    return [results[index] for index in range(len(jobs))]
