"""1,000 restarts of task 9 beside the plain scan, autodiff and vmap version, both warm.

With --release, those restarts and the `auto` recipe are also timed beside a checkout of an earlier version.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import jax
import numpy as np

from benchmarks.support import plain_fsm
from benchmarks.support.common import arguments, heading, row
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.tape import decode, encode
from engines.fsm.examples.tasks import TASKS
from engines.fsm.gradient.loss import Logits
from engines.fsm.learn import train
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


def timed_in(checkout: Path, work: str) -> dict[str, float]:
    command = [sys.executable, str(Path(__file__).parent / "support" / "fsm_timing.py"), work]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(checkout)}))


def beside_release(release: Path, data: Path) -> None:
    def compare(name: str, work: str) -> tuple[float, float]:
        old, new = (timed_in(checkout, work) for checkout in (release, Path(__file__).parent.parent))
        cells = (f"{each['seconds']:.2f} s, {each['states']} states, {each['errors']} wrong" for each in (old, new))
        row(name, *cells, f"{old['seconds'] / new['seconds']:.1f}×")
        return old["seconds"], new["seconds"]

    heading("Work", "Release", "Now", "Ratio")
    compare("1,000 restarts of task 9", "restarts")
    old, new = np.sum([compare(path.stem, str(path)) for path in sorted(data.glob("mealy/*.dot"))], axis=0)
    row("`auto` on all the machines", f"{old:.1f} s", f"{new:.1f} s", f"**{old / new:.1f}×**")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--release", type=Path, help="a checkout to compare with")
    given = parser.parse_args()
    heading("Version", "Seconds", "Runs with 4 states", "Ratio")
    (fast, fast_runs), (slow, slow_runs) = timed(tuned), timed(plain)
    row(f"Statelab on {jax.default_backend()}", f"{fast:.2f}", fast_runs, "")
    row("Plain scan, autodiff and vmap under one `jit`", f"{slow:.2f}", slow_runs, f"**{slow / fast:.1f}×**")
    if given.release:
        beside_release(given.release, given.data)


if __name__ == "__main__":
    main()
