"""The recipes for a transducer. `auto` descends, repairs and chooses, and `post` only descends."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, takewhile
from typing import NamedTuple

import numpy as np

from engines import limits
from engines.fsm.analysis.scoring import mismatches
from engines.fsm.config import FsmConfig
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.recipes.conclusion import Conclusion
from engines.fsm.rewriting.annealing import MOST_STATES, Repaired
from engines.fsm.rewriting.conclusion import MOST_NAMED, conclude, conclude_without_repair
from engines.fsm.rewriting.descent import Restarts, batches, slots_for
from engines.fsm.rewriting.description_length import BitPrices
from engines.fsm.rewriting.pairs import encode, symbols_of
from engines.fsm.rewriting.repair import Annealer, Work
from engines.fsm.rewriting.soft import SoftTransducer
from engines.fsm.rewriting.table import RewritingTable
from engines.fsm.snapshot import CHOOSE, DESCEND, REPAIR, FsmSnapshot, soft_of
from engines.runtime.parallel import CORES, thread_map
from engines.stream import Progress, Returning, Stopwatch, Stream

_SOFT_STATES = 8  # under `auto`, whose repair adds more if they pay
_RESTARTS, _LOGITS_AT_ONCE = 8, 200_000  # fewer restarts descend if their tables are large
_SAMPLE = 20_000  # symbols that descent and repair see, until the last polish
_SCORED_LIVE = 4000  # symbols, past which a frame in mid-descent is dear, and there are fewer
_MOST_FRAMES, _FEWEST_FRAMES = 100, 6
_STEPS_AT_ONCE = 5
_PER_LOGIT, _PER_SYMBOL, _PER_TRANSITION = 120, 1500, 500  # bytes


class Glimpse(NamedTuple):
    """A moment of the run: a machine, and in mid-descent the soft transducer that it was read from."""

    table: RewritingTable
    caption: str
    stage: str
    soft: SoftTransducer | None = None
    curves: np.ndarray | None = None


def _sample(traces: Traces, seed: int) -> list[Trace]:
    """The pairs in a random order, or as many as repair can go through quickly."""
    shuffled = [traces.pairs[at] for at in np.random.default_rng(seed).permutation(len(traces))]
    sizes = accumulate(max(map(len, pair)) + 1 for pair in shuffled)
    return shuffled[: sum(1 for _ in takewhile(lambda size: size <= _SAMPLE, sizes))]


def descend(
    traces: Traces, sample: list[Trace], config: FsmConfig, threads: int
) -> Generator[Glimpse | Progress, None, list[RewritingTable]]:
    """Restarts of gradient descent, of which the first is shown. Returns each one's likeliest machine."""
    states = min(config.states, _SOFT_STATES) if config.recipe == "auto" else config.states
    parts, slots = batches(traces, sample), slots_for(sample)
    logits = (parts[0].end + 2) * (states + 1) * (slots * (parts[0].copy + 2) + states)
    at_once = int(np.clip(_LOGITS_AT_ONCE // logits, 1, _RESTARTS))
    transitions = MOST_NAMED * min(config.states, MOST_STATES) * (len(traces.inputs) + 1)
    needed = _PER_LOGIT * logits * at_once + _PER_SYMBOL * traces.symbols + _PER_TRANSITION * transitions
    limits.check_memory(needed, "the number of states, or use fewer pairs or symbols")

    numbers = range(config.first_restart, config.first_restart + (config.restarts or at_once))
    frames = int(np.clip(_MOST_FRAMES * _SCORED_LIVE / (traces.symbols + 1), _FEWEST_FRAMES, _MOST_FRAMES))
    shown = {round(step) - 1 for step in np.geomspace(1, config.steps + 1, frames)}  # the alignment forms early
    per_thread = math.ceil(at_once / (threads or CORES))
    tables: list[RewritingTable] = []
    for first in range(0, len(numbers), at_once):
        wave = numbers[first : first + at_once]
        groups = [
            Restarts(parts, states, slots, config, wave[at : at + per_thread]) for at in range(0, len(wave), per_thread)
        ]
        while True:
            step = groups[0].step
            caption = f"step {step} of {config.steps}"
            if first == 0 and step in shown:
                soft = groups[0].soft()[0]
                yield Glimpse(RewritingTable.likeliest(soft), caption, DESCEND, soft, groups[0].curves[0, :step].copy())
            else:
                yield Progress(f"{first:,} of {len(numbers):,} restarts" if first else caption)
            if groups[0].done:
                break
            steps = min(_STEPS_AT_ONCE, *(later - step for later in shown if later > step))
            thread_map(partial(Restarts.advance, steps=steps), groups, threads)
        tables += [RewritingTable.likeliest(soft) for group in groups for soft in group.soft()]
    return tables


def _watched(
    work: Work, note: str, repair: Annealer | None = None
) -> Generator[Glimpse | Progress, None, list[Repaired]]:
    """With a `repair`, each machine that it finds better than the last is shown."""
    steps, shortest = Returning(work), math.inf
    for best in steps:
        if repair and repair.bits(best) < shortest - 1:
            shortest = repair.bits(best)
            yield Glimpse(best.table, "repairing", REPAIR)
        else:
            yield Progress(note)
    return steps.value


def _measured(tables: Sequence[RewritingTable], repair: Annealer) -> Generator[Progress, None, list[Repaired]]:
    found = []
    for table in tables:
        yield Progress("Scoring the machines")
        found.append(repair.measured(table))
    return found


def stages(traces: Traces, config: FsmConfig, threads: int) -> Generator[Glimpse | Progress, None, Conclusion]:
    """The whole recipe."""
    sample, symbols = _sample(traces, config.seed), len(symbols_of(traces.inputs, traces.outputs))

    def repair_on(pairs: Sequence[Trace], mistakes: str = config.mistakes) -> Annealer:
        prices, random = BitPrices.of(len(pairs), symbols, mistakes), np.random.default_rng(config.seed)
        return Annealer(encode(pairs, traces.inputs, traces.outputs), prices, config.states, threads, random)

    tables = yield from descend(traces, sample, config, threads)
    whole = repair_on(sample if len(sample) == len(traces) else traces.pairs)
    if config.recipe == "post":
        return conclude_without_repair((yield from _measured(tables, whole)), traces, config.first_restart)

    quick = repair_on(sample, "unknown" if config.mistakes == "none" else config.mistakes)
    restarts = yield from _watched(quick.each(tables), "Repairing the restarts", quick)
    found = yield from _watched(quick.in_rounds(restarts), "Looking for a shorter description")
    best = min(found, key=quick.bits)
    yield Glimpse(best.table, f"best of {len(restarts)} restarts, repaired", REPAIR)
    found += yield from _watched(quick.smaller(best), "Trying smaller machines")
    if best.errors and config.mistakes != "none":
        exact = repair_on(sample, "none")
        fitted = yield from _watched(exact.each([best.table] * 2), "Fitting every pair")
        found += fitted + (yield from _watched(quick.each([each.table for each in fitted]), "Fitting every pair"))
    if len(sample) < len(traces):
        sizes = {each.states: each for each in sorted(found, key=quick.bits, reverse=True)}
        found = yield from _measured([each.table for each in sizes.values()], whole)
        restarts = yield from _measured([each.table for each in restarts], whole)
    if whole.prices != quick.prices and min(found, key=whole.bits).errors:
        found += yield from _watched(whole.in_rounds([min(found, key=whole.bits)]), "Polishing on all the pairs")
    return conclude(found, restarts, whole, traces, config.first_restart)


def _snapshot(shown: Glimpse, traces: Traces, config: FsmConfig) -> FsmSnapshot:
    """Its states are numbered as the machine's are, with those that it never reaches last."""
    machine = shown.table.machine(traces)
    now = _of_machine(machine, sum(1 for _ in mismatches(machine, traces)), traces, config)
    if shown.soft is None or shown.curves is None:
        return replace(now, caption=shown.caption)
    order = list(dict.fromkeys([*shown.table.reached(), *range(len(shown.table.targets))]))
    T, W = shown.soft.T[:, order][:, :, order], shown.soft.W[:, order]
    R, s0 = np.zeros((*T.shape[:2], len(traces.outputs)), np.float32), np.eye(1, len(order), dtype=np.float32)[0]
    return replace(now, caption=shown.caption, soft=replace(now.soft, T=T, R=R, s0=s0), slots=W, curves=shown.curves)


def _of_machine(machine: Machine, errors: int, traces: Traces, config: FsmConfig) -> FsmSnapshot:
    return FsmSnapshot(
        config=config,
        step=0,
        fraction=0.0,
        caption="",
        seconds=0.0,
        inputs=traces.inputs,
        outputs=traces.outputs,
        soft=soft_of(machine, traces.inputs, traces.outputs),
        machine=machine,
        errors=errors,
        curves=np.zeros((0, 2), np.float32),
    )


def _compile() -> None:
    """Run each kernel once on a tiny pair, so that compiling them is not taken for training."""
    tiny = encode([Trace(("a",), ("a",))], ("a",), ("a",))
    Restarts([tiny], 1, 2, FsmConfig(), [0]).advance(1)
    Annealer(tiny, BitPrices.of(1, 1, "some"), 1, 1, np.random.default_rng(0)).measured(RewritingTable.copying(tiny))


def train(traces: Traces, config: FsmConfig, threads: int) -> Stream[FsmSnapshot]:
    """Runs the stages, times them, and turns what they show into numbered snapshots."""
    _compile()
    work, watch, is_auto = Returning(stages(traces, config, threads)), Stopwatch(), config.recipe == "auto"
    items: Iterator[Glimpse | Progress] = iter(work)
    frames, fraction, curves = 0, 0.0, np.zeros((0, 2), np.float32)
    while True:
        with watch:
            item = next(items, None)
        if item is None:
            break
        if isinstance(item, Progress):
            yield Progress(item.note, fraction)
            continue
        curves = curves if item.curves is None else item.curves
        if item.stage == DESCEND:
            fraction, passed = (0.5 if is_auto else 0.99) * len(curves) / config.steps, [DESCEND]
        else:
            fraction, passed = fraction + (1 - fraction) / 8, [DESCEND, REPAIR]
        now = _snapshot(item, traces, config)
        stages_passed = tuple(passed) if is_auto else ()
        yield replace(now, step=frames, fraction=fraction, seconds=watch.seconds, curves=curves, stages=stages_passed)
        frames += 1
    chosen, counts, candidates, close_call = work.value
    yield replace(
        _of_machine(*chosen, traces, config),
        step=frames,
        fraction=1.0,
        caption=f"best of {counts.runs} restarts" if counts.runs > 1 else f"step {config.steps} of {config.steps}",
        seconds=watch.seconds,
        curves=curves,
        tally=counts,
        candidates=candidates,
        close_call=close_call,
        stages=(DESCEND, REPAIR, CHOOSE) if is_auto else (),
    )
