"""The microscope's three views: one automaton, one clause, and the machine."""

import math
from functools import partial

import streamlit as st

from engines.tsetlin.microscope import WORLDS, MicroscopeConfig, moments
from engines.tsetlin.parts import AutomatonConfig, ClauseConfig, Turn, reviews, turns
from statelab.figures.tsetlin import microscope, parts
from statelab.web.ui.component import grid, small
from statelab.web.ui.live import Live, step_through
from statelab.web.ui.page import Page


def _press(page: Page, live: Live[Turn], config: AutomatonConfig, is_reward: bool) -> None:
    """A press follows the turn on show, unless the run has yet to show the press before."""
    run, latest = live.run, config.with_settings(pressed=page.form.values.get("pressed", ""))
    is_behind = latest.pressed != config.pressed or (run.due < math.inf and not run.playing)
    turn = latest.last_press if is_behind or not run.shown else run.shown.step
    page.form.set(pressed=latest.with_press(turn + 1, is_reward).pressed)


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
    live.panel("turn", parts.automaton_story)
    live.row([1, 2], 380, automaton=parts.automaton, path=parts.path)


def clause(page: Page) -> None:
    with st.sidebar:
        config = page.config(ClauseConfig, main=("specificity", "N"))
    if config:
        live = step_through(page, config, lambda chosen, _: reviews(chosen), rate=1.5, skip=0)
        live.panel("review", parts.clause_story)
        live.panel("ladders", parts.clause, 400)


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
    live.panel("result", microscope.result)
    live.panel("narration", microscope.narration)
    for number, cell in enumerate(grid(config.clauses, config.clauses if config.clauses <= 4 else 3)):
        with cell:
            live.panel(f"clause-{number}", partial(microscope.ladders, clause=number), 325)
    small(
        "Each token looks after one condition, or literal. A clause is the rule made of those in its shaded band. "
        "When they are all true it fires, and adds its weight to the vote. Feedback then moves the tokens."
    )
    live.panel("score", microscope.score)
    with st.sidebar, st.expander("Give it an example"):
        _hand_over(page, config, live.frame.position if live.frame else None)
