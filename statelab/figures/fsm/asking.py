"""A learner that asks: its guess, its questions, and what they cost."""

import math

from engines.fsm.asking.rounds import Exchange, Round
from engines.fsm.model.compare import difference
from engines.fsm.model.machine import Machine
from engines.fsm.model.symbols import spelled_input
from engines.wording import counted, shortened
from statelab.figures.fsm import machines
from statelab.figures.palette import ACCENT
from statelab.figures.panel import Panel, axis, line, message, plot, table, tag, text_panel

_LONGEST_CELL = 60


def banner(now: Round, target: Machine) -> Panel:
    """Only when the learner has stopped is its guess compared with the target itself."""
    if not now.done:
        return message(now.line)
    is_exact = difference(now.machine, target).equivalent
    words = now.verdict(target)
    return message(f"✓ {words}") if is_exact else message(words, "warning")


def guess(now: Round) -> Panel:
    return machines.hard(now.machine, title=f"Guess {now.step}")


def questions(now: Round) -> Panel:
    """Some of this round's questions, those that the guess got wrong first."""

    def row(each: Exchange) -> list[object]:
        asked, guessed, answered = (
            shortened(spelled_input(symbols), _LONGEST_CELL) for symbols in (each.input, each.guessed, each.answered)
        )
        return [asked, answered, tag("td.lab-wrong", guessed) if each.is_surprise else "✓", each.reason]

    heading = f"{counted(now.tested, 'test')} of this guess: {now.surprises or 'none'} wrong"
    rows = map(row, now.exchanges)
    return text_panel(tag("p.lab-title", heading), table(("Asked", "Teacher", "Guess", "Why it was asked"), rows))


def growth(now: Round) -> Panel:
    """The size of each guess, against the symbols that had been asked for it."""
    symbols, states = zip(*now.curve, strict=True)
    guesses = line("guesses", list(symbols), list(states), ACCENT, mode="lines+markers", showlegend=False)
    sizes = axis("States", rangemode="tozero", tickformat="d", dtick=math.ceil(max(states) / 3))
    return plot("What each guess cost", [guesses], axis("Symbols asked", rangemode="tozero"), sizes)
