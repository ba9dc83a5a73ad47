"""1,000 restarts of task 9 beside the plain scan, autodiff and vmap version, both warm."""

import time
from collections.abc import Callable
from statistics import median

import jax
import numpy as np

from benchmarks import plain_fsm
from benchmarks.common import heading, row
from engines.fsm.config import FsmConfig
from engines.fsm.learn import train
from engines.fsm.loss import Logits
from engines.fsm.tape import decode, encode
from engines.fsm.tasks import TASKS
from engines.stream import last

RESTARTS, REPEATS = 1000, 5


def tuned() -> int:
    """The runs that reach four states."""
    return dict(last(train(TASKS[9].traces, FsmConfig(recipe="post", restarts=RESTARTS))).tally.histogram)[4]


def plain() -> int:
    tape, random = encode(TASKS[9].traces), np.random.default_rng(0)
    T, R, s0 = (
        0.001 * random.standard_normal((RESTARTS, *shape), np.float32) for shape in ((2, 8, 8), (2, 8, 2), (8,))
    )
    start = Logits._make([T + np.eye(8, dtype=np.float32), R, s0])
    logits = jax.device_get(plain_fsm.train(start, tape.x[1:], tape.y[1:]))
    tables = [decode(restart, tape)[0] for restart in zip(*logits, strict=True)]
    return sum(not table.errors and len(table.targets) == 4 for table in tables)


def timed(work: Callable[[], int]) -> tuple[float, int]:
    runs, seconds = work(), []
    for _ in range(REPEATS):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return median(seconds), runs


def main() -> None:
    heading("Version", "Seconds", "Runs with 4 states", "Ratio")
    (fast, fast_runs), (slow, slow_runs) = timed(tuned), timed(plain)
    row(f"Statelab on {jax.default_backend()}", f"{fast:.2f}", fast_runs, "")
    row("Plain scan, autodiff and vmap under one `jit`", f"{slow:.2f}", slow_runs, f"**{slow / fast:.1f}×**")


if __name__ == "__main__":
    main()
