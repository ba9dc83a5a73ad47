"""The controls and panels of the Tsetlin pages."""

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import streamlit as st

from engines.settings import AUTO, Setting
from statelab.figures.panel import Panel, tag, text_panel
from statelab.figures.tsetlin import clauses, scores, state_space, trends
from statelab.learners import classifying
from statelab.learners.tsetlin import S
from statelab.rule_files import RULE_FORMATS, export_rules
from statelab.web.ui.component import download_button
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import TsetlinSnapshot

_RULES_PER_PAGE = 50
CLAUSE = Setting(
    AUTO, "Clause", "On auto, the one with the most votes; 0 is the mean of all that vote for.", 0, 100_000, auto_or=int
)
_FIND = Setting(
    "", "Find words", "Marks their literals, and traces them under 'Why literals sink'. Separate them with commas."
)
_WHOLE_RULE = Setting(0, "The clause shown in full", "", 0, 100_000)  # 0 for none


class AutomataView(NamedTuple):
    """Which automata the panels show."""

    of_class: int
    clause: int | None
    search: str
    follows_heaviest: bool = False  # in the state space, where the mean of unlike clauses would hide what each holds

    def space(self, now: "TsetlinSnapshot") -> Panel:
        clause = state_space.heaviest_clause(now, self.of_class) if self.follows_heaviest else self.clause
        return state_space.state_space(now, self.of_class, clause, self.search)

    def histograms(self, now: "TsetlinSnapshot") -> Panel:
        return state_space.histograms(now, self.of_class, self.clause)


def choose_view(page: Page, classes: tuple[str, ...] | None = None, can_find: bool = True) -> AutomataView:
    with page.viewing():
        name = "" if classes is None else page.pick("of_class", "Class", classes)
        number = page.field("clause", CLAUSE)
        search = page.field("find", _FIND) if can_find else ""
    clause = None if number in (AUTO, 0) else number - 1
    return AutomataView(classes.index(name) if classes else 0, clause, search, follows_heaviest=number == AUTO)


def all_scores(live: Live[classifying.S]) -> None:
    left, right = st.columns(2)
    with left:
        live.panel("curves", live.banded(scores.accuracy_curves), 400)
        live.panel("machine", scores.machine)
    with right:
        live.panel("classes", scores.per_class)


def memory(live: Live[S], view: AutomataView) -> None:
    live.row([1, 1], 320, histogram=live.ghosted(view.histograms), included=live.banded(trends.included_curves))


def rule_browser(page: Page, live: Live[S], view: AutomataView) -> slice:
    """The rules in brief, under the one that was clicked in full. Returns which clauses are on show."""
    shown = page.pager("rule_page", live.frame.config.clauses if live.frame else 0, _RULES_PER_PAGE)
    above = st.container()
    if str(clicked := live.panel("rules", partial(clauses.rules, of_class=view.of_class, shown=shown))).isdecimal():
        page.form.set(rule=int(clicked))
    if number := page.value("rule", _WHOLE_RULE):
        with above:
            live.panel("rule", partial(clauses.whole_rule, of_class=view.of_class, clause=number - 1))
    return shown


def rule_downloads(live: Live[Any]) -> None:
    def content(format_: str) -> bytes:
        return export_rules(live.latest(), format_)

    with st.container(horizontal=True):
        for format_ in RULE_FORMATS:
            download_button(
                f"All rules ({format_.upper()})",
                partial(content, format_),
                f"rules.{format_}",
                disabled=live.frame is None,
                help="Every rule in full, with those of the earlier epochs that vote.",
            )


def class_rules(page: Page, live: Live[classifying.S], view: AutomataView) -> slice:
    """A classifier's tab of rules. Returns which clauses are on show."""

    def heading(now: classifying.S) -> Panel:
        hint = tag("span.lab-note", " Choose another class under What is drawn, among the settings.")
        return text_panel(tag("p.lab-heading", f"The rules that vote on {now.classes[view.of_class]}", hint))

    live.panel("class", heading)
    shown = rule_browser(page, live, view)
    rule_downloads(live)
    return shown


def sinking(live: Live[S], view: AutomataView) -> None:
    def traced(now: S) -> Panel:
        earlier = [frame for frame in live.run.history.frames if frame.step < now.step]
        return trends.automata_traces([*earlier, now], view.search, view.of_class, view.clause)

    live.row([1, 1], 240, events=live.banded(trends.event_curves), automata=traced)
    live.panel("drift", trends.drift)
