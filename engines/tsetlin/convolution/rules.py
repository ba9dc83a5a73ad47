"""The convolutional machine's learning rule (Granmo et al., 2019), written to be read beside `../rules.py`.

A clause is about one patch of a picture. It fires if it holds on any patch, and then learns from one of those, drawn
uniformly. Everything else is the ordinary rule.
"""

import numpy as np
from jaxtyping import Bool, Int

from engines.tsetlin import rules
from engines.tsetlin.rules import Draws, Hyperparameters, Update


def matches(
    included: Bool[np.ndarray, "clause literal"], patches: Bool[np.ndarray, "place feature"]
) -> Bool[np.ndarray, "clause place"]:
    """Where each clause holds: at the places that make none of its literals false."""
    false = np.hstack([~patches, patches])
    false_literals = included.astype(np.float32) @ false.T  # counted in floats, whose product is the fast one
    return false_literals == 0


def update(
    settings: Hyperparameters,
    states: Int[np.ndarray, "clause literal"],
    weights: Int[np.ndarray, " clause"],
    patches: Bool[np.ndarray, "place feature"],
    label: bool,
    draws: Draws,
    place_draws: Int[np.ndarray, " clause"],
    active: Bool[np.ndarray, " clause"] | bool = True,
    usable: Bool[np.ndarray, " literal"] | bool = True,
) -> Update:
    """Learn from one picture. `place_draws` are large random numbers, by which each clause picks its patch.

    A clause that holds nowhere is shown the first patch. It is silent there as anywhere, and can only forget.
    """
    shown = []
    for holds, number in zip(matches(states >= settings.N, patches), place_draws, strict=True):
        places = np.flatnonzero(holds)
        shown.append(places[number % len(places)] if len(places) else 0)
    return rules.update(settings, states, weights, patches[shown], label, draws, active, usable)
