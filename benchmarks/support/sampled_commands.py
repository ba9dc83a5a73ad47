"""Seeded random commands for each learner, over the range of its settings and of the size of its data."""

import json
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

Random = np.random.Generator


def _between(random: Random, low: int, high: int) -> int:
    """On a logarithmic scale."""
    return round(math.exp(random.uniform(math.log(low), math.log(high))))


def _fsm(random: Random, folder: Path) -> str:
    """Walks over a random machine, with wrong outputs. Few steps are taken, since memory peaks in the first."""
    recipe = random.choice(["auto", "post", "merging"])
    inputs, outputs = (_between(random, 2, 256 if recipe == "post" else 40) for _ in range(2))
    symbols = _between(random, 100, 1_000_000 if recipe == "post" else 50_000)
    length, size = _between(random, 5, min(symbols, 100_000)), _between(random, 2, 6)
    goes, writes = random.integers(size, size=(size, inputs)), random.integers(outputs, size=(size, inputs))
    with (folder / "walks.jsonl").open("w") as file:
        for walk in random.integers(inputs, size=(symbols // length, length)):
            state, written = 0, []
            for symbol in walk:
                is_wrong = recipe != "merging" and random.random() < 0.01
                written.append(random.integers(outputs) if is_wrong else writes[state, symbol])
                state = goes[state, symbol]
            print(json.dumps({"input": [f"i{x}" for x in walk], "output": [f"o{y}" for y in written]}), file=file)
    settings = {
        "post": f"--states {_between(random, 4, 64)} --restarts {_between(random, 1, 20)} --steps 2",
        "auto": f"--restarts {_between(random, 4, 64)} --steps 40",
        "merging": "",
    }
    return f"fsm learn walks.jsonl --recipe {recipe} {settings[recipe]} --json"


def _machine(random: Random, most_clauses: int) -> str:
    clauses, depth = 2 * _between(random, 10, most_clauses // 2), random.choice([16, 128, 2048])
    return f"--clauses {clauses} --N {depth} --s {random.choice([1, 3])}"


def _classifying(random: Random) -> str:
    coalesced = random.choice(["--coalesced", "--no-coalesced"])
    return f"{coalesced} --epochs 2 --average {random.integers(1, 3)} --validation {random.choice([0, 0.2])}"


def _classifier(random: Random, folder: Path) -> str:
    corpus = random.choice(["{data}/sms/spam.csv", "{data}/newsgroups/test.parquet", "builtin:reviews"])
    features = f"--features {_between(random, 500, 50_000)} --ngrams {random.integers(1, 4)}"
    return f"tm train {corpus} {_machine(random, 6000)} {features} {_classifying(random)}"


def _patterns(random: Random, folder: Path) -> str:
    table = random.choice(["builtin:iris", "builtin:wine", "builtin:digits"])
    return f"tm train {table} {_machine(random, 30_000)} --thresholds {_between(random, 2, 50)} {_classifying(random)}"


def _autoencoder(random: Random, folder: Path) -> str:
    corpus = random.choice(["{data}/sms/spam.csv", "{data}/imdb/train.parquet", "builtin:reviews"])
    vocabulary = f"--vocabulary {_between(random, 1000, 40_000)}"
    return f"tm embed {corpus} --word good {_machine(random, 4000)} {vocabulary} --rounds 4"


# Each returns a command, and writes any file that it needs into the folder.
SAMPLERS: dict[str, Callable[[Random, Path], str]] = {
    "fsm": _fsm,
    "classifier": _classifier,
    "patterns": _patterns,
    "autoencoder": _autoencoder,
}
