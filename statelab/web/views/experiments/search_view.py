"""The Sweeps page's search over any number of settings."""

from typing import Any

import streamlit as st

from engines.settings import Setting
from statelab.data.spec import Data, DataSpec
from statelab.experiments.search.log import cached_log
from statelab.experiments.search.plan import Effort, Search
from statelab.experiments.search.report import trial_in_words
from statelab.experiments.search.space import searchable
from statelab.figures.experiments import searches
from statelab.learners.learner import SomeLearner
from statelab.learners.tuning import tuning_of
from statelab.web.ui.component import download_button
from statelab.web.ui.live import follow
from statelab.web.ui.opening import open_run
from statelab.web.ui.page import Page
from statelab.web.views.experiments.axis_picker import pick_fixed


def _pick_names(page: Page, learner: SomeLearner) -> list[str]:
    """The form and the link hold them as one text, with commas between."""
    declared = searchable(learner)

    def known(text: str) -> list[str]:
        return [name for name in dict.fromkeys(text.split(",")) if name in declared]

    def chooser(label: str, text: str, **details: Any) -> None:
        st.multiselect(label, declared, known(text), lambda name: declared[name].label, wrap=True, **details)

    def changed(names: list[str]) -> None:
        page.form.values["search"] = ",".join(names)

    page.harmless.add("search")
    usual = Setting(",".join(tuning_of(learner).searched), "Settings to search", "")
    return known(page.field("search", usual, chooser, changed))


def _pick_ranges(page: Page, learner: SomeLearner, names: list[str]) -> dict[str, str]:
    declared, ranges = searchable(learner), {}
    with st.popover("Ranges"):
        st.caption("Type the ends, as in 2 to 8, or values, as in 2, 4, 8.")
        for name in names:
            page.harmless.add(field := f"{name}_range")
            spec = Setting("", f"Range of {declared[name].label}", f"Each value must be {declared[name].allowed}.")
            ranges[name] = page.field(field, spec, placeholder="Around its usual value").strip()
    return ranges


def show_search(page: Page, learner: SomeLearner, spec: DataSpec[Data] | None, starts_at_once: bool) -> None:
    left, right = st.columns([5, 2], vertical_alignment="bottom")
    with left:
        names = _pick_names(page, learner)
    with right, st.container(horizontal=True, vertical_alignment="bottom"):
        trials = page.field("trials", Effort.settings()["trials"], width=140)
        vary = _pick_ranges(page, learner, names)
    config = pick_fixed(page, learner, spec, vary)
    if not (spec and config):
        return
    fixed = {name: value for name, value in config.values().items() if name != "validation"}
    search = Search.checked(learner, spec, fixed, vary, Effort(trials=trials))
    live = follow(page, search, lambda report: search.run(report, cached_log), playing=starts_at_once)
    live.panel("verdict", searches.verdict)
    with st.container(horizontal=True):
        opens_best = st.button("Open the best trial", disabled=not live.frame)
        download_button("Trials (CSV)", lambda: live.latest().csv(), "trials.csv", disabled=not live.frame)
    clicked, _ = live.row([3, 2], 300, history=searches.history, importance=searches.importance)
    clicked = live.panel("settings", searches.by_setting, searches.by_setting_height(len(vary))) or clicked
    if found := live.frame:
        chosen = found.best if opens_best else next((each for each in found.trials if each.number == clicked), None)
        if chosen:
            open_run(learner, spec, found.config(chosen), trial_in_words(found, chosen))
