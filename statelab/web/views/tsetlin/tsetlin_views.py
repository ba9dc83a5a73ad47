"""The controls and panels of the Tsetlin pages."""

import secrets
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import streamlit as st

from engines.settings import Setting
from engines.text.corpus import Corpus
from statelab.data.spec import DataSpec
from statelab.figures.panel import Draw, Panel
from statelab.figures.tsetlin import clauses, explanations, scores, state_space, trends
from statelab.learners import classifying
from statelab.learners.tsetlin import S
from statelab.rule_files import RULE_FORMATS, export_rules
from statelab.web.ui.component import download_button
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page

if TYPE_CHECKING:
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot
    from engines.tsetlin.snapshot import TsetlinSnapshot

_RULES_PER_PAGE = 50
_LONGEST_DOCUMENT = 20_000
_CLAUSE = Setting(0, "Clause (0 for all positive)", "Which clause's automata to draw.", 0, 100_000)
_FIND = Setting(
    "", "Find words", "Marks their literals, and traces them under 'Why literals sink'. Separate them with commas."
)
_DOCUMENT = Setting(
    "A dull, pointless plot, and not worth the money.", "Document", "Any text. Press Ctrl+Enter to explain it."
)


class AutomataView(NamedTuple):
    """Which automata the panels show."""

    of_class: int
    clause: int | None
    search: str

    def space(self, now: "TsetlinSnapshot") -> Panel:
        return state_space.state_space(now, self.of_class, self.clause, self.search)

    def histograms(self, now: "TsetlinSnapshot") -> Panel:
        return state_space.histograms(now, self.of_class, self.clause)


def choose_view(page: Page, classes: tuple[str, ...] | None = None, can_find: bool = True) -> AutomataView:
    with page.viewing():
        name = "" if classes is None else page.pick("of_class", "Class", classes)
        number = page.field("clause", _CLAUSE)
        search = page.field("find", _FIND) if can_find else ""
    return AutomataView(classes.index(name) if classes else 0, number - 1 if number else None, search)


def literal_states(live: Live[S], view: AutomataView) -> None:
    live.row([2, 1], 265, space=live.ghosted(view.space), histogram=live.ghosted(view.histograms))


def learning_curves(live: Live[classifying.S]) -> dict[str, Draw]:
    return {"accuracy": live.banded(scores.accuracy_curves), "included": live.banded(trends.included_curves)}


def rule_browser(page: Page, live: Live[S], view: AutomataView) -> slice:
    """Returns which clauses are on show."""
    shown = page.pager("rule_page", live.frame.config.clauses if live.frame else 0, _RULES_PER_PAGE)
    live.panel("rules", partial(clauses.rules, of_class=view.of_class, shown=shown))
    return shown


def rule_downloads(live: Live[classifying.S]) -> None:
    def content(format_: str) -> bytes:
        return export_rules(live.latest(), format_)

    with st.container(horizontal=True):
        for format_ in RULE_FORMATS:
            download_button(
                f"All rules ({format_.upper()})",
                partial(content, format_),
                f"rules.{format_}",
                disabled=live.frame is None,
                help="Every clause of every class in full, with those of the earlier epochs that vote.",
            )


def explainer(page: Page, live: Live["TextClassifierSnapshot"], spec: DataSpec[Corpus] | None) -> None:
    if st.button("Pick one from the corpus", disabled=not (spec and live.frame)) and spec:
        corpus = spec.load()
        page.form.set(explain=secrets.choice((corpus.test or corpus).texts)[:_LONGEST_DOCUMENT])
    text = page.field("explain", _DOCUMENT, st.text_area, max_chars=_LONGEST_DOCUMENT, height=80)
    live.panel("explanation", partial(explanations.of_text, text=text))


def sinking(live: Live[S], view: AutomataView) -> None:
    def traced(now: S) -> Panel:
        earlier = [frame for frame in live.run.history.frames if frame.step < now.step]
        return trends.automata_traces([*earlier, now], view.search, view.of_class, view.clause)

    live.row([1, 1], 240, events=live.banded(trends.event_curves), automata=traced)
    live.panel("drift", trends.drift)
