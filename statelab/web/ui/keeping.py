"""Keeping a run: pinning it, saving it, and how to use what was saved."""

from collections.abc import Callable, Iterable

import streamlit as st

from engines.stream import Snapshot
from statelab import saved
from statelab.applying.snippets import Snippet, for_saved_run
from statelab.learners.learner import Result
from statelab.web.ui.component import download_button, say
from statelab.web.ui.page import Page

_FILE = f"run{saved.SUFFIX}"


def download_run(result: Callable[[], Result[Snapshot]], key: str) -> None:
    download_button("Save as .statelab", lambda: saved.to_bytes(result()), _FILE, key=key)


def show_snippets(snippets: Iterable[Snippet], width: int) -> None:
    for purpose, language, code in snippets:
        st.caption(purpose)
        st.code(code, language, wrap_lines=True, width=width)


def keeping(page: Page, result: Callable[[], Result[Snapshot]], now: Result[Snapshot]) -> None:
    """What the Keep button opens. `result` is called at a click, which may be long after `now`."""
    with st.container(horizontal=True):
        pinning = st.button("Pin for comparison")
        download_run(result, "save")
    if pinning:
        with page.attempt():
            page.visitor.pin(result())
            say(f"Pinned. Your work › Compare now has {len(page.visitor.pins)}.")
    show_snippets(
        [Snippet("This command repeats the run:", "bash", now.command), *for_saved_run(now.learner, _FILE)], 420
    )
