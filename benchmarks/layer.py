"""Learning from tapes of handwritten digits: how often the machine is exact, and how well the encoder reads."""

import argparse
import statistics
import time

from benchmarks.support.common import heading, row
from engines.picture_tapes.config import PictureTapeConfig
from engines.picture_tapes.learn import train
from engines.picture_tapes.tapes import RULES, PictureTapeOptions, picture_tapes
from engines.stream import last


def measure(pair: str, rule: str, seeds: range) -> None:
    """Each seed also draws its own tapes, and holds back its own pictures."""
    started, runs = time.process_time(), []
    for seed in seeds:
        data = picture_tapes(PictureTapeOptions(rule=rule, other=int(pair[0]), counted=int(pair[1]), sample=seed))
        runs.append(last(train(data, PictureTapeConfig(seed=seed))))
    accuracies = [run.score.accuracy for run in runs]
    row(
        " and ".join(pair),
        rule,
        f"{sum(run.score.exact for run in runs)} of {len(runs)}",
        f"{statistics.mean(accuracies):.1%}",
        f"{min(accuracies):.1%}",
        f"{statistics.mean(run.tried for run in runs):.1f}",
        f"{(time.process_time() - started) / len(runs):.1f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", nargs="+", default=["38", "18", "79", "56"], help="the counted digit comes second")
    parser.add_argument("--seeds", type=int, default=10)
    given = parser.parse_args()
    last(train(picture_tapes(PictureTapeOptions()), PictureTapeConfig(steps=1)))  # compiles
    heading("Digits", "Rule", "Exact machine", "Encoder, mean", "Encoder, worst", "Restarts", "Processor seconds")
    for pair in given.pairs:
        for rule in RULES:
            measure(pair, rule, range(given.seeds))


if __name__ == "__main__":
    main()
