"""1,000 restarts of task 9 beside the plain scan, autodiff and vmap version, both warm.

With --release, those restarts and the `auto` recipe are also timed beside a checkout of an earlier version.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import jax
import numpy as np

from benchmarks.support import plain_fsm
from benchmarks.support.common import arguments, heading, row
from engines.files.upload import Upload
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.tape import decode, encode
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.tasks import TASKS
from engines.fsm.formats.machine_files import read_machine_file
from engines.fsm.gradient.loss import Logits
from engines.fsm.learn import train
from engines.fsm.model.traces import Traces
from engines.fsm.trace_files import as_json_lines
from engines.stream import last

RESTARTS, REPEATS = 1000, 5
HERE = Path(__file__).parent.parent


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


def timed_in(checkout: Path, traces: Traces, settings: dict[str, object], repeats: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "traces.jsonl")).write_text(as_json_lines(traces), encoding="utf-8")
        command = [sys.executable, str(HERE / "benchmarks/support/fsm_timing.py"), str(file), json.dumps(settings)]
        variables = os.environ | {"PYTHONPATH": str(checkout)}
        return json.loads(subprocess.check_output([*command, str(repeats)], env=variables))


def noisy_walks(path: Path) -> Traces:
    return sample(read_machine_file(Upload.from_path(path)).machine, SampleConfig(traces=300, length=15, noise=0.02))


def beside_release(release: Path, data: Path) -> None:
    def compare(name: str, traces: Traces, repeats: int = 2, **settings: object) -> tuple[float, float]:
        old, new = (timed_in(checkout, traces, settings, repeats) for checkout in (release, HERE))
        cells = (f"{each['seconds']:.2f} s, {each['states']} states, {each['errors']} wrong" for each in (old, new))
        row(name, *cells, f"{old['seconds'] / new['seconds']:.1f}×")
        return old["seconds"], new["seconds"]

    heading("Work", "Release", "Now", "Ratio")
    compare("1,000 restarts of task 9", TASKS[9].traces, repeats=20, recipe="post", restarts=RESTARTS)
    old, new = np.sum([compare(path.stem, noisy_walks(path)) for path in sorted(data.glob("mealy/*.dot"))], axis=0)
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
