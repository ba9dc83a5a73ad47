import streamlit as st

from statelab.paths import ASSETS
from statelab.web.server.warming import warm_up
from statelab.web.state import session
from statelab.web.ui.page import this_page

this_page()
warm_up()
st.title("Statelab", anchor=False)
st.markdown(
    "Watch two learners whose whole mind can be drawn: a state machine found by gradient descent, and a "
    "Tsetlin Machine that reads text by ruling things out. Type strings or upload a corpus, press "
    "play, and look inside."
)
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("Take the lessons", type="primary"):
        session.go("lessons")
    st.caption("New here? Eight short lessons take about half an hour.")

cards = (
    (
        "A state machine condenses",
        "machine.png",
        "From one example, a cloud of probabilities settles into two states.",
        "playground",
    ),
    (
        "A word's literals sink",
        "literals.png",
        "Ten thousand automata learn which words keep company with “horror”.",
        "words",
    ),
)
for column, (title, image, caption, page) in zip(st.columns(2), cards, strict=True):
    with column, st.container(border=True, height="stretch"):
        st.header(title, anchor=False)
        st.image(ASSETS / "pictures" / image, caption, width="stretch")
        if st.button(f"Open the {session.TITLES[page].lower()}"):
            session.go(page)
