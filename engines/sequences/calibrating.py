"""How surprising new normal sequences will be, by cross-validation. The threshold of alarms follows from that.

The held-out fifth alone would put a rate of 1% on a handful of sequences, and the threshold would be their luck.
So each fifth in turn is held out: its counts are taken off the machine's edges, and what is left scores it.
The states stay as they were found, which makes this cheap.
"""

from collections.abc import Callable

import numpy as np

from engines.sequences.alarms import Alarms
from engines.sequences.data import Sequences
from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.em import UNUSED, Expectation, Fitter, Working, maximised, tied_counts
from engines.sequences.fitting.pieces import Pieces
from engines.sequences.holding_out import HeldOutSplit
from engines.sequences.model import SequenceModel

_FOLDS = 5
_PASSES, _DISCOUNT = 3, 0.1  # of EM on the other folds
_SAMPLE = 100_000  # events, unless the held-out sequences are more


def calibrated(
    data: Sequences,
    split: HeldOutSplit,
    machines: list[EdgeCounts],
    model_of: Callable[[list[EdgeCounts]], SequenceModel],
    random: np.random.Generator,
) -> Working[Alarms]:
    """A sequence counts with the higher of its surprises without and with its own counts.

    Without shows what a new kind of sequence gets. With is what its exact repeats will get, and they may be many.
    """
    model, order = model_of(machines), random.permutation(len(data))
    enough = max(np.searchsorted(np.cumsum(data.lengths[order] + 1), _SAMPLE) + 1, split.held_out)
    sample = data.take(order[:enough])
    seen = np.sort(model.score(sample).worst_bits)
    if not split.held_out:
        return Alarms(np.zeros(0), seen)
    pieces = Pieces.of(sample, split.judged_length)
    worst = []
    for rows in np.array_split(random.permutation(len(pieces)), _FOLDS):
        fold, rests = pieces.take(rows).distinct(), []
        others = Fitter(pieces.take(np.delete(np.arange(len(pieces)), rows)).distinct())
        for machine in machines:
            rest = without(machine, fold)
            if len(sample) == len(data):  # In so little data, a sequence also bends the paths that others take.
                rest = (yield from others.settle(rest, _PASSES, _DISCOUNT)).machine
            rests.append(rest)
            yield
        bits = np.maximum(*(each.score_pieces(fold).worst_bits for each in (model_of(rests), model)))
        worst.append(np.repeat(bits, fold.weights.astype(int)))
    return Alarms(np.sort(np.concatenate(worst)), seen)


def without(machine: EdgeCounts, pieces: Pieces) -> EdgeCounts:
    """The machine, less the counts that these pieces gave it. An edge that only they took is gone."""
    machine = machine.completed()
    theirs = Expectation(machine)(pieces, maximised(machine, machine.counts, 0))[0]
    if machine.tied:
        theirs = tied_counts(machine.with_counts(theirs))
    left = machine.counts - theirs
    return machine.with_counts(left).keeping(left > UNUSED * np.minimum(machine.counts, 1))
