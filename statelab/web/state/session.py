"""The visitor behind the current script run, and moving them between pages."""

from collections.abc import Mapping
from typing import Any, NoReturn

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from statelab.web.state import visitor as visitors

# Group → page → title. A page is the script of that name in `pages/`.
PAGES = {
    "": {"home": "Home", "lessons": "Lessons", "data": "Data"},
    "State machines": {
        "playground": "Playground",
        "experiments": "Experiments",
        "teacher": "Ask a teacher",
        "exercises": "Exercises",
    },
    "Tsetlin Machines": {
        "microscope": "Microscope",
        "patterns": "Patterns",
        "words": "Word explorer",
        "classifier": "Classifier",
        "vectors": "Word vectors",
    },
    "Tuning": {"sweeps": "Sweeps", "compare": "Compare and reopen", "reproduce": "Reproduce"},
}
TITLES = {name: title for group in PAGES.values() for name, title in group.items()}


def current() -> visitors.Visitor:
    """The session holds only the token, so that forgetting a visitor frees their memory."""
    visitor = visitors.find(st.session_state.get("token", "")) or visitors.admit()
    st.session_state["token"] = visitor.token
    if context := get_script_run_ctx():
        visitor.sessions.add(context.session_id)
    return visitor


def go(page: str, values: Mapping[str, Any] | None = None) -> NoReturn:
    """Open a page, with exactly these settings if any are given."""
    if values is not None:
        current().form(page).replace(dict(values))
    st.switch_page(f"pages/{page}.py")
