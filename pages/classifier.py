from functools import partial

import streamlit as st

from statelab.figures.experiments import changes
from statelab.figures.tsetlin import clauses, scores, trends
from statelab.learners import CLASSIFIER
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import pick_data
from statelab.web.views.tsetlin import mistakes
from statelab.web.views.tsetlin.tsetlin_views import (
    choose_view,
    explainer,
    literal_states,
    rule_browser,
    rule_downloads,
    sinking,
)

page = this_page("Clauses vote for each class, mostly by ruling the others out.")
with st.sidebar:
    spec = pick_data(page, CLASSIFIER.data)
    config = page.config(CLASSIFIER.config, skip=CLASSIFIER.unused_settings)

if live := train(page, CLASSIFIER, spec, config, measures=changes.ACCURACY):
    view = choose_view(page, live.frame.classes if live.frame else ())
    if "planted" in page.shown:
        live.panel("planted", partial(clauses.planted, per_class=int(page.shown["planted"])))
    is_small = mistakes.has_few_classes(live)  # or else the confusion matrix needs the room of a tab
    accuracy, included, by_class = st.columns([5, 4, 4] if is_small else [5, 3, 6])
    with accuracy:
        live.curves("accuracy", scores.accuracy_curves, 250)
    with included:
        live.curves("included", trends.included_curves, 250)
    with by_class:
        if is_small:
            mistakes.confusion(page, live, 250)
        else:
            live.panel("classes", scores.per_class, 250)

    space, wrong, explaining, rules, why = mistakes.tabs(
        page, ["State space", mistakes.TAB, "Explain a document", "Rules", "Why literals sink"], not is_small
    )
    with space:
        literal_states(live, view)
    with wrong:
        mistakes.show(page, live, CLASSIFIER, spec, with_confusion=not is_small)
    with explaining:
        explainer(page, live, spec)
    with rules:
        rule_downloads(live)
        rule_browser(page, live, view)
    with why:
        sinking(live, view)
    with st.sidebar:
        live.panel("machine", scores.machine)
