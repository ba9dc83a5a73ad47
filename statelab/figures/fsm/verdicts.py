"""What is said of a learned machine: the verdict, its suspects, the trade-off, and the next question."""

import json
from collections.abc import Sequence

from engines.fsm.analysis.others import left_out
from engines.fsm.analysis.verdict import SUSPECT_COLUMNS, Suspect, Verdict, on_target
from engines.fsm.model.compare import in_words, shortest_difference
from engines.fsm.model.kinds import ACCEPT, REJECT, MachineKind
from engines.fsm.model.machine import Machine
from engines.fsm.model.symbols import spelled
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import Candidate, FsmSnapshot
from engines.wording import counted, shortened
from statelab.figures.fsm.machines import hard
from statelab.figures.palette import ACCENT, MUTED
from statelab.figures.panel import Html, Panel, axis, message, on_canvas, plot, table, tag, text_panel

_SUSPECTS_BESIDE_VERDICT = 3
_LONGEST_SYMBOL = 12
_MOST_SUSPECTS = 200
_MOST_ANSWERS = 5


def _banner(level: str, *content: object) -> Panel:
    return text_panel(tag(f"div.lab-notice.lab-verdict.lab-{level}", content, role="status"))


def marked(mark: str, *content: object) -> Panel:
    """A verdict that is led by ✓, ✗ or ?, in that sign's colour."""
    return _banner({"✓": "right", "✗": "unfit", "?": "info"}[mark], tag("strong", mark, " "), *content)


def so_far(snapshot: FsmSnapshot, has_data: bool) -> Panel:
    """What can be said without a verdict."""
    wrong = counted(snapshot.errors, f"training {snapshot.machine.kind.unit}")
    size = f"{counted(len(snapshot.machine.states), 'state')}, {wrong} wrong."
    if not snapshot.done:
        return _banner("info", f"Learning: {size}")
    outlook = "Looking for other machines that fit…" if has_data else "The verdict needs the data."
    return _banner("info", f"{size} {outlook}")


def on_drawing(machine: Machine, traces: Traces, wrong: int, target: Machine | None) -> Panel:
    """How a machine that is being drawn does on the examples, and against the target if that is known."""
    words = [f"{wrong:,} of {counted(traces.answered, machine.kind.unit)} wrong."]
    difference = shortest_difference(machine, target) if target else None
    if target:
        words.append(on_target(difference))
    if missing := sum((state, symbol) not in machine.table for state in machine.states for symbol in traces.inputs):
        words.append(f"Not drawn yet: {counted(missing, 'transition')}.")
    is_right = difference is None if target else not wrong
    if not is_right:
        words.append("Train on to let descent mend it. Locked transitions stay as they are.")
    return marked("✓" if is_right else "✗", " ".join(words))


def _suspect(suspect: Suspect, kind: MachineKind) -> Html:
    _, position, read, recorded, produced = suspect.mismatch
    symbols = [repr(shortened(symbol, _LONGEST_SYMBOL)) if symbol else "undefined" for symbol in (recorded, produced)]
    what = shortened(read or "ε", 2 * _LONGEST_SYMBOL) if kind.outputs_on_states else f"symbol {position}"
    return tag("span.lab-suspect", f"{suspect.where}, {what}: {', not '.join(symbols)}")


def _button(text: str, pick: int | str) -> Html:
    """A click sends the page a size of machine to open, or a label that answers the question."""
    return tag("button", text, data_pick=json.dumps(pick))


def _answer_buttons(verdict: Verdict) -> list[Html]:
    asks_yes_or_no = verdict.question and verdict.machine.kind.accepts
    return [_button("Accepted", ACCEPT), _button("Rejected", REJECT)] if asks_yes_or_no else []


def _mark(verdict: Verdict) -> str:
    """The sign that leads the verdict. A known target has the last word."""
    is_wrong = verdict.difference is not None if verdict.has_target else bool(verdict.suspects)
    if is_wrong:
        return "✗"
    return "✓" if verdict.has_target or verdict.settled else "?"


