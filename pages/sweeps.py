import streamlit as st

from statelab.learners import LEARNERS
from statelab.learners.patterns import suited_to
from statelab.learners.tuning import tuning_of
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import pick_data
from statelab.web.views.experiments.grid_view import show_grid
from statelab.web.views.experiments.search_view import show_search

METHODS = {"grid": "Grid", "search": "Search"}
ABOUT = "A grid tries every combination of one or two settings. A search takes any number, and learns as it goes."

page = this_page("Train a grid of settings, or search for the best. Click a result to open its run.")
starts_at_once = page.form.from_link or not page.form.values
with st.sidebar:
    method = page.switch("method", "Method", METHODS, help=ABOUT)
    titles = {name: each.title for name, each in LEARNERS.items()}
    name = page.choice(
        "learner", "Learner", titles, after=lambda name: page.form.replace({"method": method, "learner": name})
    )
    if first_data := tuning_of(LEARNERS[name]).sweep_data:
        page.form.values.setdefault("data", first_data)
    spec = pick_data(page, LEARNERS[name].data)

(show_search if method == "search" else show_grid)(page, suited_to(LEARNERS[name], spec), spec, starts_at_once)
