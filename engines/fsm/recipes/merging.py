"""The `merging` recipe: classic state merging, as a rival to set beside descent."""

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.fsm import memory
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.state_merging import merge_states
from engines.fsm.discrete.tape import by_majority, encode, traversed
from engines.fsm.model.soft import SoftMachine
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import Found, FsmSnapshot, RestartCounts
from engines.stream import Progress, Returning, Stopwatch, Stream


def train(traces: Traces, config: FsmConfig, resume: FsmSnapshot | None, threads: int) -> Stream[FsmSnapshot]:
    """One snapshot, at the end. Where examples contradict each other, the commonest output counts."""
    tape = encode(traces)
    limits.require(memory.estimate(tape, config, merged=len(tape.x)))
    work, watch = Returning(merge_states(by_majority(tape), config.states)), Stopwatch()
    with watch:
        for _ in work:
            yield Progress("Merging states")
    if work.value is None:
        raise InputError(
            f"State merging needs more than {config.states} states for these examples. Try the auto recipe."
        )
    table, _ = traversed(work.value.targets, work.value.outputs, 0, tape)
    limits.require(memory.estimate(tape, config, len(tape.x), shown=len(table.targets), transitions=table.targets.size))
    machine = table.machine(traces)
    yield FsmSnapshot(
        config=config,
        step=1,
        fraction=1.0,
        caption="all merges made",
        seconds=watch.seconds,
        inputs=traces.inputs,
        outputs=traces.outputs,
        soft=SoftMachine.from_machine(machine, traces.inputs, traces.outputs),
        machine=machine,
        errors=table.errors,
        curves=np.zeros((0, 2), np.float32),
        tally=RestartCounts().adding([len(machine.states)], [Found(machine, 1, 0)]),
    )
