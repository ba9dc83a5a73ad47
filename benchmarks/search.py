"""A search of 40 trials against the 5 × 5 grid, on the built-in reviews: test accuracy and time.

Each runs in a process of its own with an empty cache of features, so that each pays for vectorising once.
"""

import argparse
import multiprocessing
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from benchmarks.scaling import GRID
from benchmarks.support.common import heading, row
from engines.stream import last
from engines.text import builtin
from engines.text.corpus import Corpus
from statelab.data.corpora import BuiltInCorpus
from statelab.data.spec import Loaded, silently
from statelab.experiments.grid import Sweep
from statelab.experiments.search.plan import Effort, Search
from statelab.experiments.search.report import settings_in_words
from statelab.figures.experiments.batches import point_name
from statelab.learners import CLASSIFIER


class UncachedReviews(BuiltInCorpus):
    def _read(self, report: Any) -> Loaded[Corpus]:
        return Loaded(replace(builtin.reviews(), builtin=False))


class Found(NamedTuple):
    chosen: str
    validation: float
    test: float
    luckiest_test: float | None = None  # of any cell, which no honest choice can count on


def grid(settings: dict[str, Any]) -> Found:
    sweep = Sweep.checked(CLASSIFIER, UncachedReviews("reviews"), settings, GRID, 1)
    batch = last(sweep.run(silently, None))
    best = sweep.best(batch)
    assert best
    return Found(
        point_name(sweep, best),
        best.measured("validation_accuracy")[0],
        best.measured("accuracy")[0],
        max(point.measured("accuracy")[0] for point in sweep.points(batch)),
    )


def search(settings: dict[str, Any]) -> Found:
    found = last(Search.checked(CLASSIFIER, UncachedReviews("reviews"), settings, None, Effort()).run(silently))
    assert found.best and found.test_accuracy
    return Found(settings_in_words(found.best), found.best.scores[-1], found.test_accuracy)


def _timed(method: Callable[[dict[str, Any]], Found], settings: dict[str, Any]) -> tuple[Found, float, float]:
    tiny = Corpus(("good", "bad") * 10, ("+", "-") * 10)
    last(CLASSIFIER.train_cell(tiny, CLASSIFIER.config(epochs=1)))  # compiles
    started, used = time.perf_counter(), time.process_time()
    return method(settings), time.perf_counter() - started, time.process_time() - used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--presets", nargs="+", default=["quick", "auto"], help="search from each of these")
    given = parser.parse_args()
    heading("Method", "Chosen", "Validation", "Test", "Best test of any cell", "Seconds", "CPU seconds")
    baseline = None
    for method, preset in [(grid, "quick"), *((search, preset) for preset in given.presets)]:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            found, *times = pool.apply(_timed, (method, {"preset": preset, "seed": given.seed}))
        baseline = baseline or times
        row(
            f"{method.__name__}, `{preset}`",
            found.chosen,
            *("" if share is None else f"{share:.2%}" for share in found[1:]),
            *(f"{own:.0f} ({own / base:.2f}×)" for own, base in zip(times, baseline, strict=True)),
        )


if __name__ == "__main__":
    main()
