"""An artificial corpus with planted features. The paper names its parameters; the construction is ours."""

from dataclasses import dataclass

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.settings import Config, setting
from engines.text.corpus import Corpus

CLASSES = ("a", "b")
_MOST_WORDS = 10_000_000


@dataclass(frozen=True, kw_only=True)
class ArtificialConfig(Config):
    pool: int = setting(300, "Features in all", "How many features exist, the planted ones included.", 4, 10_000)
    examples: int = setting(
        5000, "Examples", "How many to make for training; as many again are the test set.", 20, 100_000
    )
    noise: float = setting(0.1, "Noise", "The chance that any feature is present by accident.", 0, 0.9)
    planted: int = setting(
        10,
        "Characterising features",
        "How many each class has. An example holds one of its own class's.",
        1,
        1000,
    )


def artificial(config: ArtificialConfig) -> Corpus:
    """Each feature is present with chance `noise`, and one of the class's planted features for certain.

    A document of class a may read "a_3. b_7. f12. f80." Each feature is a sentence, so that no phrases form.
    """
    background = config.pool - len(CLASSES) * config.planted
    if background < 0 or config.examples * config.pool * config.noise > _MOST_WORDS:
        raise InputError(
            "The artificial set needs at least twice as many features as one class has characterising ones, and "
            f"examples × features × noise of at most {_MOST_WORDS:,}. "
            "Lower the characterising features or the examples."
        )
    # There are two parts, and a word has 8 characters at most.
    limits.claim(2 * config.examples * (100 + 8 * config.pool * config.noise))
    planted = [f"{label}_{number}." for label in CLASSES for number in range(1, config.planted + 1)]
    names = np.array(planted + [f"f{number}." for number in range(background)])
    random = np.random.default_rng(0)

    def example(label: int) -> str:
        present = random.random(config.pool) < config.noise
        first_planted = label * config.planted
        present[first_planted + random.integers(config.planted)] = True
        return " ".join(names[present])

    def part(test: Corpus | None) -> Corpus:
        labels = [number % len(CLASSES) for number in range(config.examples)]
        texts = tuple(example(label) for label in labels)
        return Corpus(texts, tuple(CLASSES[label] for label in labels), test)

    return part(test=part(test=None))
