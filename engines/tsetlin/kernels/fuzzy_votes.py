"""The strength of `fuzzy.py`, in training. Unlike an ordinary clause, a fuzzy one is read whole."""

import numpy as np

from engines.runtime.compiling import kernel_part
from engines.tsetlin.kernels.bank import BLOCK_WORDS
from engines.tsetlin.kernels.simd import add, bits_per_lane, both, filled, load, sum_of_lanes


@kernel_part
def strength_of(included: np.ndarray, clause: int, false: np.ndarray, fuzzy: int) -> int:
    """`fuzzy`, less the literals that the clause includes and that are `false`; and at least 0."""
    counts, blocks = filled(included, 0), false.size // BLOCK_WORDS
    for block in range(blocks):
        counts = add(counts, bits_per_lane(both(load(included, clause * blocks + block), load(false, block))))
    strength = fuzzy - sum_of_lanes(counts)
    return strength if strength > 0 else 0
