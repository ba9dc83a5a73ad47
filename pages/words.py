import streamlit as st

from engines.tsetlin.config import AutoencoderConfig
from statelab.web.corpus_picker import pick_corpus
from statelab.web.live import train
from statelab.web.page import this_page
from statelab.web.tsetlin_views import choose_view, figure, rule_browser, sinking

page = this_page("A Tsetlin autoencoder learns to tell sentences that hold one word from those that do not.")
with st.sidebar:
    source = pick_corpus(page, labelled=False)
    config = page.config(AutoencoderConfig)

if config and (live := train(page, "autoencoder", source, config, rate=6)):
    left, right = st.columns([5, 2])
    with left:
        picture = st.container()
        view = choose_view(page, config.clauses)
        with picture:
            live.panel("space", figure("state_space:state_space", *view), 330)
    with right:
        live.panel("context", figure("clauses:context"), 400)

    depth, rules, why = st.tabs(["Distribution", "Clauses", "Why literals sink"], key="tab")
    with depth:
        left, right = st.columns(2)
        with left:
            live.panel("histogram", figure("state_space:histograms", 0, view.clause), 230)
        with right:
            live.panel("depth", figure("trends:depth_curves"), 230)
    with rules:
        rule_browser(page, live, config.clauses)
    with why:
        sinking(live, view)
