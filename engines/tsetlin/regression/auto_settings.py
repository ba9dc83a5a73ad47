"""Filling in the regressor's settings that were left to the data, and the memory that a run takes.

The numbers were chosen on other tables than docs/reference/regression.md reports.
Time is counted as work: rows × epochs × clauses × features, where the features come in blocks of 512.
"""

import math

from engines.limits import Estimate
from engines.tables.dataset import most_features_and_ones, table_bytes
from engines.tables.measurements import Measurements
from engines.tsetlin.classifier.auto_settings import within
from engines.tsetlin.kernels.bank import WORD_BITS, state_bytes, words_per_half
from engines.tsetlin.regression.config import EFFORTS, RegressorConfig

_MOST_THRESHOLDS = 200
_CLAUSES_PER_COLUMN, _MOST_CLAUSES = 150, 600
_VOTES_PER_CLAUSE = 10
_WORK = 2.5e11
_MOST_EPOCHS = 300  # a small table has nothing more to teach

_BYTES_PER_ONE = 12  # in a sparse matrix that is being stacked
_BYTES_PER_ROW = 100  # its target in its own units and in votes, and its place in an epoch
_COPIES_OF_THE_AUTOMATA = 5  # at work, in two snapshots, and being saved


def estimate_regression(config: RegressorConfig, table: Measurements, held_out_share: float) -> Estimate:
    """An upper bound. Training rows are kept as bits, and the others as a sparse matrix, with each machine's votes."""
    features, ones = most_features_and_ones(table, config.thresholds)
    rows = len(table) + len(table.test or ())
    in_training = rows * (8 * words_per_half(features) + _BYTES_PER_ROW)
    held_out = held_out_share * (_BYTES_PER_ONE * ones + 8 * (config.average + 2) * rows)
    machine = state_bytes(config.clauses, features, config.N) * (_COPIES_OF_THE_AUTOMATA + config.average / 4)
    needed = table_bytes(table) + in_training + held_out + machine
    return Estimate(needed, "the clauses, the thresholds or the number of rows")


def with_size(config: RegressorConfig, table: Measurements, held_out_share: float) -> RegressorConfig:
    """The clauses and their T, and as many thresholds as fit in memory. Few columns leave few rules to be found."""
    config = config.filled(clauses=min(_CLAUSES_PER_COLUMN * len(table.columns), _MOST_CLAUSES))
    config = config.filled(T=_VOTES_PER_CLAUSE * config.clauses)
    thresholds = _MOST_THRESHOLDS
    while thresholds > 1 and not estimate_regression(config.filled(thresholds=thresholds), table, held_out_share).fits:
        thresholds //= 2
    return config.filled(thresholds=thresholds)


def for_rows(config: RegressorConfig, rows: int, features: int) -> RegressorConfig:
    """As many epochs as the work allows, and short clauses for few rows, whose noise long ones would memorise."""
    per_epoch = rows * config.clauses * words_per_half(features) * WORD_BITS
    epochs = EFFORTS[config.preset] * min(_WORK / per_epoch, _MOST_EPOCHS)
    return config.filled(epochs=max(round(epochs), 2), literal_budget=within(math.sqrt(rows) / 4, 2, 12))
