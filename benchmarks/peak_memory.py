"""Commands' peak memory beside the estimate by which they are accepted, each in a process of its own.

There are some extreme cases, and a seeded sample of settings for each learner.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.support.common import arguments, heading, row
from benchmarks.support.sampled_commands import SAMPLERS
from engines.limits import MB

# Runs a command, and notes its highest estimate and its peak.
_WATCHED = """
import atexit, json, resource, runpy, sys
from engines import limits
estimates, require = [0], limits.require
def noting(estimate):
    estimates.append(estimate.charged)
    require(estimate)
limits.require = noting
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
atexit.register(lambda: print(json.dumps([max(estimates), peak()])))
runpy.run_module("statelab", run_name="__main__")
"""
CASES = {
    "spam": "tm train {data}/sms/spam.csv --epochs 1 --clauses 20000 --out run.statelab",
    "spam-refused": "tm train {data}/sms/spam.csv --epochs 1 --clauses 46000",
    "deep": "tm train {data}/sms/spam.csv --epochs 3 --clauses 3000 --N 500 --s 1 --average 3 --out run.statelab",
    "reviews": "tm train builtin:reviews --epochs 1",
    "imdb": "tm train {data}/imdb/train.parquet --test {data}/imdb/test.parquet --preset accurate --epochs 2",
    "news": "tm train {data}/newsgroups/train.parquet --test {data}/newsgroups/test.parquet --preset accurate "
    "--out run.statelab",
    "classes": "tm train short.csv --epochs 2 --out run.statelab",
    "classes-large": "tm train long.csv --epochs 2 --out run.statelab",
    "table": "tm train builtin:digits --epochs 2 --clauses 20000 --out run.statelab",
    "table-classes": "tm train table.csv --epochs 2 --out run.statelab",
    "word": "tm embed {data}/imdb/train.parquet --word queen --vocabulary 40000 --clauses 1000 --rounds 4 "
    "--validation 0.1 --out run.statelab",
    "vectors": "tm vectors {data}/sms/spam.csv --vocabulary 8000 --most-frequent 2000 --rounds 5 --out vectors.txt",
}


def write_thousand_classes(folder: Path) -> None:
    """Two corpora in which each class has words of its own, and a table in which each has a centre."""
    random = np.random.default_rng(0)
    for name, rows, length in (("short", 8000, 10), ("long", 20_000, 100)):
        labels = np.arange(rows) % 1000
        words = random.zipf(1.2, (rows, length)) % 50_000
        words[:, :3] = 50_000 + 4 * labels[:, None] + random.integers(4, size=(rows, 3))
        lines = (
            f"{' '.join(f'word{word}' for word in own)},c{label}" for own, label in zip(words, labels, strict=True)
        )
        (folder / f"{name}.csv").write_text("\n".join(["text,label", *lines]))
    labels = np.arange(8000) % 1000
    points = random.normal(size=(1000, 50))[labels] + random.normal(0, 0.3, (8000, 50))
    lines = (f"{','.join(f'{x:.3f}' for x in point)},c{label}" for point, label in zip(points, labels, strict=True))
    (folder / "table.csv").write_text("\n".join([",".join([*(f"x{i}" for i in range(50)), "label"]), *lines]))


def measure(case: str, data: Path, folder: Path) -> None:
    """The first command of a kind finds the cache empty, so its peak includes compiling."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent), "STATELAB_CACHE": str(folder)}
    command = [sys.executable, "-c", _WATCHED, *(word.format(data=data.resolve()) for word in case.split())]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    estimate, peak = json.loads(done.stdout.splitlines()[-1])
    outcome = done.stderr.splitlines()[-1] if done.returncode else "Done"
    row(f"`{case}`", f"{estimate / MB:,.0f} MB", f"{peak / MB:,.0f} MB", f"{peak / max(estimate, 1):.2f}", outcome)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--cases", nargs="*", choices=CASES, default=list(CASES))
    parser.add_argument("--learners", nargs="*", choices=SAMPLERS, default=list(SAMPLERS))
    parser.add_argument("--samples", type=int, default=8, help="for each learner")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    heading("Command", "Estimate", "Peak", "Ratio", "Outcome")
    with tempfile.TemporaryDirectory() as name:
        write_thousand_classes(folder := Path(name))
        for case in given.cases:
            measure(CASES[case], given.data, folder)
        for learner in given.learners:
            random = np.random.default_rng(given.seed)
            for _ in range(given.samples):
                measure(f"{SAMPLERS[learner](random, folder)} --out {learner}.statelab", given.data, folder)


if __name__ == "__main__":
    main()
