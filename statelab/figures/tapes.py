"""What a hard machine answers: tapes, pass or fail, and the next question."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from engines.fsm.machine import Machine
from engines.fsm.scoring import mismatches
from engines.fsm.trace_files import spelled
from engines.fsm.traces import Symbols, Trace, Traces
from statelab.figures import diagram
from statelab.figures.machines import hard
from statelab.figures.panel import (
    Html,
    Panel,
    message,
    notice,
    table,
    tag,
    text_panel,
)

if TYPE_CHECKING:
    from engines.fsm.inquiry import Inquiry
    from engines.fsm.snapshot import FsmSnapshot

_MOST_ROWS = 200


def _tape(
    given: Symbols, produced: Sequence[str | None], expected: Symbols | None = None, at: int | None = None
) -> Html:
    def row(name: str, symbols: Sequence[str | None], against: Symbols | None = None) -> Html:
        cells = []
        for t, symbol in enumerate(symbols[:_MOST_ROWS]):
            wrong = against is not None and symbol != against[t]
            cells.append(tag("td" + ".lab-wrong" * wrong + ".lab-here" * (t == at), "∅" if symbol is None else symbol))
        return tag("tr", tag("th", name, scope="row"), cells)

    rows = [row("input", given), expected and row("expected", expected), row("produced", produced, expected)]
    return tag("div.lab-scroll", tag("table.lab-tape", rows), tabindex=0)


def outputs(snapshot: "FsmSnapshot", traces: Traces) -> Panel:
    """Expected against produced, for the first few examples."""
    verdict = f"✗ {snapshot.errors:,} wrong, struck through" if snapshot.errors else "✓ Every symbol is right"
    tapes = [
        _tape(given, snapshot.machine.answer(given[:_MOST_ROWS]), expected) for given, expected in traces.pairs[:6]
    ]
    return text_panel(
        tag("p.lab-title", verdict),
        tapes,
        tag("p", f"{len(traces) - 6:,} more examples") if len(traces) > 6 else None,
    )


def suspects(snapshot: "FsmSnapshot", traces: Traces) -> Panel:
    if not (snapshot.done and snapshot.errors):
        return text_panel()
    rows = list(islice(mismatches(snapshot.machine, traces), _MOST_ROWS))
    title = "Symbols believed to be wrong" if snapshot.config.recipe == "auto" else "Symbols the machine gets wrong"
    return text_panel(
        tag("p.lab-title", f"{title} ({len(rows)} shown)"),
        table(("Trace", "Position", "Input", "Recorded", "Machine"), rows),
    )


def trial(machine: Machine, given: Symbols, position: int) -> Panel:
    """The tape after `position` symbols."""
    taken = machine.walk(given[:position])
    if len(taken) < position:
        state = taken[-1].target if taken else machine.start
        words = notice(
            f"Undefined: no example took {given[len(taken)]!r} in state {state}, so there is no answer from here on.",
            "warning",
        )
    elif taken:
        words = tag(
            "p",
            f"State {taken[-1].source} read {taken[-1].input!r}, wrote {taken[-1].output!r} and went "
            f"to {taken[-1].target}.",
        )
    else:
        words = tag("p", f"At the start, in state {machine.start}.")
    return text_panel(
        _tape(given, [*machine.answer(given[:position]), *[""] * (len(given) - position)], at=position - 1),
        words,
    )


def trial_diagram(machine: Machine, given: Symbols, position: int) -> Panel:
    taken = machine.walk(given[:position])
    state = taken[-1].target if taken else machine.start
    moved = taken[-1:] if len(taken) == position else []
    focus = (moved[0].source if moved else state) if diagram.is_busy(machine) else None
    return hard(machine, focus, [state, *moved], "Current state and edge")


def held_out(machine: Machine, traces: Traces) -> Panel:
    def row(trace: Trace, answer: Sequence[str | None]) -> list[object]:
        verdict = "✓ pass" if answer == trace.output else "✗ fail: undefined" if None in answer else "✗ fail"
        return [spelled(trace.input), spelled(trace.output), spelled(answer), verdict]

    rows = [row(trace, machine.answer(trace.input)) for trace in traces.pairs]
    passed = sum(cells[-1] == "✓ pass" for cells in rows)
    return text_panel(
        tag("p.lab-title", f"{passed} of {len(rows)} pass"),
        table(("Input", "Expected", "Produced", "Result"), rows[:_MOST_ROWS]),
    )


def inquiry(found: "Inquiry") -> Panel:
    if found.question is None:
        return message(found.verdict)
    answers = [(spelled(answer), count) for answer, count in found.question.answers]
    return text_panel(
        tag("p", found.verdict),
        tag(
            "p.lab-title",
            "What should this input give? ",
            tag("code.lab-question", spelled(found.question.input)),
        ),
        table(("Answer (∅ is undefined)", "Machines"), answers),
    )
