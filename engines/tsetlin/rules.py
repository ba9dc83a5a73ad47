"""The Tsetlin Machine's learning rules, written to be read.

The microscope runs this code. `kernels.py` is the fast path, tested to equal it state for state.
A clause has one automaton per literal: m features, then their m negations. An automaton is a
number from 0 to 2N-1, and its literal is part of the clause at N or above.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int


class Feedback(IntEnum):
    MEMORISE = 0  # Type Ia
    FORGET = 1  # Type Ib
    INVALIDATE = 2  # Type II
    NONE = 3


class Rules(NamedTuple):
    N: int
    T: int
    boost: bool = True
    budget: int = 0  # most literals a clause may hold and still memorise; 0 for no budget
    signed: bool = True  # whether weights keep their sign


class Draws(NamedTuple):
    """The random numbers of one update."""

    feedback: Float[np.ndarray, " clause"]
    weight: Float[np.ndarray, " clause"]
    rare: Bool[np.ndarray, "clause literal"]  # true with probability 1/s


class Update(NamedTuple):
    states: Int[np.ndarray, "clause literal"]
    weights: Int[np.ndarray, " clause"]
    fired: Bool[np.ndarray, " clause"]
    vote: int
    chance: float
    feedback: list[Feedback]


def update(
    rules: Rules,
    states: Int[np.ndarray, "clause literal"],
    weights: Int[np.ndarray, " clause"],
    features: Bool[np.ndarray, " feature"],
    label: bool,
    draws: Draws,
    awake: Bool[np.ndarray, " clause"] | bool = True,
    usable: Bool[np.ndarray, " literal"] | bool = True,
) -> Update:
    """Learn from one example. Only `awake` clauses take part, and only `usable` literals move."""
    true = np.concatenate([features, ~features])
    included = states >= rules.N
    fired = awake & ~(included & ~true).any(axis=1)
    vote = int(np.clip(weights @ fired, -rules.T, rules.T))
    chance = (rules.T - vote if label else rules.T + vote) / (2 * rules.T)

    states, feedback = states.astype(int), [Feedback.NONE] * len(weights)
    for clause in np.flatnonzero(awake & (draws.feedback < chance)):
        agrees, rare = (weights[clause] >= 0) == label, draws.rare[clause]
        if agrees and fired[clause] and not 0 < rules.budget < included[clause].sum():
            feedback[clause] = Feedback.MEMORISE
            step = 1 * (true & (rules.boost | ~rare)) - (~true & rare)
        elif agrees:
            feedback[clause] = Feedback.FORGET
            step = -1 * rare
        elif fired[clause]:
            feedback[clause] = Feedback.INVALIDATE
            step = 1 * ~true
        else:
            continue
        states[clause] = np.clip(states[clause] + step * usable, 0, 2 * rules.N - 1)

    moved = weights + (1 if label else -1) * (fired & (draws.weight < chance))
    weights = np.where(rules.signed & (moved == 0), weights, moved)
    return Update(states, weights, fired, vote, chance, feedback)
