"""The visitor behind the current script run, and moving them between pages."""

from collections.abc import Mapping
from typing import Any, NoReturn

import streamlit as st

from statelab.web.state import visitor as visitors
from statelab.web.state.streamlit_internals import session_id

# Group → page → title. A page is the script of that name in `pages/`.
PAGES = {
    "": {"home": "Home"},
    "Learn": {"lessons": "Lessons", "exercises": "Exercises"},
    "State machines": {
        "playground": "Playground",
        "sequences": "Sequences",
        "experiments": "Experiments",
        "teacher": "Ask a teacher",
    },
    "Tsetlin Machines": {
        "microscope": "Microscope",
        "patterns": "Patterns",
        "words": "Word explorer",
        "classifier": "Classifier",
        "vectors": "Word vectors",
    },
    "Tune": {"sweeps": "Sweeps", "reproduce": "Reproduce"},
    "Your work": {"data": "Data", "compare": "Compare and reopen"},
}
TITLES = {name: title for group in PAGES.values() for name, title in group.items()}


def begin(token: str, is_back: bool) -> None:
    """Start a session for the tab with that key. One that `is_back` has its page open, and follows no link."""
    st.session_state.update(token=token, is_back=is_back)
    if is_back:
        note_a_page()


def note_a_page() -> None:
    st.session_state["page_shown_to"] = st.session_state["token"]


def has_a_page() -> bool:
    """Whether the tab's address is Statelab's own writing by now, and no longer a link to follow."""
    return st.session_state.get("page_shown_to") == st.session_state.get("token", "")


def is_back() -> bool:
    """Whether the tab has widgets from an earlier session, of whose changes this one has heard nothing."""
    return st.session_state.get("is_back", False)


def note_a_whole_page() -> None:
    st.session_state["is_back"] = False


def current() -> visitors.Visitor:
    """The session holds only the token, so that forgetting a visitor frees their memory."""
    token = st.session_state.get("token", "")
    visitor = visitors.find(token) or visitors.admit(token if has_a_page() else "")
    st.session_state["token"] = visitor.token
    if session := session_id():
        visitor.sessions.add(session)
    return visitor


def go(page: str, values: Mapping[str, Any] | None = None) -> NoReturn:
    """Open a page, with exactly these settings if any are given."""
    if values is not None:
        current().form(page).replace(dict(values))
    st.switch_page(f"pages/{page}.py")
