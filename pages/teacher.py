from functools import partial

import streamlit as st

from engines.fsm.asking.rounds import QueryConfig, learn_by_asking
from engines.fsm.asking.teacher import teacher_of
from statelab.figures.fsm import asking, machines
from statelab.web.ui.component import show
from statelab.web.ui.live import follow
from statelab.web.ui.page import this_page
from statelab.web.views.data.machine_picker import add_machine_files, own_machines, pick_machine
from statelab.web.views.fsm.machine_downloads import machine_downloads

page = this_page("The learner cannot see the target. It asks, guesses, and tests each guess until one holds.")
with st.sidebar:
    picker = st.container()
    if added := add_machine_files(page):
        page.form.set(target=added[-1])
    with picker:
        target = pick_machine(page, "target", "Hidden target", own_machines(page.visitor), "builtin:tomita-3")
    config = page.config(QueryConfig)

if target and config:
    hidden, chosen = target, config
    live = follow(page, (hidden, chosen), lambda _: learn_by_asking(teacher_of(hidden), chosen), rate=0.4)
    live.panel("verdict", partial(asking.banner, target=hidden))
    left, right = st.columns([5, 4])
    with left:
        live.panel("guess", asking.guess, 290)
        live.panel("growth", asking.growth, 130)
    with right:
        live.panel("questions", asking.questions, 460)
    with st.expander("Reveal the target"):
        show("target", machines.hard(hidden, title="Target"), 290)
    with st.expander("Take the guess away"):
        if live.frame:
            machine_downloads(lambda: live.latest().machine)
