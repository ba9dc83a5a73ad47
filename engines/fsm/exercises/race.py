"""The learner does an exercise by the student's rules: the same examples, and a counterexample for each wrong check."""

import random
from collections.abc import Generator
from dataclasses import dataclass

from engines.fsm.config import FsmConfig
from engines.fsm.exercises.exercise import Exercise
from engines.fsm.exercises.questions import MOST_QUESTIONS
from engines.fsm.learn import train
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.stream import Frame, Progress, Stream
from engines.wording import counted

_STEPS, _RESTARTS = 100, 8  # of descent in one round: repair does the rest, and a bad round is followed by another
_MOST_STATES = 64


@dataclass(frozen=True, eq=False, kw_only=True)
class Guess(Frame):
    """`questions` counts the counterexamples that came before it."""

    machine: Machine
    questions: int
    is_right: bool


def race(exercise: Exercise) -> Stream[Guess]:
    """A frame for each guess, until one is right or the questions run out."""
    asked: list[Symbols] = []
    for number in range(1, MOST_QUESTIONS + 2):
        snapshot = yield from _learn_guess(exercise.answered(asked), number)
        counterexample = exercise.counterexample(snapshot.machine)
        is_last = counterexample is None or len(asked) == MOST_QUESTIONS
        yield Guess(
            step=number,
            fraction=1.0 if is_last else number / (number + 4),
            caption=f"guess {number}",
            machine=snapshot.machine,
            questions=len(asked),
            is_right=counterexample is None,
        )
        if counterexample is None:
            return
        asked.append(counterexample)


def _learn_guess(traces: Traces, number: int) -> Generator[Progress, None, FsmSnapshot]:
    """The examples have no mistakes. Each round starts from other noise, so that bad luck does not repeat."""
    seed = random.Random(f"0 {number}").getrandbits(31)
    settings = FsmConfig(mistakes="none", states=_MOST_STATES, steps=_STEPS, restarts=_RESTARTS, seed=seed)
    for item in train(traces, settings, threads=1):
        if isinstance(item, FsmSnapshot):
            snapshot = item
        yield Progress(f"Making guess {number} from {counted(len(traces), 'answer')}")
    return snapshot
