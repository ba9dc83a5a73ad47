from functools import partial

import streamlit as st

from engines.settings import Setting
from statelab.figures import batches
from statelab.learners import LEARNERS, MEASURES
from statelab.sweeps.cells import cached_cells
from statelab.sweeps.grid import Sweep
from statelab.web.axis_picker import EXAMPLES, pick_axes
from statelab.web.corpus_picker import pick_corpus
from statelab.web.live import follow
from statelab.web.opening import open_run
from statelab.web.page import this_page
from statelab.web.trace_picker import pick_traces

page = this_page("Train a grid of settings. Click a cell to open its run.")
untouched = not page.form.values
with st.sidebar:
    titles = {name: LEARNERS[name].title for name in EXAMPLES}
    learner = LEARNERS[
        page.choice("learner", "Learner", titles, after=lambda name: page.form.replace({"learner": name}))
    ]
    source = pick_traces(page) if learner.name == "fsm" else pick_corpus(page, labelled=learner.name == "classifier")

with st.container(horizontal=True):
    vary = pick_axes(page, learner)
    seeds = page.field("seeds", Setting(1, "Seeds", "How many runs each cell averages.", 1, 100), width=120)
with st.sidebar:
    defaults = {"recipe": "post"} if learner.name == "fsm" else {}
    config = page.config(learner.config, defaults, skip=(*vary, "validation"))

if source and config:
    sweep = Sweep.checked(learner, source, config.changed(), vary, seeds)
    live = follow(page, sweep, lambda report: sweep.run(report, cached_cells()), playing=untouched)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measure = page.choice("measure", "Show", {name: MEASURES[name] for name in learner.measures})
        points = sweep.points(live.frame) if live.frame else []
        chosen = st.selectbox("Open a cell", range(len(points)), None, lambda at: batches.point_name(sweep, points[at]))
        st.download_button(
            "Results (CSV)",
            lambda: sweep.csv(live.run.shown),
            "results.csv",
            on_click="ignore",
            disabled=not points,
        )
        st.download_button(
            "Spec (TOML)",
            sweep.toml(),
            "sweep.toml",
            on_click="ignore",
            help="For: statelab sweep sweep.toml --out results",
        )
    live.panel("verdict", partial(batches.verdict, sweep))
    for column, draw in zip(st.columns(2), (batches.heatmap, batches.curves), strict=True):
        with column:
            clicked = live.panel(draw.__name__, partial(draw, sweep, measure=measure), 360)
            chosen = chosen if clicked is None else clicked
    if learner.name != "fsm":
        live.panel("multiples", partial(batches.sweep_multiples, sweep), batches.multiples_height(sweep))
    if chosen is not None and chosen in range(len(points)):
        open_run(learner, source.origin, points[chosen].config)
