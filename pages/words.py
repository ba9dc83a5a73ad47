import streamlit as st

from engines.tsetlin.config import AutoencoderConfig
from statelab.figures.experiments import changes
from statelab.figures.tsetlin import trends
from statelab.learners import AUTOENCODER
from statelab.web.state.form import PUBLIC
from statelab.web.ui import folds
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import pick_data
from statelab.web.views.new_data.tab import NEW_DATA, use_on_new_data
from statelab.web.views.tsetlin import word_views
from statelab.web.views.tsetlin.tsetlin_views import rule_browser, sinking

MAIN_SETTINGS = ("word", "rounds", "s", "clauses")

page = this_page("Which words come with this one? A machine learns to tell from the other words whether it is there.")
with st.sidebar:
    spec = pick_data(page, AUTOENCODER.data)
    is_upload = page.about != PUBLIC
    config = page.config(
        AutoencoderConfig, AUTOENCODER.defaults_for(spec) if spec and is_upload else {}, main=MAIN_SETTINGS
    )

if config and (live := train(page, AUTOENCODER, spec, config, measures=changes.DEPTHS)):
    word_views.result(live, spec, config)
    view = word_views.memory(page, live)

    depth, using, rules, why = folds.tabs(page.name, ["Distribution", NEW_DATA, "Clauses", "Why literals sink"])
    with depth:
        live.row([1, 1], 260, histogram=live.ghosted(view.histograms), depth=live.banded(trends.depth_curves))
    with using:
        use_on_new_data(page, live)
    with rules:
        rule_browser(page, live, view)
    with why:
        sinking(live, view)
