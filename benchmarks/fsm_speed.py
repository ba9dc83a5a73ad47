"""1,000 restarts of task 9 beside the plain einsum, scan and vmap version, both warm."""

import os
import subprocess
import sys
import time
from statistics import median

import jax
import numpy as np

from benchmarks import plain_fsm
from benchmarks.common import heading, row
from engines.fsm.config import FsmConfig
from engines.fsm.learn import train
from engines.fsm.tape import decode, encode
from engines.fsm.tasks import TASKS
from engines.stream import last

RESTARTS, REPEATS = 1000, 5


def plain() -> None:
    """Prints the seconds, and the runs that reach four states."""
    tape, random = encode(TASKS[9].traces), np.random.default_rng(0)
    T, R, s0 = (
        0.001 * random.standard_normal((RESTARTS, *shape), np.float32) for shape in ((2, 8, 8), (2, 8, 2), (8,))
    )
    x, y = (np.eye(2, dtype=np.float32)[symbols[1:]] for symbols in (tape.x, tape.y))
    seconds = []
    for _ in range(REPEATS + 1):
        started = time.perf_counter()
        logits = jax.device_get(plain_fsm.train((T + np.eye(8, dtype=np.float32), R, s0), x, y))
        seconds.append(time.perf_counter() - started)
    tables = [decode(restart, tape)[0] for restart in zip(*logits, strict=True)]
    print(median(seconds[1:]), sum(not table.errors and len(table.targets) == 4 for table in tables))


def main() -> None:
    heading("Version", "Seconds", "Runs with 4 states", "Ratio")
    seconds = []
    for _ in range(REPEATS + 1):
        started = time.perf_counter()
        final = last(train(TASKS[9].traces, FsmConfig(recipe="post", restarts=RESTARTS)))
        seconds.append(time.perf_counter() - started)
    row(
        f"Statelab on {jax.default_backend()}, decoding included",
        f"{median(seconds[1:]):.2f}",
        dict(final.tally.histogram)[4],
        "",
    )
    for name, flags in (("Plain", ""), ("Plain, with Statelab's XLA option", os.environ["XLA_FLAGS"])):
        command = [sys.executable, "-c", f"from {__spec__.name} import plain; plain()"]
        slow, runs = subprocess.check_output(command, env=os.environ | {"XLA_FLAGS": flags}, text=True).split()
        row(name, f"{float(slow):.2f}", runs, f"**{float(slow) / median(seconds[1:]):.1f}×**")


if __name__ == "__main__":
    main()
