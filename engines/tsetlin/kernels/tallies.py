"""The word autoencoder at s = 1, at a cost that follows the example's length and not the vocabulary's.

At s = 1 no literal has a draw of its own, so a clause moves all absent features alike:

                   absent: x, NOT x     present: x, NOT x     lead
    memorise              -1    +1               +1    -1      +2
    forget                -1    -1               -1    -1
    invalidate            +1     0                0    +1      -1

What a present feature's x gains on the absent ones, its NOT x loses. So one number, its `lead`, gives both states:

    state(x) = N - 1 + unseen[ORIGINAL] + lead        state(NOT x) = N - 1 + unseen[NEGATED] - lead

That holds until an automaton reaches its lowest or highest state, so the kernel stops before any can. Up to there,
the result equals that of `updates.train_on_unions`, state for state.
"""

import math
from typing import NamedTuple

import numpy as np
from jaxtyping import Int, UInt
from numba import int64, uint64

from engines.runtime.compiling import kernel, kernel_part
from engines.tsetlin.kernels.bank import NEGATED, ORIGINAL, VECTOR_BYTES, Scratch, aligned_zeros
from engines.tsetlin.kernels.feedback import FORGET, MEMORISE, choose_feedback, list_chosen
from engines.tsetlin.kernels.random_numbers import draw
from engines.tsetlin.kernels.simd import filled, load, minimum, store
from engines.tsetlin.kernels.updates import choose_active
from engines.tsetlin.rules import Hyperparameters

_LANES = VECTOR_BYTES // 2
_MOST_STEPS = 1 << 14  # so that a lead fits in two bytes


class LeadTally(NamedTuple):
    """A bank that may take so many `steps` of feedback a clause. Leads are raised by that number, to be positive."""

    steps: int
    leads: UInt[np.ndarray, "feature padded_clause"]
    ahead: Int[np.ndarray, "clause lead"]  # how many features have a higher lead than this
    unseen: Int[np.ndarray, "half clause"]  # how far the automata of a feature that was never present have moved
    taken: Int[np.ndarray, " clause"]  # steps
    weights: Int[np.ndarray, " clause"]
    # One round's workings:
    present: UInt[np.ndarray, " feature"]  # a list, without the target
    last_seen: Int[np.ndarray, " feature"]  # in this round
    lowest: UInt[np.ndarray, " padded_clause"]  # of the present features' leads

    @classmethod
    def starting(cls, weights: Int[np.ndarray, " clause"], features: int, n: int) -> "LeadTally":
        """Every automaton at n-1. With no more steps than features, it is no larger than a few banks."""
        clauses, steps = len(weights), min(n - 1, features, _MOST_STEPS)
        lanes = math.ceil(clauses / _LANES) * _LANES
        leads, ahead = (
            aligned_zeros((features, lanes), np.dtype(np.uint16)),
            np.zeros((clauses, 3 * steps + 1), np.int32),
        )
        leads.fill(steps)
        ahead[:, :steps] = features - 1  # all but the target
        return cls(
            steps=steps,
            leads=leads,
            ahead=ahead,
            unseen=np.zeros((2, clauses), np.int64),
            taken=np.zeros(clauses, np.int64),
            weights=np.array(weights, np.int32),
            present=np.zeros(features, np.uint32),
            last_seen=np.full(features, -1, np.int32),
            lowest=aligned_zeros((lanes,), np.dtype(np.uint16)),
        )

    def scratch(self) -> Scratch:
        """With room for choosing the feedback, and for no more."""
        clauses, none = len(self.weights), np.zeros(0, np.uint64)
        return Scratch(
            present=none,
            false=none.reshape(2, 0),
            fired=np.zeros(clauses, np.uint8),
            feedback=np.zeros(clauses, np.uint8),
            candidates=np.zeros(clauses, np.uint32),
            tile=none.view(np.uint8),
        )


