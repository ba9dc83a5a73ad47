from functools import partial

import streamlit as st

from engines.fsm.config import FsmConfig
from statelab.data.corpora import CORPUS, IMDB, NEWSGROUPS
from statelab.experiments.reproduce import SEEDS, Reproduction
from statelab.experiments.reproductions import TITLES, experiment
from statelab.figures.experiments.reproductions import comparison, state_distributions
from statelab.web.ui.live import follow
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import may_download, pick_data

SIZES = {"quick": "Quick: seconds", "full": "Full: up to a quarter of an hour a seed"}

page = this_page("Published experiments, run again now, with their claims checked.")
with st.sidebar:
    name = page.choice("name", "Experiment", TITLES, "figure-8")
    full = page.choice("size", "Size", SIZES, widget=st.radio) == "full"
    chosen = experiment(name, full)
    first_seed = page.field("seed", FsmConfig.settings()["seed"])
    seeds = range(first_seed, first_seed + page.field("seeds", SEEDS.about(chosen.seeds)))
    corpus = pick_data(page, CORPUS) if "corpus" in chosen.data else None

downloads = [source for source in (IMDB, NEWSGROUPS) if full and source.key in chosen.data]
if (corpus or "corpus" not in chosen.data) and may_download(page, *downloads):
    plan = Reproduction(chosen, seeds, full, {"corpus": corpus} if corpus else {})
    live = follow(page, (name, full, seeds, corpus), plan.run, playing=not full)
    if corpus:
        live.panel("multiples", partial(state_distributions, plan), 230)
    live.panel("comparison", partial(comparison, plan))
    st.caption(chosen.differences)
    st.code(plan.command, "bash", wrap_lines=True)
