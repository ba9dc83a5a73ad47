"""Runs one job on TMU, green-tsetlin, gensim or hmmlearn. The other benchmarks start it, in the peers' environment.

The job is JSON in the first argument, and the result is JSON on the last line of output.
"""

import json
import logging
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse


def _split(folder: str, dtype: type) -> list[np.ndarray]:
    return [
        array
        for part in ("train", "test")
        for array in (
            sparse.load_npz(f"{folder}/{part}.npz").toarray().astype(dtype),
            np.load(f"{folder}/{part}.npy").astype(np.uint32),
        )
    ]


def tmu(folder: str, clauses: int, T: int, s: float, epochs: int, seed: int) -> dict[str, Any]:
    from tmu.models.classification.vanilla_classifier import TMClassifier

    X, y, X_test, y_test = _split(folder, np.uint32)
    model, seconds = TMClassifier(clauses, T, s, weighted_clauses=True, seed=seed + 1), []  # seed 0 hangs it
    for _ in range(epochs):
        started = time.perf_counter()
        model.fit(X, y)
        seconds.append(time.perf_counter() - started)
    model.predict(X_test)  # encodes the rows, which the timed call reuses
    started = time.perf_counter()
    predicted = model.predict(X_test)
    return {"seconds": seconds, "predict": time.perf_counter() - started, "accuracy": np.mean(predicted == y_test)}


def tmu_convolution(folder: str, patch: int, clauses: int, T: int, s: float, epochs: int) -> dict[str, Any]:
    from tmu.models.classification.vanilla_classifier import TMClassifier

    X, y, X_test, y_test = (array.astype(np.uint32) for array in np.load(f"{folder}/pictures.npz").values())
    model, seconds = TMClassifier(clauses, T, s, patch_dim=(patch, patch), weighted_clauses=True, seed=1), []
    for _ in range(epochs):
        started = time.process_time()
        model.fit(X, y)
        seconds.append(time.process_time() - started)
    return {"seconds": seconds, "accuracy": np.mean(model.predict(X_test) == y_test)}


def green(folder: str, clauses: int, T: int, s: float, epochs: int, seed: int, jobs: int) -> dict[str, Any]:
    import green_tsetlin as gt

    X, y, X_test, y_test = _split(folder, np.uint8)
    classes = int(y.max()) + 1
    model = gt.TsetlinMachine(X.shape[1], clauses * classes, classes, float(s), T, boost_true_positives=True)
    trainer = gt.Trainer(model, "uniform", jobs, epochs, seed + 1, progress_bar=False, load_best_state=False)
    trainer.set_train_data(X, y)
    trainer.set_eval_data(X_test, y_test)
    result = trainer.train()
    return {"seconds": result["train_time_of_epochs"], "accuracy": result["eval_log"][-1]}


def tmu_autoencoder(
    folder: str, target: int, clauses: int, T: int, s: float, rounds: int, window: int = 25
) -> dict[str, Any]:
    from tmu.models.autoencoder.autoencoder import TMAutoEncoder

    X = sparse.csr_matrix(sparse.load_npz(f"{folder}/units.npz").astype(np.uint32))
    settings = {"accumulation": window, "output_balancing": 0.5, "number_of_state_bits_ta": 12, "seed": 1}
    model = TMAutoEncoder(clauses, T, s, np.array([target], np.uint32), **settings)

    def timed(examples: int) -> float:
        started = time.perf_counter()
        model.fit(X, number_of_examples=examples)
        return time.perf_counter() - started

    timed(0)
    conversion = timed(0)  # every call converts the corpus anew; that is not counted
    return {"seconds": timed(rounds) - conversion}


def word2vec(folder: str, words: list[str]) -> dict[str, Any]:
    from gensim.models import Word2Vec

    sentences = [line.split() for line in Path(folder, "sentences.txt").read_text(encoding="utf-8").splitlines()]
    model = Word2Vec(sentences, vector_size=100, window=10, min_count=5, sg=1, negative=10, epochs=5, workers=2)
    return {"vectors": model.wv[words].tolist()}


def gensim_cosines(path: str, pairs: list[list[str]]) -> dict[str, Any]:
    from gensim.models import KeyedVectors

    loaded = KeyedVectors.load_word2vec_format(path, binary=path.endswith(".bin"))
    return {"cosines": [float(loaded.similarity(*pair)) for pair in pairs]}


def hmmlearn(training: str, held_out: str, states: int, iterations: int) -> dict[str, float]:
    """Each file has `codes` and `lengths`, with a code of its own at the end of every sequence.

    It stops at its own tolerance, or after `iterations`.
    """
    from hmmlearn.hmm import CategoricalHMM
    from threadpoolctl import threadpool_limits

    known, new = np.load(training), np.load(held_out)
    codes, lengths = known["codes"][:, None], known["lengths"]
    model = CategoricalHMM(states, n_iter=iterations, random_state=0, implementation="scaling")
    with threadpool_limits(1):
        started = time.perf_counter()
        model.fit(codes, lengths)
        seconds = time.perf_counter() - started
    bits = -model.score(new["codes"][:, None], new["lengths"]) / np.log(2) / len(new["codes"])
    return {"seconds": seconds, "bits": bits, "iterations": model.monitor_.iter}


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    job = json.loads(sys.argv[1])
    print(json.dumps(globals()[job.pop("peer")](**job)))
