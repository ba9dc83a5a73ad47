import streamlit as st

from statelab.web.ui.page import this_page
from statelab.web.views.experiments.kept_runs import kept_runs
from statelab.web.views.fsm.two_machines import two_machines

page = this_page("Current, pinned, earlier and saved runs; or whether two machines do the same.")
with st.sidebar:
    view = page.switch("view", "Compare", {"runs": "Runs", "machines": "Two machines"})
if view == "runs":
    kept_runs(page)
else:
    two_machines(page)
