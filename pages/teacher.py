from functools import partial

import streamlit as st

from engines.fsm.asking.rounds import QueryConfig, learn_by_asking
from engines.fsm.asking.teacher import teacher_of
from statelab.figures.fsm import asking, machines
from statelab.web.ui.component import show
from statelab.web.ui.live import follow
from statelab.web.ui.page import this_page
from statelab.web.views.data.machine_picker import Teaching, add_machine_files, own_machines, pick_machine
from statelab.web.views.fsm.machine_downloads import machine_downloads

page = this_page("A teacher hides a machine, the target. The learner asks what it does with inputs, and guesses it.")
with st.sidebar:
    picker = st.container()
    if added := add_machine_files(page):
        page.form.set(target=added[-1])
    with picker:
        own = own_machines(page.visitor)
        target = pick_machine(page, "target", "Hidden target", own, "builtin:tomita-3", to_ask=True)
    config = page.config(QueryConfig, main=("tests",))

if target and config:
    hidden, chosen = target, config
    live = follow(page, Teaching(hidden, chosen), lambda _: learn_by_asking(teacher_of(hidden), chosen), rate=0.4)
    live.panel("verdict", partial(asking.banner, target=hidden))
    live.row([5, 4], 400, guess=asking.guess, questions=asking.questions)
    cost, reveal, take = st.tabs(["What it cost", "Reveal the target", "Take the guess away"], key="tab")
    with cost:
        live.panel("growth", asking.growth, 220)
    with reveal:
        show("target", machines.hard(hidden, title="Target"), 290)
        st.caption("To play one input on the guess and the target, open Your work › Compare and reopen › Two machines.")
    with take:
        if live.frame:
            machine_downloads(lambda: live.latest().machine)
