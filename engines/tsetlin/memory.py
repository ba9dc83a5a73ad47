"""Upper bounds on the memory that the machines take, from the first example to the saved run.

A bound adds to that of the data, and is checked before the machine is made. `benchmarks/peak_memory.py` measures both.
"""

import math
from typing import Any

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
_INDEX = 1.4  # what counting votes takes, for each byte of a predictor
_SAVING = 2.2  # a snapshot and its file, which may not compress and is written to a buffer that grows


def automata_bytes(config: ClassifierConfig, features: int, classes: int) -> int:
    """The size of all banks: one per class, or one in all if they are coalesced."""
    banks = 1 if config.coalesced else classes
    return banks * state_bytes(config.clauses, features, config.N)


def _deferring_bytes(config: ClassifierConfig, features: int, banks: int) -> float:
    """Each thread turns the active clauses of one bank on their side, and has calendars for them."""
    if not can_defer(config):
        return 0
    by_chance = 3 * math.sqrt(config.clauses)  # six standard deviations
    lanes = min(math.ceil(config.clauses * (1 - config.clause_drop) + by_chance), config.clauses) + VECTOR_BYTES
    return min(banks, CORES) * (state_bytes(lanes, features, config.N) + 2000 * lanes + 30 * features)


def machine_bytes(config: ClassifierConfig, features: int, classes: int, baselines: float = 0) -> float:
    """What does not depend on the rows. There are two sets of automata: the last snapshot's, and the working one.

    The `baselines` are fitted early, before the voters have gathered.
    """
    banks = 1 if config.coalesced else classes
    clauses, automata = banks * config.clauses, automata_bytes(config, features, classes)
    itemsize = state_type(config.N).itemsize
    copied_snapshot = 0 if is_mostly_unpadded(features) else clauses * 2 * features * itemsize
    predictor = automata / (8 * itemsize) + 4 * classes * config.clauses
    voters = (config.average + math.ceil(config.average / 3)) * predictor  # with a trial's
    at_work = 3 * predictor + max(_INDEX * predictor, _deferring_bytes(config, features, banks))
    training = 2 * automata + copied_snapshot + at_work + max(voters, predictor + baselines)
    saving = _SAVING * (automata + config.average * predictor)
    return max(training, saving) + _PER_CLAUSE * clauses + _PER_FEATURE * features


def rows_bytes(data: Dataset[Any]) -> float:
    """The matrices, with a trial's copy, and the votes on them."""
    parts = [rows for rows in (data.train, data.validation, data.test) if rows]
    rows, classes = sum(len(part.labels) for part in parts), len(data.classes)
    ones = sum(part.matrix.nnz for part in parts)
    held_out = rows - len(data.train.labels)
    trial = 0 if data.calibration else len(data.train.labels) / 4
    votes = 8 * classes * (4 * held_out + 2 * trial) + 48 * min(rows * classes, VOTES_AT_ONCE)
    return 20 * ones + _PER_ROW * rows + votes


def autoencoder_bytes(config: EmbeddingConfig, features: int) -> float:
    """The working automata, two snapshots and a padded copy; their bits; and counting votes with those."""
    automata = state_bytes(config.clauses, features, config.N)
    return (4 + (2 + _INDEX) / 8) * automata + _PER_CLAUSE * config.clauses + _PER_FEATURE * features


def check_size(config: ClassifierConfig, features: int, classes: int) -> None:
    """Refuse a classifier that would pass the limit whatever its data."""
    limits.check_memory(machine_bytes(config, features, classes), "the clauses or the features")


def check_run(config: ClassifierConfig, data: Dataset[Any], source: float, baselines: float, common: float = 0) -> bool:
    """Refuse a run that would pass the limit, and say whether there is room for its `baselines` too.

    `source` is what the corpus or table takes, or `common` if it is built in.
    """
    sizes, of_data = (config, len(data.featuriser.names), len(data.classes)), source + rows_bytes(data)
    has_room = limits.charged(of_data + machine_bytes(*sizes, baselines), common) <= limits.RUN_BYTES
    needed = of_data + machine_bytes(*sizes, has_room * baselines)
    limits.check_memory(needed, "the clauses, the features or the number of examples", common)
    return has_room
