"""Keeping what the `auto` preset chooses within the memory limit. A setting that was given is never changed.

The features are settled first, from the size that the data is expected to have, since making them is slow.
The machine then takes the room that they really leave.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from engines import limits
from engines.dataset import Dataset
from engines.scores import Comparison
from engines.tsetlin.classifier.auto_settings import Workload
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.memory import DataSize, automata_bytes, estimate_run

Recipe: TypeAlias = Callable[[ClassifierConfig, Workload], ClassifierConfig]  # fills in the machine's settings

_MOST_AUTOMATA_BYTES = 200 * limits.MB
_DIVISORS = (2, 4, 8, 16, 32, 64, 128)
_DIVISOR_BEFORE_FEWER_FEATURES = 4


def _workload(asked: ClassifierConfig, size: DataSize) -> Workload:
    """Its clauses keep the automata of hundreds of classes to a small part of the limit."""
    room = min(_MOST_AUTOMATA_BYTES, limits.in_force().run_bytes // 7)
    pairs = room // automata_bytes(asked.with_settings(clauses=2), size.features, size.classes)
    return Workload(size.training_rows, size.classes, size.features, most_clauses=2 * max(pairs, 1))


def _smaller(asked: ClassifierConfig, recipe: Recipe, size: DataSize, divisor: int) -> ClassifierConfig:
    """The recipe's machine, with its clauses and its voting epochs divided by so much."""
    workload = _workload(asked, size)
    full = recipe(asked, workload)
    pairs, voters = max(full.clauses // (2 * divisor), 1), max(full.average // divisor, 1)
    return recipe(asked.filled(clauses=2 * pairs, average=voters), workload)


def machine_that_fits(asked: ClassifierConfig, recipe: Recipe, size: DataSize) -> ClassifierConfig:
    """The recipe's machine, halved until it fits. If none does, the smallest."""
    config = recipe(asked, _workload(asked, size))
    for divisor in _DIVISORS:
        if estimate_run(config, size).fits:
            break
        config = _smaller(asked, recipe, size, divisor)
    return config


def features_that_fit(
    choices: Sequence[ClassifierConfig], recipe: Recipe, expected: Callable[[ClassifierConfig], DataSize]
) -> ClassifierConfig:
    """The first of the choices whose data leaves room for a quarter of the recipe's machine; or else the last."""
    for choice in choices[:-1]:
        size = expected(choice)
        if estimate_run(_smaller(choice, recipe, size, _DIVISOR_BEFORE_FEWER_FEATURES), size).fits:
            return choice
    return choices[-1]


class RunPlan(NamedTuple):
    data: Dataset[Any]
    config: ClassifierConfig  # with the `auto` settings filled in
    baselines: Comparison | None


def plan_run(
    data: Dataset[Any], size: DataSize, asked: ClassifierConfig, recipe: Recipe, baselines: Comparison | None
) -> RunPlan:
    """The machine that fits, with the baselines if they fit beside it. A run that would not fit is refused."""
    config = machine_that_fits(asked, recipe, size)
    if baselines and not estimate_run(config, size, baselines.peak_bytes).fits:
        baselines = None
    limits.require(estimate_run(config, size, baselines.peak_bytes if baselines else 0))
    return RunPlan(data, config, baselines)
