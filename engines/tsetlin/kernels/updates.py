"""The rules of `rules.py` on sparse examples, 512 automata at a time, without the interpreter lock.

Sets of literals are rows of bits (`bank.py`), and so are the digits of the states (`planes.py`). Examples come as the
two arrays of a CSR matrix: row r holds the features `features[starts[r]:starts[r + 1]]`. Indices are cast to `uint64`
to spare Numba's test for negative ones, and constant arguments to `int64`, or it would compile a function for each.
"""

import numpy as np
from numba import int64, uint64

from engines.runtime.compiling import kernel, kernel_part
from engines.tsetlin.kernels.bank import BLOCK_WORDS, NEGATED, ORIGINAL, VECTOR_BYTES, Bank, Scratch
from engines.tsetlin.kernels.planes import step_automata
from engines.tsetlin.kernels.random_numbers import DRAW_RANGE, clause_draws, draw, mask_place
from engines.tsetlin.kernels.simd import (
    any_bit,
    both,
    count_bits,
    either,
    filled,
    load,
    prefetch,
    rotate_left,
    store,
    without,
)
from engines.tsetlin.rules import Feedback, Hyperparameters

BYTES_PER_CALL = 16_000_000_000  # a bank's size × its updates, for one call to last about 0.2 s at most
_FEATURES_PER_LINE = VECTOR_BYTES // 4  # of the cache
MEMORISE, FORGET, INVALIDATE, NONE = map(int, Feedback)
# The columns of the classifier's updates. The example is `features[BEGIN:END]`; PLACE numbers its random draws.
BEGIN, END, OUTPUT, LABEL, PLACE = range(5)


@kernel_part
def choose_feedback(
    settings: Hyperparameters, weights: np.ndarray, label: bool, active: np.ndarray, key: int, scratch: Scratch
) -> bool:
    """From `scratch.fired`, move the weights and fill in `scratch.feedback`; or say False if the vote is satisfied."""
    fired, feedback, T = scratch.fired, scratch.feedback, settings.T
    vote = 0
    for clause in range(len(weights)):
        vote += weights[clause] * fired[clause]
    shortfall = T - vote if label else T + vote
    if shortfall <= 0:
        return False
    threshold = (shortfall * DRAW_RANGE + 2 * T - 1) // (2 * T)  # a draw is below it with chance shortfall / 2T

    towards_label = 1 if label else -1
    for clause in range(len(weights)):
        # These use & for `and`: a branch on a random number cannot be predicted.
        for_feedback, for_weight, _ = clause_draws(key, clause)
        weight, has_fired = weights[clause], fired[clause]
        if_agreeing = MEMORISE if has_fired else FORGET
        if_disagreeing = INVALIDATE if has_fired else NONE
        kind = if_agreeing if (weight >= 0) == label else if_disagreeing
        feedback[clause] = kind if active[clause] & (for_feedback < threshold) else NONE
        moved = weight + towards_label * (settings.weighted & has_fired & (for_weight < threshold))
        weights[clause] = weight if settings.weights_keep_sign & (moved == 0) else moved
    return True


@kernel_part
def fetch_example(features: np.ndarray, updates: np.ndarray, time: int) -> None:
    """Examples come in a shuffled order, so ask for one a little before it is needed, if there is one."""
    if 0 <= time < len(updates):
        for at in range(updates[time, BEGIN], updates[time, END], _FEATURES_PER_LINE):
            prefetch(features, at)


@kernel_part
def _add_features(present: np.ndarray, features: np.ndarray, begin: int, end: int) -> None:
    """Set the bits of `features[begin:end]`."""
    for at in range(begin, end):
        feature = uint64(features[uint64(at)])
        present[feature >> uint64(6)] |= uint64(1) << (feature & uint64(63))


@kernel_part
def _share_a_bit(left: np.ndarray, right: np.ndarray, begin: int, end: int) -> bool:
    """Whether two rows of bits have one in common in blocks `begin:end`."""
    common = filled(left, 0)
    for block in range(begin, end):
        common = either(common, both(load(left, block), load(right, block)))
    return any_bit(common)


