"""How a Tsetlin Machine learns a number, written to be read. `kernels/regression.py` is the same, fast.

The target is counted in votes from its mean, so a clause of positive weight adds to the prediction and one of negative
weight subtracts. The feedback is the classifier's, and only the label and the chance are found in another way.
"""

import numpy as np
from jaxtyping import Bool, Int

from engines.tsetlin import rules
from engines.tsetlin.rules import Draws, Hyperparameters, Update


def update(
    settings: Hyperparameters,
    states: Int[np.ndarray, "clause literal"],
    weights: Int[np.ndarray, " clause"],
    features: Bool[np.ndarray, " feature"],
    target: int,
    draws: Draws,
) -> Update:
    """Learn from one row, whose target is t votes. The vote v is the sum of the weights of the clauses that fire.

    If v < t the row counts as an example with label 1, and otherwise as one with label 0. A clause gets feedback with
    chance |t - v| / T. So a weight's mean step is proportional to the miss, and descends the squared error.
    """
    false = np.concatenate([~features, features])
    included = states >= settings.N
    fired = ~(included & false).any(axis=1)
    vote = int(weights @ fired)
    chance = min(abs(target - vote) / settings.T, 1)
    return rules.update(settings, states, weights, features, vote < target, draws, chance=chance)._replace(vote=vote)
