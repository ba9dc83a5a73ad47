"""The playground's settings. The post's tasks open with its recipe, and all else with our best."""

from functools import partial

import streamlit as st

from engines.fsm.config import FsmConfig
from engines.fsm.model.sketch import Sketch
from statelab.data.traces import POST_TASKS
from statelab.web.ui.page import Page

_RECIPES = {
    "auto": "Our best: descend, repair, choose",
    "post": "Plain descent, as in the post",
    "merging": "State merging, the classic rival",
}
_MISTAKES = {"unknown": "Let the data decide", "none": "There are none", "some": "There are some"}


def pick_settings(page: Page, start: Sketch | None) -> FsmConfig | None:
    """Call after `pick_traces`."""
    form, is_task = page.form, page.shown["data"] in POST_TASKS
    fixed = {"start": start.text if start else ""}
    if form.switched_from and is_task != (form.switched_from in POST_TASKS):
        form.set(recipe=None, **dict.fromkeys(FsmConfig.PRESETS["auto"]))
    form.switched_from = ""
    widgets = {
        "recipe": partial(st.selectbox, format_func=_RECIPES.__getitem__),
        "mistakes": partial(st.selectbox, format_func=_MISTAKES.__getitem__),
    }
    match form.values.get("recipe", "post" if is_task and not start else "auto"):
        case "post":
            return page.config(FsmConfig, {"recipe": "post", "restarts": 1, **fixed}, ["mistakes"], widgets=widgets)
        case "merging":
            unused = FsmConfig.settings().keys() - {"recipe", "states", "validation"}
            return page.config(FsmConfig, {"recipe": "merging", **fixed}, unused, widgets=widgets)
        case _:
            return page.config(FsmConfig, {"recipe": "auto", **fixed}, widgets=widgets)
