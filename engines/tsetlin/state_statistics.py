"""What can be read from where the automata stand."""

import math
from collections.abc import Iterable

import numpy as np
from jaxtyping import Bool, Float, Int, UInt

from engines.tsetlin.kernels.bank import NEGATED, ORIGINAL

_MOST_BINS = 48


def binned_states(
    clauses: Iterable[UInt[np.ndarray, "half feature"]], n: int
) -> tuple[Float[np.ndarray, " bin"], Float[np.ndarray, "half bin"]]:
    """A histogram of the states in use: its bins' centres, and each half's shares in them, which sum to 1."""
    counts = np.zeros((2, 2 * n), np.int64)
    for clause in clauses:
        counts += [np.bincount(half, minlength=2 * n) for half in clause]
    shown = np.append(np.flatnonzero(counts.sum(axis=0)), n - 1)  # the starting state is always in view
    low, end = shown.min(), shown.max() + 1
    width = math.ceil((end - low) / _MOST_BINS)
    edges = np.arange(low, end, width)
    centres = edges + (width - 1) / 2
    automata_per_half = max(counts[ORIGINAL].sum(), 1)
    return centres, np.add.reduceat(counts, edges, axis=1) / automata_per_half


def state_difference(
    states: UInt[np.ndarray, "clause half feature"], chosen: Bool[np.ndarray, " clause"]
) -> Float[np.ndarray, " feature"]:
    """For each feature x, the mean over the chosen clauses of state(x) - state(NOT x)."""
    totals = states[chosen].sum(axis=0, dtype=np.int64)
    return (totals[ORIGINAL] - totals[NEGATED]) / max(chosen.sum(), 1)


def feature_evidence(
    states: UInt[np.ndarray, "clause half feature"], weights: Int[np.ndarray, " clause"]
) -> Float[np.ndarray, " feature"]:
    """The `state_difference` of the positive clauses, less that of the negative ones, less the median of that."""
    contrast = state_difference(states, weights >= 0) - state_difference(states, weights < 0)
    return contrast - np.median(contrast)
