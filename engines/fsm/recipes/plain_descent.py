"""The post's recipe: Adam on squared error plus entropy, then argmax."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from engines import limits
from engines.fsm import memory
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.start import NO_START, Start
from engines.fsm.discrete.tape import Tape, decode, decode_each, encode
from engines.fsm.gradient.block import Block, CompiledProblem
from engines.fsm.gradient.padding import PaddedSizes
from engines.fsm.model.soft import SoftMachine
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import DOES_NOT_FIT, Found, FsmSnapshot, RestartCounts
from engines.runtime.parallel import CORES, thread_map
from engines.stream import Progress, Stopwatch, Stream

MOST_FRAMES = 1000


def train(traces: Traces, config: FsmConfig, resume: FsmSnapshot | None, threads: int) -> Stream[FsmSnapshot]:
    tape = encode(traces)
    limits.require(memory.estimate(tape, config, descent=PaddedSizes.of([tape], config.states)))
    problem = CompiledProblem([tape], config.states, config)
    if config.restarts == 1:
        yield from _one_restart(traces, tape, problem, resume)
    else:
        yield from _many_restarts(traces, tape, problem, resume, threads)


def restart_snapshot(traces: Traces, tape: Tape, block: Block, restart: int, start: Start = NO_START) -> FsmSnapshot:
    """One restart of a block as it stands."""
    config, logits = block.problem.config, [table[restart] for table in block.logits()]
    table, soft_states = start.completed(*decode(logits, tape, often=False))
    names = start.names_in(table)
    used = soft_states[list(names)].tolist()
    idle = [state for state in range(block.problem.states) if state not in used]
    soft = SoftMachine.from_logits(*logits).reordered(np.array(used + idle))
    return FsmSnapshot(
        config=config,
        step=block.step,
        fraction=block.step / config.steps,
        caption=f"step {block.step} of {config.steps}",
        seconds=0.0,
        inputs=traces.inputs,
        outputs=traces.outputs,
        soft=soft.with_outputs_in_states() if traces.kind.outputs_on_states else soft,
        machine=table.machine(traces, names),
        errors=table.errors,
        curves=block.curves[: block.step, :, restart].copy(),
    )


def _counted(
    tally: RestartCounts, traces: Traces, tape: Tape, block: Block, restarts: range
) -> tuple[RestartCounts, int]:
    """`tally` with these restarts added, and the restart with the fewest errors and then states."""
    logits = [table[restarts.start : restarts.stop] for table in block.logits()]
    tables = dict(zip(restarts, decode_each(logits, tape), strict=True))
    best = min(restarts, key=lambda restart: (tables[restart].errors, len(tables[restart].targets)))
    alike: dict[bytes, list[int]] = {}
    for restart, table in tables.items():
        if not table.errors and len(table.targets) == len(tables[best].targets):
            alike.setdefault(table.key, []).append(restart)
    first = block.number * block.problem.per_block
    found = [Found(tables[same[0]].machine(traces), len(same), first + same[0]) for same in alike.values()]
    sizes = [DOES_NOT_FIT if table.errors else len(table.targets) for table in tables.values()]
    return tally.adding(sizes, found), best


def _one_restart(
    traces: Traces, tape: Tape, problem: CompiledProblem, resume: FsmSnapshot | None
) -> Iterator[FsmSnapshot]:
    """A snapshot per step. The restart runs in its block, so it equals its twin among many restarts."""
    number, restart = divmod(problem.config.first_restart, problem.per_block)
    block, watch = Block(problem, number), Stopwatch(resume.seconds if resume else 0)

    def look() -> FsmSnapshot:
        tally = (
            _counted(RestartCounts(), traces, tape, block, range(restart, restart + 1))[0]
            if block.done
            else RestartCounts()
        )
        shown = restart_snapshot(traces, tape, block, restart)
        return replace(shown, seconds=watch.seconds, tally=tally, optimiser=block.flat_state(restart))

    if resume and resume.optimiser is not None:
        block.restore(restart, resume.optimiser, resume.curves)
    else:
        yield look()
    while not block.done:
        with watch:
            block.advance(math.ceil(problem.config.steps / MOST_FRAMES))
        yield look()


def _many_restarts(
    traces: Traces, tape: Tape, problem: CompiledProblem, resume: FsmSnapshot | None, threads: int
) -> Stream[FsmSnapshot]:
    """A snapshot per finished block, showing the best machine so far."""
    config, width, sizes = problem.config, problem.per_block, PaddedSizes.of([tape], problem.states)
    total, best = config.restarts or width, resume
    tally, watch = (resume.tally, Stopwatch(resume.seconds)) if resume else (RestartCounts(), Stopwatch())
    begin, end = config.first_restart + tally.runs, config.first_restart + total
    decode([table[0] for table in Block(problem, 0).logits()], tape)  # compiles
    numbers = iter(range(begin // width, math.ceil(end / width)))
    while wave := [Block(problem, number) for number in islice(numbers, threads or CORES)]:
        while not wave[0].done:
            yield Progress(f"{tally.runs:,} of {total:,} restarts", tally.runs / total)
            with watch:
                thread_map(Block.advance, wave, threads)
        for block in wave:
            kept = len(tally.smallest) * len(best.machine.states) if best else 0  # states; all have the best's size
            transitions = kept * tape.inputs + width * min(config.states * tape.inputs, len(tape.x))
            limits.require(memory.estimate(tape, config, descent=sizes, shown=config.states, transitions=transitions))
            restarts = range(max(begin - block.number * width, 0), min(end - block.number * width, width))
            with watch:
                tally, restart = _counted(tally, traces, tape, block, restarts)
            leader = restart_snapshot(traces, tape, block, restart)
            best = min(best or leader, leader, key=lambda shown: (shown.errors, len(shown.machine.states)))
            if tally.smallest and tally.smallest[0].machine != best.machine:
                machine = tally.smallest[0].machine
                soft = SoftMachine.from_machine(machine, traces.inputs, traces.outputs)
                best = replace(best, machine=machine, soft=soft, curves=np.zeros((0, 2), np.float32))
            yield replace(
                best,
                step=tally.runs,
                fraction=tally.runs / total,
                caption=f"{tally.runs:,} of {total:,} restarts",
                seconds=watch.seconds,
                tally=tally,
            )
