"""The `auto` preset: filling in the settings that were left to the data.

The numbers were chosen on validation splits and on other data than docs/reference/performance.md reports.
Time is counted as work: rows × epochs × clauses × features. A core does about 3 × 10¹⁰ of it a second.
"""

import math
from typing import NamedTuple

from engines.settings import AUTO
from engines.tsetlin.config import ClassifierConfig

LARGE_CORPUS = 10_000_000  # characters; from here on, the speed of an epoch comes first
_LARGE_MATRIX = 1_000_000  # ones; about what such a corpus gives
_TEXT_WORK = 2.2e11
_TABLE_WORK = 1e11
_MOST_VOTERS = 16
_FEWEST_TEXT_FEATURES = 2000


class Workload(NamedTuple):
    """What a machine is chosen for."""

    rows: int  # of training
    classes: int
    features: int
    most_clauses: int  # that a class can afford; see `auto_memory.py`


def _within(value: float, low: int, high: int) -> int:
    return min(max(round(value), low), high)


def epochs_for(config: ClassifierConfig, rows: int, classes: int) -> int:
    """`config.epochs` or, if that is 0, 350,000 × classes / rows, kept between 1 and 120."""
    return config.epochs or _within(350_000 * classes / rows, 1, 120)


def voting_epochs(config: ClassifierConfig, epochs: int) -> range:
    """The epochs, from 0, whose machines vote: the last, and others before it. 3 in 10, spaced by 2: 9, 7, 5."""
    return range(epochs - 1, -1, -config.spacing)[: config.average]


def _with_margin(config: ClassifierConfig, weighted_margin: int) -> ClassifierConfig:
    """Without weights the vote stays small, so the margin is only √clauses."""
    margin = weighted_margin if config.weighted else math.sqrt(config.clauses)
    return config.filled(T=_within(margin, 1, 1_000_000))


def _with_voters(config: ClassifierConfig, rows: int, classes: int) -> ClassifierConfig:
    """The voters are spread over the later half of the epochs."""
    later_half = epochs_for(config, rows, classes) // 2
    config = config.filled(average=_within(later_half, 1, _MOST_VOTERS))
    return config.filled(spacing=max(later_half // config.average, 1))


def with_text_features(config: ClassifierConfig, is_large: bool, classes: int) -> ClassifierConfig:
    """A small corpus meets few words twice, so it needs more features, and pieces of words among them."""
    if is_large:
        return config.filled(features=5000, pieces=0, selection="chi2")
    features = _within(1_000_000 / classes, _FEWEST_TEXT_FEATURES, 10_000)
    return config.filled(features=features, pieces=4, selection="common")


def text_feature_choices(config: ClassifierConfig, is_large: bool, classes: int) -> list[ClassifierConfig]:
    """`with_text_features`, and then what to fall back on where memory is short: fewer features, and no pieces."""
    best = with_text_features(config, is_large, classes)
    counts = (max(best.features // divisor, _FEWEST_TEXT_FEATURES) for divisor in (2, 4, 8))
    fewer = [config.filled(features=count) for count in counts]
    lesser = [with_text_features(each, is_large, classes) for each in (*fewer, fewer[-1].filled(pieces=0))]
    return list(dict.fromkeys([best, *lesser]))


def for_text(config: ClassifierConfig, workload: Workload, is_large: bool) -> ClassifierConfig:
    """A large corpus gets the paper's small machine. Any other gets the same work, whatever its size.

    That work goes to clauses, up to 200 a class and 2,000 in all, as long as 40 epochs remain affordable.
    """
    rows, classes, features, most_clauses = workload
    if is_large:
        epochs = _within(100_000 * classes / rows, 10, 40)
        config = config.filled(clauses=min(100, most_clauses), s=1, epochs=epochs, clause_drop=0, rivals="any")
        return _with_voters(_with_margin(config, 256), rows, classes)
    clause_epochs = _TEXT_WORK / (rows * features)
    pairs_of_clauses = _within(min(2000 / classes, clause_epochs / 40) / 2, 20, 100)
    drop = 0.5 if config.values()["clauses"] == AUTO else 0  # a machine whose size was given may have none to spare
    config = config.filled(clauses=min(2 * pairs_of_clauses, most_clauses), s=1.2, clause_drop=drop, rivals="close")
    config = config.filled(epochs=_within(clause_epochs / config.clauses, 10, 200))
    return _with_voters(_with_margin(config, 15 * config.clauses), rows, classes)


def with_thresholds(config: ClassifierConfig, columns: int) -> ClassifierConfig:
    """About a thousand thresholds in all."""
    return config.filled(thresholds=_within(1000 / columns, 3, 20))


def threshold_choices(config: ClassifierConfig, columns: int) -> list[ClassifierConfig]:
    """`with_thresholds`, and then what to fall back on where memory is short: one threshold fewer each time."""
    counts = range(with_thresholds(config, columns).thresholds, 0, -1)
    return list(dict.fromkeys(config.filled(thresholds=count) for count in counts))


def for_table(config: ClassifierConfig, workload: Workload) -> ClassifierConfig:
    """Half of a table's features are true of a row, so its clauses can afford to remember more than text's."""
    rows, classes, features, most_clauses = workload
    clause_epochs = _TABLE_WORK / (rows * max(features, 512))  # fewer features take no less time
    config = config.filled(clauses=min(200, most_clauses), s=4, clause_drop=0, rivals="any")
    config = config.filled(epochs=_within(clause_epochs / config.clauses, 5, 100))
    return _with_voters(_with_margin(config, config.clauses), rows, classes)


def for_matrix(config: ClassifierConfig, workload: Workload, ones: int) -> ClassifierConfig:
    """For features of unknown origin. A matrix with under a tenth of ones is taken for text."""
    if ones < workload.rows * workload.features / 10:
        return for_text(config, workload, is_large=ones >= _LARGE_MATRIX)
    return for_table(config, workload)
