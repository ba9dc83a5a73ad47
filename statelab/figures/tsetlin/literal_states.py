"""The numbers behind a state space, for people to take away."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from statelab.figures.palette import HALVES

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import TsetlinSnapshot


def arrays(snapshot: "TsetlinSnapshot") -> dict[str, np.ndarray]:
    """`states[bank, clause, half, feature]` and `weights[bank, output, clause]`, with the names along their axes.

    A literal is part of its clause if its state is at least `N`. Each class has a bank with one output, unless the
    machine is coalesced: then there is one bank, with an output for each class.
    """
    return {
        "states": snapshot.states.copy(),
        "weights": snapshot.weights.copy(),
        "features": np.array(snapshot.terms, str),
        "halves": np.array([name for name, _ in HALVES]),
        "classes": np.array(getattr(snapshot, "classes", ()), str),
        "N": np.array(snapshot.config.N),
    }


def rows(terms: Sequence[str], depths: np.ndarray) -> Iterator[tuple[object, ...]]:
    """A header, and then each feature with the states at which its two literals are drawn."""
    yield "feature", *(f"state of the {name} literal" for name, _ in HALVES)
    yield from zip(terms, *depths.round(4).tolist(), strict=True)
