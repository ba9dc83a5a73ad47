"""Keeping a run: pinning it, saving it, and how to use what was saved."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from engines.stream import Snapshot
from statelab import saved
from statelab.applying.snippets import Snippet, for_saved_run
from statelab.data.spec import DataSpec
from statelab.learners.learner import Result
from statelab.web.state.slot import Slot
from statelab.web.ui.component import download_button, say
from statelab.web.ui.page import Page
from statelab.web.ui.replays import download_replay

_FILE = f"run{saved.SUFFIX}"


def download_run(result: Callable[[], Result[Snapshot]], key: str) -> None:
    download_button("Save as .statelab", lambda: saved.to_bytes(result()), _FILE, key=key)


def show_snippets(snippets: Iterable[Snippet], width: int) -> None:
    for purpose, language, code in snippets:
        st.caption(purpose)
        st.code(code, language, wrap_lines=True, width=width)


def keeping(page: Page, slot: Slot[Any], spec: DataSpec[Any] | None, now: Result[Snapshot]) -> None:
    """What the Keep button opens. `spec` is None if the run's data is not here."""

    def result() -> Result[Snapshot]:
        """At a click, which may be long after `now`."""
        return slot.result() or now

    with st.container(horizontal=True):
        pinning = st.button("Pin for comparison")
        download_run(result, "save")
    if pinning:
        with page.attempt():
            page.visitor.pin(result())
            say(f"Pinned. Your work › Compare now has {len(page.visitor.pins)}.")
    download_replay(slot, now, spec)
    show_snippets(
        [Snippet("This command repeats the run:", "bash", now.command), *for_saved_run(now.learner, _FILE)], 420
    )
