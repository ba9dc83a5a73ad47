"""The sequence learner: PAutomaC beside Alergia, speed beside hmmlearn, two real logs, and growth with the data."""

import gzip
import resource
import tempfile
import time
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from aalpy.learning_algs import run_Alergia

from benchmarks.support.common import arguments, ask_peer, heading, row
from benchmarks.support.sequence_problems import Problem, gap, random_source, read_problem
from engines.sequences.config import SequenceConfig
from engines.sequences.data import Sequences
from engines.sequences.learn import train
from engines.sequences.snapshot import SequenceSnapshot
from engines.stream import last, snapshots

PARTS = ("growth", "logs", "hmmlearn", "pautomac", "alergia")  # growth is first, since it reads the peak of memory


def learned(data: Sequences, **settings: Any) -> SequenceSnapshot:
    return last(train(data, SequenceConfig(**settings)))


def fifths(data: Sequences, seed: int = 0) -> tuple[Sequences, Sequences]:
    """Four fifths to train on, and the other."""
    order = np.random.default_rng(seed).permutation(len(data))
    return data.take(order[len(data) // 5 :]), data.take(order[: len(data) // 5])


def pautomac(problems: dict[int, Problem]) -> None:
    heading("Problem", "Gap", "States in all", "Seconds")
    gaps = []
    for number, problem in problems.items():
        snapshot = learned(problem.training, preset="accurate")
        gaps.append(gap(problem, snapshot.model.score(problem.test).log_probabilities))
        row(number, f"{gaps[-1]:.4f}", snapshot.model.states, f"{snapshot.seconds:.0f}")
    row("Geometric mean", f"{np.exp(np.log(gaps).mean()):.4f}", "", "")


def alergia(problems: dict[int, Problem]) -> None:
    """AALpy's, with its defaults. A step that its chain lacks gets a chance of 10⁻⁶, and stays in its state."""
    heading("Problem", "Alergia's gap", "States", "Seconds")
    gaps = []
    for number, problem in problems.items():
        started = time.perf_counter()
        chain = run_Alergia([["begin", *string, "end"] for string in problem.training], "mc")
        seconds = time.perf_counter() - started
        logs = np.zeros(len(problem.test))
        for index, string in enumerate(problem.test):
            state = chain.initial_state
            for symbol in (*string, "end"):
                state, chance = next((edge for edge in state.transitions if edge[0].output == symbol), (state, 1e-6))
                logs[index] += np.log(chance)
        gaps.append(gap(problem, logs))
        row(number, f"{gaps[-1]:.2f}", len(chain.states), f"{seconds:.0f}")
    row("Geometric mean", f"{np.exp(np.log(gaps).mean()):.2f}", "", "")


def hmmlearn(problems: dict[int, Problem], python: str, strings: int, limits: list[int], states: int = 16) -> None:
    """When a snapshot with no more states first does as well on held-out strings as hmmlearn in the end.

    Both have the same strings, each with an end, and one thread. Neither's imports or compilation are timed.
    """
    ours_too = ("Our seconds to those bits", "Times sooner", "Our last bits", "Our seconds")
    heading("Problem", "hmmlearn's iterations", "Its bits", "Its seconds", *ours_too)
    for number, problem in problems.items():
        training, held_out = fifths(problem.training.take(np.arange(strings)))
        shown = snapshots(train(training, SequenceConfig(states=states), threads=1))
        ours = [
            (each.model.score(held_out).bits_per_symbol, each.seconds) for each in shown if each.model.states <= states
        ]
        with tempfile.TemporaryDirectory() as folder:
            files = {"training": f"{folder}/training.npz", "held_out": f"{folder}/held_out.npz"}
            for path, part in zip(files.values(), (training, held_out), strict=True):
                np.savez(path, codes=np.insert(part.codes + 1, part.offsets[1:], 0), lengths=part.lengths + 1)
            for limit in limits:
                peer = ask_peer(python, "hmmlearn", states=states, iterations=limit, **files)
                reached = next((seconds for bits, seconds in ours if bits <= peer["bits"]), None)
                sooner = (f"{reached:.2f}", f"{peer['seconds'] / reached:.0f}") if reached else ("never", "")
                theirs = peer["iterations"], f"{peer['bits']:.4f}", f"{peer['seconds']:.1f}"
                row(number, *theirs, *sooner, f"{ours[-1][0]:.4f}", f"{ours[-1][1]:.1f}")


def logs(folder: Path) -> None:
    def sessions(name: str) -> Sequences:
        return Sequences.of(map(str.split, gzip.decompress((folder / name).read_bytes()).decode().splitlines()))

    normal, abnormal = sessions("hdfs-normal.txt.gz"), sessions("hdfs-abnormal.txt.gz")
    heading("HDFS, split", "States", "Abnormal flagged", "Normal flagged", "Seconds")
    for seed in range(10):
        training, others = fifths(normal, seed)
        snapshot = learned(training.compacted())
        flagged = (f"{snapshot.model.score(part).unusual.mean():.2%}" for part in (abnormal, others))
        row(seed, snapshot.model.states, *flagged, f"{snapshot.seconds:.1f}")

    log = ElementTree.fromstring(gzip.decompress((folder / "receipt.xes.gz").read_bytes()))
    names = "{*}event/{*}string[@key='concept:name']"
    cases = Sequences.of([name.attrib["value"] for name in case.iterfind(names)] for case in log.iterfind("{*}trace"))
    heading("Receipt, seed", "States", "Held-out bits", "3-gram", "Best n-gram", "Seconds")
    for seed in range(5):
        snapshot = learned(cases, seed=seed)
        bits = (snapshot.bits_per_symbol, dict(snapshot.baselines)["3-gram"], snapshot.best_baseline.bits)
        row(seed, snapshot.model.states, *(f"{each:.3f}" for each in bits), f"{snapshot.seconds:.1f}")


def growth() -> None:
    strings = Sequences.of(random_source("pfa", 20, 12, 0.5, 0.1, seed=0).sample(120_000))
    heading("Events", "States", "Seconds", "Peak MB")
    for events in (10_000, 100_000, 1_000_000):
        data = strings.take(np.arange(np.searchsorted(strings.offsets[:-1], events)))
        snapshot = learned(data)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        row(f"{data.events:,}", snapshot.model.states, f"{snapshot.seconds:.1f}", peak)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--problems", nargs="+", type=int, help="of PAutomaC; unless given, all, or 3 for hmmlearn")
    parser.add_argument("--strings", type=int, default=5000, help="of each problem, for hmmlearn")
    parser.add_argument(
        "--iterations",
        nargs="+",
        type=int,
        default=[10, 1000],
        help="hmmlearn's limits; 10 is its default",
    )
    options = parser.parse_args()

    def problems(most: int | None = None) -> dict[int, Problem]:
        """Read only by the parts that need them."""
        folder = options.data / "pautomac"
        found = sorted(int(path.name.split(".")[0]) for path in folder.glob("*.train.txt.gz"))
        return {number: read_problem(folder, number) for number in options.problems or found[:most]}

    learned(Sequences.of(["ab", "b"]))  # loads the kernels
    parts = {
        "growth": growth,
        "logs": lambda: logs(options.data / "logs"),
        "hmmlearn": lambda: hmmlearn(problems(3), options.peers, options.strings, options.iterations),
        "pautomac": lambda: pautomac(problems()),
        "alergia": lambda: alergia(problems()),
    }
    for part in options.parts:
        parts[part]()


if __name__ == "__main__":
    main()