def banner(verdict: Verdict, opened: bool) -> Panel:
    """The verdict in a line, a button for each machine that it names, and the first suspects."""
    offered = {len(other.machine.states) for other in (verdict.better, verdict.other_reading) if other}
    buttons = [] if verdict.on_one_output else _answer_buttons(verdict)  # its line then asks no question
    buttons += [_button(f"Open the {size}-state machine", size) for size in sorted(offered)]
    if opened:
        buttons.append(_button("Back to the learner's choice", 0))
    dropped = left_out(verdict.start, verdict.machine) if opened and verdict.start else ""
    line = f"{verdict.line} This machine drops {dropped} of your drawing." if dropped else verdict.line
    listed = [_suspect(suspect, verdict.machine.kind) for suspect in verdict.suspects[:_SUSPECTS_BESIDE_VERDICT]]
    more = len(verdict.suspects) - len(listed)
    suspects = tag("div", "Suspects: ", listed, f" and {more:,} more under Tables." if more else None)
    return marked(_mark(verdict), line, buttons, suspects if listed else None)


def suspects(verdict: Verdict) -> Panel:
    if not verdict.suspects:
        return text_panel()
    shown = verdict.suspects[:_MOST_SUSPECTS]
    title = f"Suspects: where the machine and the data disagree ({len(shown):,} of {len(verdict.suspects):,})"
    return text_panel(tag("p.lab-title", title), table(SUSPECT_COLUMNS, (suspect.row for suspect in shown)))


def trade_off(candidates: Sequence[Candidate], shown: Candidate) -> Panel:
    """States against wrong symbols, on a square-root scale that keeps 0, 1 and 1,000 apart."""
    sizes, errors = [len(each.machine.states) for each in candidates], [each.errors for each in candidates]
    points = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": sizes,
        "y": [wrong**0.5 for wrong in errors],
        "line": {"color": MUTED, "width": 1},
        "marker": {
            "color": [ACCENT if each == shown else MUTED for each in candidates],
            "size": [13 if each == shown else 8 for each in candidates],
            "opacity": 1,
        },
        "text": [f"{counted(size, 'state')}, {wrong:,} wrong" for size, wrong in zip(sizes, errors, strict=True)],
        "hovertemplate": "%{text}<extra></extra>",
        "customdata": sizes,
        "meta": "pick",
    }
    top = max(*errors, 1)
    ticks = sorted({0, round(top / 4), top})
    return on_canvas(
        plot(
            "Size or mistakes",
            [points],
            axis("states", dtick=1 if sizes[-1] <= 10 else None, rangemode="tozero"),
            axis("wrong", tickvals=[tick**0.5 for tick in ticks], ticktext=[f"{tick:,}" for tick in ticks]),
            note="click a point",
            showlegend=False,
        )
    )


def question(verdict: Verdict) -> Panel:
    asked = verdict.question
    if asked is None and verdict.on_one_output:
        return message(verdict.on_one_output)
    if asked is None:
        return message(
            f"Nothing is left to ask. {verdict.on_rivals} A larger machine could still fit and differ elsewhere, "
            "and symbols that no example uses remain unknown."
        )
    answers = [
        ("A rival" if index else "This machine", tag("code", spelled(answer)))
        for index, answer in enumerate(asked.answers[:_MOST_ANSWERS])
    ]
    before, after = verdict.machine.kind.question
    shown = in_words(asked.input)
    return text_panel(
        tag("p.lab-title", before.capitalize(), tag("code.lab-question", shown), after, " ", _answer_buttons(verdict)),
        tag("p", f"Another machine, with {counted(asked.rival_states, 'state')}, fits the examples as well."),
        table(("Who", "Answers (∅: no example shows what comes here)"), answers),
    )


def contender(title: str, snapshot: FsmSnapshot, target: Machine | None) -> Panel:
    """A learner's machine with its scores, to stand beside another's."""
    machine = snapshot.machine
    scores = [counted(len(machine.states), "state"), f"{snapshot.errors:,} wrong"]
    if snapshot.validation_accuracy is not None:
        scores.append(f"{snapshot.validation_accuracy:.1%} held out")
    if target:
        scores.append("exactly the target" if shortest_difference(machine, target) is None else "not the target")
    return hard(machine, title=title) | {"note": ", ".join(scores)}
