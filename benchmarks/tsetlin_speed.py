"""The Tsetlin kernels beside an earlier release, TMU and green-tsetlin, on the same matrices."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.support.common import arguments, ask_peer, heading, row, split_in
from engines.stream import last
from engines.tsetlin.classifier import text_classifier
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig
from engines.tsetlin.embedding import autoencoder

EPOCHS = 3
HERE = Path(__file__).parent.parent
AVX2_ALONE = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+popcnt"}
WORK: dict[str, tuple[str, dict[str, int]]] = {
    "IMDb, s = 1": ("imdb", {"s": 1}),
    "IMDb, s = 5": ("imdb", {"s": 5}),
    "IMDb, s = 1, 50,000 features": ("imdb", {"s": 1, "features": 50_000}),
    "20 Newsgroups": ("newsgroups", {"clauses": 160, "T": 16_000, "ngrams": 1}),
}
AT_ONE, AT_FIVE, WIDE, NEWS = WORK

corpus_in = cache(split_in)  # read and vectorised once for all its rows
Measured = Sequence[dict[str, Any]]
Timer = Callable[[str, int], dict[str, Any]]


def settings_for(work: str, seed: int) -> dict[str, Any]:
    return {"preset": "quick", "epochs": EPOCHS, "seed": seed} | WORK[work][1]


@contextmanager
def timer(checkout: Path, data: Path, processor: dict[str, str] | None = None) -> Iterator[Timer]:
    """A process that runs a checkout's code. It stays, so that several can take turns."""
    command = [sys.executable, str(HERE / "benchmarks" / "support" / "epoch_times.py")]
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())} | (processor or {})
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def run(work: str, seed: int) -> dict[str, Any]:
            assert child.stdin and child.stdout
            job = {"folder": str(data / WORK[work][0]), "settings": settings_for(work, seed)}
            print(json.dumps(job), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        yield run


def epoch(runs: Measured) -> float:
    return median(seconds for run in runs for seconds in run["seconds"])


def cell(runs: Measured, base: Measured = ()) -> str:
    if not runs:
        return "–"
    ratio = f" (**{epoch(runs) / epoch(base):.2f}×**)" if base else ""
    return f"{epoch(runs):.3g} s{ratio}, {fmean(run['accuracy'] for run in runs):.1%}"


def beside_release(given: Namespace) -> None:
    """The two take turns. Without `--release`, this checkout's own times."""
    heading("Epoch", "Statelab", "The release")
    ours = {}
    with ExitStack() as stack:
        timers = [stack.enter_context(timer(path, given.data)) for path in (HERE, given.release) if path]
        for work in WORK:
            turns = [[run(work, seed) for run in timers] for seed in range(given.seeds)]
            ours[work], *earlier = zip(*turns, strict=True)
            row(work, cell(ours[work]), cell(earlier[0] if earlier else (), ours[work]))
    print(f"\nAn epoch with 50,000 features takes **{epoch(ours[WIDE]) / epoch(ours[AT_ONE]):.2f}×** that with 5,000.")


@contextmanager
def peers_job(work: str, data: Path) -> Iterator[dict[str, Any]]:
    """Our matrices in files, and our settings."""
    config = ClassifierConfig.from_settings(settings_for(work, 0))
    matrices = text_classifier.dataset_for(corpus_in(data / WORK[work][0]), config)
    with tempfile.TemporaryDirectory() as folder:
        for part, rows in (("train", matrices.train), ("test", matrices.test)):
            order = np.random.default_rng(0).permutation(len(rows.labels))
            sparse.save_npz(f"{folder}/{part}.npz", sparse.csr_matrix(rows.matrix[order]))
            np.save(f"{folder}/{part}.npy", rows.labels[order])
        yield {"folder": folder, "clauses": config.clauses, "T": config.T, "s": config.s, "epochs": EPOCHS}


def beside_green(given: Namespace) -> None:
    """green-tsetlin uses AVX2, and gets the better of one job and two."""
    heading("Epoch", "Statelab", "green-tsetlin")
    processors: dict[str, dict[str, str]] = {"": {}}
    if platform.machine() == "x86_64":
        processors[", ours on AVX2 alone"] = AVX2_ALONE
    with ExitStack() as stack:
        timers = [stack.enter_context(timer(HERE, given.data, processor)) for processor in processors.values()]
        for work in (AT_ONE, AT_FIVE):
            with peers_job(work, given.data) as job:
                trials = {jobs: ask_peer(given.peers, "green", **job, seed=0, jobs=jobs) for jobs in (1, 2)}
                jobs, turns = min(trials, key=lambda jobs: epoch([trials[jobs]])), []
                for seed in range(given.seeds):
                    theirs = ask_peer(given.peers, "green", **job, seed=seed, jobs=jobs) if seed else trials[jobs]
                    turns.append([theirs, *(run(work, seed) for run in timers)])
            green, *ours = zip(*turns, strict=True)
            for note, runs in zip(processors, ours, strict=True):
                row(work + note, cell(runs), cell(green, runs))


def _with_prediction(work: str, data: Path, seed: int) -> dict[str, Any]:
    corpus, config = corpus_in(data / WORK[work][0]), ClassifierConfig.from_settings(settings_for(work, seed))
    final = last(text_classifier.train(corpus, config, only_last=True))
    test = text_classifier.dataset_for(corpus, config).test
    started = time.perf_counter()
    final.voters[-1].votes(test.matrix).argmax(axis=1)
    predicting = time.perf_counter() - started
    return {"seconds": final.epoch_seconds, "predict": predicting, "accuracy": final.summary()["accuracy"]}


def _embedding(given: Namespace) -> None:
    corpus = corpus_in(given.data / "imdb")
    config = AutoencoderConfig(word="queen", vocabulary=40_000, clauses=32, rounds=4000)
    data = autoencoder.word_matrix_for(corpus, config)
    fast = median(last(autoencoder.train(corpus, config)).seconds for _ in range(3))
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(f"{folder}/units.npz", sparse.csr_matrix(data.matrix))
        job = {"target": data.find(config.word), "clauses": 32, "T": config.T, "s": config.s, "rounds": config.rounds}
        slow = median(ask_peer(given.peers, "tmu_autoencoder", folder=folder, **job)["seconds"] for _ in range(3))
    row(
        "Autoencoder: 40,000 words, N = 2048, 32 clauses, u = 25",
        f"{config.rounds / fast:,.0f} rounds/s",
        f"{config.rounds / slow:,.0f} rounds/s (**{slow / fast:.0f}×**)",
    )


def beside_tmu(given: Namespace) -> None:
    heading("Work", "Statelab", "TMU")
    for work in (AT_ONE, AT_FIVE, NEWS):
        with peers_job(work, given.data) as job:
            ours = [_with_prediction(work, given.data, seed) for seed in range(given.seeds)]
            tmu = [ask_peer(given.peers, "tmu", **job, seed=seed) for seed in range(given.seeds)]
        row(f"Epoch: {work}", cell(ours), cell(tmu, ours))
        fast, slow = (median(run["predict"] for run in runs) for runs in (ours, tmu))
        row(f"Predicting the test set: {work}", f"{fast:.2g} s", f"{slow:.2g} s (**{slow / fast:.0f}×**)")
    _embedding(given)


def main() -> None:
    parts = {"release": beside_release, "green": beside_green, "tmu": beside_tmu}
    parser = arguments(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--release", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--skip", nargs="+", default=[], choices=parts, help="tables to leave out; TMU's is very slow")
    given = parser.parse_args()
    for name, part in parts.items():
        if name not in given.skip:
            part(given)


if __name__ == "__main__":
    main()
