"""Training on from a drawn machine, with only the stages that can honour its locks.

Descent starts from the drawing, softened. The `auto` recipe then repairs the best restarts, and tries more
states while that pays. Merging and exhaustive search take no part, since they do not keep states apart.
"""

import math
from collections.abc import Generator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from engines.errors import InputError
from engines.fsm.config import MOST_SOFT_STATES, FsmConfig
from engines.fsm.discrete.mending import Mender
from engines.fsm.discrete.repair import with_reset
from engines.fsm.discrete.start import NamedMachine, Start, Tables, check_suits
from engines.fsm.discrete.tape import Tape, batches, encode
from engines.fsm.gradient.block import Block, Problem
from engines.fsm.model.sketch import Sketch, parse_sketch
from engines.fsm.model.soft import SoftMachine
from engines.fsm.model.traces import Traces
from engines.fsm.recipes import auto
from engines.fsm.recipes.plain_descent import MOST_FRAMES
from engines.fsm.snapshot import DOES_NOT_FIT, Candidate, Found, FsmSnapshot, RestartCounts
from engines.stream import Progress, Returning, Stopwatch, Stream

_SOFT_STATES = (8, 16, 32, MOST_SOFT_STATES)
# Restarts take these in turn: how many states they may add, and how far ahead the drawn choices begin.
_VARIANTS = tuple(product((MOST_SOFT_STATES, 0, 1, 3), (4.0, 2.0, 1.0, 0.5)))
_BATCH, _LONGEST_SEEN, _SAMPLE = 500, 2000, 20_000  # symbols: in a step, of one trace, and for comparing restarts
_FINALISTS = 6
_STEPS_PER_FRAME = 10


class RestartOutcome(NamedTuple):
    """What one restart came to."""

    named: NamedMachine
    bits: float
    added_states: int


def _sizes(sketch: Sketch, config: FsmConfig) -> list[int]:
    """The soft states of each round."""
    drawn = len(sketch.machine.states)
    if drawn > config.states:
        raise InputError(f"The start machine has {drawn} states, but States is {config.states}. Raise it.")
    if config.recipe == "post":
        return [config.states]
    return sorted({min(size, config.states) for size in _SOFT_STATES if size >= drawn})


def _decoded(block: Block, restart: int) -> Tables:
    T, R, _ = block.logits()
    return Tables(*(np.array(table[restart].argmax(-1).T, np.int32, order="C") for table in (T, R)))


def _snapshot(start: Start, tape: Tape, block: Block) -> FsmSnapshot:
    """The block's first restart, which is the most faithful to the drawing."""
    traces, named = start.traces, start.named(_decoded(block, 0), tape)
    soft = SoftMachine.from_logits(*(table[0] for table in block.logits())).reordered(np.array(named.order))
    return FsmSnapshot(
        config=block.problem.config,
        step=0,
        fraction=0.0,
        caption=f"from your machine, step {block.step} of {len(block.curves)}",
        seconds=0.0,
        inputs=traces.inputs,
        outputs=traces.outputs,
        soft=soft.with_outputs_in_states() if traces.kind.outputs_on_states else soft,
        machine=named.machine,
        errors=named.errors,
        curves=block.curves[: block.step, :, 0].copy(),
    )


