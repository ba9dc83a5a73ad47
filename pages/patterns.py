import streamlit as st

from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.table_picker import pick_table
from statelab.web.views.tsetlin.pattern_views import starting_settings, view_for

page = this_page("A Tsetlin Machine learns rules about rows or pictures, and the rules vote on a class or a number.")
with st.sidebar:
    spec = pick_table(page, or_pictures=True)
    learner, measures, show, main = view_for(page, spec)
    config = page.config(learner.config, starting_settings(spec), skip=learner.unused_settings, main=main)

if live := train(page, learner, spec, config, measures=measures):
    show(page, live, spec)
