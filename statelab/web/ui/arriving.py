"""Finding out whose tab this is, and getting its work back if the server no longer has it.

Streamlit starts a new session when a page is loaded, and also when an open page returns from a long cut or a restart.
`assets/js/session/connection.js` tells which, with the tab's key.
"""

import time
from functools import partial
from typing import NamedTuple

import streamlit as st

from engines.errors import InputError
from statelab.runs.budget import BUDGET
from statelab.web.state import session, tab_copy
from statelab.web.state import visitor as visitors
from statelab.web.ui.component import mount

HAS_VISITED = "statelab-visited"  # a cookie that holds nothing else
_KNOCK_AGAIN = 3.0  # seconds after which a returning tab asks a full server again


class TabReport(NamedTuple):
    """What a tab says about itself."""

    key: str = ""
    returns: int = 0  # how often this open page has lost its connection
    had: str = ""  # before the page was loaded again; see `tab_copy.in_numbers`


def ask_the_tab() -> TabReport | None:
    """None until it has answered. That takes a round trip, which a browser that has never been here is spared."""
    is_new = "token" not in st.session_state
    must_ask = is_new and HAS_VISITED in st.context.cookies
    match mount("tab", "tab", "answer", asks=must_ask):
        case {"key": str(key), "returns": int(returns), "had": str(had)}:
            answer = TabReport(key, returns, had)
        case _:
            return None if must_ask else TabReport()
    if is_new:
        session.begin(answer.key, is_back=answer.returns > 0)
    return answer


def meet(answer: TabReport) -> visitors.Visitor:
    """The tab's visitor, with all of their work. A full server refuses a new tab, and has a returning one wait."""
    asked_for = st.session_state.get("token")
    try:
        visitor = session.current()
    except InputError:
        if not answer.returns:
            raise
        time.sleep(_KNOCK_AGAIN)
        st.rerun()
    if visitor.token != asked_for and answer.had:
        visitor.notice = (
            f"The server had forgotten this tab, and loading the page again dropped the tab's own copy. "
            f"Gone are: {answer.had}."
        )
    if (handed := visitor.handed_back) is not None:
        mount("hand-back", "tab", returns=answer.returns)
        while tab_copy.INDEX not in handed:
            wait(visitor, "")
        with BUDGET.serving(partial(wait, visitor)):
            tab_copy.restore(visitor, handed)
        visitor.handed_back = None
    visitor.seen = visitor.touched = time.monotonic()
    return visitor


def wait(visitor: visitors.Visitor, note: str) -> None:
    """A moment's pause in a run of the script, of which the page shows the note."""
    visitor.pause(note)
    st.session_state.get("token")  # lets Streamlit end this script run, if the visitor has moved on
