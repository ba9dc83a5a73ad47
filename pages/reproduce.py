from functools import partial

import streamlit as st

from engines.fsm.config import FsmConfig
from statelab.data.corpora import CORPUS, IMDB, NEWSGROUPS
from statelab.experiments.reproduce import SEEDS, Reproduction
from statelab.experiments.reproductions import TITLES, experiment
from statelab.figures.experiments.reproductions import comparison, finding, source, state_distributions
from statelab.web.ui.component import show
from statelab.web.ui.live import follow
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import may_download, pick_data

SIZES = {"quick": "Quick: seconds", "full": "Full: up to a quarter of an hour a seed"}

page = this_page("Published experiments, run again now, with their claims checked.")
with st.sidebar:
    name = page.choice("name", "Experiment", TITLES, "figure-8")
    full = page.choice("size", "Size", SIZES, widget=st.radio) == "full"
    chosen = experiment(name, full)
    first_seed = page.field("seed", FsmConfig.settings()["seed"], explained=True)
    seeds = range(first_seed, first_seed + page.field("seeds", SEEDS.about(chosen.seeds), explained=True))
    corpus = pick_data(page, CORPUS) if "corpus" in chosen.data else None

downloads = [each for each in (IMDB, NEWSGROUPS) if full and each.key in chosen.data]
if (corpus or "corpus" not in chosen.data) and may_download(page, *downloads):
    plan = Reproduction(chosen, seeds, full, {"corpus": corpus} if corpus else {})
    live = follow(page, (name, full, seeds, corpus), plan.run, playing=not full)
    show("source", source(chosen))
    live.panel("verdict", partial(finding, plan))
    if corpus:
        live.panel("multiples", partial(state_distributions, plan), 260)
    live.panel("comparison", partial(comparison, plan))
    st.caption(chosen.differences)
    with st.expander("Repeat this from the command line"):
        st.code(plan.command, "bash", wrap_lines=True)
