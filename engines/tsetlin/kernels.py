"""The rules of `rules.py` on sparse examples, 64 automata at a time, without the interpreter lock.

Sets of literals are rows of bits (see `bank.py`). Examples come as the two arrays of a CSR matrix: row r holds the
features `features[starts[r]:starts[r + 1]]`. Indices are cast to `uint64` to spare Numba's test for negative ones.
"""

import numpy as np
from numba import uint64

from engines.compiling import kernel
from engines.tsetlin.bank import BLOCK_WORDS, WORD_BITS, Bank
from engines.tsetlin.random_numbers import DRAW_RANGE, clause_draws, draw, mask_place, rotate_left
from engines.tsetlin.rules import Feedback, Hyperparameters
from engines.tsetlin.simd import count_bits, share_a_bit, step_automata

BYTES_PER_CALL = 16_000_000_000  # a bank's size × its updates, for one call to last about 0.2 s at most
EVERY_CLASS = -1  # what a coalesced bank serves
_WORDS_PER_LOOK = 10 * BLOCK_WORDS
MEMORISE, FORGET, INVALIDATE = int(Feedback.MEMORISE), int(Feedback.FORGET), int(Feedback.INVALIDATE)


@kernel(inline="always")
def _add_row(present: np.ndarray, starts: np.ndarray, features: np.ndarray, row: int) -> None:
    """Set the bits of one row's features."""
    for at in range(starts[row], starts[row + 1]):
        feature = uint64(features[uint64(at)])
        present[feature >> uint64(6)] |= uint64(1) << (feature & uint64(63))


@kernel(inline="always")
def _includes_none(included: np.ndarray, offset: int, first_word: int, literals: np.ndarray) -> bool:
    """Whether the clause at `offset` includes none of `literals`, looking from `first_word` on."""
    # Leaving at the first one found would mispredict once per clause, so look at a stretch before deciding.
    for begin in range(first_word, len(literals), _WORDS_PER_LOOK):
        found = False
        for word in range(begin, min(begin + _WORDS_PER_LOOK, len(literals)), BLOCK_WORDS):
            found |= share_a_bit(included, offset + word, literals, word)
        if begin + _WORDS_PER_LOOK >= len(literals) or found:
            return not found
    return True


@kernel(inline="always")
def _over_budget(included: np.ndarray, offset: int, width: int, budget: int) -> bool:
    count = 0
    for word in range(width):
        count += count_bits(included[uint64(offset + word)])
    return count > budget


