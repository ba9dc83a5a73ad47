"""What surrounds every page: navigation, the link in the address bar, lessons, and the last line of defence."""

import logging
from copy import copy
from functools import cache, partial

import streamlit as st

from engines.errors import InputError
from statelab.paths import style_sheets
from statelab.runs.budget import BUDGET
from statelab.runs.foreground import FOREGROUND
from statelab.runs.source import UNEXPECTED
from statelab.web.state import links, session, tab_copy
from statelab.web.state.visitor import POOL
from statelab.web.ui import arriving
from statelab.web.ui.component import mount, say
from statelab.web.ui.page import Page
from statelab.web.views import guide


@cache
def _style() -> str:
    """On one line, since Streamlit goes through each line of it at every run."""
    return f"<style>{' '.join(style_sheets().split())}</style>"


@cache
def _script(name: str) -> st.Page:
    """Making one looks for its file, which is slow in a crowd. A run changes its pages, so each takes a copy."""
    return st.Page(f"pages/{name}.py", title=session.TITLES[name], default=name == "home")


@FOREGROUND.in_turn()
@FOREGROUND.answering()
def show() -> None:
    groups = {group: [copy(_script(name)) for name in pages] for group, pages in session.PAGES.items()}
    script = st.navigation(groups, position="top")
    name = script.url_path or "home"
    st.set_page_config(f"{session.TITLES[name]} · Statelab", layout="wide", initial_sidebar_state=310)
    st.html(_style())
    hidden, card = st.container(key="shell"), st.container()
    with hidden:
        answer = arriving.ask_the_tab()
    if answer is None:
        return
    try:
        with hidden:
            visitor = arriving.meet(answer)
    except InputError as full:
        say(str(full), "error")
        return
    if not session.has_a_page():  # a run may be cut short before it gets here
        links.adopt(visitor, name, st.query_params.to_dict())
        session.note_a_page()
    page = Page.begin(visitor, name, is_back=session.is_back())
    with card:
        guide.card(page)
    try:
        with BUDGET.serving(partial(arriving.wait, visitor)):
            script.run()
    except InputError as problem:
        page.complain(problem)
    except Exception:
        logging.getLogger(__name__).exception("A page failed")
        page.complain(InputError(UNEXPECTED))
    page.finish()
    session.note_a_whole_page()
    POOL.wake()
    page.form.address = query = links.query(visitor, page.linked)
    with hidden:
        mount(
            "shell",
            "shell",
            "noticed",
            token=visitor.token,
            cookie=arriving.HAS_VISITED,
            query=query,
            present=page.presenting,
            returns=answer.returns,
            copy={"index": tab_copy.index(visitor), "parts": list(tab_copy.parts(visitor))},
            has=tab_copy.in_numbers(visitor),
        )
