"""The `merging` recipe: classic state merging, as a rival to set beside descent."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.fsm import memory
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.merge_replay import Recorded, Replay
from engines.fsm.discrete.state_merging import decide, merged_machine, prefix_tree
from engines.fsm.discrete.tape import Tape, TransitionTable, by_majority, encode, traversed
from engines.fsm.model.machine import Machine
from engines.fsm.model.merge_step import MergeStep
from engines.fsm.model.soft import SoftMachine
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import Found, FsmSnapshot, RestartCounts
from engines.stream import Progress, Returning, Stopwatch, Stream

MOST_MOVES_SHOWN, FEWEST_MOVES_SHOWN = 100, 2
_FRAME_WORK = 50_000  # for all of a run's frames, in transitions named: less than a tenth of a second
_COMPILED = 200  # symbols that a kernel walks, or probabilities that NumPy clears, while Python names a transition


def _decided(
    tape: Tape, most_states: int
) -> Generator[Progress, None, tuple[list[Recorded], TransitionTable, list[int]]]:
    """Every decision; the machine; and the state of the prefix tree that each of its states was."""
    tree, decisions = prefix_tree(tape), []
    work = Returning(decide(tree, most_states))
    for decision in work:
        decisions.append(Recorded.of(decision))
        yield Progress("Merging states")
    if work.value is None:
        raise InputError(f"State merging needs more than {most_states} states for these examples. Try the auto recipe.")
    table, states = merged_machine(tree, work.value, tape)
    return decisions, table, states.tolist()


def _moves_to_show(moves: int, table: TransitionTable, tape: Tape) -> set[int]:
    """All of them, counted from 1, or as many as are cheap to show, evenly spread.

    A frame names a machine, fills its soft tables, and walks the tape.
    """
    work = table.targets.size + (table.targets.size * len(table.targets) + len(tape.x)) / _COMPILED
    affordable = int(np.clip(_FRAME_WORK / work, FEWEST_MOVES_SHOWN, MOST_MOVES_SHOWN))
    return set(np.linspace(1, moves, min(moves, affordable)).round().astype(int).tolist())


def train(traces: Traces, config: FsmConfig, resume: FsmSnapshot | None, is_watched: bool) -> Stream[FsmSnapshot]:
    """A snapshot of the prefix tree, one before each move, and one of the machine. A large run shows only some moves.

    Unless it `is_watched`, there is only the last. Where examples contradict each other, the commonest output counts.
    """
    tape = encode(traces)
    limits.require(memory.estimate(tape, config, merged=len(tape.x)))
    agreed = by_majority(tape)
    with (watch := Stopwatch()):
        decisions, table, states = yield from _decided(agreed, config.states)
    table, _ = traversed(table.targets, table.outputs, 0, tape)
    limits.require(memory.estimate(tape, config, len(tape.x), shown=len(table.targets), transitions=table.targets.size))

    moves, replay = len(decisions), Replay(traces, agreed, states)
    shown = _moves_to_show(moves, table, tape)
    whole = MergeStep(moves, len(shown), first_states=replay.states, states=len(states))

    def snapshot(step: int, caption: str, machine: Machine, errors: int, merging: MergeStep) -> FsmSnapshot:
        return FsmSnapshot(
            config=config,
            step=step,
            fraction=step / (moves + 1),
            caption=caption,
            seconds=watch.seconds,
            inputs=traces.inputs,
            outputs=traces.outputs,
            soft=SoftMachine.from_machine(machine, traces.inputs, traces.outputs),
            machine=machine,
            errors=errors,
            curves=np.zeros((0, 2), np.float32),
            merging=merging,
        )

    if is_watched and not resume:
        first = whole._replace(states=replay.states, part=replay.part())
        yield snapshot(0, "the tree of all examples", *replay.machine(tape), first)
    for step, decision in enumerate(decisions if is_watched else (), start=1):
        if step in shown and not (resume and step <= resume.step):
            now = whole._replace(states=replay.states, part=replay.part(decision), move=replay.move(decision))
            yield snapshot(step, f"step {step:,} of {moves:,}", *replay.machine(tape), now)
        replay.make(decision)
    machine = table.machine(traces)
    tally = RestartCounts().adding([len(machine.states)], [Found(machine, 1, 0)])
    yield replace(snapshot(moves + 1, "all merges made", machine, table.errors, whole), tally=tally)
