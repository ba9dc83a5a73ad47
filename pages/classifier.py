from functools import partial

import streamlit as st

from engines.tsetlin.config import ClassifierConfig
from statelab.figures import clauses, trends
from statelab.learners import CLASSIFIER
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.corpus_picker import pick_corpus
from statelab.web.views.tsetlin_views import choose_view, explainer, rule_browser, sinking

page = this_page("Clauses vote for each class, mostly by ruling the others out.")
with st.sidebar:
    spec = pick_corpus(page, labelled=True)
    config = page.config(ClassifierConfig)

if config and (live := train(page, CLASSIFIER, spec, config, rate=6)):
    view = choose_view(page, config.clauses, live.frame.classes if live.frame else ())
    if "planted" in page.shown:
        live.panel("planted", partial(clauses.planted, per_class=int(page.shown["planted"])))
    panels = {"accuracy": clauses.accuracy_curves, "included": trends.included_curves, "confusion": clauses.confusion}
    for column, (name, draw) in zip(st.columns([5, 4, 4]), panels.items(), strict=True):
        with column:
            live.panel(name, draw, 250)

    space, explaining, rules, why = st.tabs(
        ["State space", "Explain a document", "Rules", "Why literals sink"], key="tab"
    )
    with space:
        left, right = st.columns([2, 1])
        with left:
            live.panel("space", view.space, 265)
        with right:
            live.panel("histogram", view.histograms, 265)
    with explaining:
        explainer(page, live, spec)
    with rules:
        rule_browser(page, live, config.clauses, view)
    with why:
        sinking(live, view)
