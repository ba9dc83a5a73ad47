"""Two machines side by side: whether they differ, and one input played on both."""

from collections.abc import Sequence

from engines.fsm.model.compare import Difference
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine, State, Transition
from engines.fsm.model.symbols import spelled, spelled_input
from statelab.figures.fsm.diagrams import of_machines
from statelab.figures.fsm.diagrams.of_machines import Colours
from statelab.figures.fsm.machines import hard
from statelab.figures.palette import state_colour
from statelab.figures.panel import Html, Panel, marked_if, message, tag, text_panel

LONGEST_PLAYED = 200


def verdict(found: Difference) -> Panel:
    """Equivalent, or where they first differ."""
    return message(f"✓ {found.line}") if found.equivalent else message(found.line, "warning")


def at_position(machine: Machine, colours: Colours, given: Symbols, title: str) -> Panel:
    """The diagram, with the state and the edge that `given` ends in lit."""
    taken = machine.walk(given)
    is_defined = len(taken) == len(given)
    state = taken[-1].target if taken else machine.start
    focus = (taken[-1].source if taken and is_defined else state) if of_machines.is_busy(machine) and given else None
    lit: list[Transition | str] = [state, *taken[-1:]] if is_defined else []
    note = of_machines.size_note(machine, focus) + (f"; the edges that leave {focus}" if focus else "")
    return hard(machine, focus, lit, title, colours) | {"note": note}


def _moments(machine: Machine, given: Symbols) -> list[tuple[State, str | None]]:
    """The state and the output at the start, and after each symbol."""
    if machine.kind.rewrites:
        return [(machine.start, ""), *((state, machine.kind.shown(output)) for state, output in machine.steps(given))]
    return [(machine.start, machine.answer_of.get(machine.start, "")), *machine.steps(given)]


def tapes(
    machines: Sequence[Machine],
    colours: Sequence[Colours],
    given: Symbols,
    position: int,
    names: Sequence[str] = ("first", "second"),
) -> Panel:
    """One column for the start and one for each symbol. Outputs that differ are marked."""
    played = [_moments(each, given) for each in machines]
    differs = [one[1] != other[1] and "" not in (one[1], other[1]) for one, other in zip(*played, strict=True)]
    heads = ["start", *given]
    if any(each.kind.rewrites for each in machines):  # one may write sooner, so only whole answers can differ
        heads.append("whole answer")
        answers = [each.answer(given) for each in machines]
        differs = [False] * len(differs) + [answers[0] != answers[1]]
        for moments, answer in zip(played, answers, strict=True):
            moments.append((moments[-1][0], spelled_input(answer)))

    def row(name: str, cells: Sequence[object], are_outputs: bool = False) -> Html:
        def cell(at: int) -> Html:
            element = marked_if(are_outputs and differs[at], "td", "lab-differs")
            return tag(marked_if(at == position, element, "lab-here"), cells[at])

        return tag("tr", tag("th", name, scope="row"), map(cell, range(len(cells))))

    def chip(state: str | None, own: Colours) -> Html | str:
        if state is None:
            return "∅"
        return tag("span.lab-state", state, style=f"background:{state_colour(own[state]) if state in own else 'white'}")

    rows = [row("input", heads)]
    for name, moments, own in zip(names, played, colours, strict=True):
        rows.append(row(f"{name} is in", [chip(state, own) for state, _ in moments]))
        rows.append(row(f"{name} gives", [spelled([output]) for _, output in moments], are_outputs=True))
    return text_panel(tag("div.lab-scroll", tag("table.lab-tape", rows), tabindex=0))
