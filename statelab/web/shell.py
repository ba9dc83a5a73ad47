"""What surrounds every page: navigation, the link in the address bar, lessons, and the last line of defence."""

import logging
import time
from functools import cache, partial

import streamlit as st

from engines.errors import InputError
from statelab.paths import ASSETS
from statelab.runs.budget import ASK_AGAIN, BUDGET
from statelab.runs.foreground import FOREGROUND
from statelab.runs.source import UNEXPECTED
from statelab.web.state import links, session
from statelab.web.state.visitor import POOL, Visitor
from statelab.web.ui.component import mount, say
from statelab.web.ui.page import Page
from statelab.web.views import guide

_HAS_VISITED = "statelab-visited"  # a cookie that holds nothing else


@cache
def _style() -> str:
    return f"<style>{(ASSETS / 'style.css').read_text(encoding='utf-8')}</style>"


def _ask_for_key() -> bool:
    """Find out whose tab this is, after a reload. False until the tab has answered.

    Asking takes a round trip, which a browser that has never been here is spared.
    """
    if "token" in st.session_state or _HAS_VISITED not in st.context.cookies:
        return True
    if answer := mount("tab", "tab", "answer"):
        st.session_state["token"] = str(answer["key"])
    return bool(answer)


def _wait_for_memory(visitor: Visitor, note: str) -> None:
    visitor.tell_of_wait(note)
    time.sleep(ASK_AGAIN)
    st.session_state.get("token")  # lets Streamlit end this script run, if the visitor has moved on


@FOREGROUND.script()
def show() -> None:
    groups = {
        group: [st.Page(f"pages/{name}.py", title=title, default=name == "home") for name, title in pages.items()]
        for group, pages in session.PAGES.items()
    }
    script = st.navigation(groups, position="top")
    name = script.url_path or "home"
    st.set_page_config(f"{session.TITLES[name]} · Statelab", layout="wide", initial_sidebar_state=310)
    st.html(_style())
    hidden, card = st.container(key="shell"), st.container()
    with hidden:
        if not _ask_for_key():
            return
    try:
        visitor = session.current()
    except InputError as full:
        say(str(full), "error")
        return
    visitor.seen = visitor.touched = time.monotonic()
    if st.session_state.get("link_adopted_for") != visitor.token:  # a run may be cut short before it gets here
        links.adopt(visitor, name, st.query_params.to_dict())
        st.session_state["link_adopted_for"] = visitor.token
    page = Page.begin(visitor, name)
    with card:
        guide.card(page)
    try:
        with BUDGET.serving(partial(_wait_for_memory, visitor)):
            script.run()
    except InputError as problem:
        page.complain(problem)
    except Exception:
        logging.getLogger(__name__).exception("A page failed")
        page.complain(InputError(UNEXPECTED))
    page.finish()
    POOL.wake()
    page.form.address = query = links.query(visitor, page.linked)
    with hidden:
        mount(
            "shell",
            "shell",
            "noticed",
            token=visitor.token,
            cookie=_HAS_VISITED,
            query=query,
            present=page.presenting,
        )
