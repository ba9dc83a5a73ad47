import streamlit as st

from statelab.web.server.warming import warm_up
from statelab.web.state import session
from statelab.web.ui.component import replay
from statelab.web.ui.page import this_page

this_page()
warm_up()
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Statelab", anchor=False, width="content")
    st.markdown("Watch two learners whose whole mind can be drawn. Give them your own examples, and look inside.")
    if st.button("Take the lessons", type="primary"):
        session.go("lessons")

machine, words = st.columns([2, 1])
with machine, st.container(border=True, height="stretch"):
    st.header("A state machine condenses", anchor=False)
    st.markdown("From one example, gradient descent turns a cloud of probabilities into a rule: drop every second 1.")
    replay("machine", 300)
    with st.form("example", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        given = st.text_input("Your own input", "0110100110", max_chars=200)
        wanted = st.text_input("Its output, of the same length", "0011010011", max_chars=200)
        if st.form_submit_button("Learn my example"):
            session.go("playground", {"data": "typed", "examples": f"{given}\n{wanted}"})
with words, st.container(border=True, height="stretch"):
    st.header("A word finds its company", anchor=False)
    st.markdown("A Tsetlin Machine reads reviews for “horror”.")
    replay("word", 300)
    with st.form("word", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        word = st.text_input("Your own word", "music", max_chars=40)
        if st.form_submit_button("Learn my word"):
            session.go("words", {"word": word})
