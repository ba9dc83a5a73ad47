"""A download button for each format that suits a machine."""

from collections.abc import Callable
from functools import lru_cache, partial

import streamlit as st

from engines.errors import InputError
from engines.fsm.machine import Machine
from statelab.exports import FORMAT_TITLES, export_machine, formats_for


def machine_downloads(machine: Callable[[], Machine]) -> None:
    """`machine` is called at the click, which may be long after the page was drawn."""

    def content(suffix: str) -> bytes:
        return export_machine(machine(), suffix)

    with st.container(horizontal=True):
        for suffix in formats_for(machine().kind):
            problem = _problem(machine(), suffix)
            st.download_button(
                FORMAT_TITLES[suffix],
                partial(content, suffix),
                f"machine.{suffix}",
                help=problem or None,
                on_click="ignore",
                disabled=bool(problem),
            )


@lru_cache(maxsize=16)
def _problem(machine: Machine, suffix: str) -> str:
    """A download cannot show a message, so the two formats that may fail are tried first."""
    try:
        if suffix in ("regex", "jff"):
            export_machine(machine, suffix)
    except InputError as problem:
        return str(problem)
    return ""
