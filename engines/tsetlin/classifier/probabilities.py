"""From votes to probabilities: softmax(votes / (temperature × spread^power)).

A row's spread is 1 + the standard deviation of its votes. Where many clauses fire, the votes lie far apart but are
noisier too, so a lead of so many votes means less. The temperature and the power are fitted on rows that the machine
has not learned from. They change no decision.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Real

from engines.answers import dense_pieces
from engines.dataset import Labels

Votes = Real[np.ndarray, "row class"]

_POWERS = (0, 0.25, 0.5, 0.75)  # below 1, so that a larger lead is always surer
_REACH = 150  # how many times above or below the mean lead a temperature is sought
_MOST_VOTES = 500_000  # rows × classes, that two numbers are fitted on


class Calibration(NamedTuple):
    temperature: float
    spread_power: float = 0


def _log_softmax(scores: np.ndarray) -> np.ndarray:
    behind = scores - scores.max(axis=1, keepdims=True)
    return behind - np.log(np.exp(behind).sum(axis=1, keepdims=True))


def _scores(votes: Votes, spread_power: float) -> Float[np.ndarray, "row class"]:
    behind = votes - votes.max(axis=1, keepdims=True)
    return behind / (1 + behind.std(axis=1, keepdims=True)) ** spread_power


def probabilities(votes: Votes, temperature: float, spread_power: float = 0) -> Float[np.ndarray, "row class"]:
    """exp(vote / (temperature × spread^power)), scaled so that each row sums to 1."""
    chances = np.empty(votes.shape)
    for rows in dense_pieces(votes.shape):
        chances[rows] = np.exp(_log_softmax(_scores(votes[rows], spread_power) / temperature))
    return chances


def mean_lead(votes: Votes) -> float:
    """How far the winner is ahead of the runner-up, on average; at least one vote."""
    return max(float(np.diff(np.sort(votes, axis=1)[:, -2:]).mean()), 1)


def _brier_score(scores: np.ndarray, labels: Labels) -> float:
    """Σ (probability - 1 for the label, and - 0 for every other class)².

    Unlike -log(probability), it has a limit for each row. In a small machine one stray word can silence every clause
    of the right class, and a few such rows would make all the others seem unsure.
    """
    misses = np.exp(_log_softmax(scores))
    misses[np.arange(len(labels)), labels] -= 1
    return float((misses**2).sum())


def _cross_entropy_if_all_right(scores: np.ndarray) -> float:
    """Of n rows, each winner counts as (n + 1) / (n + 2) certain, so that a few right answers do not mean certainty."""
    rows, classes = scores.shape
    doubt = 1 / (rows + 2)
    targets = np.full(scores.shape, doubt / (classes - 1))
    targets[np.arange(rows), scores.argmax(axis=1)] = 1 - doubt
    return -float((targets * _log_softmax(scores)).sum())


def _best_temperature(votes: Votes, loss: Callable[[np.ndarray], float], lowest: float, highest: float) -> float:
    from scipy.optimize import minimize_scalar

    bounds = math.log(lowest), math.log(highest)
    return math.exp(minimize_scalar(lambda log: loss(votes / math.exp(log)), bounds=bounds, method="bounded").x)


def fit_temperature(votes: Votes, labels: Labels) -> float:
    """The temperature (Guo et al., 2017) with the best Brier score, but no surer than if all answers were right."""
    lead = mean_lead(votes)
    surest = _best_temperature(votes, _cross_entropy_if_all_right, lead / _REACH, lead * _REACH)
    return _best_temperature(votes, partial(_brier_score, labels=labels), surest, lead * _REACH)


def calibrate(votes: Votes, labels: Labels) -> Calibration:
    """The power, with its temperature, that has the best Brier score. Of very many rows, a sample will do."""
    sample = slice(None, None, math.ceil(votes.size / _MOST_VOTES))
    losses = {}
    for power in _POWERS:
        scores = _scores(votes[sample], power)
        temperature = fit_temperature(scores, labels[sample])
        losses[Calibration(temperature, power)] = _brier_score(scores / temperature, labels[sample])
    return min(losses, key=losses.__getitem__)
