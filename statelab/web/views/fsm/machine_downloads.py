"""A download button for each format that suits a machine."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from engines.errors import InputError
from engines.fsm.model.machine import Machine
from engines.runtime.memo import Memo
from statelab.applying.snippets import for_machine
from statelab.exports import FORMAT_TITLES, check_export, export_machine, formats_for
from statelab.web.ui.component import download_button
from statelab.web.ui.keeping import show_snippets

_STEM = "machine"
_problems = Memo(4)  # by machine


def machine_downloads(machine: Callable[[], Machine]) -> None:
    """`machine` is called at the click, which may be long after the page was drawn."""

    def content(suffix: str) -> bytes:
        return export_machine(machine(), suffix)

    now = machine()
    problems = _problems.get(now, lambda: {suffix: _problem(now, suffix) for suffix in formats_for(now.kind)})
    with st.container(horizontal=True):
        for suffix, problem in problems.items():
            name, title = f"{_STEM}.{suffix}", FORMAT_TITLES[suffix]
            download_button(title, partial(content, suffix), name, help=problem or None, disabled=bool(problem))
    show_snippets(for_machine(now, _STEM), 640)


def _problem(machine: Machine, suffix: str) -> str:
    """A download cannot show a message, so it is checked first. Only making a regex shows whether it is too long."""
    try:
        check_export(machine, suffix)
        if suffix == "regex":
            export_machine(machine, suffix)
    except InputError as problem:
        return str(problem)
    return ""
