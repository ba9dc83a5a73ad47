"""Putting things on a page: Statelab's one browser component, whose code is in `assets/js/`, text and downloads."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from statelab.figures.panel import Panel, encode, notice, tag
from statelab.paths import RECORDINGS
from statelab.runs.budget import BUDGET
from statelab.web.server import scripts
from statelab.web.state import session

# A page keeps its first scripts, which hold the tab's copy, even if the server comes back with newer ones.
_LOADER = """
export default function (component) {
  window.statelabScripts ??= import(new URL(component.data.script, document.baseURI));
  window.statelabScripts.then((main) => main.mount(component));
}
"""


@cache
def _component() -> Any:
    return st.components.v2.component("statelab", js=_LOADER, isolate_styles=False)


def mount(
    role: str, key: str, event: str | None = None, on_event: Callable[[], None] = lambda: None, **data: Any
) -> Any:
    """Returns the value of `event` in the rerun that it caused, and None otherwise. `on_event` precedes that rerun."""
    callbacks = {f"on_{event}_change": on_event} if event else {}
    result = _component()(
        key=f"{role}-{key}", data={"role": role, "script": scripts.address("main.js"), **data}, **callbacks
    )
    return result.get(event) if event else None


def show(key: str, panel: Panel, height: int | None = None) -> None:
    """A panel that does not follow a run."""
    if panel["kind"] != "html":
        session.current().next_screen.still_panels[key] = panel
    mount("panel", key, id=key, panel=encode(panel), height=height)


@cache
def _recording(name: str) -> str:
    return (RECORDINGS / f"{name}.json").read_text(encoding="utf-8")


def replay(name: str, height: int) -> None:
    """Panels that `benchmarks/pictures.py` recorded from a real run, in a loop."""
    mount("replay", name, recording=_recording(name), height=height)


def say(text: str, level: str = "info") -> None:
    """Streamlit's own alerts and captions read Markdown, so users' text goes through this and `small`."""
    st.html(notice(text, level))


def small(text: str) -> None:
    st.html(tag("p.lab-small", text))


def download_button(label: str, content: Callable[[], bytes | str], name: str, **details: Any) -> None:
    """The file is made at the click, once there is memory for it."""
    visitor = session.current()

    def make() -> bytes | str:
        with BUDGET.serving(visitor.pause):
            return content()

    st.download_button(label, make, name, on_click="ignore", **details)


def grid(count: int, per_row: int) -> list[Any]:
    return [cell for _ in range(0, count, per_row) for cell in st.columns(per_row)][:count]
