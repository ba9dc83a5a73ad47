from functools import partial

import streamlit as st

from engines.fsm.config import FsmConfig
from statelab.figures import batches
from statelab.figures.reproductions import comparison
from statelab.sources import IMDB, NEWSGROUPS
from statelab.sweeps.reproduce import run_reproduction
from statelab.sweeps.reproductions import TITLES, reproduction
from statelab.web.corpus_picker import may_download, pick_corpus
from statelab.web.live import follow
from statelab.web.page import this_page

page = this_page("Published experiments, run again now, with their claims checked.")
with st.sidebar:
    name = page.choice("name", "Experiment", TITLES, "figure-8")
    full = (
        page.choice(
            "size",
            "Size",
            {"quick": "Quick: seconds", "full": "Full: up to a quarter of an hour"},
            widget=st.radio,
        )
        == "full"
    )
    seed = page.field("seed", FsmConfig.settings()["seed"])
    plan = reproduction(name, full).seeded(seed)
    needs = {cell.data for cell in plan.cells}
    corpus = pick_corpus(page, labelled=False) if "corpus" in needs else None

downloads = [source for source in (IMDB, NEWSGROUPS) if full and source.removeprefix("builtin:") in needs]
if (corpus or "corpus" not in needs) and may_download(page, *downloads):
    supplied = {"corpus": corpus} if corpus else {}
    live = follow(page, (name, full, seed, corpus), partial(run_reproduction, plan, full, supplied), playing=not full)
    if corpus:
        live.panel("multiples", lambda now: batches.multiples(plan.cases, now.outcomes, len(plan.cases)), 230)
    live.panel("comparison", partial(comparison, plan))
    st.caption(plan.differences)
    st.code(f"statelab reproduce {name} --{'full' if full else 'quick'} --seed {seed}", "bash")
