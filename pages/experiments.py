from functools import partial

import streamlit as st

from engines.fsm.config import FsmConfig
from statelab.experiments import reproductions
from statelab.experiments.reproduce import Reproduction
from statelab.figures.experiments.reproductions import comparison, finding, restart_shares, source
from statelab.figures.fsm import restarts as figures
from statelab.learners import FSM
from statelab.web.ui.component import show
from statelab.web.ui.live import follow, train
from statelab.web.ui.opening import open_run
from statelab.web.ui.page import this_page
from statelab.web.views.data.trace_picker import pick_traces
from statelab.web.views.fsm.gallery import gallery

RESTARTS = FsmConfig.settings()["restarts"].about(1000, low=2)

page = this_page("A restart learns a machine afresh, from new random numbers. How often does it find the smallest?")
kinds = {"restarts": "Restarts and gallery", "robustness": "Robustness grid", "tasks": "All ten tasks"}
kind = page.switch("experiment", "Experiment", kinds, label_visibility="collapsed")

if kind == "restarts":
    with st.sidebar:
        spec = pick_traces(page, "task:9")
        restarts = page.field("restarts", RESTARTS, explained=True)
        fixed, main = ("recipe", "mistakes", "restarts", "first_restart"), ("states", "entropy_weight", "lazy_bias")
        config = page.config(FsmConfig, {"recipe": "post", "restarts": restarts}, skip=fixed, main=main)
    if spec and config and (live := train(page, FSM, spec, config, rate=None)):
        show("example", figures.example(spec.load()))
        live.panel("verdict", partial(figures.finding, target=spec.target))
        resting = live.frame if not live.run.playing else None
        none_fits = resting is not None and not resting.tally.smallest
        live.panel("histogram", figures.outcomes, 340 if none_fits else 170)
        if none_fits and st.button("Learn it in the playground, which allows for mistakes", type="primary"):
            open_run(FSM, spec, FsmConfig(recipe="auto", seed=config.seed, validation=config.validation))
        if (restart := gallery(page, resting.tally.smallest if resting else ())) is not None:
            open_run(FSM, spec, config.with_settings(restarts=1, first_restart=restart))
else:
    with st.sidebar:
        restarts = page.field("restarts", RESTARTS, explained=True)
        seed = page.field("seed", FsmConfig.settings()["seed"], explained=True)
    experiment = reproductions.tasks(restarts) if kind == "tasks" else reproductions.robustness(restarts)
    plan = Reproduction(experiment, range(seed, seed + 1))
    batch = follow(page, (restarts, seed), plan.run, name=kind)
    show("source", source(experiment))
    batch.panel("verdict", partial(finding, plan))
    picture, numbers = st.tabs(["Picture", "Claims and numbers"])
    with picture:
        batch.panel("shares", partial(restart_shares, plan), 370)
    with numbers:
        batch.panel("comparison", partial(comparison, plan))
        st.caption(experiment.differences)
