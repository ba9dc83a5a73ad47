from functools import partial

import streamlit as st

from engines.fsm.config import FsmConfig
from statelab.figures import machines, tapes
from statelab.learners import FSM
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views import machine_tabs
from statelab.web.views.machine_views import figures
from statelab.web.views.trace_picker import from_files, pick_traces

page = this_page("Gradient descent looks for a small machine that turns each input into its output.")
with st.sidebar:
    spec = pick_traces(page)
    recipe = page.form.values.get("recipe", "auto" if from_files(page) else "post")
    config = page.config(FsmConfig, {"recipe": "auto"} if recipe == "auto" else {"recipe": "post", "restarts": 1})

if live := train(page, FSM, spec, config, rate=20 if recipe == "auto" else 10):
    traces = spec.load() if spec else None
    view = figures(page, live, traces)

    tables, trying, asking, exporting = st.tabs(
        ["Tables", "Try the machine", "Ask the next question", "Take it away"], key="tab"
    )
    with tables:
        if traces:
            live.panel("suspects", partial(tapes.suspects, traces=traces))
        live.panel("tensors", lambda now: machines.tensors(now, view.names))
    with trying:
        machine_tabs.try_it(page, live, view.names)
    if traces:
        with asking:
            machine_tabs.ask(page, live, traces)
    with exporting:
        machine_tabs.export(live, view.names)
