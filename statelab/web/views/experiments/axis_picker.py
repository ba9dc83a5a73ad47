"""Choosing what a sweep varies, and what it keeps fixed."""

from collections.abc import Collection
from functools import partial

import streamlit as st

from engines.errors import InputError
from engines.settings import Config, Setting
from statelab.data.spec import Data, DataSpec
from statelab.learners.learner import SomeLearner
from statelab.learners.tuning import tuning_of
from statelab.web.ui.component import small
from statelab.web.ui.page import Page


def pick_axes(page: Page, learner: SomeLearner, spec: DataSpec[Data] | None) -> dict[str, list[str]]:
    """One or two settings, each with its values as typed."""
    declared, examples, vary = learner.config.settings(), tuning_of(learner).sweep_axes, dict[str, list[str]]()
    fixed = ("seed", learner.config.PRESET, *learner.unused_settings)
    labels = {name: each.label for name, each in declared.items() if not (name in fixed or each.has_own_editor)}
    suited = learner.defaults_for(spec) if spec else {}

    def changed(axis: str, _: str) -> None:
        page.form.set(**{f"{axis}_values": None})

    defaults = [*(examples or list(labels)[:1]), "none"]
    for axis, label, default in zip("xy", ("Vary", "and"), defaults, strict=False):
        options = labels if axis == "x" else {"none": "Nothing"} | labels
        name = page.choice(axis, label, options, default, after=partial(changed, axis))
        if name in vary:
            raise InputError(f"{labels[name]} is on both axes. Choose another setting, or Nothing, for the second.")
        if name != "none":
            if not declared[name].is_free_text:
                page.harmless.add(f"{axis}_values")
            usual = examples.get(name, str(suited.get(name, declared[name].default)))
            typed = page.field(f"{axis}_values", Setting(usual, f"Values of {labels[name]}", "Separated by commas."))
            vary[name] = typed.replace(",", " ").split()
    return vary


def pick_fixed(page: Page, learner: SomeLearner, spec: DataSpec[Data] | None, varied: Collection[str]) -> Config | None:
    """The other settings, folded away in the sidebar under a line on each that is varied."""
    defaults = {**tuning_of(learner).sweep_settings, **(learner.defaults_for(spec) if spec else {})}
    with st.sidebar:
        for name in varied:
            setting = learner.config.settings()[name]
            small(f"{setting.label}: {setting.summary}")
        return page.config(learner.config, defaults, skip=(*varied, "validation", *learner.unused_settings), main=())
