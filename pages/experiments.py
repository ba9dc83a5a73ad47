from functools import partial

import streamlit as st

from engines.fsm.config import FsmConfig
from statelab.experiments import reproductions
from statelab.experiments.reproduce import Reproduction
from statelab.figures.experiments.reproductions import comparison, restart_shares
from statelab.figures.fsm import machines
from statelab.learners import FSM
from statelab.web.ui.live import follow, train
from statelab.web.ui.opening import open_run
from statelab.web.ui.page import this_page
from statelab.web.views.data.trace_picker import pick_traces
from statelab.web.views.fsm.gallery import gallery

RESTARTS = FsmConfig.settings()["restarts"].about(1000, low=2)

page = this_page("Many restarts at once: how often does descent find the smallest machine?")
kinds = {"restarts": "Restarts and gallery", "robustness": "Robustness grid", "tasks": "All ten tasks"}
kind = page.switch("experiment", "Experiment", kinds, label_visibility="collapsed")

if kind == "restarts":
    with st.sidebar:
        spec = pick_traces(page, "task:9")
        restarts = page.field("restarts", RESTARTS)
        fixed = ("recipe", "mistakes", "restarts", "first_restart")
        config = page.config(FsmConfig, {"recipe": "post", "restarts": restarts}, skip=fixed)
    if spec and config and (live := train(page, FSM, spec, config, rate=None)):
        live.panel("histogram", lambda now: machines.histogram(now.tally.named_histogram()), 200)
        found = live.frame.tally.smallest if live.frame and not live.run.playing else ()
        if (restart := gallery(page, found)) is not None:
            open_run(FSM, spec, config.with_settings(restarts=1, first_restart=restart))
else:
    with st.sidebar:
        restarts = page.field("restarts", RESTARTS)
        seed = page.field("seed", FsmConfig.settings()["seed"])
    experiment = reproductions.tasks(restarts) if kind == "tasks" else reproductions.robustness(restarts)
    plan = Reproduction(experiment, range(seed, seed + 1))
    batch = follow(page, (restarts, seed), plan.run, name=kind)
    left, right = st.columns([3, 4])
    with left:
        batch.panel("shares", partial(restart_shares, plan), 480)
        st.caption(experiment.differences)
    with right:
        batch.panel("comparison", partial(comparison, plan))
