"""The rules of `rules.py` on sparse examples, 512 automata at a time, without the interpreter lock.

Sets of literals are rows of bits (`bank.py`), and so are the digits of the states (`planes.py`). Examples come as the
two arrays of a CSR matrix: row r holds the features `features[starts[r]:starts[r + 1]]`. Indices are cast to `uint64`
to spare Numba's test for negative ones, and constant arguments to `int64`, or it would compile a function for each.
"""

import numpy as np
from numba import int64, uint64

from engines.runtime.compiling import kernel, kernel_part
from engines.tsetlin.kernels.bank import BLOCK_WORDS, NEGATED, ORIGINAL, VECTOR_BYTES, Bank, Scratch
from engines.tsetlin.kernels.feedback import choose_feedback, give_feedback, list_chosen, share_a_bit
from engines.tsetlin.kernels.fuzzy_votes import strength_of
from engines.tsetlin.kernels.random_numbers import draw
from engines.tsetlin.kernels.simd import (
    prefetch,
)
from engines.tsetlin.rules import Hyperparameters

BYTES_PER_CALL = 16_000_000_000  # a bank's size × its updates, for one call to last about 0.2 s at most
_FEATURES_PER_LINE = VECTOR_BYTES // 4  # of the cache
# The columns of the classifier's updates. The example is `features[BEGIN:END]`; PLACE numbers its random draws.
BEGIN, END, OUTPUT, LABEL, PLACE = range(5)


@kernel_part
def fetch_example(features: np.ndarray, updates: np.ndarray, time: int) -> None:
    """Examples come in a shuffled order, so ask for one a little before it is needed, if there is one."""
    if 0 <= time < len(updates):
        for at in range(updates[time, BEGIN], updates[time, END], _FEATURES_PER_LINE):
            prefetch(features, at)


@kernel_part
def add_features(present: np.ndarray, features: np.ndarray, begin: int, end: int) -> None:
    """Set the bits of `features[begin:end]`."""
    for at in range(begin, end):
        feature = uint64(features[uint64(at)])
        present[feature >> uint64(6)] |= uint64(1) << (feature & uint64(63))


@kernel_part
def find_false(usable: np.ndarray, scratch: Scratch) -> None:
    """Fill in `scratch.false` from `scratch.present`, and clear that."""
    present, false = scratch.present, scratch.false
    for word in range(len(present)):
        false[ORIGINAL, word] = usable[ORIGINAL, word] & ~present[word]
        false[NEGATED, word] = usable[NEGATED, word] & present[word]
        present[word] = 0


@kernel(inline="always")
def fire(bank: Bank, active: np.ndarray, scratch: Scratch) -> None:
    """Fill in `scratch.fired`: the active clauses that include none of `scratch.false`.

    The most telling features come first, so ever longer stretches of negations sift the clauses that are left.
    """
    candidates, count = scratch.candidates, 0
    for clause in range(len(active)):
        scratch.fired[clause] = False
        candidates[uint64(count)] = clause
        count += active[clause]  # keeps it, without a branch that could be mispredicted
    half = bank.usable.shape[1] // BLOCK_WORDS
    begin, length = half, 1
    while begin < 2 * half:
        end = begin + length if begin + length < 2 * half else 2 * half
        kept = 0
        for at in range(count):
            clause = candidates[uint64(kept)] = candidates[at]
            kept += not share_a_bit(bank.included[clause], scratch.false, begin, end)
        begin, length, count = end, 10 * length, kept
    for at in range(count):
        clause = candidates[at]
        lacks_one = bank.has_originals[clause] and share_a_bit(bank.included[clause], scratch.false, int64(0), half)
        scratch.fired[clause] = not lacks_one


@kernel(inline="always")  # as a `kernel_part`, so long a function would take twice the time to compile
def update_bank(
    bank: Bank,
    settings: Hyperparameters,
    pool: np.ndarray,
    output: int,
    label: bool,
    active: np.ndarray,
    key: int,
    scratch: Scratch,
) -> None:
    """`rules.update` on a sliced bank, for the features whose bits are set in `scratch.present`, which it clears."""
    find_false(bank.usable, scratch)
    if settings.fuzzy > 1:
        for clause in range(len(active)):
            scratch.fired[clause] = (
                strength_of(bank.included, clause, scratch.false, settings.fuzzy) if active[clause] else 0
            )
    else:
        fire(bank, active, scratch)
    if choose_feedback(settings, bank.weights[output], label, active, key, scratch):
        for at in range(list_chosen(scratch)):
            give_feedback(bank, settings, pool, int64(scratch.candidates[at]), key, scratch)


@kernel(nogil=True, _nrt=False)  # it allocates nothing, so it need not count references
def train_on_examples(
    bank: Bank,
    settings: Hyperparameters,
    pool: np.ndarray,
    features: np.ndarray,
    updates: np.ndarray,
    active: np.ndarray,
    key: int,
    scratch: Scratch,
) -> None:
    """The classifier's training of one sliced bank."""
    for time in range(len(updates)):
        add_features(scratch.present, features, updates[time, BEGIN], updates[time, END])
        fetch_example(features, updates, time + 1)
        label, update_key = updates[time, LABEL] == 1, draw(key, updates[time, PLACE])
        update_bank(bank, settings, pool, updates[time, OUTPUT], label, active, update_key, scratch)


@kernel_part
def choose_active(active: np.ndarray, weights: np.ndarray, T: int, round_key: int) -> None:
    """In a round of the word autoencoder, a clause of weight w takes part with chance 1 - |w| / T."""
    active_key = draw(round_key, 2)
    for clause in range(len(active)):
        active[clause] = draw(active_key, clause) % T >= abs(weights[clause])


@kernel(nogil=True, _nrt=False)
def train_on_unions(
    bank: Bank,
    settings: Hyperparameters,
    pool: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    key: int,
    begin: int,
    active: np.ndarray,
    scratch: Scratch,
) -> None:
    """Rounds of the word autoencoder from `begin` on, one for each example, on a sliced bank."""
    for example in range(len(labels)):
        round_key = draw(key, begin + example)
        add_features(scratch.present, features, starts[example], starts[example + 1])
        choose_active(active, bank.weights[0], settings.T, round_key)
        update_bank(bank, settings, pool, int64(0), labels[example], active, draw(round_key, 3), scratch)
