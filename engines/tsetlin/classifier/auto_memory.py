"""Keeping what the `auto` preset chooses within the memory limit. A setting that was given is never changed.

The features are settled first, from the size that the data is expected to have, since making them is slow.
The machine then takes the room that they really leave.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.memory import DataSize, fits

# Fills in the machine's settings, given the numbers of training rows, classes and features. See `auto_settings.py`.
Recipe: TypeAlias = Callable[[ClassifierConfig, int, int, int], ClassifierConfig]

_DIVISORS = (2, 4, 8, 16, 32, 64, 128)
_DIVISOR_BEFORE_FEWER_FEATURES = 4


def _smaller(asked: ClassifierConfig, recipe: Recipe, size: DataSize, divisor: int) -> ClassifierConfig:
    """The recipe's machine, with its clauses and its voting epochs divided by so much."""
    counts = size.training_rows, size.classes, size.features
    full = recipe(asked, *counts)
    pairs, voters = max(full.clauses // (2 * divisor), 1), max(full.average // divisor, 1)
    return recipe(asked.filled(clauses=2 * pairs, average=voters, clause_drop=full.clause_drop), *counts)


def machine_that_fits(asked: ClassifierConfig, recipe: Recipe, size: DataSize) -> ClassifierConfig:
    """The recipe's machine, halved until it fits. If none does, the smallest, which `memory.check_run` refuses."""
    config = recipe(asked, size.training_rows, size.classes, size.features)
    for divisor in _DIVISORS:
        if fits(config, size):
            break
        config = _smaller(asked, recipe, size, divisor)
    return config


def features_that_fit(
    choices: Sequence[ClassifierConfig], recipe: Recipe, expected: Callable[[ClassifierConfig], DataSize]
) -> ClassifierConfig:
    """The first of the choices whose data leaves room for a quarter of the recipe's machine; or else the last."""
    for choice in choices[:-1]:
        size = expected(choice)
        if fits(_smaller(choice, recipe, size, _DIVISOR_BEFORE_FEWER_FEATURES), size):
            return choice
    return choices[-1]
