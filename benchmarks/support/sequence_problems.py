"""Problems in the manner of the PAutomaC competition, from random machines, and that competition's score."""

import gzip
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engines.sequences.data import Sequences
from engines.sequences.model import SequenceModel


class Problem(NamedTuple):
    training: Sequences
    test: Sequences  # all different
    truth: np.ndarray  # each test string's probability


def gap(problem: Problem, log_probabilities: np.ndarray) -> float:
    """2^(−Σ true × log₂ predicted), with both scaled to a sum of 1, less the same for the truth itself."""
    true = problem.truth / problem.truth.sum()
    predicted = log_probabilities - np.logaddexp.reduce(log_probabilities)
    return float(np.exp(-true @ predicted) - np.exp(-true @ np.log(true + 1e-300)))


def read_problem(folder: Path, number: int) -> Problem:
    """From the files N.train.txt.gz, N.test.txt.gz and N.solution.txt.gz."""

    def lines(part: str) -> list[str]:
        return gzip.decompress((folder / f"{number}.{part}.txt.gz").read_bytes()).decode().splitlines()[1:]

    training, test = (Sequences.of(line.split()[1:] for line in lines(part)) for part in ("train", "test"))
    return Problem(training, test, np.array(lines("solution"), float))


def random_source(kind: str, states: int, symbols: int, writing: float, moving: float, seed: int) -> SequenceModel:
    """A "dpfa", "pfa" or "hmm". A state writes the share `writing` of symbols, and goes to `moving` of states."""
    random = np.random.default_rng(seed)

    def sparse(share: float, *shape: int) -> np.ndarray:
        """Random distributions over the last axis, each with at least one entry."""
        ranks = random.random(shape)
        kept = (ranks == ranks.max(-1, keepdims=True)) | (random.random(shape) < share - 1 / shape[-1])
        weights = random.exponential(size=shape) * kept
        return weights / weights.sum(-1, keepdims=True)

    moving = 0 if kind == "dpfa" else moving
    writes = sparse(writing, states, symbols + 1)
    chances = writes.T[:-1, :, None] * sparse(moving, 1 if kind == "hmm" else symbols, states, states)
    labels, sources, targets = np.nonzero(chances)
    return SequenceModel(
        symbols=tuple(map(str, range(symbols))),
        start=sparse(moving, states),
        stop=writes[:, -1],
        sources=sources,
        labels=labels,
        targets=targets,
        probabilities=chances[labels, sources, targets],
        visits=np.ones(states),
        escape=np.full(states, 1e-15),
        background=np.full(symbols + 2, 1 / (symbols + 2)),
    )


def made_up(kind: str, states: int, symbols: int, writing: float, moving: float, strings: int = 20_000) -> Problem:
    """From the first random source whose strings are varied, and of a mean length from 5 to 20."""
    for seed in range(1000):
        source = random_source(kind, states, symbols, writing, moving, seed)
        trial = source.sample(200)
        if 5 < np.mean([len(string) for string in trial]) < 20 and len(set(trial)) > 80:
            break
    test = Sequences.of(list(dict.fromkeys(source.sample(5000, seed=1, longest=1000)))[:1000])
    training = Sequences.of(source.sample(strings, seed=2, longest=1000))
    return Problem(training, test, np.exp(source.score(test).log_probabilities))
