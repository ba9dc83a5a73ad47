"""Saving a page's run as a replay that needs no server."""

from dataclasses import replace
from typing import Any

import streamlit as st

from engines.stream import Snapshot
from statelab.data.spec import DataSpec
from statelab.learners.learner import Result
from statelab.replay.of_run import RunReplay
from statelab.web.state.slot import Slot
from statelab.web.ui.component import download_button, small

_WHAT_IT_IS = "A replay is one HTML file that plays the run up to the moment on show, with no server."


def download_replay(slot: Slot[Any], result: Result[Snapshot], spec: DataSpec[Any] | None) -> None:
    """What it would hold of the visitor's data is said above the button. `spec` is None if the data is not here."""
    replay = RunReplay(result, spec or result.spec, slot.run.history.frames)
    with st.container(width=420, gap="small"):
        words = st.container()
        if replay.spec.has_files and replay.has_data:  # the choice is made afresh for other data
            is_wanted = st.checkbox("Include the examples on the first screen", key=f"replay-{result.fingerprint}")
            replay = replace(replay, with_examples=is_wanted)
        with words:
            for paragraph in (_WHAT_IT_IS, *replay.holdings(), *(replay.shortfalls() if slot.reopened else ())):
                small(paragraph)

        def content() -> bytes:
            return replace(replay, result=slot.result() or result, history=slot.run.history.frames).to_bytes()

        download_button("Save a replay", content, "replay.html", key="replay", mime="text/html")
