"""The Tsetlin Machine's learning rules, written to be read. docs/reference/algorithms.md works through an example.

The microscope runs this code. `updates.py` is the fast path, tested to equal it state for state.
A clause has one automaton per literal: m features, then their m negations. An automaton is a
number from 0 to 2N-1. It starts at N-1, and its literal is part of the clause at N or above.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from engines.tsetlin.fuzzy import pattern_steps, strength


class Feedback(IntEnum):
    MEMORISE = 0  # Type Ia
    FORGET = 1  # Type Ib
    INVALIDATE = 2  # Type II
    NONE = 3


class Hyperparameters(NamedTuple):
    """The specificity s is not among them: it acts through `Draws.one_in_s`."""

    N: int
    T: int
    boost: bool = True  # whether memorising raises a true literal always, or with chance 1 - 1/s
    literal_budget: int = 0  # most literals a clause may hold and still memorise; 0 for no budget
    weights_keep_sign: bool = True
    weighted: bool = True  # if not, this is the classic machine, whose weights stay at ±1
    fuzzy: int = 1  # how many false literals silence a clause; see `fuzzy.py`


class Draws(NamedTuple):
    """The random numbers of one update."""

    feedback: Float[np.ndarray, " clause"]  # uniform from 0 to 1
    weight: Float[np.ndarray, " clause"]  # the same
    one_in_s: Bool[np.ndarray, "clause literal"]  # true with probability 1/s


class Update(NamedTuple):
    """The states and weights after an example, and how they came about."""

    states: Int[np.ndarray, "clause literal"]
    weights: Int[np.ndarray, " clause"]
    fired: Bool[np.ndarray, " clause"]
    vote: int
    feedback_chance: float
    feedback: list[Feedback]
    strengths: Int[np.ndarray, " clause"]  # 1 if it fired, unless clauses are fuzzy


def update(
    settings: Hyperparameters,
    states: Int[np.ndarray, "clause literal"],
    weights: Int[np.ndarray, " clause"],
    features: Bool[np.ndarray, "*clause feature"],
    label: bool,
    draws: Draws,
    active: Bool[np.ndarray, " clause"] | bool = True,
    usable: Bool[np.ndarray, " literal"] | bool = True,
    chance: float | None = None,
) -> Update:
    """Learn from one example. Only `active` clauses take part, and only `usable` literals move.

    With the vote v clipped to ±T, a clause gets feedback with chance (T - v) / 2T if the label is 1,
    and (T + v) / 2T if it is 0. A regressor brings its own `chance`.
    """
    N, T = settings.N, settings.T
    true = np.broadcast_to(np.hstack([features, ~features]), states.shape)  # each clause may see features of its own
    false = ~true
    included = states >= N
    strengths = active * strength(settings.fuzzy, (included & false).sum(axis=1))
    fired = strengths > 0
    vote = int(np.clip(weights @ strengths, -T, T))
    if chance is None:
        chance = (T - vote if label else T + vote) / (2 * T)

    states = states.astype(int)  # a copy
    feedback = [Feedback.NONE] * len(weights)
    for clause in np.flatnonzero(active & (draws.feedback < chance)):
        agrees = (weights[clause] >= 0) == label
        over_budget = 0 < settings.literal_budget < included[clause].sum()
        one_in_s = draws.one_in_s[clause]
        if fired[clause] and settings.fuzzy > 1 and settings.literal_budget:
            feedback[clause] = Feedback.MEMORISE if agrees else Feedback.INVALIDATE
            raised = true[clause] if settings.boost else true[clause] & ~one_in_s
            states[clause] += usable * pattern_steps(agrees, over_budget, raised, false[clause] & ~included[clause])
        elif agrees and fired[clause] and not over_budget:
            feedback[clause] = Feedback.MEMORISE
            raised = true[clause] if settings.boost else true[clause] & ~one_in_s
            states[clause, usable & raised] += 1
            states[clause, usable & false[clause] & one_in_s] -= 1
        elif agrees:
            feedback[clause] = Feedback.FORGET
            states[clause, usable & one_in_s] -= 1
        elif fired[clause]:
            feedback[clause] = Feedback.INVALIDATE
            states[clause, usable & false[clause]] += 1
    states = np.clip(states, 0, 2 * N - 1)

    towards_label = 1 if label else -1
    weight_moves = settings.weighted & fired & (draws.weight < chance)
    moved = np.where(weight_moves, weights + towards_label, weights)
    if settings.weights_keep_sign:
        moved = np.where(moved == 0, weights, moved)
    return Update(states, moved, fired, vote, chance, feedback, strengths)
