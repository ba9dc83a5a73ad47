"""Seconds that short commands take from a shell, once warm, beside a scikit-learn script and any earlier release.

They take turns, and the median is shown. Each version predicts with a model that it trained itself.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_digits, make_classification

from benchmarks.support.common import arguments, heading, row

ROOT = Path(__file__).parent.parent
STATELAB = ("-m", "statelab")
TRAINING_ROWS = 5000
SCRIPT = """
import sys
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

labels, texts = zip(*(line.split("\\t", 1) for line in open(sys.argv[1], encoding="utf-8")))
train, test, train_labels, test_labels = train_test_split(texts, labels, test_size=0.2, random_state=0)
model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC()).fit(train, train_labels)
print(f"Accuracy: {model.score(test, test_labels):.2%}", flush=True)
"""


class Timed(NamedTuple):
    seconds: float  # to its line on accuracy if it is timed `to_result`, and otherwise to its end
    processor_seconds: float  # to its end
    accuracy: str


class Version(NamedTuple):
    source: Path
    folder: Path  # for its models and its cache

    def run(self, words: Sequence[object], to_result: bool = False) -> Timed:
        """Python with these words. As in a user's shell, it buffers its output and keeps bytecode."""
        settings = {"PYTHONPATH": str(self.source), "STATELAB_CACHE": str(self.folder / "cache")}
        settings |= {"PYTHONUNBUFFERED": "", "PYTHONDONTWRITEBYTECODE": ""}
        settings |= {"PYTHONPYCACHEPREFIX": str(self.folder.parent / "bytecode")}
        self.folder.mkdir(parents=True, exist_ok=True)
        command, seconds, accuracy = [sys.executable, *map(str, words)], 0.0, ""
        used, start = _processor_seconds(), time.perf_counter()
        with subprocess.Popen(
            command, cwd=self.folder, env=os.environ | settings, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            for line in process.stdout or ():
                if to_result and line.startswith(b"Accuracy"):
                    seconds, accuracy = time.perf_counter() - start, line.decode().strip()
        if process.returncode:
            raise SystemExit(f"This failed in {self.source}: {' '.join(command)}")
        return Timed(seconds or time.perf_counter() - start, _processor_seconds() - used, accuracy)


def _processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _beside(times: Sequence[Sequence[float]]) -> str:
    """The median of each contestant's times, and the first's over the second's."""
    ours, *theirs = map(statistics.median, times)
    return f"{ours:.2f} s" + "".join(f", {each:.2f} s: {ours / each:.2f}" for each in theirs)


def _compare(
    name: str, turns: int, runs: Sequence[tuple[Version, Sequence[object]]], to_result: bool = False
) -> list[Timed]:
    """Print a row of the table, and return the last turn."""
    by_turn = [[version.run(words, to_result) for version, words in runs] for _ in range(turns)]
    by_run = list(zip(*by_turn, strict=True))
    seconds = [[each.seconds for each in timed] for timed in by_run]
    processor_seconds = [[each.processor_seconds for each in timed] for timed in by_run]
    row(name, _beside(seconds), _beside(processor_seconds))
    return by_turn[-1]


def _write_table(path: Path, numbers: np.ndarray, labels: np.ndarray) -> Path:
    header = ",".join([*(f"x{column}" for column in range(numbers.shape[1])), "label"])
    np.savetxt(path, np.column_stack([numbers, labels]), "%.5g", ",", header=header, comments="")
    return path


def _tables(folder: Path, rows: int) -> Iterator[tuple[Path, Path]]:
    """Tables to train on, each with one of so many `rows` to predict."""
    numbers, labels = make_classification(TRAINING_ROWS + rows, 10, n_informative=7, n_classes=3, random_state=0)
    yield (
        _write_table(folder / "made-up.csv", numbers[:TRAINING_ROWS], labels[:TRAINING_ROWS]),
        _write_table(folder / "more-made-up.csv", numbers[TRAINING_ROWS:], labels[TRAINING_ROWS:]),
    )
    pixels, digits = load_digits(return_X_y=True)
    drawn = np.random.default_rng(0).integers(len(digits), size=rows)
    yield (
        _write_table(folder / "digits.csv", pixels, digits),
        _write_table(folder / "more-digits.csv", pixels[drawn], digits[drawn]),
    )


def measure(sms: Path, versions: Sequence[Version], folder: Path, turns: int, rows: int) -> None:
    def in_each(*words: object) -> list[tuple[Version, Sequence[object]]]:
        return [(version, (*STATELAB, *words)) for version in versions]

    def warm(runs: Sequence[tuple[Version, Sequence[object]]]) -> None:
        for version, words in runs:
            version.run(words)

    warm(in_each("tm", "train", sms, "--out", "sms.statelab"))
    (line := folder / "line.txt").write_text("You have won a free prize, call now\n")
    heading("Command", "Seconds: ours, theirs: ratio", "The same in processor time, to the end")
    for name, runs in {
        "`--help`": in_each("--help"),
        "`tm predict`, one line": in_each("tm", "predict", "sms.statelab", line),
        "`fsm learn task:1`": in_each("fsm", "learn", "task:1"),
        "`tm train builtin:iris`": in_each("tm", "train", "builtin:iris"),
    }.items():
        warm(runs)
        _compare(name, turns, runs)
    for table, new_rows in _tables(folder, rows):
        model = f"{table.stem}.statelab"
        warm(in_each("tm", "train", table, "--out", model) + in_each("tm", "predict", model, table))
        _compare(f"`tm predict`, {rows:,} rows, {table.stem}", 1, in_each("tm", "predict", model, new_rows))
    runs = [in_each("tm", "train", sms)[0], (versions[0], ("-c", SCRIPT, sms))]
    warm(runs)
    ours, script = _compare("`tm train` on SMS, to its result, beside scikit-learn", turns, runs, to_result=True)
    print(f"\nStatelab: {ours.accuracy}\nThe script, on a fifth of its own: {script.accuracy}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--release", type=Path, help="a checkout of the version to compare with")
    parser.add_argument("--turns", type=int, default=5, help="of each command, but for those that predict a table")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder for the caches, so that a rerun starts sooner")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (given.keep or Path(temporary)).resolve()
        sources = {"ours": ROOT} | ({"release": given.release.resolve()} if given.release else {})
        versions = [Version(source, folder / name) for name, source in sources.items()]
        measure(given.data.resolve() / "sms" / "SMSSpamCollection", versions, folder, given.turns, given.rows)


if __name__ == "__main__":
    main()