@kernel_part
def _list_present(tally: LeadTally, features: np.ndarray, target: int, round_: int) -> int:
    """Fill in `tally.present` with each of an example's `features` once, and say how many they are."""
    count, present, last_seen = 0, tally.present, tally.last_seen
    last_seen[target] = round_
    for at in range(len(features)):
        feature = uint64(features[at])
        present[uint64(count)] = feature
        count += last_seen[feature] != round_  # keeps it, without a branch that could be mispredicted
        last_seen[feature] = round_
    return count


@kernel_part
def _find_lowest(tally: LeadTally, count: int) -> None:
    vectors = len(tally.lowest) // _LANES
    for vector in range(vectors):
        lowest = filled(tally.leads, -1)
        for at in range(count):
            lowest = minimum(lowest, load(tally.leads, int64(tally.present[at]) * vectors + vector))
        store(tally.lowest, vector, lowest)


@kernel_part
def _fires(tally: LeadTally, clause: int, count: int) -> bool:
    """It must include the negation of no present feature, and every original that it includes must be present."""
    if tally.lowest[clause] < tally.steps + tally.unseen[NEGATED, clause]:
        return False
    bar = tally.steps - tally.unseen[ORIGINAL, clause]  # an original is included if its lead is higher
    lacking = int64(tally.ahead[clause, bar])
    if 0 < lacking <= count:
        for at in range(count):
            lacking -= tally.leads[tally.present[at], clause] > bar
    return lacking == 0


@kernel_part
def _give_feedback(tally: LeadTally, clause: int, kind: int, count: int) -> None:
    """One row of the table above."""
    leads, ahead, present = tally.leads, tally.ahead[clause], tally.present
    if kind == FORGET:
        tally.unseen[ORIGINAL, clause] -= 1
        tally.unseen[NEGATED, clause] -= 1
    elif kind == MEMORISE:
        tally.unseen[ORIGINAL, clause] -= 1
        tally.unseen[NEGATED, clause] += 1
        for at in range(count):
            lead = uint64(leads[present[at], uint64(clause)])
            leads[present[at], uint64(clause)] = lead + uint64(2)
            ahead[lead] += 1
            ahead[lead + uint64(1)] += 1
    else:
        tally.unseen[ORIGINAL, clause] += 1
        for at in range(count):
            lead = uint64(leads[present[at], uint64(clause)]) - uint64(1)
            leads[present[at], uint64(clause)] = lead
            ahead[lead] -= 1
    tally.taken[clause] += 1


@kernel(nogil=True, _nrt=False)
def tally_unions(
    tally: LeadTally,
    settings: Hyperparameters,
    target: int,
    labels: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    key: int,
    begin: int,
    active: np.ndarray,
    scratch: Scratch,
) -> bool:
    """`train_on_unions`. If a clause has no steps left for its feedback, this says False, and the tally is spoilt."""
    for example in range(len(labels)):
        round_key = draw(key, begin + example)
        choose_active(active, tally.weights, settings.T, round_key)
        count = _list_present(tally, features[starts[example] : starts[example + 1]], target, begin + example)
        _find_lowest(tally, count)
        for clause in range(len(active)):
            scratch.fired[clause] = active[clause] and _fires(tally, clause, count)
        if choose_feedback(settings, tally.weights, labels[example], active, draw(round_key, 3), scratch):
            for at in range(list_chosen(scratch)):
                clause = int64(scratch.candidates[at])
                if tally.taken[clause] == tally.steps:
                    return False
                _give_feedback(tally, clause, scratch.feedback[clause], count)
    return True


@kernel(nogil=True, _nrt=False)
def total_differences(tally: LeadTally, chosen: np.ndarray, totals: np.ndarray) -> None:
    """Fill in, for each feature x, the sum of state(x) - state(NOT x) over the clauses listed in `chosen`."""
    for_all = 0
    for clause in chosen:
        for_all += tally.unseen[ORIGINAL, clause] - tally.unseen[NEGATED, clause] - 2 * tally.steps
    for feature in range(len(totals)):
        leads = 0
        for clause in chosen:
            leads += tally.leads[feature, uint64(clause)]
        totals[feature] = for_all + 2 * leads
