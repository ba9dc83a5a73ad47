"""The `auto` preset: filling in the settings that were left to the data. See `auto_text.py` and `auto_tables.py`.

The numbers were chosen on validation splits and on other data than docs/reference/performance.md reports.
Time is counted as work: rows × epochs × clauses × features. A core does about 3 × 10¹⁰ of it a second.
"""

import math
from typing import NamedTuple

from engines.tsetlin.config import ClassifierConfig

_MOST_VOTERS = 16


class Workload(NamedTuple):
    """What a machine is chosen for."""

    rows: int  # of training
    classes: int
    features: int
    most_clauses: int  # that a class can afford; see `auto_memory.py`


def within(value: float, low: int, high: int) -> int:
    return min(max(round(value), low), high)


def epochs_for(config: ClassifierConfig, rows: int, classes: int) -> int:
    """`config.epochs` or, if that is 0, 350,000 × classes / rows, kept between 1 and 120."""
    return config.epochs or within(350_000 * classes / rows, 1, 120)


def voting_epochs(config: ClassifierConfig, epochs: int) -> range:
    """The epochs, from 0, whose machines vote: the last, and others before it. 3 in 10, spaced by 2: 9, 7, 5."""
    return range(epochs - 1, -1, -config.spacing)[: config.average]


def with_margin(config: ClassifierConfig, weighted_margin: int) -> ClassifierConfig:
    """Without weights the vote stays small, so the margin is only √clauses.

    Clauses are ordinary unless said otherwise. Fuzzy ones cast more votes, so the margin grows with ∜fuzzy.
    """
    config = config.filled(fuzzy=1, literal_budget=0, head_start=0)
    margin = weighted_margin if config.weighted else math.sqrt(config.clauses)
    return config.filled(T=within(margin * config.fuzzy**0.25, 1, 1_000_000))


def with_voters(config: ClassifierConfig, rows: int, classes: int) -> ClassifierConfig:
    """The voters are spread over the later half of the epochs."""
    later_half = epochs_for(config, rows, classes) // 2
    config = config.filled(average=within(later_half, 1, _MOST_VOTERS))
    return config.filled(spacing=max(later_half // config.average, 1))
