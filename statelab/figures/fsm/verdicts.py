"""What is said of a learned machine: the verdict, its suspects, the trade-off, and the next question."""

from collections.abc import Sequence

from engines.fsm.analysis.others import left_out
from engines.fsm.analysis.verdict import SUSPECT_COLUMNS, NextQuestion, Suspect, Verdict, guess_at, on_target
from engines.fsm.model.compare import in_words, shortest_difference
from engines.fsm.model.kinds import ACCEPT, REJECT, MachineKind
from engines.fsm.model.machine import Machine
from engines.fsm.model.merge_step import MergeStep
from engines.fsm.model.symbols import spelled, spelled_input
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import Candidate, FsmSnapshot
from engines.wording import counted, shortened
from statelab.figures.fsm.machines import hard
from statelab.figures.fsm.tapes import pick_button
from statelab.figures.palette import ACCENT, MUTED
from statelab.figures.panel import Html, Panel, axis, explained, message, on_canvas, plot, table, tag, text_panel

_SUSPECTS_BESIDE_VERDICT = 2
_LONGEST_SYMBOL = 14
_MOST_SUSPECTS = 200
_MOST_ANSWERS = 5
_LEVELS = {"✓": "right", "✗": "unfit", "!": "warning", "?": "info"}
_BOX_WIDTHS = (10, 100)  # of the box for an answer, in characters


def _banner(level: str, *content: object) -> Panel:
    return text_panel(tag(f"div.lab-notice.lab-verdict.lab-{level}", content, role="status"))


def marked(mark: str, *content: object) -> Panel:
    """A verdict that is led by ✓, ✗, ! or ?, in that sign's colour."""
    return _banner(_LEVELS[mark], tag("strong", mark, " "), *content)


def _on_merging(step: MergeStep) -> Panel:
    size = counted(step.first_states, "state")
    left = f"It is down from {size} to {step.states:,}" if step.states < step.first_states else f"It starts with {size}"
    words = f" A tree that remembers every example is being made smaller, without forgetting any. {left}."
    return _banner("info", tag("strong", "Still merging."), words)


def so_far(snapshot: FsmSnapshot, has_data: bool) -> Panel:
    """What can be said without a verdict."""
    if snapshot.merging and not snapshot.done:
        return _on_merging(snapshot.merging)
    size, wrong = counted(len(snapshot.machine.states), "state"), snapshot.errors
    mistakes = counted(wrong, snapshot.machine.kind.unit) if wrong else "nothing"
    score = f"has {size}, and gets {mistakes} wrong."
    if not snapshot.done:
        lead = "Still learning." if wrong else "It fits, and is still settling."
        return _banner("info", tag("strong", lead), f" The machine so far {score}")
    lead = "It does not fit everything." if wrong else "It fits."
    outlook = "Looking for other machines that fit…" if has_data else "The verdict needs the data."
    return _banner("info", tag("strong", lead), f" The machine {score} {outlook}")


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
    what = shortened(read or "ε", 2 * _LONGEST_SYMBOL) if kind.answers_whole else f"symbol {position}"
    words = f"{suspect.where}, {what}: data {symbols[0]}, machine {symbols[1]}"
    return pick_button(words, {"example": suspect.mismatch.trace}, "button.lab-suspect")


def _answering(verdict: Verdict, asked: NextQuestion) -> list[object]:
    """The question, the machine's own guess, and the means to confirm or correct that."""
    kind, guess = verdict.machine.kind, guess_at(verdict.machine, asked)
    before, after = kind.question
    question = [before, tag("code.lab-question", in_words(asked.input)), after]
    if kind.accepts:
        buttons = [pick_button("Accepted", {"answer": ACCEPT}), pick_button("Rejected", {"answer": REJECT})]
        return [question, f" It guesses {'yes' if guess == (ACCEPT,) else 'no'}.", buttons]
    narrowest, widest = _BOX_WIDTHS
    width = min(max(len(spelled(guess or asked.input)) + 1, narrowest), widest)
    box = tag("input", value="" if guess is None else spelled_input(guess), size=width, aria_label="The right output")
    lead = "Confirm or correct its guess: " if guess is not None else "It has no guess: "
    return [question, " ", tag("form", lead, box, tag("button", "Answer"), autocomplete="off", data_field="answer")]


def banner(verdict: Verdict, opened: bool) -> Panel:
    """The verdict's line, with a button for each machine that it names, the first suspects, and a place to answer."""
    others = (verdict.better, verdict.other_reading, None if opened else verdict.preferred)
    offered = {len(other.machine.states) for other in others if other}
    buttons = [pick_button(f"Open the {size}-state machine", size) for size in sorted(offered)]
    if opened:
        buttons.append(pick_button("Back to the learner's choice", 0))
    dropped = left_out(verdict.start, verdict.machine) if opened and verdict.start else ""
    price = f" This machine drops {dropped} of your drawing." if dropped else None
    listed = [_suspect(suspect, verdict.machine.kind) for suspect in verdict.suspects[:_SUSPECTS_BESIDE_VERDICT]]
    more = len(verdict.suspects) - len(listed)
    rest = f" {more:,} more in Examples." if more else None
    answering = _answering(verdict, verdict.asked) if verdict.asked else None
    return marked(
        verdict.headline.mark,
        [tag("strong", verdict.headline.words), " ", verdict.reasons, price, buttons, " "],
        tag("div.lab-aside", "Suspects: ", listed, rest) if listed else None,
        tag("div.lab-aside", verdict.on_asking, " ", answering) if verdict.on_asking else None,
    )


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
    figure = on_canvas(
        plot(
            "Size or mistakes",
            [points],
            axis("states", dtick=1 if sizes[-1] <= 10 else None, rangemode="tozero"),
            axis("wrong", tickvals=[tick**0.5 for tick in ticks], ticktext=[f"{tick:,}" for tick in ticks]),
            showlegend=False,
        )
    )
    return explained(
        figure, "The best machine found of each size. Past the bend, more states mend little. Click a point to open it."
    )


def rivals(verdict: Verdict) -> Panel:
    """What the other machines that fit would answer to the question."""
    asked = verdict.question
    if verdict.on_one_output:
        return message(verdict.on_one_output)
    if asked is None:
        return message(
            f"{verdict.on_no_rival} A larger machine could still fit and differ elsewhere, "
            "and symbols that no example uses remain unknown."
        )
    answers = [
        ("Another that fits" if index else "This machine", tag("code", spelled_input(answer)))
        for index, answer in enumerate(asked.answers[:_MOST_ANSWERS])
    ]
    return text_panel(
        tag("p.lab-title", "The machines that fit disagree most on ", tag("code", in_words(asked.input))),
        tag("p", f"The smallest of the others has {counted(asked.rival_states, 'state')}."),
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
