"""What is said of a learned machine: the verdict, its suspects, the trade-off, and the next question."""

from collections.abc import Sequence

from engines.fsm.snapshot import Candidate, FsmSnapshot
from engines.fsm.trace_files import spelled
from engines.fsm.verdict import SUSPECT_COLUMNS, Suspect, Verdict
from engines.wording import counted, shortened
from statelab.figures.palette import ACCENT, MUTED
from statelab.figures.panel import Html, Panel, axis, message, plot, table, tag, text_panel

_SUSPECTS_BESIDE_VERDICT = 3
_LONGEST_SYMBOL = 12
_MOST_SUSPECTS = 200
_MOST_ANSWERS = 5


def _banner(level: str, *content: object) -> Panel:
    return text_panel(tag(f"div.lab-notice.lab-verdict.lab-{level}", content, role="status"))


def so_far(snapshot: FsmSnapshot, has_data: bool) -> Panel:
    """What can be said without a verdict."""
    size = f"{counted(len(snapshot.machine.states), 'state')}, {counted(snapshot.errors, 'training symbol')} wrong."
    if not snapshot.done:
        return _banner("info", f"Learning: {size}")
    return _banner(
        "info", size, " Looking for other machines that fit…" if has_data else " The verdict needs the data."
    )


def _suspect(suspect: Suspect) -> Html:
    _, position, _, recorded, produced = suspect.mismatch
    symbols = [repr(shortened(symbol, _LONGEST_SYMBOL)) if symbol else "undefined" for symbol in (recorded, produced)]
    return tag("span.lab-suspect", f"{suspect.where}, symbol {position}: {', not '.join(symbols)}")


def banner(verdict: Verdict, opened: bool) -> Panel:
    """The verdict in a line, a button for each machine that it names, and the first suspects."""
    mark, level = ("✗", "warning") if verdict.suspects else ("✓", "right") if verdict.settled else ("?", "info")
    offered = {len(other.machine.states) for other in (verdict.better, verdict.other_reading) if other}
    buttons = [tag("button", f"Open the {size}-state machine", data_pick=size) for size in sorted(offered)]
    if opened:
        buttons.append(tag("button", "Back to the learner's choice", data_pick=0))
    listed, more = verdict.suspects[:_SUSPECTS_BESIDE_VERDICT], len(verdict.suspects) - _SUSPECTS_BESIDE_VERDICT
    suspects = tag("div", "Suspects: ", map(_suspect, listed), f" and {more:,} more under Tables." * (more > 0))
    return _banner(level, tag("strong", mark, " "), verdict.line, buttons, suspects if listed else None)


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
    return plot(
        "Size or mistakes",
        [points],
        axis("states", dtick=1 if sizes[-1] <= 10 else None, rangemode="tozero"),
        axis("wrong", tickvals=[tick**0.5 for tick in ticks], ticktext=[f"{tick:,}" for tick in ticks]),
        note="click a point",
        showlegend=False,
    )


def question(verdict: Verdict) -> Panel:
    asked = verdict.question
    if asked is None:
        return message(
            f"Nothing is left to ask. {verdict.on_rivals} A larger machine could still fit and differ elsewhere, "
            "and symbols that no example uses remain unknown."
        )
    answers = [
        ("A rival" if index else "This machine", tag("code", spelled(answer)))
        for index, answer in enumerate(asked.answers[:_MOST_ANSWERS])
    ]
    return text_panel(
        tag("p.lab-title", "What should this input give? ", tag("code.lab-question", spelled(asked.input))),
        tag("p", f"Another machine, with {counted(asked.rival_states, 'state')}, fits the examples as well."),
        table(("Who", "Answers (∅: no example shows what comes here)"), answers),
    )
