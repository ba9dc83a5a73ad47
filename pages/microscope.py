import streamlit as st

from statelab.web.ui.page import this_page
from statelab.web.views.tsetlin import microscope_views

VIEWS = {"automaton": "One automaton", "clause": "One clause", "machine": "The machine"}

page = this_page("A Tsetlin Machine, which learns rules, from its smallest part up.")
if "view" not in page.form.values:  # a link with settings and no view means the machine
    page.form.set(view="machine" if page.form.values else "automaton")

match page.switch("view", "Look at", VIEWS, label_visibility="collapsed"):
    case "automaton":
        st.text("An automaton is a token on a ladder. It makes one choice: should a rule remember the word “good”?")
        microscope_views.automaton(page)
    case "clause":
        st.text("A clause is a rule. A row of automata writes it: each remembers or forgets one condition.")
        microscope_views.clause(page)
    case "machine":
        microscope_views.machine(page)