def descend(start: Start, tape: Tape, config: FsmConfig) -> Generator[FsmSnapshot | Progress, None, list[Tables]]:
    """One round of restarts from the softened drawing. Returns each one's hard machine."""
    is_plain, states = config.recipe == "post", len(start.locked)
    yield auto.Compiling(f"Compiling for {states} states")
    tapes = [tape] if is_plain else batches(tape.earliest(_LONGEST_SEEN), _BATCH, config.seed)
    problem = Problem(tape, tapes, states, config)
    wanted, sample = config.restarts or max(problem.per_block, len(_VARIANTS)), tape.part(slice(_SAMPLE))
    decoded: list[Tables] = []
    while len(decoded) < wanted:
        block = Block(problem, config.first_restart + len(decoded) // problem.per_block)
        for restart in range(problem.per_block):
            spare_states, head_start = _VARIANTS[(len(decoded) + restart) % len(_VARIANTS)]
            start.soften(block.starting_logits(restart), head_start, spare_states, config.lazy_bias)
        while True:
            yield Progress(f"{len(decoded):,} of {wanted:,} restarts") if decoded else _snapshot(start, sample, block)
            if block.done:
                break
            block.advance(math.ceil(config.steps / MOST_FRAMES) if is_plain and not decoded else _STEPS_PER_FRAME)
        decoded += [_decoded(block, restart) for restart in range(problem.per_block)]
    return decoded[:wanted]


def repair(restarts: list[Tables], mender: Mender) -> Generator[Progress, None, list[Tables]]:
    """Hill-climb the drawing itself, and the best few restarts."""
    quick = replace(mender, tape=mender.tape.part(slice(_SAMPLE)))
    ranked = sorted(restarts, key=quick.bits)
    as_drawn = with_reset(mender.start.drawn.targets)[:, :-1]
    repaired = []
    for targets in (as_drawn, *(tables.targets for tables in ranked[:_FINALISTS])):
        climbed = yield from quick.hill_climb(targets)
        repaired.append(mender.with_outputs(climbed.targets)[0])
    return repaired + ranked[_FINALISTS:]


def outcome(tables: Tables, mender: Mender) -> RestartOutcome:
    """A restart's machine, named and priced on all the data."""
    named = mender.start.named(tables, mender.tape)
    added = set(named.machine.states) - set(mender.start.sketch.machine.states)
    return RestartOutcome(named, mender.bits(tables), len(added))


def best_first(outcomes: list[RestartOutcome]) -> list[RestartOutcome]:
    """The shortest description says how many symbols are wrong. Then the fewest added states win."""
    allowed = min(outcomes, key=lambda each: each.bits).named.errors
    return sorted(outcomes, key=lambda each: (each.named.errors > allowed, each.added_states, each.bits))


def stages(traces: Traces, config: FsmConfig) -> Generator[FsmSnapshot | Progress, None, list[RestartOutcome]]:
    """Rounds with ever more soft states, until the best machine fits or stops getting better. Best first."""
    sketch, tape = parse_sketch(config.start), encode(traces)
    check_suits(sketch, traces)
    outcomes: list[RestartOutcome] = []
    for states in _sizes(sketch, config):
        start = Start.of(sketch, traces, tape, states)
        mender = Mender(start, tape, config.mistakes if config.recipe == "auto" else "none")
        restarts = yield from descend(start, tape, config)
        if config.recipe == "auto":
            restarts = yield from repair(restarts, mender)
        fewest_before = outcomes[0].named.errors if outcomes else math.inf
        outcomes = best_first(outcomes + [outcome(tables, mender) for tables in restarts])
        if not 0 < outcomes[0].named.errors < fewest_before:
            break
    return outcomes


def count_restarts(outcomes: list[RestartOutcome]) -> RestartCounts:
    """A restart fits if it gets no more wrong than the first, which is the chosen one."""
    chosen, *_ = results = [each.named for each in outcomes]
    sizes = [len(each.machine.states) if each.errors <= chosen.errors else DOES_NOT_FIT for each in results]
    alike = sum(each.machine == chosen.machine for each in results)
    return RestartCounts().adding(sizes, [Found(chosen.machine, alike, 0)])


def _snapshots(traces: Traces, config: FsmConfig) -> Stream[FsmSnapshot]:
    work, watch, frames = Returning(stages(traces, config)), Stopwatch(), 0
    for item in auto.timed(iter(work), watch):
        if isinstance(item, FsmSnapshot):
            now = item = replace(item, step=frames, fraction=frames / (frames + 40), seconds=watch.seconds)
            frames += 1
        yield item
    chosen = work.value[0].named
    yield replace(
        now.showing(Candidate(chosen.machine, chosen.errors)),
        step=frames,
        fraction=1.0,
        caption="trained on from your machine",
        seconds=watch.seconds,
        tally=count_restarts(work.value),
    )


def train(traces: Traces, config: FsmConfig, resume: FsmSnapshot | None, threads: int) -> Stream[FsmSnapshot]:
    """Train on from `config.start`, on one thread."""
    return auto.replayed(_snapshots(traces, config), resume)
