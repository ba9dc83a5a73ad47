"""Giving files to the browser."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from statelab.runs.budget import BUDGET
from statelab.web.state import session


def download_button(label: str, content: Callable[[], bytes | str], name: str, **details: Any) -> None:
    """The file is made at the click, once there is memory for it."""
    visitor = session.current()

    def make() -> bytes | str:
        with BUDGET.serving(visitor.pause):
            return content()

    st.download_button(label, make, name, on_click="ignore", **details)
