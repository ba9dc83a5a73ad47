from functools import partial

import streamlit as st

from statelab.figures.experiments import changes
from statelab.figures.tsetlin import clauses, scores
from statelab.learners import CLASSIFIER
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import pick_data
from statelab.web.views.tsetlin import mistakes, tsetlin_views

page = this_page("Clauses vote for each class, mostly by ruling the others out.")
with st.sidebar:
    spec = pick_data(page, CLASSIFIER.data)
    config = page.config(CLASSIFIER.config, skip=CLASSIFIER.unused_settings, main=("clauses", "T", "s", "epochs"))

if live := train(page, CLASSIFIER, spec, config, measures=changes.ACCURACY):
    view = tsetlin_views.choose_view(page, live.frame.classes if live.frame else ())
    if "planted" in page.shown:
        live.panel("planted", partial(clauses.planted, per_class=int(page.shown["planted"])))
    curves = tsetlin_views.learning_curves(live)
    is_small = live.frame is None or len(live.frame.classes) <= scores.FEW_CLASSES
    if is_small:
        *_, clicked = live.row([5, 4, 4], 250, **curves, confusion=scores.confusion)
        mistakes.pick_cell(page, clicked)
    else:  # the confusion matrix needs the room of a tab
        live.row([5, 3, 6], 250, **curves, classes=scores.per_class)

    space, wrong, explaining, rules, why = mistakes.tabs(
        page, ["State space", mistakes.TAB, "Explain a document", "Rules", "Why literals sink"], not is_small
    )
    with space:
        tsetlin_views.literal_states(live, view)
    with wrong:
        mistakes.show(page, live, CLASSIFIER, spec, with_confusion=not is_small)
    with explaining:
        tsetlin_views.explainer(page, live, spec)
    with rules:
        tsetlin_views.rule_downloads(live)
        tsetlin_views.rule_browser(page, live, view)
    with why:
        tsetlin_views.sinking(live, view)
    with st.sidebar:
        live.panel("machine", scores.machine)
