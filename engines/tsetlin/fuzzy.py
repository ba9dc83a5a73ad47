"""Fuzzy clauses: one with a few false literals still votes, but less (the Fuzzy-Pattern Tsetlin Machine's vote).

    strength = max(fuzzy - the clause's false literals, 0)
    vote     = Σ weight × strength

With fuzzy = 1 this is the ordinary clause, which one false literal silences. A clause counts as firing while its
strength is above 0, and then gets the same feedback as any other in `rules.py`.
"""

import numpy as np
from jaxtyping import Int


def strength(fuzzy: int, false_literals: Int[np.ndarray, "..."]) -> Int[np.ndarray, "..."]:
    """With fuzzy = 3, clauses that have 0, 1, 2, 3 and 4 false literals vote 3, 2, 1, 0 and 0 times their weight."""
    return np.maximum(fuzzy - false_literals, 0)
