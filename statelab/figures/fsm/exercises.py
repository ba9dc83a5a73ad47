"""What a student is told: how their machine does, what the target has answered, and how the race stands."""

from engines.fsm.analysis.scoring import mismatches
from engines.fsm.exercises.exercise import Exercise
from engines.fsm.exercises.race import Guess
from engines.fsm.model.compare import in_words
from engines.fsm.model.kinds import ACCEPT, Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.symbols import spelled, spelled_input
from engines.fsm.model.traces import Traces
from engines.wording import counted
from statelab.figures.fsm.verdicts import marked
from statelab.figures.panel import Html, Panel, message, table, tag, text_panel


def unchecked(machine: Machine, known: Traces) -> Panel:
    """Judged only by what the student knows, so that editing gives nothing away."""
    if wrong := {mismatch.trace for mismatch in mismatches(machine, known)}:
        return message(
            f"Not solved yet. Your machine gets {len(wrong)} of the {counted(len(known), 'known answer')} wrong."
        )
    return message("So far so good. Your machine fits every known answer. Check it, or ask the target more.")


def _does(machine: Machine, given: Symbols) -> str:
    answer = machine.answer(given)
    if machine.kind.accepts:
        return "accepts it" if answer == (ACCEPT,) else "rejects it"
    note = " (∅: not drawn yet)" if None in answer else ""
    return f"gives {spelled(answer)}{note}"


def checked(exercise: Exercise, machine: Machine, questions: int) -> Panel:
    """A pass with its scores, or a shortest counterexample."""
    wrong_on = exercise.counterexample(machine)
    if wrong_on is not None:
        answers = f"the target {_does(exercise.target, wrong_on)}, and your machine {_does(machine, wrong_on)}"
        return marked("✗", f"Not yet. Your machine is wrong on {in_words(wrong_on)}: {answers}.")
    size, fewest = len(machine.states), exercise.fewest_states
    remark = "No machine has fewer states." if size <= fewest else f"It can be done with {counted(fewest, 'state')}."
    return marked("✓", f"Passed, with {counted(size, 'state')} and {counted(questions, 'question')}. {remark}")


def answers(machine: Machine, known: Traces, given_first: int) -> Panel:
    """The newest first. `given_first` says how many of `known` are the exercise's examples."""

    def row(number: int) -> list[object]:
        given, expected = known.pairs[number]
        produced = machine.answer(given)
        source = "example" if number < given_first else f"question {number - given_first + 1}"
        yours = tag("td", "✓") if produced == expected else tag("td.lab-wrong", spelled(produced))
        return [spelled_input(given), spelled(expected), yours, source]

    order = [*reversed(range(given_first, len(known))), *range(given_first)]
    empty = " ε: the empty input." if any(not given for given, _ in known.pairs) else ""
    blank = " ∅: no answer." if any(None in machine.answer(given) for given, _ in known.pairs) else ""
    return text_panel(
        tag("p.lab-small", tag("strong", "Known answers."), f" Wrong ones are struck out.{empty}{blank}"),
        table(("Input", "Target", "Your machine", "From"), map(row, order)),
    )


def examples(exercise: Exercise) -> Panel:
    """What a student begins with."""
    rows = ((spelled_input(given), spelled(answer)) for given, answer in exercise.answered(()).pairs)
    return text_panel(table(("The student is given", "and its answer"), rows))


def standings(guess: Guess, machine: Machine, questions: int, has_passed: bool) -> Panel:
    """The learner's machine itself is not shown, nor its size before the student has passed."""
    learner = "passed" if guess.is_right else "gave up" if guess.done else "guessing"
    rows = [
        ("You", "passed" if has_passed else "drawing", questions, len(machine.states)),
        ("Learner", learner, guess.questions, len(guess.machine.states) if has_passed else "hidden"),
    ]
    result = Html()
    if has_passed and guess.is_right:
        on_questions = _winner(questions, guess.questions)
        on_states = _winner(len(machine.states), len(guess.machine.states))
        result = tag("p.lab-title", f"Fewest questions: {on_questions}. Fewest states: {on_states}.")
    return text_panel(table(("Who", "Status", "Questions", "States"), rows), result)


def _winner(student: int, learner: int) -> str:
    if student == learner:
        return "a tie"
    return "you" if student < learner else "the learner"
