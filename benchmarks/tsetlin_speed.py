"""The Tsetlin kernels beside TMU and green-tsetlin, on the same matrices."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.common import arguments, ask_peer, heading, row, split_in
from engines.stream import last
from engines.text.corpus import Corpus
from engines.tsetlin import autoencoder, text_classifier
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig

EPOCHS = 3
corpus_in = cache(split_in)  # read and vectorised once for all its rows
Measured = Sequence[dict[str, Any]]


def ours(corpus: Corpus, config: ClassifierConfig) -> dict[str, Any]:
    final = last(text_classifier.train(corpus, config, only_last=True))
    test = text_classifier.dataset_for(corpus, config).test
    started = time.perf_counter()
    final.voters[-1].votes(test.matrix).argmax(axis=1)
    return {
        "seconds": final.epoch_seconds,
        "predict": time.perf_counter() - started,
        "accuracy": final.summary()["accuracy"],
        "bytes": final.events.sum() / EPOCHS * final.states[0, 0].nbytes,
    }


def without_avx512(data: Path, config: ClassifierConfig) -> dict[str, Any]:
    """The kernels as they compile for a processor that has only AVX2."""
    files = [str(data / "train.parquet"), "--test", str(data / "test.parquet")]
    settings = [f"--{name}={value}" for name, value in config.changed().items()]
    target = os.environ | {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+popcnt"}
    command = [sys.executable, "-m", "statelab", "tm", "train", *files, *settings, "--json"]
    answer = json.loads(subprocess.check_output(command, env=target))
    return {"seconds": answer["epoch_seconds"], "accuracy": answer["accuracy"]}


def epoch(runs: Measured) -> float:
    return median(seconds for run in runs for seconds in run["seconds"])


def cell(runs: Measured, base: Measured | None = None) -> str:
    if not runs:
        return "–"
    ratio = f" (**{epoch(runs) / epoch(base):.1f}×**)" if base else ""
    return f"{epoch(runs):.3g} s{ratio}, {fmean(run['accuracy'] for run in runs):.1%}"


def classifier(name: str, files: Path, config: ClassifierConfig, seeds: int, python: str, green: bool) -> list[str]:
    """Prints the rows of epoch times, and returns the row for prediction."""
    corpus = corpus_in(files)
    data = text_classifier.dataset_for(corpus, config)
    with tempfile.TemporaryDirectory() as folder:
        for part, rows in (("train", data.train), ("test", data.test)):
            order = np.random.default_rng(0).permutation(len(rows.labels))
            sparse.save_npz(f"{folder}/{part}.npz", sparse.csr_matrix(rows.matrix[order]))
            np.save(f"{folder}/{part}.npy", rows.labels[order])
        job = {"folder": folder, "clauses": config.clauses, "T": config.T, "s": config.s, "epochs": EPOCHS}
        mine = [ours(corpus, config.with_settings(seed=seed)) for seed in range(seeds)]
        tmu = [ask_peer(python, "tmu", **job, seed=seed) for seed in range(seeds)]
        rival: Measured = []
        if green:
            trials = {jobs: [ask_peer(python, "green", **job, seed=0, jobs=jobs)] for jobs in (1, 2)}
            jobs = min(trials, key=lambda jobs: epoch(trials[jobs]))
            rival = trials[jobs] + [ask_peer(python, "green", **job, seed=seed, jobs=jobs) for seed in range(1, seeds)]
    throughput = fmean(run["bytes"] / fmean(run["seconds"]) for run in mine)
    row(name, cell(mine), cell(tmu, mine), cell(rival, mine), f"{throughput / 1e9:.0f} GB/s")
    if green and platform.machine() == "x86_64":
        narrow = [without_avx512(files, config.with_settings(seed=seed)) for seed in range(seeds)]
        row(f"{name}, ours on AVX2 alone", cell(narrow), cell(tmu, narrow), cell(rival, narrow), "–")
    fast, slow = (median(run["predict"] for run in runs) for runs in (mine, tmu))
    return [f"Predicting the test set: {name}", f"{fast:.2g} s", f"{slow:.2g} s (**{slow / fast:.0f}×**)", "–", "–"]


def embedding(corpus: Corpus, python: str) -> None:
    config = AutoencoderConfig(word="queen", vocabulary=40_000, clauses=32, rounds=4000)
    data, runs = (
        autoencoder.word_matrix_for(corpus, config),
        [last(autoencoder.train(corpus, config)) for _ in range(3)],
    )
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(f"{folder}/units.npz", sparse.csr_matrix(data.matrix))
        job = {"target": data.find(config.word), "clauses": 32, "T": config.T, "s": config.s, "rounds": config.rounds}
        slow = median(ask_peer(python, "tmu_autoencoder", folder=folder, **job)["seconds"] for _ in range(3))
    fast = median(run.seconds for run in runs)
    row(
        "Autoencoder: 40,000 words, N = 2048, 32 clauses, u = 25",
        f"{config.rounds / fast:,.0f} rounds/s",
        f"{config.rounds / slow:,.0f} rounds/s (**{slow / fast:.0f}×**)",
        "–",
        f"{runs[0].events.sum() * runs[0].states[0, 0].nbytes / fast / 1e9:.0f} GB/s",
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    imdb, base = given.data / "imdb", ClassifierConfig(preset="quick", epochs=EPOCHS)
    heading("Work", "Statelab", "TMU", "green-tsetlin", "Automata updated")
    predictions = [
        classifier(f"IMDb, s = {s}", imdb, base.with_settings(s=s), given.seeds, given.peers, True) for s in (1, 5)
    ]
    news = base.with_settings(clauses=160, T=16_000, ngrams=1)
    predictions.append(classifier("20 Newsgroups", given.data / "newsgroups", news, 3, given.peers, False))
    for cells in predictions:
        row(*cells)
    embedding(corpus_in(imdb), given.peers)


if __name__ == "__main__":
    main()
