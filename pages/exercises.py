import streamlit as st

from statelab.web.ui.page import this_page
from statelab.web.views.fsm.class_marking import mark_a_class
from statelab.web.views.fsm.exercise_making import make
from statelab.web.views.fsm.exercise_solving import pick_exercise, solve

MODES = {"solve": "Solve one", "make": "Make one", "mark": "Mark a class"}

page = this_page("Find a hidden machine, the target, from examples and your own questions. Or set one, and mark it.")
with st.sidebar:
    mode = page.switch("mode", "Exercises", MODES, label_visibility="collapsed")
    exercise = pick_exercise(page) if mode == "solve" else None

if exercise:
    solve(page, exercise)
elif mode == "mark":
    mark_a_class(page)
else:
    make(page)
