"""The learner does an exercise by the student's rules: the same examples, and a counterexample for each wrong check."""

from dataclasses import dataclass

from engines.fsm.asking.rounds import QueryConfig, learn_guess
from engines.fsm.exercises.exercise import Exercise
from engines.fsm.exercises.questions import MOST_QUESTIONS
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine
from engines.stream import Frame, Stream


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
        snapshot = yield from learn_guess(exercise.answered(asked), QueryConfig(), number, threads=1)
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
