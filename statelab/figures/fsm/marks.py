"""A class's marks: how it did, a row for each answer, and one answer in words."""

from collections.abc import Sequence

from engines.fsm.marking.mark import Mark
from engines.fsm.marking.submissions import DETERMINISTIC
from engines.fsm.model.compare import in_words
from engines.wording import shortened
from statelab.figures.panel import Html, Panel, tag, text_panel

_SIGNS = {True: "✓", False: "✗", None: "?"}
_HEADER = ("Answer", "Result", "First wrong on", "Should give", "Gives", "States", "Notes")
_LONGEST_INPUT = 60  # characters


def rows(marks: Sequence[Mark], numbers: Sequence[int], chosen: int) -> Panel:
    """The marks with these numbers. A click on a row sends its number."""

    def row(number: int) -> Html:
        mark = marks[number]
        name = tag("button", mark.name, type="button", aria_pressed=str(number == chosen).lower())
        cells = [
            tag("td", name),
            tag("td", f"{_SIGNS[mark.equivalent]} {mark.result}"),
            *(tag("td.lab-symbols", shortened(text, _LONGEST_INPUT)) for text in mark.played),
            tag("td", mark.size),
            tag("td.lab-remarks", mark.remarks, title=mark.remarks or None),
        ]
        return tag("tr", cells, data_pick=f'{{"row": {number}}}')

    head = tag("thead", tag("tr", [tag("th", name, scope="col") for name in _HEADER]))
    table = tag("table", head, tag("tbody", map(row, numbers)))
    return text_panel(tag("div.lab-marks", tag("div.lab-scroll", table, tabindex=0)))


def in_full(mark: Mark) -> Html:
    """One answer's result, with all its notes."""
    _, expected, given = mark.played
    if mark.problem:
        result = "could not be marked."
    elif mark.input is None:
        result = "is right: it answers every input as the target does."
    else:
        result = f"first goes wrong on {in_words(mark.input)}: it gives {given}, not {expected}."
    return tag("p.lab-one-mark", tag("strong", f"{mark.name} {result}"), " ", mark.remarks)


def title_of(mark: Mark) -> str:
    """For its diagram."""
    return "The answer" if mark.form == DETERMINISTIC else "The answer, as its smallest machine"


def verdict(line: str, outlook: str) -> Panel:
    return text_panel(
        tag("div.lab-notice.lab-verdict.lab-info", tag("span", tag("strong", line), " ", outlook), role="status")
    )
