"""A learner that asks: its guess, its questions, why its states are apart, and what it all cost."""

import math
import textwrap

from engines.fsm.asking.rounds import COUNTEREXAMPLES, Exchange, Round
from engines.fsm.asking.teacher import NO_ANSWER
from engines.fsm.asking.tree import Witness
from engines.fsm.model.compare import in_words, shortest_difference
from engines.fsm.model.kinds import Answer, Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.symbols import spelled, spelled_input
from engines.wording import counted, shortened
from statelab.figures.fsm import machines
from statelab.figures.fsm.diagrams.diagram import Arrow, Circle, Diagram
from statelab.figures.fsm.verdicts import marked
from statelab.figures.palette import ACCENT, state_colour
from statelab.figures.panel import Panel, axis, explained, line, message, plot, table, tag, text_panel, xml_safe

_LONGEST_CELL = 60
_LABEL_WIDTH, _LABEL_LINES, _LONGEST_IN_CIRCLE = 32, 3, 12


def banner(now: Round, target: Machine) -> Panel:
    """Only when the learner has stopped is its guess compared with the target itself."""
    guessed = f"Guess {now.step} has {counted(len(now.machine.states), 'state')}"
    asked = counted(now.questions, "different question")
    is_told = now.teacher == COUNTEREXAMPLES
    if not now.done:
        wrong = "the teacher showed an input that it gets wrong" if is_told else f"it failed test {now.tested:,}"
        return message(f"Still asking. {guessed}, and {wrong}, so the learner will guess again. {now.on_noise}")
    wrong_on = shortest_difference(now.machine, target)
    if wrong_on is None:
        corrections = counted(now.step - 1, "counterexample")
        took = f"{asked} and {corrections} from the teacher" if is_told else f"{asked} to a black box"
        right = f"Exactly right. {guessed} and behaves just as the target does."
        return marked("✓", f"{right} It took {took}. {now.on_noise}")
    if now.passed:
        why = (
            "It passed the learner's own tests of a black box. Let the teacher give counterexamples, "
            "or raise Tests to pass, under More settings."
        )
    else:
        why = f"The learner gave up: {now.remedy}, under More settings."
    return marked("✗", f"Not right. After {asked}, {guessed.lower()} and is wrong on {in_words(wrong_on)}. {why}")


def guess(now: Round) -> Panel:
    return explained(machines.hard(now.machine, title=f"Guess {now.step}"), machines.how_to_read(now.machine))


def _end_of(symbols: Answer) -> str:
    """A question is cut off where the guess went wrong, so its end matters most."""
    text = spelled_input(symbols)
    return text if len(text) <= _LONGEST_CELL else f"…{text[-_LONGEST_CELL:]}"


def questions(now: Round) -> Panel:
    """Some of this round's questions, and first the one that the guess got wrong."""

    def row(each: Exchange) -> list[object]:
        asked, guessed, answered = map(_end_of, (each.input, each.guessed, each.answered))
        return [asked, answered, tag("td.lab-wrong", guessed) if each.is_surprise else "✓", each.reason]

    if now.teacher == COUNTEREXAMPLES:
        heading = "The teacher finds no mistake" if now.passed else "The teacher finds a mistake"
        what = "Some of the questions behind this guess; ✓ means that it answers as the teacher did."
    else:
        heading = f"{counted(now.tested, 'test')} of this guess: {now.surprises or 'none'} wrong"
        what = "A test asks both the teacher and the guess; ✓ means that they agree."
    which = " The mistake comes first." if now.surprises else ""
    empty = " ε is the empty input." if any(not each.input for each in now.exchanges) else ""
    return text_panel(
        tag("p.lab-title", heading),
        tag("p.lab-small", f"{what}{which}{empty}"),
        table(("Asked", "Teacher", "Guess", "Why it was asked"), map(row, now.exchanges)),
    )


def _pair(now: Round, state: str, rival: str) -> tuple[int, int]:
    """Unless they are named: the newest state, and the one that takes the longest ending to tell from it."""
    states = now.machine.states
    second = states.index(rival) if rival else None
    first = states.index(state) if state else max(set(range(len(states))) - {second})
    if second is None:
        others = (other for other in range(len(states)) if other != first)
        second = max(others, key=lambda other: len(now.witness(first, other).ending))
    return first, second


def _wrapped(words: str) -> tuple[str, ...]:
    return tuple(textwrap.wrap(xml_safe(words), _LABEL_WIDTH, max_lines=_LABEL_LINES, placeholder=" …"))


def _quoted(symbols: Symbols) -> str:
    return f"“{shortened(spelled(symbols), _LONGEST_CELL)}”"


def _two_ways_in(now: Round, pair: tuple[int, int], witness: Witness) -> Diagram:
    """From the start to each of the two states, and on from each by the same ending to the teacher's answer."""
    states = now.machine.states
    circles = [Circle(at, (states[at],), state_colour(at), is_start=at == 0) for at in sorted({0, *pair})]
    arrows = [Arrow(0, at, _wrapped(_quoted(now.proofs[at].way_in))) for at in pair if at]
    then = _wrapped(f"then {_quoted(witness.ending)}" if witness.ending else "stop here")
    for end, (at, output) in enumerate(zip(pair, witness.outputs, strict=True), start=len(states)):
        circles.append(Circle(end, (shortened(xml_safe(output), _LONGEST_IN_CIRCLE),), "#ffffff"))
        arrows.append(Arrow(at, end, then, dashed=True))
    return Diagram(tuple(circles), tuple(arrows), focused=True)


def apart(now: Round, state: str = "", rival: str = "") -> Panel:
    """The two answers that show two states of the guess to be different."""
    states = now.machine.states
    if len(states) == 1:
        return message(f"Guess {now.step} has one state: no answer has told two inputs apart.")
    if missing := next((name for name in (state, rival) if name and name not in states), None):
        return message(f"Guess {now.step} has no state {missing}.")
    if state and state == rival:
        return message("Choose two different states.")
    pair = _pair(now, state, rival)
    witness, (one, other) = now.witness(*pair), (states[at] for at in pair)
    leads = [f"{_quoted(now.proofs[at].way_in)} leads to {states[at]}" if at else "A is the start" for at in pair]
    said = ["nothing" if output == NO_ANSWER else _quoted((output,)) for output in witness.outputs]
    going_on = f"Going on with the same {_quoted(witness.ending)}" if witness.ending else "Stopping there"
    answer = "answer" if now.machine.kind.outputs_on_states else "last output"
    words = (
        f"{leads[0]}, and {leads[1]}. {going_on}, the teacher's {answer} (in white) was {said[0]} from {one} but "
        f"{said[1]} from {other}. One state cannot give both, so they are two."
    )
    return explained(machines.diagram_panel(_two_ways_in(now, pair, witness), f"Why {one} is not {other}", ""), words)


def growth(now: Round) -> Panel:
    """The size of each guess, against the symbols that had been asked for it."""
    symbols, states = zip(*now.curve, strict=True)
    guesses = line("guesses", list(symbols), list(states), ACCENT, mode="lines+markers", showlegend=False)
    sizes = axis("States", rangemode="tozero", tickformat="d", dtick=math.ceil(max(states) / 3))
    figure = plot("What each guess cost", [guesses], axis("Symbols asked", rangemode="tozero"), sizes)
    return explained(figure, "Each point is a guess: its size, and the total length of the questions asked before it.")
