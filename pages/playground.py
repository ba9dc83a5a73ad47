import streamlit as st

from statelab.figures.experiments.changes import FIT
from statelab.learners import FSM
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import keep_with_data
from statelab.web.views.data.trace_picker import pick_traces
from statelab.web.views.fsm import machine_editing, machine_tabs, merging_view
from statelab.web.views.fsm.machine_settings import pick_settings
from statelab.web.views.fsm.machine_views import figures

ABOUT_THE_DATA = ("mistakes", "names", "focus", "example", "trial", "trial_position", "held_out")

page = this_page("Gradient descent looks for a small machine that turns each input into its output.")
with st.sidebar:
    spec = pick_traces(page)
    is_editing = machine_editing.is_editing(page)
    keep_with_data(page, ABOUT_THE_DATA if is_editing else (*ABOUT_THE_DATA, "start"))  # the editor keeps its drawing
    if is_editing:
        machine_editing.load_start(page)
    start = machine_editing.start_machine(page)
    config = pick_settings(page, start)

is_auto = config is not None and config.recipe == "auto"
if is_editing and spec:
    machine_editing.editing(page, spec)
elif live := train(page, FSM, spec, config, measures=FIT):
    view = figures(page, live, spec, weighs_sizes=is_auto and not start)
    if spec:
        result = view.shown(live.frame).machine if live.frame else None
        machine_editing.edit_menu(page, spec.load(), start, result, view.names)
    tables, trying, asking, merging, exporting = st.tabs(
        ["Tables", "Try the machine", "Ask the next question", "State merging", "Take it away"], key="tab"
    )
    with tables:
        machine_tabs.tables(live, view)
    with trying:
        machine_tabs.try_it(page, live, view)
    if spec:
        with asking:
            machine_tabs.ask(page, live, view, spec)
        with merging:
            merging_view.state_merging(page, view, spec)
    with exporting:
        machine_tabs.export(live, view)
