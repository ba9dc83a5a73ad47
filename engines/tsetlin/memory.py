"""Upper bounds on the memory that the machines take, from the first example to the saved run.

Nothing here refuses a run: `limits.require` does, between stages. `benchmarks/peak_memory.py` measures the bounds.
"""

import math
from typing import Any, NamedTuple, Self

from engines.dataset import TEST_SHARE, Dataset
from engines.limits import Estimate
from engines.runtime.parallel import CORES
from engines.tables.measurements import Measurements
from engines.text.corpus import Corpus
from engines.text.memory import corpus_bytes
from engines.text.vocabulary import WordMatrix
from engines.tsetlin.classifier.clause_banks import can_defer
from engines.tsetlin.config import ClassifierConfig, EmbeddingConfig
from engines.tsetlin.kernels.bank import VECTOR_BYTES, is_mostly_unpadded, state_bytes, state_type
from engines.tsetlin.kernels.prediction import VOTES_AT_ONCE

_PER_CLAUSE = 400  # its counts of feedback, in every snapshot, and the workings of the curves
_PER_FEATURE = 400  # its name, also as saved, its random bits, and its places in lists
_PER_ROW = 250  # an epoch's schedule
_INDEX = 1.4  # what counting votes takes, for each byte of a predictor
_SAVING = 2.2  # a snapshot and its file, which may not compress and is written to a buffer that grows
_PER_COMPONENT = 40  # of a word's vector, as a number and as text in the making
_PER_UNIT = 20  # in the lists of sentences or documents that an example without the target word passes over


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
    voters = (config.average + 1) * predictor  # with a trial's
    at_work = 3 * predictor + max(_INDEX * predictor, _deferring_bytes(config, features, banks))
    training = 2 * automata + copied_snapshot + at_work + max(voters, predictor + baselines)
    saving = _SAVING * (automata + config.average * predictor)
    return max(training, saving) + _PER_CLAUSE * clauses + _PER_FEATURE * features


class DataSize(NamedTuple):
    """What a run's memory depends on, besides its settings."""

    features: int
    classes: int
    training_rows: int
    held_out_rows: int = 0
    ones: float = 0  # in all matrices
    needs_trial: bool = False  # to calibrate the probabilities
    source: float = 0  # the bytes of the corpus or table
    common: float = 0  # the same, if it is built in

    @classmethod
    def of(cls, data: Dataset[Any], source: float = 0, common: float = 0) -> Self:
        """Counted in the matrices."""
        held_out = [rows for rows in (data.validation, data.test) if rows]
        return cls(
            features=len(data.featuriser.names),
            classes=len(data.classes),
            training_rows=len(data.train.labels),
            held_out_rows=sum(len(rows.labels) for rows in held_out),
            ones=sum(rows.matrix.nnz for rows in (data.train, *held_out)),
            needs_trial=not data.calibration,
            source=source,
            common=common,
        )

    @classmethod
    def expected(cls, examples: Corpus | Measurements, validation: float, features: int, ones: float) -> Self:
        """The rows as `make_dataset` will split them."""
        rows, test_rows = len(examples), len(examples.test or ())
        untested = rows if test_rows else rows * (1 - TEST_SHARE)
        training = math.ceil(untested * (1 - validation))
        needs_trial = test_rows > 0 and not validation
        return cls(features, len(examples.balance), training, rows + test_rows - training, ones, needs_trial)


def rows_bytes(size: DataSize) -> float:
    """The matrices, with a trial's copy, and the votes on them."""
    rows = size.training_rows + size.held_out_rows
    trial = size.training_rows / 4 if size.needs_trial else 0
    votes = 8 * size.classes * (4 * size.held_out_rows + 2 * trial) + 48 * min(rows * size.classes, VOTES_AT_ONCE)
    return 20 * size.ones + _PER_ROW * rows + votes


def estimate_run(config: ClassifierConfig, size: DataSize, baselines: float = 0) -> Estimate:
    """A classifier with its data, and with baselines that take so many bytes."""
    needed = size.source + rows_bytes(size) + machine_bytes(config, size.features, size.classes, baselines)
    return Estimate(needed, "the clauses, the features or the number of examples", size.common)


def estimate_beside_result(config: ClassifierConfig, size: DataSize, baselines: float) -> Estimate:
    """Baselines that take so many bytes, and are fitted when only the last snapshot is left of the machine."""
    snapshot = automata_bytes(config, size.features, size.classes) * (1 + config.average / 8)
    return Estimate(size.source + 5 * size.ones + snapshot + baselines, "the number of examples", size.common)


def estimate_machine(config: ClassifierConfig, size: DataSize) -> Estimate:
    """A classifier alone, whatever its rows."""
    return Estimate(machine_bytes(config, size.features, size.classes), "the clauses or the features")


def estimate_autoencoder(config: EmbeddingConfig, words: int, source: float = 0, common: float = 0) -> Estimate:
    """The working automata, two snapshots and a padded copy; their bits; counting votes with those; and the corpus."""
    automata = state_bytes(config.clauses, words, config.N)
    machine = (4 + (2 + _INDEX) / 8) * automata + _PER_CLAUSE * config.clauses + _PER_FEATURE * words
    return Estimate(source + machine, "the clauses or the vocabulary", common)


def estimate_vectors(corpus: Corpus, data: WordMatrix, config: EmbeddingConfig, count: int) -> Estimate:
    """`count` vectors, their file, and an autoencoder on each core."""
    source, common = corpus_bytes(corpus)
    units, words = data.unit_counts.max() + len(data.blank), len(data.words)
    learners = min(CORES, count) * (estimate_autoencoder(config, words).needed + _PER_UNIT * units)
    needed = source + learners + _PER_COMPONENT * count * words
    return Estimate(needed, "the number of words, the clauses or the vocabulary", common)
