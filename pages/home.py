from contextlib import suppress

import streamlit as st

from engines.files.questions import Question
from statelab.data.traces import TypedExamples
from statelab.web.server.warming import warm_up
from statelab.web.state import session
from statelab.web.ui.component import replay
from statelab.web.ui.page import this_page

UPLOAD = {"data": "upload"}

page = this_page()
warm_up()
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Statelab", anchor=False, width="content")
    st.markdown("Watch two learners whose whole mind can be drawn. Give them your own examples, and look inside.")
    if st.button("Take the lessons", type="primary"):
        session.go("lessons")

machine, words = st.columns([2, 1])
with machine, st.container(border=True, height="stretch"):
    st.header("A state machine finds the rule behind an example: drop every second 1", anchor=False)
    replay("machine", 350)
with words, st.container(border=True, height="stretch"):
    st.header("A Tsetlin Machine learns about a word", anchor=False)
    replay("word", 350)

strings, log, text, table = st.columns([4, 3, 4, 3])
with strings, st.form("example", height="stretch"):
    st.markdown("**Bring strings.** Type an input and its output.")
    with st.container(horizontal=True):
        given = st.text_input("Your own input", "0110100110", max_chars=200)
        wanted = st.text_input("Its output", "0011010011", max_chars=200)
    if st.form_submit_button("Learn my example"):
        with page.attempt():
            pair = f"{given}\n{wanted}"
            with suppress(Question):  # which the Playground puts, with a button for each answer
                TypedExamples(pair).read()
            session.go("playground", {"data": "typed", "examples": pair})
with log, st.container(border=True, height="stretch"):
    st.markdown("**Bring a log** of requests and replies, or of events alone, and get a diagram.")
    if st.button("Learn from my log"):
        session.go("playground", UPLOAD)
    if st.button("Find its odd sessions"):
        session.go("sequences", UPLOAD)
with text, st.form("word", height="stretch"):
    st.markdown("**Bring text** with labels, or try a word.")
    word = st.text_input("A word to look for in film reviews", "music", max_chars=40)
    with st.container(horizontal=True):
        if st.form_submit_button("Learn my word"):
            session.go("words", {"word": word})
        if st.form_submit_button("Classify my texts"):
            session.go("classifier", UPLOAD)
with table, st.container(border=True, height="stretch"):
    st.markdown("**Bring a table** of measurements, and get readable rules that predict one of its columns.")
    if st.button("Learn from my table"):
        session.go("patterns", UPLOAD)
