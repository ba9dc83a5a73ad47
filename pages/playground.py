import streamlit as st

from statelab.figures.experiments.changes import FIT
from statelab.learners import FSM
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views import picture_tapes
from statelab.web.views.data.data_picker import keep_with_data
from statelab.web.views.data.trace_picker import pick_traces
from statelab.web.views.fsm import machine_editing, machine_tabs, machine_views, merging_view
from statelab.web.views.fsm.machine_settings import pick_settings

ABOUT_THE_DATA = ("mistakes", "names", "focus", "example", "trial", "trial_position", "held_out")

page = this_page("Give inputs and the outputs you want, and watch a small machine learn the rule.")
with st.sidebar:
    spec = pick_traces(page, others=picture_tapes.CHOICES)
    has_pictures, is_editing = picture_tapes.is_chosen(page), machine_editing.is_editing(page)
    keep_with_data(page, ABOUT_THE_DATA if is_editing else (*ABOUT_THE_DATA, "start"))  # the editor keeps its drawing
    if is_editing and not has_pictures:
        machine_editing.load_start(page)
    start = None if has_pictures else machine_editing.start_machine(page)
    config = None if has_pictures else pick_settings(page, start)

if has_pictures:
    picture_tapes.draw(page)
elif is_editing and spec:
    machine_editing.editing(page, spec)
elif config and (live := train(page, FSM, spec, config, measures=FIT)):
    view = machine_views.choose_view(page, live, spec)
    machine_views.verdict_line(page, live, view, spec)
    if config.recipe == "merging":
        machine_views.tape(page, live, view)
        merging_view.steps(page, live)
    else:
        machine_views.figures(page, live, view)

    if spec:
        result = view.shown(live.frame).machine if live.frame else None
        machine_editing.edit_menu(page, spec.load(), start, result, view.names)
    machine_tabs.draw(page, live, view, spec, config)
