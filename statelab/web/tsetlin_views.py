"""The controls and panels that the two Tsetlin pages share."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

import streamlit as st

from engines.settings import Setting
from statelab.figures.panel import Panel
from statelab.web.live import Live
from statelab.web.page import Page

RULES_PER_PAGE = 50


def figure(name: str, *arguments: Any) -> Any:
    """A figure by name, imported at its first frame so that the page does not wait for Numba."""

    def draw(snapshot: Any) -> Panel:
        return resolve_name(f"statelab.figures.{name}")(snapshot, *arguments)

    return draw


class View(NamedTuple):
    of_class: int
    clause: int | None
    search: str


def choose_view(page: Page, clauses: int, classes: tuple[str, ...] | None = None) -> View:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        of_class = 0
        if classes is not None:
            wanted = page.value("of_class", Setting("", "Class", ""))
            names = classes or (wanted,)
            chosen = st.selectbox(
                "Class", names, names.index(wanted) if wanted in names else 0, key=f"class-{hash(names)}"
            )
            page.form.values["of_class"] = page.shown["of_class"] = chosen
            of_class = names.index(chosen)
        number = page.field(
            "clause",
            Setting(0, "Clause (0 for all positive)", "Which clause's automata to draw.", 0, 100_000),
        )
        search = page.field(
            "find",
            Setting(
                "",
                "Find words",
                "Marks their literals, and traces them under 'Why literals sink'. Separate them with commas.",
            ),
        )
    return View(of_class, min(number, clauses) - 1 if number else None, search)


def rule_browser(page: Page, live: Live, clauses: int, of_class: int = 0) -> None:
    pages, number = -(-clauses // RULES_PER_PAGE), 1
    if pages > 1:
        number = page.field("rule_page", Setting(1, f"Page (of {pages})", "", 1, 100_000), width=160)
    live.panel("rules", figure("clauses:rules", of_class, (min(number, pages) - 1) * RULES_PER_PAGE, RULES_PER_PAGE))


def sinking(live: Live, view: View) -> None:
    def traced(now: Any) -> Panel:
        earlier = [frame for frame in live.run.history.frames if frame.step < now.step]
        return figure("trends:automata_traces", view.search, view.of_class, view.clause)([*earlier, now])

    left, right = st.columns(2)
    with left:
        live.panel("events", figure("trends:event_curves"), 280)
    with right:
        live.panel("automata", traced, 280)
    live.panel("drift", figure("trends:drift"))
