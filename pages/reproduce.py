from functools import partial

import streamlit as st

from engines.fsm.config import FsmConfig
from statelab.data.corpora import CORPUS, IMDB, NEWSGROUPS
from statelab.experiments.reproduce import SEEDS, Reproduction
from statelab.experiments.reproductions import TITLES, experiment
from statelab.experiments.reproductions.state_spaces import WORD
from statelab.figures.experiments.reproductions import comparison, finding, pictures_of, source
from statelab.web.ui.component import show
from statelab.web.ui.live import follow
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import may_download, pick_data

SIZES = {"quick": "Quick: seconds", "full": "Full: minutes"}
FIRST_SEED = FsmConfig.settings()["seed"].about(0, label="First seed")

page = this_page("Published experiments, run again now, with their claims checked.")
with st.sidebar:
    name = page.choice("name", "Experiment", TITLES, "figure-8")
    full = page.choice("size", "Size", SIZES, widget=st.radio) == "full"
    chosen, corpus = experiment(name, full), None
    if "corpus" in chosen.data:
        corpus = pick_data(page, CORPUS)
        chosen = experiment(name, full, page.field("word", WORD, explained=True))
    count = page.field("seeds", SEEDS.about(chosen.seeds), explained=True)
    with st.expander("More settings"):
        first_seed = page.field("seed", FIRST_SEED)
    seeds = range(first_seed, first_seed + count)

downloads = [each for each in (IMDB, NEWSGROUPS) if full and each.key in chosen.data]
if (corpus or "corpus" not in chosen.data) and may_download(page, *downloads):
    plan = Reproduction(chosen, seeds, full, {"corpus": corpus} if corpus else {})
    live = follow(page, (name, full, seeds, corpus, chosen.word), plan.run, playing=not full)
    show("source", source(chosen))
    live.panel("verdict", partial(finding, plan))
    picture, *more_pictures = pictures_of(chosen).values()
    live.panel("picture", partial(picture, plan), 320)

    claims, differences, *more, command = st.tabs(
        ["Claims and numbers", "What still differs", *("Histograms" for _ in more_pictures), "Command"], key="tab"
    )
    with claims:
        live.panel("comparison", partial(comparison, plan))
    with differences:
        st.text(chosen.differences)
    for tab, draw in zip(more, more_pictures, strict=True):
        with tab:
            live.panel("multiples", partial(draw, plan), 130 + 130 * len(chosen.data))
    with command:
        st.caption("This repeats the experiment from the command line. Add `--out figure.pdf` for its picture.")
        st.code(plan.command, "bash", wrap_lines=True)
