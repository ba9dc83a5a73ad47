import streamlit as st

from statelab.data.tables import TABLE
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import pick_data
from statelab.web.views.tsetlin.pattern_views import starting_settings, view_for

page = this_page("A Tsetlin Machine learns rules about a table's rows, and the rules vote on a class or a number.")
with st.sidebar:
    spec = pick_data(page, TABLE)
    learner, measures, show = view_for(page, spec)
    config = page.config(
        learner.config, starting_settings(spec), skip=learner.unused_settings, main=("clauses", "T", "s", "epochs")
    )

if live := train(page, learner, spec, config, measures=measures):
    show(page, live, spec)
