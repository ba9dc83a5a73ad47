import streamlit as st

from statelab.web.ui.page import this_page
from statelab.web.views.fsm.exercise_making import make
from statelab.web.views.fsm.exercise_solving import pick_exercise, solve

page = this_page("Find a hidden machine, the target, from examples and your own questions. Or set one for others.")
with st.sidebar:
    mode = page.switch("mode", "Exercises", {"solve": "Solve one", "make": "Make one"}, label_visibility="collapsed")
    exercise = pick_exercise(page) if mode == "solve" else None

if exercise:
    solve(page, exercise)
else:
    make(page)
