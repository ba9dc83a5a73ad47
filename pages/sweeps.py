from functools import partial

import streamlit as st

from engines.settings import Setting
from statelab.figures import batches
from statelab.learners import LEARNERS
from statelab.sweeps.cells import cached_cells
from statelab.sweeps.grid import Sweep
from statelab.sweeps.spec_file import to_toml
from statelab.web.ui.live import follow
from statelab.web.ui.opening import open_run
from statelab.web.ui.page import this_page
from statelab.web.views.axis_picker import pick_axes
from statelab.web.views.data_picker import PICKERS

page = this_page("Train a grid of settings. Click a cell to open its run.")
starts_at_once = page.form.from_link or not page.form.values
with st.sidebar:
    titles = {name: each.title for name, each in LEARNERS.items() if each.data in PICKERS}
    learner = LEARNERS[
        page.choice("learner", "Learner", titles, after=lambda name: page.form.replace({"learner": name}))
    ]
    spec = PICKERS[learner.data](page)

with st.container(horizontal=True):
    vary = pick_axes(page, learner)
    seeds = page.field("seeds", Setting(1, "Seeds", "How many runs each cell averages.", 1, 100), width=120)
with st.sidebar:
    config = page.config(learner.config, learner.sweep_settings, skip=(*vary, "validation", *learner.unused_settings))

if spec and config:
    sweep = Sweep.checked(learner, spec, config.changed(), vary, seeds)
    live = follow(page, sweep, lambda report: sweep.run(report, cached_cells()), playing=starts_at_once)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measure = page.choice("measure", "Show", learner.measures)
        points = sweep.points(live.frame) if live.frame else []
        chosen = st.selectbox("Open a cell", range(len(points)), None, lambda at: batches.point_name(sweep, points[at]))
        st.download_button(
            "Results (CSV)",
            lambda: sweep.csv(live.latest()),
            "results.csv",
            on_click="ignore",
            disabled=not points,
        )
        st.download_button(
            "Spec (TOML)",
            to_toml(sweep),
            "sweep.toml",
            on_click="ignore",
            help="For: statelab sweep sweep.toml --out results",
        )
    live.panel("verdict", partial(batches.verdict, sweep))
    for column, draw in zip(st.columns(2), (batches.heatmap, batches.curves), strict=True):
        with column:
            clicked = live.panel(draw.__name__, partial(draw, sweep, measure=measure), 360)
            chosen = chosen if clicked is None else clicked
    if learner.has_automata:
        live.panel("multiples", partial(batches.sweep_multiples, sweep), batches.multiples_height(sweep))
    if chosen is not None and chosen in range(len(points)):
        open_run(learner, spec, points[chosen].config)