@kernel(inline="always")
def _fire(bank: Bank, active: np.ndarray, scratch: Scratch) -> None:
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
            kept += not _share_a_bit(bank.included[clause], scratch.false, begin, end)
        begin, length, count = end, 10 * length, kept
    for at in range(count):
        clause = candidates[at]
        lacks_one = bank.has_originals[clause] and _share_a_bit(bank.included[clause], scratch.false, int64(0), half)
        scratch.fired[clause] = not lacks_one


@kernel_part
def _over_budget(included: np.ndarray, budget: int) -> bool:
    count = 0
    for word in range(included.shape[1]):
        count += count_bits(included[ORIGINAL, word]) + count_bits(included[NEGATED, word])
    return count > budget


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
    usable, present, false = bank.usable, scratch.present, scratch.false
    N, budget, blocks = settings.N, settings.literal_budget, usable.size // BLOCK_WORDS
    for word in range(len(present)):
        false[ORIGINAL, word] = usable[ORIGINAL, word] & ~present[word]
        false[NEGATED, word] = usable[NEGATED, word] & present[word]
        present[word] = 0
    _fire(bank, active, scratch)
    if not choose_feedback(settings, bank.weights[output], label, active, key, scratch):
        return

    unboosted = filled(pool, 0 if settings.boost else -1)
    chosen, count = scratch.candidates, 0
    for clause in range(len(active)):
        chosen[uint64(count)] = clause
        count += scratch.feedback[clause] != NONE
    for at in range(count):
        clause = int64(chosen[at])
        kind = scratch.feedback[clause]
        states, included = bank.states[clause], bank.included[clause]
        if kind == MEMORISE and budget and _over_budget(included, budget):
            kind = FORGET
        start, rotation = mask_place(clause_draws(key, clause)[2], pool)
        mask, turn = pool[start:], filled(pool, rotation)
        if kind == FORGET:  # the commonest, and the cheapest since nothing rises
            for block in range(blocks):
                moving = both(load(usable, block), rotate_left(load(mask, block), turn))
                store(included, block, step_automata(states, block, moving, filled(pool, 0), N))
        else:
            for block in range(blocks):
                one_in_s, is_false = rotate_left(load(mask, block), turn), load(false, block)
                if kind == MEMORISE:
                    rising = without(without(load(usable, block), is_false), both(one_in_s, unboosted))
                    moving = either(rising, both(is_false, one_in_s))
                else:
                    moving = rising = is_false
                store(included, block, step_automata(states, block, moving, rising, N))
        bank.events[clause, kind] += 1
        bank.has_originals[clause] = _share_a_bit(included, usable, int64(0), blocks // 2)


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
        _add_features(scratch.present, features, updates[time, BEGIN], updates[time, END])
        fetch_example(features, updates, time + 1)
        label, update_key = updates[time, LABEL] == 1, draw(key, updates[time, PLACE])
        update_bank(bank, settings, pool, updates[time, OUTPUT], label, active, update_key, scratch)


@kernel(nogil=True, _nrt=False)
def train_on_unions(
    bank: Bank,
    settings: Hyperparameters,
    pool: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    rows_with: np.ndarray,
    rows_without: np.ndarray,
    window: int,
    key: int,
    begin: int,
    end: int,
    active: np.ndarray,
    scratch: Scratch,
) -> None:
    """Rounds `begin:end` of the word autoencoder, on a sliced bank.

    The label is a fair coin, and the example a union of `window` rows with the target (label 1) or without it,
    drawn with replacement. A clause of weight w is `active` with chance 1 - |w| / T.
    """
    for round_ in range(begin, end):
        round_key = draw(key, round_)
        label = draw(round_key, 0) % 2 == 1
        rows = rows_with if label else rows_without
        rows_key, active_key = draw(round_key, 1), draw(round_key, 2)
        for pick in range(window):
            row = rows[draw(rows_key, pick) % len(rows)]
            _add_features(scratch.present, features, starts[row], starts[row + 1])
        for clause in range(len(active)):
            active[clause] = draw(active_key, clause) % settings.T >= abs(bank.weights[0, clause])
        update_bank(bank, settings, pool, int64(0), label, active, draw(round_key, 3), scratch)
