"""Fuzzy clauses: one with a few false literals still votes, but less. They are the Fuzzy-Pattern Tsetlin Machine's.

    strength = max(fuzzy - the clause's false literals, 0)
    vote     = Σ weight × strength

With fuzzy = 1 this is the ordinary clause, which one false literal silences. A clause counts as firing while its
strength is above 0, and then gets the same feedback as any other in `rules.py`. Given a literal budget, it gets
`pattern_steps` instead, which suit large data.
"""

import numpy as np
from jaxtyping import Bool, Int


def strength(fuzzy: int, false_literals: Int[np.ndarray, "..."]) -> Int[np.ndarray, "..."]:
    """With fuzzy = 3, clauses that have 0, 1, 2, 3 and 4 false literals vote 3, 2, 1, 0 and 0 times their weight."""
    return np.maximum(fuzzy - false_literals, 0)


def pattern_steps(
    agrees: bool, over_budget: bool, true: Bool[np.ndarray, " literal"], false_excluded: Bool[np.ndarray, " literal"]
) -> Int[np.ndarray, " literal"]:
    """How the automata of a firing clause move. The false literals that it includes are forgiven, and stay.

    If it agrees with the label, the other false ones fall, and the true ones rise while it has room for more.
    If it disagrees, the other false ones rise, until enough of them are included to silence it.
    """
    if not agrees:
        return false_excluded.astype(int)
    rising = np.zeros_like(true) if over_budget else true
    return rising.astype(int) - false_excluded
