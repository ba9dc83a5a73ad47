"""Seconds that short commands take from a shell, once warm, beside an earlier release and a scikit-learn script.

They take turns, and the median is shown. Each version predicts with a model that it trained itself.
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.common import arguments, heading, row

ROOT = Path(__file__).parent.parent
ROWS = 100_000
SCRIPT = """
import sys
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

labels, texts = zip(*(line.split("\\t", 1) for line in open(sys.argv[1], encoding="utf-8")))
train, test, train_labels, test_labels = train_test_split(texts, labels, test_size=0.2, random_state=0)
model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC()).fit(train, train_labels)
print("Accuracy", model.score(test, test_labels))
"""


class Timed(NamedTuple):
    seconds: float  # to its result, or else to its end
    processor_seconds: float  # to its end


class Version(NamedTuple):
    source: Path
    folder: Path  # for its models and its cache

    def run(self, *words: object, result: str = "") -> Timed:
        """Python with these words. `result` is how the line starts that is waited for."""
        settings = {"PYTHONPATH": str(self.source), "STATELAB_CACHE": str(self.folder / "cache")}
        command, seconds = [sys.executable, *map(str, words)], 0.0
        used, start = _processor_seconds(), time.perf_counter()
        with subprocess.Popen(
            command, cwd=self.folder, env=os.environ | settings, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            for line in process.stdout or ():
                if result and not seconds and line.startswith(result.encode()):
                    seconds = time.perf_counter() - start
        if process.returncode:
            raise SystemExit(f"This failed in {self.source}: {' '.join(command)}")
        return Timed(seconds or time.perf_counter() - start, _processor_seconds() - used)


def _processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _median(runs: Sequence[Timed]) -> Timed:
    return Timed._make(map(statistics.median, zip(*runs, strict=True)))


def _compare(name: str, target: float, turns: int, *runs: tuple[Version, Sequence[object]], result: str = "") -> None:
    """The first of the `runs` over the second. The first turn only fills the caches."""
    timed = [[version.run(*words, result=result) for version, words in runs] for _ in range(1 + turns)]
    ours, theirs = map(_median, zip(*timed[1:], strict=True))
    cells = (f"{a:.2f} s, {b:.2f} s: {a / b:.2f}" for a, b in zip(ours, theirs, strict=True))
    row(name, target, *cells)


def _many_rows(table: Path, folder: Path) -> Path:
    header, *lines = table.read_text().splitlines()
    path = folder / table.name
    path.write_text("\n".join([header, *random.Random(0).choices(lines, k=ROWS)]) + "\n")
    return path


def measure(data: Path, release: Path, folder: Path, tables: Sequence[str], turns: int) -> None:
    ours, theirs = versions = Version(ROOT, folder / "ours"), Version(release, folder / "release")
    sms, line, statelab = data / "sms" / "SMSSpamCollection", folder / "line.txt", ("-m", "statelab")

    def beside_the_release(name: str, target: float, *words: object) -> None:
        _compare(name, target, turns, *((version, (*statelab, *words)) for version in versions))

    def trained_on(examples: Path) -> str:
        model = f"{examples.stem}.statelab"
        for version in versions:
            version.folder.mkdir(parents=True, exist_ok=True)
            if not (version.folder / model).exists():
                version.run(*statelab, "tm", "train", examples, "--out", model)
        return model

    model = trained_on(sms)
    line.write_text("You have won a free prize, call now\n")
    heading("Command", "Target", "Ours, theirs: ratio", "The same in processor time, to the end")
    beside_the_release("`--help`", 0.5, "--help")
    beside_the_release("`tm predict`, one line", 0.5, "tm", "predict", model, line)
    beside_the_release("`fsm learn task:1`", 0.5, "fsm", "learn", "task:1")
    beside_the_release("`tm train builtin:iris`", 0.5, "tm", "train", "builtin:iris")
    runs = (ours, (*statelab, "tm", "train", sms)), (theirs, ("-c", SCRIPT, sms))
    _compare("`tm train` on SMS, to its result, beside scikit-learn", 1.5, turns, *runs, result="Accuracy")
    for table in (data / "tables" / f"{name}.csv" for name in tables):
        name = f"`tm predict`, {ROWS:,} rows of {table.stem}"
        beside_the_release(name, 0.2, "tm", "predict", trained_on(table), _many_rows(table, folder))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--release", type=Path, required=True, help="a checkout of the version to compare with")
    parser.add_argument("--tables", nargs="*", default=["magic", "penbased", "optdigits"])
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a folder for the models and caches, so that a rerun starts sooner")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (given.keep or Path(temporary)).resolve()
        measure(given.data.resolve(), given.release.resolve(), folder, given.tables, given.turns)


if __name__ == "__main__":
    main()
