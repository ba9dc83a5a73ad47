"""Giving files to the browser."""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from statelab.runs.budget import ASK_AGAIN, BUDGET
from statelab.web.state import session


def download_button(label: str, content: Callable[[], bytes | str], name: str, **details: Any) -> None:
    """The file is made at the click, once there is memory for it."""
    visitor = session.current()

    def wait(note: str) -> None:
        visitor.tell_of_wait(note)
        time.sleep(ASK_AGAIN)

    def make() -> bytes | str:
        with BUDGET.serving(wait):
            return content()

    st.download_button(label, make, name, on_click="ignore", **details)
