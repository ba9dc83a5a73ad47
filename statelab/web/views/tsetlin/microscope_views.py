"""The microscope's three views: one automaton, one clause, and the machine."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import streamlit as st

from engines.tsetlin.microscope import WORLDS, MicroscopeConfig, moments
from engines.tsetlin.parts import AutomatonConfig, ClauseConfig, Turn, reviews, turns
from statelab.figures.panel import tag, text_panel
from statelab.figures.tsetlin import microscope, parts
from statelab.replay.document import to_html
from statelab.replay.recording import MOST_FRAMES, Part, Rows, Stack, across, record
from statelab.runs.history import F
from statelab.web.ui.component import download_button, small
from statelab.web.ui.live import Live, step_through
from statelab.web.ui.page import Page

_SUBTITLE = "A Tsetlin Machine, which learns rules, in slow motion."
_ON_LADDERS = (
    "Each token looks after one condition, or literal. A clause is the rule made of those in its shaded band. "
    "When they are all true it fires, and adds its weight to the vote. Feedback then moves the tokens."
)
_ON_FUZZY_CLAUSES = " A fuzzy clause forgives a few false literals, but each one makes its vote smaller."


def _press(page: Page, live: Live[Turn], config: AutomatonConfig, is_reward: bool) -> None:
    """A press follows the turn on show, unless the run has yet to show the press before."""
    run, latest = live.run, config.with_settings(pressed=page.form.values.get("pressed", ""))
    is_behind = latest.pressed != config.pressed or (run.due < math.inf and not run.playing)
    turn = latest.last_press if is_behind or not run.shown else run.shown.step
    page.form.set(pressed=latest.with_press(turn + 1, is_reward).pressed)


def _show(live: Live[F], title: str, stream: Callable[[], Iterator[F]], rows: Rows) -> None:
    """The panels, and under Keep a replay of them. Each step explains the next, so it holds the first ones in full."""
    for row in rows:
        for column, stack in zip(st.columns([stack.width for stack in row]), row, strict=True):
            with column:
                for part in stack.parts:
                    live.panel(*part)

    def replay() -> bytes:
        shots = record(list(islice(stream(), MOST_FRAMES)), rows)
        remark = "A recording of the first steps of a run in Statelab."
        return to_html(live.page.name, title, _SUBTITLE, remark, rows, shots, delay=1000 / (live.run.rate or 1))

    with live.page.actions, st.popover("Keep", key="keep"):
        small(f"A replay is one HTML file that plays up to {MOST_FRAMES} steps from the start, with no server.")
        download_button("Save a replay", replay, "replay.html", key="replay", mime="text/html")


def automaton(page: Page) -> None:
    with st.sidebar:
        pressed = page.value("pressed", AutomatonConfig.settings()["pressed"])
        config = page.config(AutomatonConfig, {"pressed": pressed}, skip=["pressed"], main=("share", "N"))
        if pressed:
            st.button("Start again", on_click=partial(page.form.set, pressed=None))
    if not config:
        return
    live = step_through(page, config, lambda chosen, _: turns(chosen), rate=2, skip=config.last_press)
    with st.container(horizontal=True):
        for name, is_reward in (("Reward", True), ("Punish", False)):
            st.button(name, on_click=_press, args=(page, live, config, is_reward), type="primary", width=150)
    figures = [Stack([Part("automaton", parts.automaton, 380)]), Stack([Part("path", parts.path, 380)], 2)]
    _show(live, "One automaton", partial(turns, config), [across(Part("turn", parts.automaton_story)), figures])


def clause(page: Page) -> None:
    with st.sidebar:
        config = page.config(ClauseConfig, main=("specificity", "N"))
    if config:
        live = step_through(page, config, lambda chosen, _: reviews(chosen), rate=1.5, skip=0)
        rows = [across(Part("review", parts.clause_story)), across(Part("ladders", parts.clause, 400))]
        _show(live, "One clause", partial(reviews, config), rows)


def _hand_over(page: Page, config: MicroscopeConfig, position: int | None) -> None:
    with st.form("hand"):
        present = st.pills("Hand it the next example: the words in it", WORLDS[config.world], selection_mode="multi")
        label = st.radio("Its label", ("yes", "no"), horizontal=True)
        if st.form_submit_button("Hand it over") and position is not None:
            with page.attempt():
                following = config.with_example(position + 1, present, label == "yes")
                page.form.set(handed=following.handed, examples=following.examples)
                st.rerun()


def machine(page: Page) -> None:
    with st.sidebar:
        handed = page.value("handed", MicroscopeConfig.settings()["handed"])
        config = page.config(MicroscopeConfig, {"handed": handed}, skip=["handed"], main=("world", "clauses", "s", "T"))
        if handed:
            st.button("Clear the handed examples", on_click=partial(page.form.set, handed=None))
    if not config:
        return
    live = step_through(page, config, lambda chosen, _: moments(chosen), rate=0.7, skip=config.last_handed_step)
    ladders = [Part(f"clause-{at}", partial(microscope.ladders, clause=at), 325) for at in range(config.clauses)]
    per_row = config.clauses if config.clauses <= 4 else 3
    cells = [Stack(ladders[at : at + 1]) for at in range(math.ceil(config.clauses / per_row) * per_row)]
    on_fuzziness = _ON_FUZZY_CLAUSES if config.fuzzy > 1 else None
    key = Part("key", lambda _: text_panel(tag("p.lab-small", _ON_LADDERS, on_fuzziness)))
    rows = [
        [Stack([Part("result", microscope.result), Part("narration", microscope.narration)])],
        *(cells[first : first + per_row] for first in range(0, len(cells), per_row)),
        [Stack([key, Part("score", microscope.score)])],
    ]
    _show(live, "The machine", partial(moments, config), rows)
    with st.sidebar, st.expander("Give it an example"):
        _hand_over(page, config, live.frame.position if live.frame else None)
