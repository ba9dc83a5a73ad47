"""The default on dense data: the estimator on MNIST, and real tables beside a random forest.

With --release, MNIST is also learned by a checkout of an earlier version, and the ratio of the times is printed.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

from benchmarks.support.common import arguments, heading, row
from engines.stream import last
from engines.tsetlin.classifier import table_classifier
from engines.tsetlin.config import ClassifierConfig
from statelab.data.tables import TABLE

HERE = Path(__file__).parent.parent


def mnist_in(checkout: Path, file: Path) -> dict[str, list[float]]:
    script = Path(__file__).parent / "support" / "mnist_timing.py"
    with tempfile.TemporaryDirectory() as cache:
        variables = os.environ | {"PYTHONPATH": str(checkout), "STATELAB_CACHE": cache}
        done = subprocess.run([sys.executable, script, file], env=variables, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def mnist(file: Path, release: Path | None) -> None:
    heading("MNIST, three seeds", "Mean accuracy", "Worst", "Seconds to fit", "Share of the first's time")
    checkouts = ({"The earlier version": release} if release else {}) | {"`TsetlinClassifier()`": HERE}
    found = {name: mnist_in(checkout, file) for name, checkout in checkouts.items()}
    first = median(next(iter(found.values()))["seconds"])
    for name, runs in found.items():
        accuracies, seconds = runs["accuracies"], median(runs["seconds"])
        row(name, f"{fmean(accuracies):.2%}", f"{min(accuracies):.2%}", f"{seconds:.1f}", f"{seconds / first:.2f}")


def tables(files: list[Path]) -> None:
    """Each file's label is its column `label`. A fifth of its rows is held out, as by `tm train`."""
    heading("Table", "Rows", "Statelab", "Random forest", "Cuts", "Fuzziness", "Seconds, with the forest")
    leads = []
    for file in files:
        table, started = TABLE.parse([str(file)], {"label_column": "label"}).load(), time.perf_counter()
        model = last(table_classifier.train(table, ClassifierConfig(), baseline=True))
        seconds = time.perf_counter() - started
        ours, forest = model.curve("accuracy")[-1], dict(model.baselines)["random forest"]
        chosen = model.config.thresholds, model.config.fuzzy
        row(file.stem, f"{len(table):,}", f"{ours:.1%}", f"{forest:.1%}", *chosen, f"{seconds:.1f}")
        leads.append(100 * (ours - forest))
    print(f"\nPoints ahead of the forest: {fmean(leads):+.1f} on average, from {min(leads):+.1f} to {max(leads):+.1f}.")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--release", type=Path, help="a checkout to compare with")
    options = parser.parse_args()
    mnist(options.data / "mnist.npz", options.release)
    if files := sorted((options.data / "tables").glob("*.csv")):
        tables(files)


if __name__ == "__main__":
    main()
