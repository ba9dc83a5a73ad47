from functools import partial

import streamlit as st

from statelab.figures.experiments.changes import SURPRISE
from statelab.figures.sequences import fit, flow, layout
from statelab.learners import SEQUENCE_LEARNER
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import keep_with_data, pick_data
from statelab.web.views.sequences import tabs

page = this_page("Give a log or some words. A machine learns what usually comes next, and spots what is odd.")
with st.sidebar:
    spec = pick_data(page, SEQUENCE_LEARNER.data)
    keep_with_data(page, tabs.ABOUT_THE_DATA)
    arrows = page.field("arrows", tabs.ARROWS, explained=True)
    reopened = page.visitor.reopened.get(page.name)
    rate = {"false_alarms": reopened.snapshot.config.values()["false_alarms"]} if reopened else {}  # its tab sets it
    config = page.config(SEQUENCE_LEARNER.config, rate, skip=("false_alarms",), main=("preset", "states"))

if live := train(page, SEQUENCE_LEARNER, spec, config, measures=SURPRISE):
    live.panel("verdict", fit.verdict)
    machine = partial(flow.diagram, most_arrows=arrows)
    live.panel("machine", machine, machine(live.frame)["height"] if live.frame and live.frame.done else layout.HEIGHT)
    live.panel("tape", partial(tabs.example, spec.load() if spec else None))
    tabs.draw(page, live, spec)
