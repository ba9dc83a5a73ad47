"""One small machine that a person can read.

Two large machines are merged down, a state at a time: one that descent found, and a deterministic one that remembers
the last few symbols. The better of the two stands for each size, and held-out sequences choose the size.
Where the size is given, a hidden Markov model competes too, and held-out sequences choose the machine.
"""

from dataclasses import replace

import numpy as np

from engines.sequences.config import SequenceConfig
from engines.sequences.finishing import Smoothing
from engines.sequences.fitting.em import Fitted, Fitter, Working
from engines.sequences.fitting.search import StateSearch
from engines.sequences.fitting.starts import context_machine, most_connected, random_machine
from engines.sequences.holding_out import HeldOutSplit, Judged
from engines.sequences.presets.common import Chosen, Interim, Showing, noting, watched_descent
from engines.sequences.snapshot import DESCEND, MERGE, SizeFit
from engines.settings import AUTO
from engines.stream import Progress

_READABLE, _LARGEST = 30, 48  # states
_WORTH_READING = 0.1  # the share of the bits that a machine must save, to have more states than are readable
_SEARCHED = 60_000  # codes of different sequences. The chosen machine is then fitted to all
_CONTEXTS = 600  # so many that a rare branch has states of its own to start with
_HIDDEN_STEPS = 200  # of stepwise EM
_TRIFLE = 0.002  # bits per symbol
_SLACK = 0.05  # the share of the bits that is given up for sharper alarms
_PRICE = 1.0  # of an edge, in log-likelihood
_GUESS = 0.0005  # the share of the log-likelihood that an edge must gain, if it makes a symbol's target a guess
_DESCENT, _IMPROVING, _MERGING = 0.5, 0.6, 0.7  # the share of the run that is over after each


def choose(split: HeldOutSplit, config: SequenceConfig, random: np.random.Generator, threads: int) -> Showing[Chosen]:
    pieces = split.training.distinct(_SEARCHED)
    fixed = None if config.states == AUTO else config.states
    largest = fixed or _LARGEST
    spare = min(fixed or _READABLE + 2, len(pieces.codes))
    start = random_machine(pieces, spare, random)
    machine = yield from watched_descent(start, pieces, split.symbols, config.steps, _DESCENT)

    def held_out_fit(fitted: Fitted) -> float:
        return -split.per_symbol(split.judged(fitted.machine, Smoothing()).bits)

    search = StateSearch(Fitter(pieces, threads), random, _PRICE, most=spare + max(spare // 2, 2), size=fixed)
    descended = yield from noting(search.settle(machine), "Settling the machine", _DESCENT)
    tried = [descended]
    if fixed and split.held_out:
        hidden = yield from noting(_hidden_markov(search, spare), "Fitting a hidden Markov model", _DESCENT)
        tried.append(hidden)
        model = split.judged(max(tried, key=held_out_fit).machine, Smoothing()).model
        yield Interim(DESCEND, _DESCENT, "Settling the machine", model)
    yield from noting(search.rounds(machine, 2), "Splitting and merging states", _DESCENT)
    remembering = yield from noting(
        search.settle(context_machine(pieces, max(_CONTEXTS, spare))), "Counting", _IMPROVING
    )
    large = [(search.best, True), (remembering, False)]
    if (few := most_connected(pieces.symbols)) < spare:  # Neither of those could learn where the rarer symbols lead.
        large.append(((yield from noting(_hidden_markov(search, few), "Sorting the symbols", _IMPROVING)), True))
    for fitted, pasts in large:
        tried += yield from noting(
            _merged_down(search, fitted, largest, fixed or 1, pasts), "Trying each size", _IMPROVING
        )

    tried = [each for each in tried if each.machine.states <= largest]
    tried.sort(key=held_out_fit if fixed and split.held_out else _worth)
    by_size = {each.machine.states: each for each in tried}
    sizes = sorted(by_size)
    smoothing = split.smoothing_for(by_size[sizes[-1]].machine, _SLACK)
    judged = {}
    for size in sizes:
        judged[size] = split.judged(by_size[size].machine, smoothing)
        yield Progress("Judging each size", _MERGING)
    if fixed:
        chosen = tried[-1].machine.states if split.held_out else sizes[-1]
    elif split.held_out:
        chosen = _size_by_held_out(split, by_size, judged, pieces.steps)
    else:
        chosen = max((size for size in sizes if size <= _READABLE), key=lambda size: _worth(by_size[size]))
    sizes = [size for size in sizes if size <= _READABLE or chosen > _READABLE]

    training = {size: -by_size[size].likelihood / np.log(2) / pieces.steps for size in sizes}
    chart = tuple(SizeFit(size, float(training[size]), split.per_symbol(judged[size].bits)) for size in sizes)
    shown = [size for size in reversed(sizes) if size >= chosen]
    for done, size in enumerate(shown):
        fraction = _MERGING + (1 - _MERGING) * done / len(shown)
        yield Interim(MERGE, fraction, f"Merging states that are alike: {size} left", judged[size].model, chart)
    # A sequence that the machine cannot follow would add edges wherever it got lost, and those would hide real faults.
    followed = split.explained_by(judged[chosen].machine)
    return Chosen([judged[chosen]], np.ones(1), chart, followed if len(followed) else pieces)


def _size_by_held_out(split: HeldOutSplit, by_size: dict[int, Fitted], judged: dict[int, Judged], steps: float) -> int:
    """A readable size, unless a larger one is far better. Too few states lump rare branches in with busy ones."""

    def best_up_to(most: int) -> int:
        # Among many sizes, one is bound to be lucky. So its edges must also pay for themselves, at the price of BIC.
        paying = max((size for size in judged if size <= most), key=lambda size: by_size[size].merit(np.log(steps) / 2))
        return smallest_as_good(split, {size: each for size, each in judged.items() if size <= paying})

    small, large = best_up_to(_READABLE), best_up_to(_LARGEST)
    enough = (1 - _WORTH_READING) * split.per_symbol(judged[small].bits)
    return large if split.per_symbol(judged[large].bits) < enough else small


def smallest_as_good(split: HeldOutSplit, judged: dict[int, Judged]) -> int:
    """The smallest size that is within one standard error of the best on the held-out sequences, or a trifle."""
    best = min(judged.values(), key=lambda each: split.per_symbol(each.bits))
    losses = {size: each.bits - best.bits for size, each in judged.items()}
    return min(
        size for size, loss in losses.items() if split.per_symbol(loss) <= max(split.standard_error(loss), _TRIFLE)
    )


def _worth(fitted: Fitted) -> float:
    return fitted.merit(_PRICE) - fitted.machine.guesses * (_PRICE - _GUESS * fitted.likelihood)


def _hidden_markov(search: StateSearch, states: int) -> Working[Fitted]:
    """It has far fewer numbers to learn, so it predicts better wherever the data is of its kind."""
    own = replace(search, size=states)
    yield from own.rounds(random_machine(search.fitter.pieces, states, search.random, tied=True), 0, _HIDDEN_STEPS)
    return own.best


def _merged_down(search: StateSearch, fitted: Fitted, largest: int, least: int, pasts: bool) -> Working[list[Fitted]]:
    """The machine at smaller and smaller sizes. From `largest` down, it loses one state at a time."""
    path = [fitted]
    while (states := path[-1].machine.states) > least:
        path.append((yield from search.smaller(path[-1], max((states - largest) // 6, 1), pasts)))
    return path
