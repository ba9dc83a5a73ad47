"""A tiny Tsetlin Machine in slow motion: each update of `rules.py`, cut into five phases."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from engines.errors import InputError
from engines.settings import Config, seed_setting, setting
from engines.stream import Frame
from engines.tsetlin.config import fuzzy_setting, margin_setting, specificity_setting, weighted_setting
from engines.tsetlin.fuzzy import strength
from engines.tsetlin.kernels.bank import starting_weights, words_per_half
from engines.tsetlin.kernels.random_numbers import draw, kernel_draws, mask_pool
from engines.tsetlin.rules import Draws, Hyperparameters, Update, update

PHASES = ("input", "fire", "vote", "feedback", "move")
WORLDS = {"words": ("good", "bad", "plot"), "xor": ("x", "y")}
_LABEL_NOISE = 0.05


@dataclass(frozen=True, kw_only=True)
class MicroscopeConfig(Config):
    world: str = setting(
        "words",
        "Task",
        "'words': yes if a review says good and not bad; 'xor': yes if exactly one of x and y is there. "
        "In 'xor', 5% of the labels are wrong.",
        choices=tuple(WORLDS),
    )
    clauses: int = setting(4, "Clauses", "How many rules vote: half for yes, half for no.", 2, 6)
    T: int = margin_setting(2)
    s: float = specificity_setting(3.0)
    N: int = setting(4, "Memory depth N", "How many rungs a ladder has on either side of the line.", 1, 8)
    weighted: bool = weighted_setting(advanced=False)
    fuzzy: int = fuzzy_setting(3)
    examples: int = setting(200, "Examples", "How many examples the machine sees.", 1, 500, advanced=True)
    handed: str = setting("", "Handed examples", "Examples put in by hand, each as position:features:label.")
    seed: int = seed_setting()

    def handed_examples(self) -> "dict[int, Example]":
        """By position. The entry "3:010:1" makes the fourth example hold only the second feature, with label 1."""
        features = len(WORLDS[self.world])
        found = {}
        for entry in self.handed.split():
            parts = re.fullmatch(rf"(?P<position>[0-9]{{1,3}}):(?P<bits>[01]{{{features}}}):(?P<label>[01])", entry)
            if not parts or int(parts["position"]) >= self.examples:
                raise InputError(
                    f"The handed example {entry[:40]!r} does not fit these settings. Clear the handed examples."
                )
            present = np.array([bit == "1" for bit in parts["bits"]])
            found[int(parts["position"])] = Example(present, parts["label"] == "1")
        return found

    @property
    def last_handed_step(self) -> int:
        """The step at which the last handed example comes in."""
        return max(self.handed_examples(), default=0) * len(PHASES)

    def with_example(self, position: int, present: Collection[str], label: bool) -> "MicroscopeConfig":
        """`with_example(3, ["bad"], True)` hands in "3:010:1", and forgets those handed in at or after 3."""
        earlier = [entry for entry in self.handed.split() if int(entry.partition(":")[0]) < position]
        bits = "".join("1" if word in present else "0" for word in WORLDS[self.world])
        return self.with_settings(
            handed=" ".join([*earlier, f"{position}:{bits}:{int(label)}"]),
            examples=max(self.examples, position + 1),
        )


class Example(NamedTuple):
    features: np.ndarray
    label: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Moment(Frame):
    """One phase of one example's update."""

    config: MicroscopeConfig
    example: Example
    states: np.ndarray  # before the update
    weights: np.ndarray
    draws: Draws
    update: Update

    @property
    def position(self) -> int:
        """Which example this is, from 0."""
        return self.step // len(PHASES)

    @property
    def phase(self) -> str:
        """One of PHASES."""
        return PHASES[self.step % len(PHASES)]

    def summary(self) -> dict[str, float | None]:
        """Accuracy after this update, and how many literals the clauses then hold."""
        included = self.update.states >= self.config.N
        right = accuracy(self.config.world, included, self.update.weights, self.config.fuzzy)
        return {"accuracy": right, "included": int(included.sum())}


def accuracy(world: str, included: np.ndarray, weights: np.ndarray, fuzzy: int = 1) -> float:
    """Over every possible input. `included` has a row of literals for each clause. Empty clauses are silent here."""
    inputs = np.array(list(product([False, True], repeat=len(WORLDS[world]))))
    false = np.hstack([~inputs, inputs])
    strengths = strength(fuzzy, false.astype(int) @ included.T) * included.any(axis=1)
    says_yes = strengths @ weights > 0
    return float(np.mean(says_yes == [_true_label(world, features) for features in inputs]))


def _true_label(world: str, features: np.ndarray) -> bool:
    first, second = features[:2]
    return bool(first != second if world == "xor" else first and not second)


def examples(config: MicroscopeConfig) -> list[Example]:
    """What the machine will see: each feature present by a fair coin, unless the example was handed in."""
    random = np.random.default_rng(config.seed)
    drawn: list[Example] = []
    while len(drawn) < config.examples:
        features = random.random(len(WORLDS[config.world])) < 0.5
        label = _true_label(config.world, features)
        if config.world == "xor":
            flipped = random.random() < _LABEL_NOISE
            drawn.append(Example(features, label != flipped))
        elif label or (drawn and random.random() < 1 / 3):  # a positive review first, then as many of each kind
            drawn.append(Example(features, label))
    handed = config.handed_examples()
    return [handed.get(position, example) for position, example in enumerate(drawn)]


def moments(config: MicroscopeConfig) -> Iterator[Moment]:
    """The whole run, five moments an example: step 7 is the second example's "vote"."""
    features = len(WORLDS[config.world])
    total = config.examples * len(PHASES)
    states = np.full((config.clauses, 2 * features), config.N - 1)
    weights = starting_weights(config.clauses)
    pool = mask_pool(config.s, 2 * words_per_half(features), config.seed)
    settings = Hyperparameters(config.N, config.T, weighted=config.weighted, fuzzy=config.fuzzy)
    for position, example in enumerate(examples(config)):
        draws = kernel_draws(draw(config.seed, position), pool, config.clauses, features)
        result = update(settings, states, weights, example.features, example.label, draws)
        for step, phase in enumerate(PHASES, start=position * len(PHASES)):
            yield Moment(
                step=step,
                fraction=(step + 1) / total,
                caption=f"example {position + 1} of {config.examples}: {phase}",
                config=config,
                example=example,
                states=states,
                weights=weights,
                draws=draws,
                update=result,
            )
        states, weights = result.states, result.weights
