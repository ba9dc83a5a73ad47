import streamlit as st

from engines.tsetlin.config import AutoencoderConfig
from statelab.figures.experiments import changes
from statelab.figures.tsetlin import clauses, trends
from statelab.learners import AUTOENCODER
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.corpus_picker import opening_word, pick_corpus
from statelab.web.views.tsetlin.tsetlin_views import choose_view, rule_browser, sinking

page = this_page("A Tsetlin autoencoder learns to tell sentences that hold one word from those that do not.")
with st.sidebar:
    spec = pick_corpus(page, labelled=False)
    config = page.config(AutoencoderConfig, opening_word(page, spec))

if config and (live := train(page, AUTOENCODER, spec, config, measures=changes.DEPTHS)):
    view = choose_view(page)
    left, right = st.columns([5, 2])
    with left:
        live.ghosted("space", view.space, 315)
    with right:
        live.panel("context", clauses.context, 315)

    depth, rules, why = st.tabs(["Distribution", "Clauses", "Why literals sink"], key="tab")
    with depth:
        left, right = st.columns(2)
        with left:
            live.ghosted("histogram", view.histograms, 200)
        with right:
            live.curves("depth", trends.depth_curves, 200)
    with rules:
        rule_browser(page, live, view)
    with why:
        sinking(live, view)
