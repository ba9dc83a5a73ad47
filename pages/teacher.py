from functools import partial

import streamlit as st

from engines.fsm.asking.rounds import BLACK_BOX, COUNTEREXAMPLES, QueryConfig, learn_by_asking
from engines.fsm.asking.teacher import teacher_of
from engines.fsm.model.machine import state_name
from statelab.figures.fsm import asking, machines
from statelab.web.ui import folds
from statelab.web.ui.component import show
from statelab.web.ui.live import follow
from statelab.web.ui.page import this_page
from statelab.web.views.data.machine_picker import Teaching, add_machine_files, own_machines, pick_machine
from statelab.web.views.fsm.machine_downloads import machine_downloads

TEACHERS = {COUNTEREXAMPLES: "Also gives counterexamples", BLACK_BOX: "Only answers: a black box"}

page = this_page("A teacher hides a machine, the target. The learner asks what it does with inputs, and guesses it.")
with st.sidebar:
    picker = st.container()
    if added := add_machine_files(page):
        page.form.set(target=added[-1])
    with picker:
        own = own_machines(page.visitor)
        target = pick_machine(page, "target", "Hidden target", own, "builtin:tomita-3", to_ask=True)
    config = page.config(
        QueryConfig,
        defaults={"teacher": COUNTEREXAMPLES},
        widgets={"teacher": partial(st.radio, format_func=TEACHERS.__getitem__)},
        main=("teacher", "noise"),
    )

if target and config:
    hidden, chosen = target, config
    live = follow(page, Teaching(hidden, chosen), lambda _: learn_by_asking(teacher_of(hidden), chosen), rate=0.6)
    live.panel("verdict", partial(asking.banner, target=hidden))
    live.row([5, 4], 400, guess=asking.guess, questions=asking.questions)
    titles = ["What it cost", "Why states differ", "Reveal the target", "Take the guess away"]
    cost, why, reveal, take = folds.tabs(page.name, titles)
    with cost:
        live.panel("growth", asking.growth, 220)
    with why:
        names = [state_name(index) for index in range(len(hidden.states) + 1)]  # a guess may add a dead state
        choices, picture = st.columns([1, 5])
        with choices:
            state = page.pick("state", "State", ["", *names], format_func=lambda name: name or "The newest")
            rival = page.pick("rival", "Differs from", ["", *names], format_func=lambda name: name or "The most alike")
        with picture:
            live.panel("apart", partial(asking.apart, state=state, rival=rival), 260)
    with reveal:
        show("target", machines.hard(hidden, title="Target"), 290)
        st.caption("To play one input on the guess and the target, open Your work › Compare and reopen › Two machines.")
    with take:
        if live.frame:
            machine_downloads(lambda: live.latest().machine)
