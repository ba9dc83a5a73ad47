"""A learner that asks: its guess, its questions, and what they cost."""

import math

from engines.fsm.asking.rounds import Exchange, Round
from engines.fsm.model.compare import in_words, shortest_difference
from engines.fsm.model.machine import Machine
from engines.fsm.model.symbols import spelled_input
from engines.wording import counted, shortened
from statelab.figures.fsm import machines
from statelab.figures.fsm.verdicts import marked
from statelab.figures.palette import ACCENT
from statelab.figures.panel import Panel, axis, explained, line, message, plot, table, tag, text_panel

_LONGEST_CELL = 60


def banner(now: Round, target: Machine) -> Panel:
    """Only when the learner has stopped is its guess compared with the target itself."""
    guessed = f"Guess {now.step} has {counted(len(now.machine.states), 'state')}"
    asked = counted(now.questions, "different question")
    if not now.done:
        wrong = f"it got {now.surprises:,} of {counted(now.tested, 'test')} wrong"
        return message(f"Still asking. {guessed}, and {wrong}, so the learner will guess again.")
    wrong_on = shortest_difference(now.machine, target)
    if wrong_on is None:
        return marked("✓", f"Exactly right. {guessed} and behaves just as the target does. It took {asked}.")
    if now.passed:
        why = "It passed the learner's own tests, so raise Tests to pass."
    else:
        why = "The learner gave up: allow more rounds or states, under More settings."
    return marked("✗", f"Not right. After {asked}, {guessed.lower()} and is wrong on {in_words(wrong_on)}. {why}")


def guess(now: Round) -> Panel:
    return explained(machines.hard(now.machine, title=f"Guess {now.step}"), machines.how_to_read(now.machine))


def questions(now: Round) -> Panel:
    """Some of this round's questions, those that the guess got wrong first."""

    def row(each: Exchange) -> list[object]:
        asked, guessed, answered = (
            shortened(spelled_input(symbols), _LONGEST_CELL) for symbols in (each.input, each.guessed, each.answered)
        )
        return [asked, answered, tag("td.lab-wrong", guessed) if each.is_surprise else "✓", each.reason]

    heading = f"{counted(now.tested, 'test')} of this guess: {now.surprises or 'none'} wrong"
    which = " The wrong ones come first." if now.surprises else ""
    empty = " ε is the empty input." if any(not each.input for each in now.exchanges) else ""
    rows = map(row, now.exchanges)
    return text_panel(
        tag("p.lab-title", heading),
        tag("p.lab-small", f"A test asks both the teacher and the guess; ✓ means that they agree.{which}{empty}"),
        table(("Asked", "Teacher", "Guess", "Why it was asked"), rows),
    )


def growth(now: Round) -> Panel:
    """The size of each guess, against the symbols that had been asked for it."""
    symbols, states = zip(*now.curve, strict=True)
    guesses = line("guesses", list(symbols), list(states), ACCENT, mode="lines+markers", showlegend=False)
    sizes = axis("States", rangemode="tozero", tickformat="d", dtick=math.ceil(max(states) / 3))
    figure = plot("What each guess cost", [guesses], axis("Symbols asked", rangemode="tozero"), sizes)
    return explained(figure, "Each point is a guess: its size, and the total length of the questions asked before it.")
