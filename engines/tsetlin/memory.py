"""Upper bounds on the memory that the machines take, from the first example to the saved run.

A bound adds to that of the data, and is checked before the machine is made. `benchmarks/peak_memory.py` measures both.
"""

import math
from typing import Any

import numpy as np

from engines import limits
from engines.dataset import Dataset
from engines.parallel import CORES
from engines.tsetlin.bank import VECTOR_BYTES, is_mostly_unpadded, state_bytes, state_type
from engines.tsetlin.clause_banks import can_defer
from engines.tsetlin.config import ClassifierConfig, EmbeddingConfig
from engines.tsetlin.prediction import VOTES_AT_ONCE

_PER_CLAUSE = 400  # its counts of feedback, in every snapshot, and the workings of the curves
_PER_FEATURE = 400  # its name, also as saved, its random bits, and its places in lists
_PER_ROW = 250  # an epoch's schedule
_SAVING = 2.2  # a snapshot and its file, which may not compress and is written to a buffer that grows


def automata_bytes(config: ClassifierConfig, features: int, classes: int) -> int:
    """The size of all banks: one per class, or one in all if they are coalesced."""
    banks = 1 if config.coalesced else classes
    return banks * state_bytes(config.clauses, features, config.N)


def _deferring_bytes(config: ClassifierConfig, features: int, banks: int) -> float:
    """Each thread turns the active clauses of one bank on their side, and has calendars for them."""
    if not can_defer(config):
        return 0
    lanes = config.clauses + VECTOR_BYTES
    return min(banks, CORES) * (state_bytes(lanes, features, config.N) + 2000 * lanes + 30 * features)


def machine_bytes(config: ClassifierConfig, features: int, classes: int) -> float:
    """What does not depend on the rows. There are two sets of automata: the last snapshot's, and the working one."""
    banks = 1 if config.coalesced else classes
    clauses, automata = banks * config.clauses, automata_bytes(config, features, classes)
    itemsize = state_type(config.N).itemsize
    copied_snapshot = 0 if is_mostly_unpadded(features) else clauses * 2 * features * itemsize
    predictor = automata / (8 * itemsize) + 4 * classes * config.clauses
    predictors = config.average + math.ceil(config.average / 3) + 4  # the voters, a trial's, and those in the making
    training = 2 * automata + copied_snapshot + predictors * predictor + _deferring_bytes(config, features, banks)
    saving = _SAVING * (automata + config.average * predictor)
    return max(training, saving) + _PER_CLAUSE * clauses + _PER_FEATURE * features


def rows_bytes(config: ClassifierConfig, data: Dataset[Any]) -> float:
    """The matrices, with a trial's copy; the votes on them; and the lists of originals by which those are counted."""
    parts = [rows for rows in (data.train, data.validation, data.test) if rows]
    rows, classes = sum(len(part.labels) for part in parts), len(data.classes)
    ones = sum(part.matrix.nnz for part in parts)
    held_out = rows - len(data.train.labels)
    trial = 0 if data.calibration else len(data.train.labels) / 4
    votes = 8 * classes * (4 * held_out + 2 * trial) + 48 * min(rows * classes, VOTES_AT_ONCE)
    longest = max(np.diff(part.matrix.indptr).max(initial=0) for part in parts)
    clauses = config.clauses * (1 if config.coalesced else classes)
    return 20 * ones + _PER_ROW * rows + votes + 4 * clauses * float(longest)


def autoencoder_bytes(config: EmbeddingConfig, features: int) -> float:
    """The working automata, two snapshots and a padded copy; and what counting votes takes, which is at most half."""
    automata = state_bytes(config.clauses, features, config.N)
    originals = 4 * config.clauses * features
    return 4.5 * automata + originals + _PER_CLAUSE * config.clauses + _PER_FEATURE * features


def check_size(config: ClassifierConfig, features: int, classes: int) -> None:
    """Refuse a classifier that would pass the limit whatever its data."""
    limits.check_memory(machine_bytes(config, features, classes), "the clauses or the features")


def check_run(config: ClassifierConfig, data: Dataset[Any], source: float, baselines: float, common: float = 0) -> bool:
    """Refuse a run that would pass the limit, and say whether there is room for its `baselines` too.

    `source` is what the corpus or table takes, or `common` if it is built in.
    """
    needed = source + machine_bytes(config, len(data.featuriser.names), len(data.classes)) + rows_bytes(config, data)
    has_room = limits.charged(needed + baselines, common) <= limits.RUN_BYTES
    limits.check_memory(needed + has_room * baselines, "the clauses, the features or the number of examples", common)
    return has_room
