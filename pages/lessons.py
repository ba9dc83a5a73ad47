import streamlit as st

from statelab.teaching.lessons import read_lessons
from statelab.web.ui.component import say
from statelab.web.ui.page import this_page
from statelab.web.views import guide

this_page("Each step sets up a real page, and gives you one thing to try and one to notice.")
lessons, problems = read_lessons()
for problem in problems:
    say(problem, "error")
for name, lesson in lessons.items():
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{lesson.title}**  \n{lesson.summary}", width="stretch")
        if st.button("Start", key=f"start-{name}", type="primary"):
            guide.open_step(name, 1)
