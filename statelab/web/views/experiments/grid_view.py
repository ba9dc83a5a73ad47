"""The Sweeps page's grid over one or two settings."""

from functools import partial

import streamlit as st

from engines.settings import Setting
from statelab.data.spec import Data, DataSpec
from statelab.experiments.batch.records import cached_cells
from statelab.experiments.grid import Sweep
from statelab.experiments.spec_file import to_toml
from statelab.figures.experiments import batches
from statelab.learners.learner import SomeLearner
from statelab.learners.tuning import tuning_of
from statelab.web.ui.component import download_button
from statelab.web.ui.live import follow
from statelab.web.ui.opening import open_run
from statelab.web.ui.page import Page
from statelab.web.views.experiments.axis_picker import pick_axes, pick_fixed

_SEEDS = Setting(1, "Seeds", "How many runs each cell averages.", 1, 100)


def show_grid(page: Page, learner: SomeLearner, spec: DataSpec[Data] | None, starts_at_once: bool) -> None:
    with st.container(horizontal=True):
        vary = pick_axes(page, learner, spec)
        seeds = page.field("seeds", _SEEDS, width=120)
    config = pick_fixed(page, learner, spec, vary)
    if not (spec and config):
        return
    sweep = Sweep.checked(learner, spec, config.changed(), vary, seeds)
    live = follow(page, sweep, lambda report: sweep.run(report, cached_cells()), playing=starts_at_once)
    live.panel("verdict", partial(batches.verdict, sweep))
    with page.viewing():
        measure = page.choice("measure", "Show", learner.measures)
    heatmap, curves = (partial(draw, sweep, measure=measure) for draw in (batches.heatmap, batches.curves))
    clicks = live.row([1, 1], 385, heatmap=heatmap, curves=curves)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        points = sweep.points(live.frame) if live.frame else []
        chosen = st.selectbox("Open a cell", range(len(points)), None, lambda at: batches.point_name(sweep, points[at]))
        download_button("Results (CSV)", lambda: sweep.csv(live.latest()), "results.csv", disabled=not points)
        usage = "This file repeats the sweep on the command line: `statelab sweep sweep.toml --out results`"
        st.download_button("Spec (TOML)", to_toml(sweep), "sweep.toml", on_click="ignore", help=usage)
    chosen = next((clicked for clicked in clicks if clicked is not None), chosen)
    if tuning_of(learner).has_automata:
        live.panel("multiples", partial(batches.sweep_multiples, sweep), batches.multiples_height(sweep))
    if chosen is not None and chosen in range(len(points)):
        open_run(learner, spec, points[chosen].config)
