"""The parts of a page that are opened by a click: tabs, expanders and popovers.

Most of a page lies in those, and its script runs at nearly every click. So a shared server leaves the settings and the
panels out of those that are closed, and runs the script when one is opened. A private one has the time to draw all.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any, Literal

import streamlit as st

from engines import limits

_is_out_of_sight = ContextVar("is_out_of_sight", default=False)


def is_out_of_sight() -> bool:
    """Whether the script is inside a fold that is known to be closed."""
    return _is_out_of_sight.get()


class PageFold:
    """One of Streamlit's containers, for a `with` statement."""

    def __init__(self, container: Any) -> None:
        self._container = container

    def __enter__(self) -> None:
        self._container.__enter__()
        is_closed = self._container.open is False  # it is None where only the browser knows
        self._outside = _is_out_of_sight.set(is_out_of_sight() or is_closed)

    def __exit__(self, *error: object) -> None:
        _is_out_of_sight.reset(self._outside)
        self._container.__exit__(*error)


def _on_opening() -> Literal["rerun", "ignore"]:
    return "rerun" if limits.in_force().is_shared else "ignore"


def tabs(view: str, names: Sequence[str], default: str | None = None) -> list[PageFold]:
    """Each `view` remembers its open tab. Unless there is a `default`, that stays open when others come or go."""
    key = f"tab-{view}"
    if default is None and (opened := st.session_state.get(key)) in names:
        st.session_state[key] = opened  # or Streamlit takes other names for a new widget, which opens on its first tab
    return [PageFold(tab) for tab in st.tabs(names, default=default, key=key, on_change=_on_opening())]


def expander(label: str, key: str) -> PageFold:
    return PageFold(st.expander(label, key=key, on_change=_on_opening()))


def popover(label: str, key: str) -> PageFold:
    return PageFold(st.popover(label, key=key, on_change=_on_opening()))
