"""The feedback of `rules.py`, which every kind of machine shares: which clauses get it, and what it does to each."""

import numpy as np
from numba import int64, uint64

from engines.runtime.compiling import kernel, kernel_part
from engines.tsetlin.kernels.bank import BLOCK_WORDS, NEGATED, ORIGINAL, Bank, Scratch
from engines.tsetlin.kernels.planes import step_automata
from engines.tsetlin.kernels.random_numbers import DRAW_RANGE, clause_draws, mask_place
from engines.tsetlin.kernels.simd import any_bit, both, count_bits, either, filled, load, rotate_left, store, without
from engines.tsetlin.rules import Feedback, Hyperparameters

MEMORISE, FORGET, INVALIDATE, NONE = map(int, Feedback)


@kernel_part
def total_vote(weights: np.ndarray, scratch: Scratch) -> int:
    """Σ weight × strength."""
    vote = 0
    for clause in range(len(weights)):
        vote += weights[clause] * scratch.fired[clause]
    return vote


@kernel_part
def draw_feedback(
    settings: Hyperparameters,
    weights: np.ndarray,
    label: bool,
    threshold: int,
    active: np.ndarray,
    key: int,
    scratch: Scratch,
) -> None:
    """Fill in `scratch.feedback` and move the weights, each with chance `threshold / DRAW_RANGE`."""
    fired, feedback = scratch.fired, scratch.feedback
    towards_label = 1 if label else -1
    for clause in range(len(weights)):
        # These use & for `and`: a branch on a random number cannot be predicted.
        for_feedback, for_weight, _ = clause_draws(key, clause)
        weight, has_fired = weights[clause], fired[clause] > 0
        if_agreeing = MEMORISE if has_fired else FORGET
        if_disagreeing = INVALIDATE if has_fired else NONE
        kind = if_agreeing if (weight >= 0) == label else if_disagreeing
        feedback[clause] = kind if active[clause] & (for_feedback < threshold) else NONE
        moved = weight + towards_label * (settings.weighted & has_fired & (for_weight < threshold))
        weights[clause] = weight if settings.weights_keep_sign & (moved == 0) else moved


@kernel_part
def choose_feedback(
    settings: Hyperparameters, weights: np.ndarray, label: bool, active: np.ndarray, key: int, scratch: Scratch
) -> bool:
    """From `scratch.fired`, move the weights and fill in `scratch.feedback`; or say False if the vote is satisfied."""
    vote, T = total_vote(weights, scratch), settings.T
    shortfall = T - vote if label else T + vote
    if shortfall <= 0:
        return False
    threshold = (shortfall * DRAW_RANGE + 2 * T - 1) // (2 * T)  # a draw is below it with chance shortfall / 2T
    draw_feedback(settings, weights, label, threshold, active, key, scratch)
    return True


@kernel_part
def list_chosen(scratch: Scratch) -> int:
    """Put the clauses that get feedback at the start of `scratch.candidates`, and say how many they are."""
    count = 0
    for clause in range(len(scratch.feedback)):
        scratch.candidates[uint64(count)] = clause
        count += scratch.feedback[clause] != NONE
    return count


@kernel_part
def share_a_bit(left: np.ndarray, right: np.ndarray, begin: int, end: int) -> bool:
    """Whether two rows of bits have one in common in blocks `begin:end`."""
    common = filled(left, 0)
    for block in range(begin, end):
        common = either(common, both(load(left, block), load(right, block)))
    return any_bit(common)


@kernel_part
def _over_budget(included: np.ndarray, budget: int) -> bool:
    count = 0
    for word in range(included.shape[1]):
        count += count_bits(included[ORIGINAL, word]) + count_bits(included[NEGATED, word])
    return count > budget


@kernel(inline="always")  # as a `kernel_part`, so long a function would take twice the time to compile
def give_feedback(
    bank: Bank, settings: Hyperparameters, pool: np.ndarray, clause: int, key: int, scratch: Scratch
) -> None:
    """Move one sliced clause's automata as `scratch.feedback` says, for an example that makes `scratch.false` false."""
    usable, false, kind = bank.usable, scratch.false, scratch.feedback[clause]
    N, budget, blocks = settings.N, settings.literal_budget, usable.size // BLOCK_WORDS
    unboosted = filled(pool, 0 if settings.boost else -1)
    states, included = bank.states[clause], bank.included[clause]
    is_full = kind == MEMORISE and budget > 0 and _over_budget(included, budget)
    is_pattern = settings.fuzzy > 1 and budget > 0  # see `fuzzy.py`
    if is_full and not is_pattern:
        kind = FORGET
    may_rise, pattern = filled(pool, 0 if is_full else -1), filled(pool, -1 if is_pattern else 0)
    start, rotation = mask_place(clause_draws(key, clause)[2], pool)
    mask, turn = pool[start:], filled(pool, rotation)
    if kind == FORGET:  # the commonest, and the cheapest since nothing rises
        for block in range(blocks):
            moving = both(load(usable, block), rotate_left(load(mask, block), turn))
            store(included, block, step_automata(states, block, moving, filled(pool, 0), N))
    else:
        for block in range(blocks):
            one_in_s, is_false = rotate_left(load(mask, block), turn), load(false, block)
            may_move = without(is_false, both(pattern, load(included, block)))  # of the false literals
            if kind == MEMORISE:
                rising = without(without(both(may_rise, load(usable, block)), is_false), both(one_in_s, unboosted))
                moving = either(rising, both(may_move, either(pattern, one_in_s)))
            else:
                moving = rising = may_move
            store(included, block, step_automata(states, block, moving, rising, N))
    bank.events[clause, kind] += 1
    bank.has_originals[clause] = share_a_bit(included, usable, int64(0), blocks // 2)
