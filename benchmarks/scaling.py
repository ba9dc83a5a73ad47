"""Time and memory at ten times the size, the largest stated case, a 5 × 5 sweep, and refusals under a memory cap."""

import gzip
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.support.common import arguments, heading, row, split_in
from engines import limits
from engines.files.upload import Upload
from engines.fsm import learn
from engines.fsm.config import FsmConfig
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.formats.machine_files import read_machine_file
from engines.stream import last
from engines.text.corpus import Corpus
from engines.tsetlin.classifier import text_classifier
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig
from engines.tsetlin.embedding import autoencoder
from statelab.data.corpora import REVIEWS
from statelab.experiments.grid import Sweep
from statelab.learners import CLASSIFIER

Job = Callable[[], Any]
MEMORY_CAP = 2048 * limits.MB
GRID = {"s": [1, 2, 3, 5, 10], "T": [16, 64, 256, 1000, 4000]}


def documents(data: Path, times: int) -> Job:
    imdb = split_in(data / "imdb")
    assert imdb.labels
    texts, labels = imdb.texts[:: 10 // times], imdb.labels[:: 10 // times]
    return lambda: last(text_classifier.train(Corpus(texts, labels), ClassifierConfig(preset="quick")))


def features(data: Path, times: int) -> Job:
    imdb = split_in(data / "imdb")
    return lambda: last(
        text_classifier.train(Corpus(imdb.texts, imdb.labels), ClassifierConfig(preset="quick", features=5000 * times))
    )


def _walks(data: Path, times: int, config: FsmConfig) -> Job:
    machine = read_machine_file(Upload.from_path(data / "mealy" / "CC2650.dot")).machine
    walks = sample(machine, SampleConfig(traces=300 * times, noise=0.02))
    return lambda: last(learn.train(walks, config))


def symbols_auto(data: Path, times: int) -> Job:
    return _walks(data, times, FsmConfig())


def symbols_post(data: Path, times: int) -> Job:
    return _walks(data, times, FsmConfig(recipe="post", restarts=16))


def million_sentences(data: Path, _: int) -> Job:
    imdb, config = split_in(data / "imdb"), AutoencoderConfig(word="queen", vocabulary=40_000, clauses=32)
    assert imdb.test
    corpus = Corpus((imdb.texts + imdb.test.texts) * 2)
    assert autoencoder.word_matrix_for(corpus, config).matrix.shape[0] >= 1_000_000
    return lambda: last(autoencoder.train(Corpus(corpus.texts), config))


def sweep(_: Path, seeds: int) -> Job:

    plan = Sweep.checked(CLASSIFIER, REVIEWS, {"preset": "quick"}, GRID, seeds)

    def run() -> None:
        with tempfile.TemporaryDirectory() as folder:
            last(plan.run(lambda _: None, Path(folder)))

    return run


def _measure(case: Callable[[Path, int], Job], data: Path, times: int, warm: bool) -> tuple[float, float]:
    job = case(data, times)
    if warm:
        job()
    started = time.perf_counter()
    job()
    return time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(case: Callable[[Path, int], Job], data: Path, times: int, warm: bool = True) -> tuple[float, float]:
    """Seconds and peak MB, in a process of its own."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_measure, (case, data, times, warm))


def refusals(folder: Path) -> None:
    with gzip.open(folder / "bomb.gz", "wb", 1) as file:
        file.writelines([b"a\n" * (limits.MB // 2)] * 3000)
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("run.json", b" " * 1600 * limits.MB)
    with (folder / "huge.txt").open("wb") as huge:
        huge.truncate(5000 * limits.MB)
    (folder / "long.txt").write_text(("01" * 5_000_000 + "\n") * 2)
    heading("Over the limit", "Refused after", "Message")
    for command in (
        *("corpus inspect huge.txt", "corpus inspect bomb.gz", "corpus inspect bomb.zip", "fsm learn long.txt"),
        *("tm predict bomb.zip long.txt", "tm train builtin:reviews --clauses 100000 --features 100000"),
    ):
        started = time.perf_counter()
        ended = subprocess.run(
            [sys.executable, "-m", "statelab", *command.split()],
            cwd=folder,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
        )
        assert ended.returncode == 2, ended.stderr
        row(f"`{command}`", f"{time.perf_counter() - started:.1f} s", ended.stderr.strip()[:90])


def main() -> None:
    data = arguments(__doc__).parse_args().data
    heading("Ten times the", "Seconds", "Ratio", "Peak MB", "Ratio")
    case: Callable[[Path, int], Job]
    for case in (documents, features, symbols_auto, symbols_post):
        (short, small), (long, large) = (measure(case, data, times) for times in (1, 10))
        row(
            case.__name__,
            f"{short:.2f} → {long:.2f}",
            f"{long / short:.1f}×",
            f"{small:.0f} → {large:.0f}",
            f"{large / small:.1f}×",
        )
    heading("Work", "Seconds", "Peak MB")
    for name, case, times in (
        ("A million sentences", million_sentences, 1),
        ("5 × 5 sweep", sweep, 1),
        ("with 2 seeds", sweep, 2),
    ):
        row(name, *(f"{value:.0f}" for value in measure(case, data, times, warm=False)))
    with tempfile.TemporaryDirectory() as folder:
        refusals(Path(folder))


if __name__ == "__main__":
    main()