@kernel(nogil=True, _nrt=False)  # it allocates nothing, so it need not count references
def update_bank(
    bank: Bank,
    settings: Hyperparameters,
    pool: np.ndarray,
    present: np.ndarray,
    output: int,
    label: bool,
    active: np.ndarray,
    key: int,
    false: np.ndarray,
    fired: np.ndarray,
) -> None:
    """`rules.update` in place, for the features whose bits are set in `present`. `false` and `fired` are scratch."""
    states = bank.states.reshape(-1)
    included = bank.included.reshape(-1)
    usable = bank.usable.reshape(-1)
    weights = bank.weights[output]
    half, width = len(present), len(usable)  # words in half a clause, and in a whole one
    N, T, budget = settings.N, settings.T, settings.literal_budget
    for word in range(half):
        false[word] = ~present[word] & usable[word]
        false[half + word] = present[word] & usable[half + word]

    vote = 0
    for clause in range(len(weights)):
        first_word = 0 if bank.has_originals[clause] else half
        fired[clause] = active[clause] and _includes_none(included, clause * width, first_word, false)
        vote += weights[clause] * fired[clause]
    vote = min(max(vote, -T), T)
    # A draw is below `threshold` with chance shortfall / 2T, rounded up.
    shortfall = T - vote if label else T + vote
    threshold = (shortfall * DRAW_RANGE + 2 * T - 1) // (2 * T)
    if threshold == 0:
        return

    none = uint64(0)
    towards_label = 1 if label else -1
    for clause in range(len(weights)):
        # These use & and | for `and` and `or`: a branch on a random number cannot be predicted.
        for_feedback, for_weight, mask_key = clause_draws(key, clause)
        agrees = (weights[clause] >= 0) == label
        weight_moves = settings.weighted & fired[clause] & (for_weight < threshold)
        moved = weights[clause] + weight_moves * towards_label
        weights[clause] = weights[clause] if settings.weights_keep_sign & (moved == 0) else moved
        gets_feedback = (for_feedback < threshold) & active[clause] & (agrees | fired[clause])
        if not gets_feedback:
            continue

        offset = clause * width
        mask_start, rotation = mask_place(mask_key, pool)
        if not agrees:
            bank.events[clause, INVALIDATE] += 1
            for word in range(width):
                at = uint64(offset + word)
                included[at] = step_automata(states, at * WORD_BITS, false[word], none, N)
        elif fired[clause] and not (budget and _over_budget(included, offset, width, budget)):
            bank.events[clause, MEMORISE] += 1
            unboosted = none if settings.boost else ~none
            for word in range(width):
                at = uint64(offset + word)
                one_in_s = rotate_left(pool[uint64(mask_start + word)], rotation)
                true = usable[word] ^ false[word]
                raised = true & ~(one_in_s & unboosted)
                included[at] = step_automata(states, at * WORD_BITS, raised, false[word] & one_in_s, N)
        else:
            bank.events[clause, FORGET] += 1
            for word in range(width):
                at = uint64(offset + word)
                one_in_s = rotate_left(pool[uint64(mask_start + word)], rotation)
                included[at] = step_automata(states, at * WORD_BITS, none, usable[word] & one_in_s, N)
        bank.has_originals[clause] = not _includes_none(included, offset, 0, usable[:half])


@kernel(nogil=True)
def train_on_examples(
    bank: Bank,
    settings: Hyperparameters,
    pool: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    plan: np.ndarray,
    own_class: int,
    active: np.ndarray,
    key: int,
    begin: int,
    end: int,
) -> None:
    """The classifier's training on `plan[begin:end]`, whose entries are (row, a wrong class, its class).

    The row's class learns it with label 1, and the wrong class with label 0. This bank takes the updates that are
    for `own_class`, which may be EVERY_CLASS.
    """
    present = np.zeros_like(bank.usable[0])
    false = np.zeros(bank.usable.size, np.uint64)
    fired = np.zeros_like(active)
    for position in range(begin, end):
        for label in (1, 0):
            class_ = plan[position, 1 + label]
            if own_class in (EVERY_CLASS, class_):
                present[:] = 0
                _add_row(present, starts, features, plan[position, 0])
                output = class_ if own_class == EVERY_CLASS else 0
                update_key = draw(key, 2 * position + label)
                update_bank(bank, settings, pool, present, output, label == 1, active, update_key, false, fired)


@kernel(inline="always")
def _sample_union(
    present: np.ndarray, starts: np.ndarray, features: np.ndarray, rows: np.ndarray, window: int, key: int
) -> None:
    """Set `present` to the union of `window` of `rows`, drawn with replacement."""
    present[:] = 0
    for pick in range(window):
        row = rows[draw(key, pick) % len(rows)]
        _add_row(present, starts, features, row)


@kernel(nogil=True)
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
) -> None:
    """Rounds `begin:end` of the word autoencoder.

    The label is a fair coin, and the example a union of `window` rows with the target (label 1) or without it.
    A clause of weight w takes part with chance 1 - |w| / T.
    """
    present = np.zeros_like(bank.usable[0])
    false = np.zeros(bank.usable.size, np.uint64)
    active = np.zeros_like(bank.has_originals)
    fired = np.zeros_like(active)
    for round_ in range(begin, end):
        round_key = draw(key, round_)
        label = draw(round_key, 0) % 2 == 1
        rows = rows_with if label else rows_without
        _sample_union(present, starts, features, rows, window, draw(round_key, 1))
        active_key = draw(round_key, 2)
        for clause in range(len(active)):
            active[clause] = draw(active_key, clause) % settings.T >= abs(bank.weights[0, clause])
        update_bank(bank, settings, pool, present, 0, label, active, draw(round_key, 3), false, fired)
