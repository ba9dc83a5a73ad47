"""The convolutional machine: an epoch beside TMU's, two-dimensional noisy XOR, MNIST and Fashion-MNIST."""

import tempfile
import time
from argparse import Namespace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.support.common import arguments, ask_peer, heading, row
from engines.pictures import builtin
from engines.pictures.album import Album
from engines.tsetlin.classifier.estimator import TsetlinClassifier
from engines.tsetlin.convolution.banks import compile_patch_kernels
from statelab.data.pictures import ALBUM, FASHION

PUBLISHED = {"patch": 10, "clauses": 2000, "T": 5000, "s": 5}
PUBLISHED_FOR_XOR = {"patch": 2, "clauses": 40, "T": 60, "s": 3.9, "weighted": False, "boost": False, "epochs": 5000}
EPOCHS = 3
TESTED = 2000  # pictures, beside TMU


def arrays(album: Album | None, count: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    assert album
    return album.pixels[:count, ..., 0], np.array(album.labels)[:count]


def mnist(given: Namespace) -> Album:
    return ALBUM.parse([str(given.data / "mnist.npz")], {}).load()


def fashion(given: Namespace) -> Album:
    if not given.fashion:
        return FASHION.load()
    files = (given.fashion / download.url.rpartition("/")[2] for download in builtin.FASHION_DOWNLOADS)
    return builtin.fashion_album(*(builtin.read_idx(file.read_bytes()) for file in files))


def beside_tmu(given: Namespace) -> None:
    """On one thread, with no budget of literals. The first epoch, in which TMU encodes the pictures, is left out."""
    album = mnist(given)
    (X, y), (X_test, y_test) = arrays(album, given.pictures), arrays(album.test, TESTED)
    model, seconds = TsetlinClassifier(literal_budget=0, average=1, threads=1).set_params(**PUBLISHED), []
    for _ in range(EPOCHS):
        started = time.process_time()
        model.partial_fit(X, y)
        seconds.append(time.process_time() - started)
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "pictures.npz"), X > 0, y.astype(int), X_test > 0, y_test.astype(int))
        theirs = ask_peer(given.peers, "tmu_convolution", folder=folder, epochs=EPOCHS, **PUBLISHED)
    ours, tmu = fmean(seconds[1:]), fmean(theirs["seconds"][1:])
    heading(f"An epoch on {len(y):,} pictures of MNIST", "Processor seconds", f"Accuracy after {EPOCHS}")
    row("Statelab", f"{ours:.3g}", f"{model.score(X_test, y_test):.2%}")
    row("TMU", f"{tmu:.3g} (**{tmu / ours:.0f}×**)", f"{theirs['accuracy']:.2%}")


def scored(name: str, album: Album, **settings: Any) -> float:
    started, processor = time.perf_counter(), time.process_time()
    accuracy = TsetlinClassifier(**settings).fit(*arrays(album)).score(*arrays(album.test))
    row(name, f"{accuracy:.2%}", f"{time.perf_counter() - started:.0f}", f"{time.process_time() - processor:.0f}")
    return accuracy


def main() -> None:
    parts = ("tmu", "xor", "mnist", "fashion")
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--pictures", type=int, default=10_000, help="how many of MNIST's to time beside TMU")
    parser.add_argument("--fashion", type=Path, help="a folder with Fashion-MNIST's four files; else it is downloaded")
    given = parser.parse_args()
    compile_patch_kernels(TsetlinClassifier().N)
    if "tmu" in given.only:
        beside_tmu(given)
    heading("Pictures", "Accuracy", "Seconds", "Processor seconds")
    if "xor" in given.only:
        runs = [
            scored(f"Noisy XOR, seed {seed}", builtin.noisy_xor(seed), random_state=seed, **PUBLISHED_FOR_XOR)
            for seed in range(5)
        ]
        row("Noisy XOR, mean", f"{fmean(runs):.2%}", "", "")
    if "mnist" in given.only:
        scored("MNIST", mnist(given), patch=10)
    if "fashion" in given.only:
        scored("Fashion-MNIST", fashion(given), patch=10)


if __name__ == "__main__":
    main()
