"""A tiny Tsetlin Machine in slow motion: each update of `rules.py`, cut into five phases."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engines.errors import InputError
from engines.settings import Config, seed_setting, setting
from engines.stream import Frame
from engines.tsetlin.bank import half_words
from engines.tsetlin.chance import draw, mask_pool, spelled_out
from engines.tsetlin.config import margin_setting, specificity_setting
from engines.tsetlin.rules import Draws, Rules, Update, update

PHASES = ("input", "fire", "vote", "feedback", "move")
WORLDS = {"words": ("good", "bad", "plot"), "xor": ("x", "y")}
_LABEL_NOISE = 0.05


@dataclass(frozen=True, kw_only=True)
class MicroscopeConfig(Config):
    world: str = setting(
        "words",
        "Task",
        "'words': a review is positive if it says good and not bad. 'xor': exactly one of x and y, "
        "with 5% wrong labels.",
        choices=tuple(WORLDS),
    )
    clauses: int = setting(4, "Clauses", "Half vote yes, half vote no.", 2, 6)
    T: int = margin_setting(2)
    s: float = specificity_setting(3.0)
    N: int = setting(4, "Memory depth N", "A ladder has 2N rungs, and includes its literal on the upper N.", 1, 8)
    examples: int = setting(200, "Examples", "How many examples the machine sees.", 1, 500, advanced=True)
    handed: str = setting("", "Handed examples", "Examples put in by hand, each as position:features:label.")
    seed: int = seed_setting()

    def handed_examples(self) -> "dict[int, Example]":
        found = {}
        for entry in self.handed.split():
            parts = re.fullmatch(rf"([0-9]{{1,3}}):([01]{{{len(WORLDS[self.world])}}}):([01])", entry)
            if not parts or int(parts[1]) >= self.examples:
                raise InputError(
                    f"The handed example {entry[:40]!r} does not fit these settings. Clear the handed examples."
                )
            found[int(parts[1])] = Example(np.array([bit == "1" for bit in parts[2]]), parts[3] == "1")
        return found

    @property
    def last_handed_step(self) -> int:
        return max(self.handed_examples(), default=0) * len(PHASES)

    def handing(self, position: int, present: Collection[str], label: bool) -> "MicroscopeConfig":
        """With an example put at `position`, and those handed in at or after it forgotten."""
        earlier = [entry for entry in self.handed.split() if int(entry.partition(":")[0]) < position]
        bits = "".join(str(int(word in present)) for word in WORLDS[self.world])
        return self.with_settings(
            handed=" ".join([*earlier, f"{position}:{bits}:{int(label)}"]),
            examples=max(self.examples, position + 1),
        )


class Example(NamedTuple):
    features: np.ndarray
    label: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Moment(Frame):
    config: MicroscopeConfig
    example: Example
    states: np.ndarray  # before the update
    weights: np.ndarray
    draws: Draws
    update: Update

    @property
    def position(self) -> int:
        return self.step // len(PHASES)

    @property
    def phase(self) -> str:
        return PHASES[self.step % len(PHASES)]

    def summary(self) -> dict[str, float | None]:
        """Accuracy after this update, over every possible input. Empty clauses are silent here."""
        size, included = len(self.example.features), self.update.states >= self.config.N
        inputs = (np.arange(2**size)[:, None] >> np.arange(size)) % 2 == 1
        fired = ~(np.hstack([~inputs, inputs]) @ included.T) & included.any(axis=1)
        right = (fired @ self.update.weights > 0) == [_truth(self.config.world, row) for row in inputs]
        return {"accuracy": float(right.mean()), "included": int(included.sum())}


def _truth(world: str, features: np.ndarray) -> bool:
    return bool(features[0] != features[1] if world == "xor" else features[0] and not features[1])


def examples(config: MicroscopeConfig) -> list[Example]:
    size, random, drawn = len(WORLDS[config.world]), np.random.default_rng(config.seed), list[Example]()
    while len(drawn) < config.examples:
        features = random.random(size) < 0.5
        label = _truth(config.world, features)
        if config.world == "xor":
            drawn.append(Example(features, label != (random.random() < _LABEL_NOISE)))
        elif label or (drawn and random.random() < 1 / 3):  # as many positive reviews as negative
            drawn.append(Example(features, label))
    handed = config.handed_examples()
    return [handed.get(position, example) for position, example in enumerate(drawn)]


def moments(config: MicroscopeConfig) -> Iterator[Moment]:
    size, total = len(WORLDS[config.world]), config.examples * len(PHASES)
    states = np.full((config.clauses, 2 * size), config.N - 1)
    weights = np.where(np.arange(config.clauses) < config.clauses / 2, 1, -1)
    pool = mask_pool(config.s, 2 * half_words(size), config.seed)
    for position, example in enumerate(examples(config)):
        draws = spelled_out(draw(config.seed, position), pool, config.clauses, size, half_words(size))
        result = update(Rules(config.N, config.T), states, weights, *example, draws)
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
