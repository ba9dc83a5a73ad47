"""Training: sequences and a config go in, snapshots come out.

A preset chooses the machine without the held-out sequences, and they give its bits per symbol and its threshold.
Only then are its probabilities fitted again, with the held-out sequences too.
"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.sequences.alarms import Alarms
from engines.sequences.config import ACCURATE, MOST_STATES, READABLE, SequenceConfig
from engines.sequences.data import Sequences
from engines.sequences.finishing import finished, mixture
from engines.sequences.fitting.em import Fitter
from engines.sequences.holding_out import HeldOutSplit, bits_per_symbol
from engines.sequences.model import SequenceModel
from engines.sequences.ngrams import baselines
from engines.sequences.presets import accurate, readable
from engines.sequences.presets.moments import Chosen, Moment, noting, padded
from engines.sequences.snapshot import DESCEND, FINISHED, SequenceSnapshot
from engines.settings import AUTO
from engines.stream import Progress, Returning, Stopwatch, Stream

MOST_SYMBOLS = 20_000
_PRESETS = {READABLE: readable.choose, ACCURATE: accurate.choose}
_GLANCE = 8000  # codes of different sequences, behind a point of a curve
_SEEN = 200_000  # events of training sequences that the threshold is checked against
_REFIT_PASSES, _REFIT_WORK, _REFIT_DISCOUNT = 10, 4e9, 0.1
_NEARLY_DONE = 0.99


def train(
    data: Sequences, config: SequenceConfig, resume: SequenceSnapshot | None = None, threads: int = 0
) -> Stream[SequenceSnapshot]:
    """Learn a machine, from the beginning or from after `resume`. To resume, the run is replayed unseen up to there."""
    if resume and resume.done:
        return
    if not data.events:
        raise InputError("There are no symbols to learn from. Give at least one sequence that is not empty.")
    if len(data.symbols) > MOST_SYMBOLS:
        raise InputError(
            f"There are {len(data.symbols):,} different symbols, and the limit is {MOST_SYMBOLS:,}. "
            "Take numbers, times and names out of the events, so that the same event is always written the same."
        )
    limits.require(estimate_memory(data, config))
    stream, watch = _snapshots(data, config, threads), Stopwatch()
    while True:
        with watch:
            item = next(stream, None)
        if item is None:
            return
        if isinstance(item, Progress):
            yield item
        elif resume and item.step <= resume.step and not item.done:
            yield Progress("Catching up with the saved run", item.fraction)
        else:
            yield replace(item, seconds=watch.seconds)


def estimate_memory(data: Sequences, config: SequenceConfig) -> limits.Estimate:
    """The n-grams take the most for each event, and the search for each pair of a symbol and a state."""
    is_large = config.preset == ACCURATE or config.states != AUTO
    rows = len(data.symbols) * (4 if is_large else 2) * MOST_STATES
    needed = 80 * limits.MB + 250 * (data.events + 2 * len(data)) + 150 * rows
    return limits.Estimate(needed, "the number of sequences, or of different symbols")


def _snapshots(data: Sequences, config: SequenceConfig, threads: int) -> Stream[SequenceSnapshot]:
    random = np.random.default_rng(config.seed)
    yield Progress("Holding out some sequences", 0)
    split = HeldOutSplit.of(data, random)
    ngrams = []
    for baseline in baselines(split.training.distinct(), split.judging):
        ngrams.append(baseline)
        yield Progress("Counting n-grams to compare with", 0)
    training_glance, judging_glance = split.training.distinct(_GLANCE), split.judging.distinct(_GLANCE)
    curves: list[tuple[float, float]] = []

    def snapshot(moment: Moment) -> SequenceSnapshot:
        judging = judging_glance if moment.stage == DESCEND else split.judging
        curves.append((bits_per_symbol(moment.model, training_glance), bits_per_symbol(moment.model, judging)))
        return SequenceSnapshot(
            step=len(curves) - 1,
            fraction=moment.fraction,
            caption=moment.caption,
            config=config,
            seconds=0,
            stage=moment.stage,
            model=moment.model.with_false_alarms(config.false_alarms),
            sequences=len(data),
            events=data.events,
            held_out=split.held_out,
            bits_per_symbol=curves[-1][1],
            curves=np.array(curves),
            baselines=tuple(ngrams),
            sizes=moment.sizes,
        )

    choosing = Returning(_PRESETS[config.preset](split, config, random, threads))
    for item in choosing:
        yield item if isinstance(item, Progress) else snapshot(item)
    chosen = choosing.value
    before = mixture([member.model for member in chosen.members], chosen.weights)
    after = yield from _refitted(split, chosen, config, random, threads)
    alarms = _alarms(data, split, before, after, config.false_alarms, random)
    yield replace(snapshot(Moment(FINISHED, 1, "Finished", before, chosen.sizes)), model=replace(after, alarms=alarms))


def _refitted(
    split: HeldOutSplit, chosen: Chosen, config: SequenceConfig, random: np.random.Generator, threads: int
) -> Generator[Progress, None, SequenceModel]:
    """The chosen machines, fitted for the last time. Each gets one pass, and more if the work allows."""
    models = []
    for member in chosen.members:
        fitter = Fitter(chosen.last_fit, threads)
        note = "Fitting to all the sequences"
        fitted = yield from noting(fitter.settle(member.machine, 1, _REFIT_DISCOUNT), note, _NEARLY_DONE)
        if passes := min(int(_REFIT_WORK / len(chosen.members) / fitter.work), _REFIT_PASSES):
            fitted = yield from noting(fitter.settle(fitted.machine, passes, _REFIT_DISCOUNT), note, _NEARLY_DONE)
        machine = fitted.machine if config.states == AUTO else padded(fitted.machine, config.states, random)
        models.append(finished(machine, split.symbols, member.smoothing))
    return mixture(models, chosen.weights)


def _alarms(
    data: Sequences,
    split: HeldOutSplit,
    before: SequenceModel,
    after: SequenceModel,
    rate: float,
    random: np.random.Generator,
) -> Alarms:
    """A held-out sequence counts with the higher of its surprises before and after the machine saw it.

    Before shows what a new kind of sequence gets. After is what its exact repeats will get, and they may be many.
    """
    worst = np.maximum(*(model.score_pieces(split.judging).worst_bits for model in (before, after)))
    held_out = np.repeat(worst, split.judging.weights.astype(int))[: split.held_out]
    order = random.permutation(len(data))
    seen = data.take(order[: np.searchsorted(np.cumsum(data.lengths[order] + 1), _SEEN) + 1])
    return Alarms(np.sort(held_out), np.sort(after.score(seen).worst_bits), rate)
