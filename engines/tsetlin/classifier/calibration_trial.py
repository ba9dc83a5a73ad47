"""Calibrating a machine that learns from every row, and so has none to be calibrated on.

A trial machine like it learns four fifths of the rows. Its votes on the others stand in for the real machine's votes
on new rows. For that, those rows must be as new to it as new rows are: they may have had no say in its features.
"""

import math
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from engines.dataset import TEST_SHARE, Indices, Labels, hold_out
from engines.stream import Progress
from engines.tsetlin.classifier.auto_settings import epochs_for, voting_epochs
from engines.tsetlin.classifier.clause_banks import ClauseBanks
from engines.tsetlin.classifier.probabilities import Calibration, Votes, calibrate, mean_lead
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.kernels.prediction import Predictor, total_votes

_EXAMPLES_PER_CLASS = 10_000
_MOST_COMPARED = 1000  # rows


class CalibrationTrial(NamedTuple):
    """What a trial machine has shown."""

    votes: Votes  # on rows that it had not learned
    labels: Labels  # theirs
    compared: Indices  # some rows that it had learned
    lead: float  # its mean lead on those

    def calibration_of(self, voters: Sequence[Predictor], matrix: sparse.csr_array, threads: int = 0) -> Calibration:
        """The trial's votes are first scaled by the ratio of the two machines' leads on rows that both learned."""
        lead = mean_lead(total_votes(voters, matrix[self.compared], threads))
        return calibrate(self.votes * (lead / self.lead), self.labels)


def trial_rows(labels: Labels) -> tuple[Indices, Indices]:
    """The rows that a trial learns, and those that it is tried on."""
    return hold_out(np.arange(len(labels)), labels, TEST_SHARE)


def _trial_epochs(config: ClassifierConfig, rows: int, classes: int) -> int:
    """A third of the run's will do, if by then each class has been shown 10,000 examples."""
    epochs = epochs_for(config, rows, classes)
    enough = max(epochs / 3, _EXAMPLES_PER_CLASS * classes / rows)
    return min(math.ceil(enough), epochs)


def _without_unseen(tried: sparse.csr_array, learned: sparse.csr_array) -> sparse.csr_array:
    """A word that no learned row has would not be in the vocabulary. As a feature, it would silence every clause."""
    is_seen = np.zeros(learned.shape[1], bool)
    is_seen[learned.indices] = True
    kept = sparse.csr_array((is_seen[tried.indices], tried.indices, tried.indptr), tried.shape, copy=True)
    kept.eliminate_zeros()
    return kept


def run_trial(
    banks: ClauseBanks, matrix: sparse.csr_array, labels: Labels, threads: int = 0, fraction: float = 1
) -> Generator[Progress, None, CalibrationTrial | None]:
    """Train a machine like `banks` on the `trial_rows` of the training matrix.

    None if no class has a row to spare. `fraction` is how far the run is.
    """
    kept, held = trial_rows(labels)
    if not len(held):
        return None
    config, learned = banks.config, matrix[kept]
    compared = kept[:: math.ceil(len(kept) / _MOST_COMPARED)]
    tried = _without_unseen(matrix[held], learned) if sparse.issparse(matrix) else matrix[held]
    voted_on = tried, matrix[compared]
    votes = np.zeros((len(held) + len(compared), banks.classes), np.int64)
    epochs = _trial_epochs(config, len(labels), banks.classes)
    share_of_run = epochs / epochs_for(config, len(labels), banks.classes)
    voting = voting_epochs(config, epochs)[: math.ceil(config.average * share_of_run)]
    trial = type(banks).untrained(config, matrix.shape[1], banks.classes, banks.class_weights)
    for item in trial.learn_epochs(learned, labels[kept], range(epochs), voting, threads):
        if isinstance(item, Predictor):
            votes += np.vstack([item.votes(rows, threads) for rows in voted_on])
        else:
            yield Progress("Calibrating the probabilities", fraction)
    return CalibrationTrial(votes[: len(held)], labels[held], compared, mean_lead(votes[len(held) :]))
