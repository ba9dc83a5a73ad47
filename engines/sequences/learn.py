"""Training: sequences and a config go in, snapshots come out.

A preset chooses the machine without the held-out sequences, and they give its bits per symbol.
Only then are its probabilities fitted again, with the held-out sequences too, and its threshold is set.
"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.sequences.calibrating import calibrated
from engines.sequences.config import ACCURATE, MOST_STATES, READABLE, SequenceConfig
from engines.sequences.data import Sequences
from engines.sequences.finishing import finished, mixture
from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.em import Fitter
from engines.sequences.holding_out import HeldOutSplit, bits_per_symbol
from engines.sequences.model import SequenceModel
from engines.sequences.ngrams import baselines
from engines.sequences.presets import accurate, readable
from engines.sequences.presets.common import Chosen, Interim, noting, padded
from engines.sequences.snapshot import DESCEND, FINISHED, SequenceSnapshot
from engines.settings import AUTO
from engines.stream import Progress, Returning, Stopwatch, Stream

MOST_SYMBOLS = 20_000
_PRESETS = {READABLE: readable.choose, ACCURATE: accurate.choose}
_GLANCE = 8000  # codes of different sequences, behind a point of a curve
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

    def snapshot(interim: Interim) -> SequenceSnapshot:
        judging = judging_glance if interim.stage == DESCEND else split.judging
        curves.append((bits_per_symbol(interim.model, training_glance), bits_per_symbol(interim.model, judging)))
        return SequenceSnapshot(
            step=len(curves) - 1,
            fraction=interim.fraction,
            caption=interim.caption,
            config=config,
            seconds=0,
            stage=interim.stage,
            model=interim.model.with_false_alarms(config.false_alarms),
            sequences=len(data),
            events=data.events,
            held_out=split.held_out,
            bits_per_symbol=curves[-1][1],
            curves=np.array(curves),
            baselines=tuple(ngrams),
            sizes=interim.sizes,
        )

    choosing = Returning(_PRESETS[config.preset](split, config, random, threads))
    for item in choosing:
        yield item if isinstance(item, Progress) else snapshot(item)
    chosen = choosing.value

    def model_of(machines: list[EdgeCounts]) -> SequenceModel:
        pairs = zip(machines, chosen.members, strict=True)
        return mixture([finished(machine, split.symbols, each.smoothing) for machine, each in pairs], chosen.weights)

    before = mixture([member.model for member in chosen.members], chosen.weights)
    machines = yield from _refitted(chosen, config, random, threads)
    calibrating = calibrated(data, split, machines, model_of, random)
    alarms = yield from noting(calibrating, "Setting the threshold of alarms", _NEARLY_DONE)
    after = replace(model_of(machines), alarms=replace(alarms, rate=config.false_alarms))
    caption = f"The machine has {after.states} {'state' if after.states == 1 else 'states'}"
    yield replace(snapshot(Interim(FINISHED, 1, caption, before, chosen.sizes)), model=after)


def _refitted(
    chosen: Chosen, config: SequenceConfig, random: np.random.Generator, threads: int
) -> Generator[Progress, None, list[EdgeCounts]]:
    """The chosen machines, fitted for the last time. Each gets one pass, and more if the work allows."""
    machines = []
    for member in chosen.members:
        fitter = Fitter(chosen.last_fit, threads)
        note = "Fitting to all the sequences"
        fitted = yield from noting(fitter.settle(member.machine, 1, _REFIT_DISCOUNT), note, _NEARLY_DONE)
        if passes := min(int(_REFIT_WORK / len(chosen.members) / fitter.work), _REFIT_PASSES):
            fitted = yield from noting(fitter.settle(fitted.machine, passes, _REFIT_DISCOUNT), note, _NEARLY_DONE)
        machines.append(fitted.machine if config.states == AUTO else padded(fitted.machine, config.states, random))
    return machines
