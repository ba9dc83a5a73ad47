"""What can be read from where the automata stand."""

from collections.abc import Iterable

import numpy as np
from jaxtyping import Bool, Float, UInt

_BINS = 48


def binned_states(
    clauses: Iterable[UInt[np.ndarray, "half feature"]], n: int
) -> tuple[Float[np.ndarray, " bin"], Float[np.ndarray, "half bin"]]:
    """A histogram of the states in use: its bins' centres, and each half's share in them."""
    counts = np.zeros((2, 2 * n), np.int64)
    for clause in clauses:
        counts += [np.bincount(half, minlength=2 * n) for half in clause]
    seen = np.append(np.flatnonzero(counts.sum(axis=0)), n - 1)
    width = -(-(seen.max() + 1 - seen.min()) // _BINS)
    edges = np.arange(seen.min(), seen.max() + 1, width)
    return edges + (width - 1) / 2, np.add.reduceat(counts, edges, axis=1) / max(counts[0].sum(), 1)


def leaning(states: UInt[np.ndarray, "clause half feature"], chosen: Bool[np.ndarray, " clause"]) -> np.ndarray:
    """For each feature, the mean over the chosen clauses of state(x) - state(NOT x)."""
    total = states[chosen].sum(axis=0, dtype=np.int64)
    return (total[0] - total[1]) / max(chosen.sum(), 1)


def evidence(states: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How much more the clauses for a class lean towards each feature than those against it, centred on 0."""
    contrast = leaning(states, weights >= 0) - leaning(states, weights < 0)
    return contrast - np.median(contrast)
