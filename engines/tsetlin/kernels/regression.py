"""The rules of `regression/rules.py`, from the classifier's own parts.

Half of a table's features are true of a row, so the rows are kept as bits, and not as lists of features.
"""

import numpy as np
from numba import int64, uint64

from engines.runtime.compiling import kernel
from engines.tsetlin.kernels.bank import BLOCK_WORDS, Bank, Scratch
from engines.tsetlin.kernels.feedback import draw_feedback, give_feedback, list_chosen, total_vote
from engines.tsetlin.kernels.random_numbers import DRAW_RANGE, draw
from engines.tsetlin.kernels.simd import load, store
from engines.tsetlin.kernels.updates import find_false, fire
from engines.tsetlin.rules import Hyperparameters


@kernel(nogil=True, _nrt=False)
def train_on_targets(
    bank: Bank,
    settings: Hyperparameters,
    pool: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    key: int,
    first: int,
    active: np.ndarray,
    scratch: Scratch,
) -> None:
    """Train a sliced bank on `rows[order]`. The updates are numbered from `first`, which fixes their random draws."""
    weights, T, blocks = bank.weights[0], settings.T, rows.shape[1] // BLOCK_WORDS
    for time in range(len(order)):
        row = order[time]
        for block in range(blocks):
            store(scratch.present, block, load(rows, row * blocks + block))
        find_false(bank.usable, scratch)
        fire(bank, active, scratch)
        miss = targets[uint64(row)] - total_vote(weights, scratch)
        threshold = (abs(miss) * DRAW_RANGE + T - 1) // T  # a draw is below it with chance |miss| / T
        update_key = draw(key, first + time)
        draw_feedback(settings, weights, miss > 0, threshold, active, update_key, scratch)
        for at in range(list_chosen(scratch)):
            give_feedback(bank, settings, pool, int64(scratch.candidates[at]), update_key, scratch)
