"""From votes to probabilities: softmax(votes / temperature).

The temperature is one number, fitted on rows that the machine has not learned from. It changes no decision.
"""

import math
from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy import sparse

from engines.dataset import TEST_SHARE, Labels, hold_out
from engines.stream import Progress
from engines.tsetlin.budget import epochs_for, voting_epochs
from engines.tsetlin.clause_banks import ClauseBanks
from engines.tsetlin.prediction import Predictor, row_parts, total_votes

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

    def cross_entropy(part: slice, temperature: float) -> float:
        targets = np.full(votes[part].shape, doubt / (classes - 1))
        targets[np.arange(len(targets)), labels[part]] = 1 - doubt
        return -float((targets * _log_softmax(votes[part] / temperature)).sum())

    def total(log_temperature: float) -> float:
        return sum(cross_entropy(part, math.exp(log_temperature)) for part in parts)

    parts = row_parts(rows, classes)
    log_scale = math.log(_mean_lead(votes[part] for part in parts))
    return math.exp(minimize_scalar(total, bounds=(log_scale - 5, log_scale + 5), method="bounded").x)


def _mean_lead(parts: Iterable[Votes]) -> float:
    """How far the winner is ahead of the runner-up, on average; at least one vote."""
    leads = [np.diff(np.sort(votes, axis=1)[:, -2:]) for votes in parts]
    return max(float(np.concatenate(leads).mean()), 1)


def _lead_on(voters: Sequence[Predictor], matrix: sparse.csr_array, threads: int) -> float:
    parts = row_parts(matrix.shape[0], voters[0].class_count)
    return _mean_lead(total_votes(voters, matrix[part], threads) for part in parts)


class Trial(NamedTuple):
    """What a trial machine has shown."""

    temperature: float  # fitted on rows that it had not learned
    learned: sparse.csr_array  # the other rows
    lead: float  # its mean lead on those

    def temperature_of(self, voters: Sequence[Predictor], threads: int = 0) -> float:
        """The trial's temperature, scaled by the ratio of the two machines' leads on the rows that both learned."""
        return _lead_on(voters, self.learned, threads) / self.lead * self.temperature


def run_trial(
    banks: ClauseBanks, matrix: sparse.csr_array, labels: Labels, threads: int = 0, fraction: float = 1
) -> Generator[Progress, None, Trial | None]:
    """For a machine that learns from every row: one like it learns four fifths of them, for a third of the epochs.

    None if no class has a row to spare. `fraction` is how far the run is.
    """
    kept, held = hold_out(np.arange(len(labels)), labels, TEST_SHARE)
    if not len(held):
        return None
    config, learned = banks.config, matrix[kept]
    epochs = math.ceil(epochs_for(config, len(labels), banks.classes) / 3)
    trial = ClauseBanks.untrained(config, banks.features, banks.classes, banks.class_weights)
    voting = voting_epochs(config, epochs)[: math.ceil(config.average / 3)]
    voters = []
    for epoch in range(epochs):
        for _position in trial.learn(learned, labels[kept], epoch, 0, len(kept), threads):
            yield Progress("Calibrating the probabilities", fraction)
        if epoch in voting:
            voters.append(trial.predictor())
    temperature = fit_temperature(total_votes(voters, matrix[held], threads), labels[held])
    return Trial(temperature, learned, _lead_on(voters, learned, threads))


def calibration_error(chances: Float[np.ndarray, "row class"], labels: Labels, bins: int = 15) -> float:
    """The expected calibration error: |accuracy - confidence| within each band of confidence, averaged over rows."""
    confidence = chances.max(axis=1)
    band = np.minimum((confidence * bins).astype(int), bins - 1)
    is_right = chances.argmax(axis=1) == labels
    return float(np.abs(np.bincount(band, is_right - confidence)).sum() / len(labels))
