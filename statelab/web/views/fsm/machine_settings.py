"""The playground's settings. The ten tasks open with plain descent, and all else with our best."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from engines.fsm.config import FsmConfig
from engines.fsm.model.sketch import Sketch
from statelab.data.traces import POST_TASKS
from statelab.figures.panel import tag
from statelab.web.ui.page import Page

_RECIPES = {
    "auto": "Our best: descend, repair, choose",
    "post": "Plain gradient descent",
    "merging": "State merging, the classic rival",
}
_MISTAKES = {"unknown": "Let the data decide", "none": "There are none", "some": "There are some"}


def _restarts_box(label: str, low: int, high: int, value: int, step: int, **details: Any) -> None:
    """0 restarts stands for a number that the recipe chooses."""
    st.number_input(label, low, high, value, step, **details)
    if value == 0:
        st.html(tag("p.lab-summary", "0 is auto: as many as suit the size of the data."))


def pick_settings(page: Page, start: Sketch | None) -> FsmConfig | None:
    """Call after `pick_traces`."""
    form, is_task = page.form, page.shown["data"] in POST_TASKS
    fixed = {"start": start.text if start else ""}
    if form.switched_from and is_task != (form.switched_from in POST_TASKS):
        form.set(recipe=None, **dict.fromkeys(FsmConfig.PRESETS["auto"]))
    form.switched_from = ""
    widgets: dict[str, Callable[..., Any]] = {
        "recipe": partial(st.selectbox, format_func=_RECIPES.__getitem__),
        "mistakes": partial(st.selectbox, format_func=_MISTAKES.__getitem__),
        "restarts": _restarts_box,
    }
    settings = partial(page.config, FsmConfig, widgets=widgets)
    match form.values.get("recipe", "post" if is_task and not start else "auto"):
        case "post":
            main = ("recipe", "states", "entropy_weight", "lazy_bias")
            return settings({"recipe": "post", "restarts": 1, **fixed}, ["mistakes"], main=main)
        case "merging":
            unused = FsmConfig.settings().keys() - {"recipe", "states", "validation"}
            return settings({"recipe": "merging", **fixed}, unused, main=("recipe", "states"))
        case _:
            return settings({"recipe": "auto", **fixed}, main=("recipe", "mistakes", "states"))
