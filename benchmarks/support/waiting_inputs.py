"""The files that `waiting.py` gives to each feature, made from a seed when they are first needed."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import statelab
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.targets import TARGETS
from engines.fsm.formats.dot import to_dot
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, REJECT
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.trace_files import as_json_lines

_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
WORDS = ["".join(parts) for parts in islice(product(_SYLLABLES, repeat=3), 20_000)]  # the commonest first
_TOPICS = 4


@dataclass(frozen=True)
class Inputs:
    folder: Path
    is_large: bool
    seed: int

    def size(self, small: int, large: int) -> int:
        return large if self.is_large else small

    def random(self, variant: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, variant])

    def path(self, name: str) -> Path:
        """One of `FILES`."""
        path = self.folder / name
        if not path.exists():
            content = FILES[name](self)
            if isinstance(content, str | bytes):
                path.write_bytes(content.encode() if isinstance(content, str) else content)
            else:
                content.save(path)
        return path


def _machine(random: np.random.Generator, states: int, inputs: int, accepts: bool = False) -> Machine:
    """Its first input leads through all the states."""
    names = tuple(f"s{state}" for state in range(states))
    targets = random.integers(states, size=(states, inputs))
    targets[:, 0] = np.roll(np.arange(states), -1)
    outputs = random.integers(3, size=targets.shape)
    edges = tuple(
        Transition(names[state], f"in{x}", None if accepts else f"out{outputs[state, x]}", names[target])
        for (state, x), target in np.ndenumerate(targets)
    )
    if not accepts:
        return Machine(names, edges)
    labels = tuple((ACCEPT, REJECT)[place % 2] for place in random.permutation(states))
    return Machine(names, edges, kind=ACCEPTOR, state_outputs=labels)


def _protocol(inputs: Inputs) -> Machine:
    return _machine(inputs.random(), inputs.size(4, 12), inputs.size(2, 5))


def _acceptor(inputs: Inputs, variant: int = 0) -> Machine:
    return _machine(inputs.random(variant), inputs.size(4, 16), 2, accepts=True)


def _examples(inputs: Inputs, machine: Machine, count: int, length: int, noise: float = 0) -> str:
    return as_json_lines(sample(machine, SampleConfig(traces=count, length=length, noise=noise, seed=inputs.seed)))


def _log(inputs: Inputs) -> str:
    """Sessions of a random Markov chain, whose last event ends them."""
    random, events = inputs.random(), inputs.size(6, 20)
    following = random.dirichlet(np.full(events, 0.2), size=events) * 0.9
    rows = ["session,activity"]
    for session in range(inputs.size(200, 5000)):
        event = 0
        while event < events:
            rows.append(f"case{session},{WORDS[event]}")
            event = int(np.searchsorted(following[event].cumsum(), random.random()))
    return "\n".join(rows)


def _answers(inputs: Inputs) -> bytes:
    """A class's work. Every third answer is right."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for student in range(inputs.size(10, 500)):
            archive.writestr(f"student{student}/answer.dot", to_dot(_acceptor(inputs, student % 3 and student)))
    return file.getvalue()


def _corpus(inputs: Inputs, count: int, variant: int = 0) -> str:
    """Words follow Zipf's law, and every fifth word of a document is one of its topic's."""
    random, chances = inputs.random(variant), 1 / np.arange(10, len(WORDS) + 10)
    words = random.choice(len(WORDS), size=(count, 60), p=chances / chances.sum())
    topics = random.integers(_TOPICS, size=count)
    words[:, ::5] += topics[:, None] - words[:, ::5] % _TOPICS
    texts = [" ".join(map(WORDS.__getitem__, document)) for document in words.tolist()]
    return pd.DataFrame({"text": texts, "label": [f"topic {topic}" for topic in topics]}).to_csv(index=False)


def _table(inputs: Inputs, count: int, is_numeric: bool = False, variant: int = 0) -> str:
    """Three of its columns decide the last one, with noise."""
    random = inputs.random(variant)
    cells = random.normal(size=(count, inputs.size(5, 15))).round(3)
    amount = cells[:, 0] * (cells[:, 1] > 0) + np.abs(cells[:, 2]) + random.normal(scale=0.2, size=count)
    last = {"target": amount.round(3)} if is_numeric else {"label": np.where(amount > 0.8, "high", "low")}
    return pd.DataFrame(cells, columns=WORDS[: cells.shape[1]]).assign(**last).to_csv(index=False)


def _pictures(inputs: Inputs) -> bytes:
    """Specks, and somewhere a stroke that lies or stands."""
    random, count, side = inputs.random(), inputs.size(300, 3000), inputs.size(8, 16)
    pictures, labels = random.random((count, side, side)) < 0.05, random.integers(2, size=count)
    for picture, stands, (top, left) in zip(pictures, labels, random.integers(side - 4, size=(count, 2)), strict=True):
        (picture.T if stands else picture)[top, left : left + 4] = True
    np.savez(file := io.BytesIO(), pictures=pictures.astype(np.uint8) * 255, labels=labels)
    return file.getvalue()


# What each gives is the file's content, or a run to save.
FILES: dict[str, Callable[[Inputs], Any]] = {
    "walks.jsonl": lambda inputs: _examples(inputs, _protocol(inputs), inputs.size(30, 1000), 15, noise=0.01),
    "new_walks.jsonl": lambda inputs: _examples(inputs, _protocol(inputs), inputs.size(10, 20_000), 16),
    "strings.jsonl": lambda inputs: _examples(inputs, _acceptor(inputs), inputs.size(100, 2000), 14),
    "pairs.jsonl": lambda inputs: _examples(inputs, TARGETS["bit-stuffing"].machine, inputs.size(30, 400), 12),
    "log.csv": _log,
    "hidden.dot": lambda inputs: to_dot(_protocol(inputs)),
    "wide.dot": lambda inputs: to_dot(_machine(inputs.random(), inputs.size(5, 500), inputs.size(2, 60))),
    "other.dot": lambda inputs: to_dot(_machine(inputs.random(1), inputs.size(5, 500), inputs.size(2, 60))),
    "drawable.dot": lambda inputs: to_dot(_machine(inputs.random(), inputs.size(5, 400), inputs.size(2, 10))),
    "solution.dot": lambda inputs: to_dot(_acceptor(inputs)),
    "answers.zip": _answers,
    "corpus.csv": lambda inputs: _corpus(inputs, inputs.size(300, 8000)),
    "new_texts.csv": lambda inputs: _corpus(inputs, inputs.size(10, 20_000), variant=1),
    "long_corpus.csv": lambda inputs: _corpus(inputs, inputs.size(300, 50_000)),
    "table.csv": lambda inputs: _table(inputs, inputs.size(200, 10_000)),
    "new_rows.csv": lambda inputs: _table(inputs, inputs.size(10, 100_000), variant=1),
    "amounts.csv": lambda inputs: _table(inputs, inputs.size(200, 10_000), is_numeric=True),
    "short_table.csv": lambda inputs: _table(inputs, inputs.size(100, 1000)),
    "pictures.npz": _pictures,
    "sweep.toml": lambda inputs: (
        f'learner = "patterns"\ndata = "{inputs.path("short_table.csv").name}"\n[vary]\ns = [2, 5]\nT = [10, 50]\n'
    ),
    "machine.statelab": lambda inputs: statelab.learn_machine(inputs.path("walks.jsonl")),
    "texts.statelab": lambda inputs: statelab.train_classifier(inputs.path("corpus.csv")),
    "table.statelab": lambda inputs: statelab.train_classifier(inputs.path("table.csv")),
}
