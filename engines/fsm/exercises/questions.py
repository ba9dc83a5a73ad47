"""What a student has been told beyond the examples, and its spelling in their own link."""

import json

from engines.errors import InputError
from engines.fsm.exercises.exercise import Exercise
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.sketch import name_in

MOST_QUESTIONS = 100


def with_question(exercise: Exercise, asked: tuple[Symbols, ...], question: Symbols) -> tuple[Symbols, ...]:
    """An input that was answered before costs nothing more."""
    if question in (*exercise.examples, *asked):
        return asked
    if len(asked) >= MOST_QUESTIONS:
        raise InputError(f"That is more than {MOST_QUESTIONS} questions. Choose Start again.")
    return (*asked, question)


def spell_questions(asked: tuple[Symbols, ...]) -> str:
    """What `parse_questions` reads."""
    return json.dumps(asked, ensure_ascii=False, separators=(",", ":"))


def parse_questions(text: str, exercise: Exercise) -> tuple[Symbols, ...]:
    """Any text at all may be given: it comes from links."""
    try:
        asked = tuple(tuple(map(name_in, question)) for question in json.loads(text or "[]"))
        is_empty = not exercise.target.kind.outputs_on_states and not all(asked)
        if is_empty or len(asked) > MOST_QUESTIONS or not set().union(*asked) <= set(exercise.inputs):
            raise ValueError("not this exercise's questions")
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError("The link's questions cannot be read, so they are left out.") from error
    return asked
