from functools import partial

import streamlit as st

from engines.tsetlin.microscope import WORLDS, MicroscopeConfig, moments
from statelab.figures.tsetlin import microscope
from statelab.web.ui.component import grid
from statelab.web.ui.live import step_through
from statelab.web.ui.page import this_page

page = this_page("A tiny Tsetlin Machine in slow motion. Each token is one automaton; the shaded band is its clause.")
with st.sidebar:
    handed = page.value("handed", MicroscopeConfig.settings()["handed"])
    config = page.config(MicroscopeConfig, {"handed": handed}, skip=["handed"])
    if handed:
        st.button("Clear the handed examples", on_click=partial(page.form.set, handed=None))

if config:
    live = step_through(page, config, lambda chosen, _: moments(chosen), rate=0.7, skip=config.last_handed_step)
    live.panel("narration", microscope.narration)
    for clause, cell in enumerate(grid(config.clauses, config.clauses if config.clauses <= 4 else 3)):
        with cell:
            live.panel(f"clause-{clause}", partial(microscope.ladders, clause=clause), 325)
    live.panel("score", microscope.score)
    with st.sidebar, st.form("hand"):
        present = st.pills("Hand it the next example: the words in it", WORLDS[config.world], selection_mode="multi")
        label = st.radio("Its label", ("yes", "no"), horizontal=True)
        if st.form_submit_button("Hand it over") and live.frame:
            with page.attempt():
                following = config.with_example(live.frame.position + 1, present, label == "yes")
                page.form.set(handed=following.handed, examples=following.examples)
                st.rerun()
