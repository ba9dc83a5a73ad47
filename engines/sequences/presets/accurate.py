"""The best predictions: an average of the machines that two lines of search find.

One line starts as a probabilistic automaton, and the other as a hidden Markov model. They first search a sample.
A line that then adds little on the held-out sequences takes over the other's machine, and both go on with more data.
"""

import numpy as np

from engines.runtime.parallel import thread_map
from engines.sequences.config import MOST_STATES, SequenceConfig
from engines.sequences.finishing import Smoothing, finished
from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.em import Expectation, Fitted, Fitter, Working, laid_out, maximised
from engines.sequences.fitting.pieces import Pieces
from engines.sequences.fitting.search import StateSearch
from engines.sequences.fitting.starts import random_machine
from engines.sequences.holding_out import HeldOutSplit, Judged
from engines.sequences.presets.common import Chosen, Interim, Showing, watched_descent
from engines.sequences.snapshot import AVERAGE, SizeFit
from engines.settings import AUTO
from engines.stream import Progress

_FIRST_STATES, _FIRST_STEPS = 64, 200
_SAMPLE = 150_000  # codes of different sequences
_PRICES = (3.0, 2.0)  # of an edge, in log-likelihood, for each line
_WORK = (4e9, 6e9)  # that each line may do on the sample, and then on more. A core does about 5e8 a second
_ROUNDS = (4, 8)
_FEWEST_PASSES = 12  # of EM, that the work must allow for. A line has no result before its eighth
_SLICE = 1e8  # of work, between two notes of progress
_LITTLE = 0.25  # a weight in the average
_MOST_MEMBERS = 8
_BEGUN, _SAMPLED, _SEARCHED = 0.05, 0.4, 0.95  # the share of the run that is over after each


def choose(split: HeldOutSplit, config: SequenceConfig, random: np.random.Generator, threads: int) -> Showing[Chosen]:
    sample = split.training.distinct(_SAMPLE)
    fixed = None if config.states == AUTO else config.states
    states = min(fixed + fixed // 2 if fixed else _FIRST_STATES, len(sample.codes))
    most = min(2 * states, max(MOST_STATES, states))
    start = random_machine(sample, states, random)
    descended = yield from watched_descent(start, sample, split.symbols, max(config.steps // 5, 1), _BEGUN)

    lines = [StateSearch(Fitter(sample), each, _PRICES[0], most, fixed) for each in random.spawn(2)]
    starts = [descended, random_machine(sample, states, random, tied=True)]
    searches = [line.rounds(start, _ROUNDS[0], _FIRST_STEPS) for line, start in zip(lines, starts, strict=True)]
    yield from _side_by_side(split, lines, searches, _WORK[0], (_BEGUN, _SAMPLED), threads)

    starts = [line.best.machine for line in lines]
    weights = mixing_weights(split, [split.judged(start, Smoothing()) for start in starts])
    starts = [starts[index if weight > _LITTLE else weights.argmax()] for index, weight in enumerate(weights)]
    pieces = split.training.distinct(max(affordable_codes(starts, sample), _SAMPLE))
    lines = [
        StateSearch(Fitter(pieces), line.random, price, most, fixed) for line, price in zip(lines, _PRICES, strict=True)
    ]
    searches = [line.rounds(start, _ROUNDS[1]) for line, start in zip(lines, starts, strict=True)]
    yield from _side_by_side(split, lines, searches, _WORK[1], (_SAMPLED, _SEARCHED), threads)

    found = [fitted for line in lines for fitted in line.found if fitted.machine.states <= (fixed or most)]
    smoothing = split.smoothing_for(lines[0].best.machine)
    judged = []
    for fitted in found:
        judged.append(split.judged(fitted.machine, smoothing))
        yield Progress("Weighing the machines", _SEARCHED)
    kept = np.argsort(-mixing_weights(split, judged), kind="stable")[: 1 if fixed else _MOST_MEMBERS]
    members = [judged[index] for index in kept]
    return Chosen(members, mixing_weights(split, members), _chart(split, found, judged, pieces.steps), split.everything)


def affordable_codes(machines: list[EdgeCounts], sample: Pieces) -> float:
    """How much data the second search can take on, if a code costs as much as it does for these machines."""
    work = max(Expectation(each)(sample, maximised(each, each.counts, 0))[2] for each in map(laid_out, machines))
    return len(sample.codes) * _WORK[1] / _FEWEST_PASSES / work


def mixing_weights(split: HeldOutSplit, members: list[Judged]) -> np.ndarray:
    """The weights under which the average best predicts the held-out pieces, by EM. Each gets one piece more."""
    bits = np.array([member.bits for member in members])
    chances = np.exp2(bits.min(0) - bits)
    weights = np.ones(len(members))
    for _ in range(200):
        shares = weights[:, None] * chances
        weights = (shares / shares.sum(0) * split.judging.weights).sum(1) + 1
    return weights / weights.sum()


def _side_by_side(
    split: HeldOutSplit,
    lines: list[StateSearch],
    searches: list[Working[None]],
    work: float,
    shares: tuple[float, float],
    threads: int,
) -> Showing[None]:
    """Run each search until it ends, or has done this much work and has a machine of the size that is asked for."""

    def advance(index: int) -> bool:
        """Do a slice of one search, and say whether it has more to do."""
        line = lines[index]
        has_result = line.found and (line.size is None or line.best.machine.states <= line.size)
        if line.fitter.work >= work and has_result:
            return False
        return any(line.fitter.work >= until for _ in searches[index])

    until, shown = _SLICE, None
    while any(thread_map(advance, range(len(lines)), threads)):
        fraction = float(np.interp(until, (0, work), shares))
        until += _SLICE
        best = max((line.best for line in lines if line.found), key=lambda each: each.merit(_PRICES[0]), default=None)
        if best is shown or best is None:
            yield Progress("Splitting and merging states", fraction)
        else:
            shown = best
            model = finished(best.machine, split.symbols, Smoothing())
            yield Interim(
                AVERAGE, fraction, f"Searching for machines to average: the best has {model.states} states", model
            )


def _chart(split: HeldOutSplit, found: list[Fitted], judged: list[Judged], steps: float) -> tuple[SizeFit, ...]:
    """The best machine of each size that was found."""
    points = [
        SizeFit(fitted.machine.states, float(-fitted.likelihood / np.log(2) / steps), split.per_symbol(each.bits))
        for fitted, each in zip(found, judged, strict=True)
    ]
    by_size = {point.states: point for point in sorted(points, key=lambda point: -point.held_out)}
    return tuple(sorted(by_size.values()))
