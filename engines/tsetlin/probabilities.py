"""From votes to probabilities: softmax(votes / temperature).

The temperature is one number, fitted on rows that the machine has not learned from. It changes no decision.
"""

import math
from collections.abc import Generator, Sequence

import numpy as np
from jaxtyping import Float, Int
from scipy import sparse

from engines.dataset import TEST_SHARE, Labels, hold_out
from engines.stream import Progress
from engines.tsetlin.budget import epochs_for, voting_epochs
from engines.tsetlin.clause_banks import ClauseBanks
from engines.tsetlin.prediction import Predictor, total_votes

Votes = Int[np.ndarray, "row class"]


def _log_softmax(scores: np.ndarray) -> np.ndarray:
    from scipy.special import log_softmax  # slow to load, and not needed before a run ends

    return log_softmax(scores, axis=1)


def probabilities(votes: Votes, temperature: float) -> Float[np.ndarray, "row class"]:
    """exp(vote / temperature), scaled so that each row sums to 1."""
    return np.exp(_log_softmax(votes / temperature))


def fit_temperature(votes: Votes, labels: Labels) -> float:
    """The temperature under which the labels are likeliest (Guo et al., 2017).

    Of n rows, each label counts as (n + 1) / (n + 2) certain, so that a few right answers do not mean certainty.
    """
    from scipy.optimize import minimize_scalar

    rows, classes = votes.shape
    doubt = 1 / (rows + 2)
    targets = np.full(votes.shape, doubt / (classes - 1))
    targets[np.arange(rows), labels] = 1 - doubt

    def cross_entropy(log_temperature: float) -> float:
        return -float((targets * _log_softmax(votes / math.exp(log_temperature))).sum())

    log_scale = math.log(_mean_lead(votes))
    return math.exp(minimize_scalar(cross_entropy, bounds=(log_scale - 5, log_scale + 5), method="bounded").x)


def _mean_lead(votes: Votes) -> float:
    """How far the winner is ahead of the runner-up, on average; at least one vote."""
    runner_up, winner = np.sort(votes, axis=1)[:, -2:].T
    return max(float(np.mean(winner - runner_up)), 1)


def temperature_by_trial(
    banks: ClauseBanks, voters: Sequence[Predictor], matrix: sparse.csr_array, labels: Labels, threads: int = 0
) -> Generator[Progress, None, float | None]:
    """For a machine that has learned from every row. None if no class has a row to spare.

    A trial machine learns four fifths of the rows for a third of the epochs, and its temperature is fitted on the
    other fifth. That is scaled by the ratio of the two machines' leads on the rows that both have learned.
    """
    kept, held = hold_out(np.arange(len(labels)), labels, TEST_SHARE)
    if not len(held):
        return None
    config, learned = banks.config, matrix[kept]
    epochs = math.ceil(epochs_for(config, len(labels), banks.classes) / 3)
    trial = ClauseBanks.untrained(config, banks.features, banks.classes, banks.class_weights)
    voting = voting_epochs(config, epochs)[: math.ceil(config.average / 3)]
    trial_voters = []
    for epoch in range(epochs):
        for _position in trial.learn(learned, labels[kept], epoch, 0, len(kept), threads):
            yield Progress("Calibrating the probabilities", 1)
        if epoch in voting:
            trial_voters.append(trial.predictor())
    trial_votes = total_votes(trial_voters, matrix, threads)
    ratio = _mean_lead(total_votes(voters, learned, threads)) / _mean_lead(trial_votes[kept])
    return ratio * fit_temperature(trial_votes[held], labels[held])


def calibration_error(chances: Float[np.ndarray, "row class"], labels: Labels, bins: int = 15) -> float:
    """The expected calibration error: |accuracy - confidence| within each band of confidence, averaged over rows."""
    confidence = chances.max(axis=1)
    band = np.minimum((confidence * bins).astype(int), bins - 1)
    is_right = chances.argmax(axis=1) == labels
    return float(np.abs(np.bincount(band, is_right - confidence)).sum() / len(labels))
