"""The rules of `rules.py` on sparse documents, 64 automata at a time, without the interpreter lock."""

import numpy as np
from numba import njit, uint64

from engines.tsetlin.bank import BLOCK_WORDS, LANES, Bank
from engines.tsetlin.chance import FRACTION, clause_draws, draw, rotated, window
from engines.tsetlin.lanes import count_bits, nudge, overlap
from engines.tsetlin.rules import Feedback, Rules

BYTES_PER_SPAN = 16_000_000_000  # a bank's size × its updates, for one call to last about 0.2 s at most
_STRETCH = 10 * BLOCK_WORDS
MEMORISE, FORGET, INVALIDATE = int(Feedback.MEMORISE), int(Feedback.FORGET), int(Feedback.INVALIDATE)


@njit(cache=True, inline="always")
def _add_document(present: np.ndarray, starts: np.ndarray, words: np.ndarray, document: int) -> None:
    for at in range(starts[document], starts[document + 1]):
        word = uint64(words[uint64(at)])
        present[word >> uint64(6)] |= uint64(1) << (word & uint64(63))


@njit(cache=True, inline="always")
def _fires(included: np.ndarray, row: int, first: int, false: np.ndarray) -> bool:
    # Leaving at the first false literal would mispredict once per clause, so look at a stretch before deciding.
    for begin in range(first, len(false), _STRETCH):
        unmet = False
        for word in range(begin, min(begin + _STRETCH, len(false)), BLOCK_WORDS):
            unmet |= overlap(included, row + word, false, word)
        if begin + _STRETCH >= len(false) or unmet:
            return not unmet
    return True


@njit(cache=True, inline="always")
def _over_budget(included: np.ndarray, row: int, width: int, budget: int) -> bool:
    count = 0
    for word in range(width):
        count += count_bits(included[uint64(row + word)])
    return count > budget


@njit(cache=True, nogil=True, _nrt=False)  # it allocates nothing, so it need not count references
def learn(
    bank: Bank,
    rules: Rules,
    pool: np.ndarray,
    present: np.ndarray,
    output: int,
    label: bool,
    awake: np.ndarray,
    key: int,
    false: np.ndarray,
    fired: np.ndarray,
) -> None:
    """One update from the features whose bits are set in `present`. `false` and `fired` are scratch."""
    states, included, usable = bank.states.reshape(-1), bank.included.reshape(-1), bank.usable.reshape(-1)
    weights, half, width, n = bank.weights[output], len(present), len(usable), rules.N
    for word in range(half):
        false[word] = ~present[word] & usable[word]
        false[half + word] = present[word] & usable[half + word]

    vote = 0
    for clause in range(len(weights)):
        first = 0 if bank.has_originals[clause] else half
        fired[clause] = awake[clause] and _fires(included, clause * width, first, false)
        vote += weights[clause] * fired[clause]
    vote = min(max(vote, -rules.T), rules.T)
    # A draw below `chance` has probability (T - vote) / 2T for label 1, and (T + vote) / 2T for label 0.
    chance = -(-(rules.T - vote if label else rules.T + vote) * FRACTION // (2 * rules.T))
    if chance == 0:
        return

    none = uint64(0)
    for clause in range(len(weights)):
        for_feedback, for_weight, mask_key = clause_draws(key, clause)
        agrees = (weights[clause] >= 0) == label
        moved = weights[clause] + (fired[clause] & (for_weight < chance)) * (1 if label else -1)
        weights[clause] = weights[clause] if rules.signed & (moved == 0) else moved
        if not ((for_feedback < chance) & awake[clause] & (agrees | fired[clause])):
            continue

        row = clause * width
        start, turn = window(mask_key, pool)
        if not agrees:
            bank.events[clause, INVALIDATE] += 1
            for word in range(width):
                at = uint64(row + word)
                included[at] = nudge(states, at * LANES, false[word], none, n)
        elif fired[clause] and not (rules.budget and _over_budget(included, row, width, rules.budget)):
            bank.events[clause, MEMORISE] += 1
            held_back = none if rules.boost else ~none
            for word in range(width):
                at, rare = uint64(row + word), rotated(pool[uint64(start + word)], turn)
                up = (usable[word] ^ false[word]) & ~(rare & held_back)
                included[at] = nudge(states, at * LANES, up, false[word] & rare, n)
        else:
            bank.events[clause, FORGET] += 1
            for word in range(width):
                at, rare = uint64(row + word), rotated(pool[uint64(start + word)], turn)
                included[at] = nudge(states, at * LANES, none, usable[word] & rare, n)
        bank.has_originals[clause] = not _fires(included, row, 0, usable[:half])


@njit(cache=True, nogil=True)
def classify_span(
    bank: Bank,
    rules: Rules,
    pool: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
    plan: np.ndarray,
    own: int,
    awake: np.ndarray,
    key: int,
    begin: int,
    end: int,
) -> None:
    """Train on rows `begin:end` of `plan`, each (document, a wrong class, its class).

    The bank serves class `own` alone, or every class if `own` is -1.
    """
    present, false = np.zeros_like(bank.usable[0]), np.zeros(bank.usable.size, np.uint64)
    fired = np.zeros_like(awake)
    for position in range(begin, end):
        for label in (1, 0):
            output = plan[position, 1 + label]
            if own < 0 or own == output:
                present[:] = 0
                _add_document(present, starts, words, plan[position, 0])
                step = draw(key, 2 * position + label)
                learn(
                    bank,
                    rules,
                    pool,
                    present,
                    output if own < 0 else 0,
                    label == 1,
                    awake,
                    step,
                    false,
                    fired,
                )


@njit(cache=True, inline="always")
def sample_union(
    present: np.ndarray, starts: np.ndarray, words: np.ndarray, documents: np.ndarray, size: int, key: int
) -> None:
    """Set `present` to the union of `size` of `documents`, drawn with replacement."""
    present[:] = 0
    for pick in range(size):
        _add_document(present, starts, words, documents[draw(key, pick) % len(documents)])


@njit(cache=True, nogil=True)
def embed_span(
    bank: Bank,
    rules: Rules,
    pool: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
    having: np.ndarray,
    lacking: np.ndarray,
    size: int,
    key: int,
    begin: int,
    end: int,
) -> None:
    """Rounds `begin:end` of the word autoencoder, on the documents `having` and `lacking` the word."""
    present, false = np.zeros_like(bank.usable[0]), np.zeros(bank.usable.size, np.uint64)
    awake, fired = np.zeros_like(bank.has_originals), np.zeros_like(bank.has_originals)
    for round_ in range(begin, end):
        step = draw(key, round_)
        label = draw(step, 0) % 2 == 1
        sample_union(present, starts, words, having if label else lacking, size, draw(step, 1))
        for clause in range(len(awake)):
            awake[clause] = draw(draw(step, 2), clause) % rules.T >= abs(bank.weights[0, clause])
        learn(bank, rules, pool, present, 0, label, awake, draw(step, 3), false, fired)
