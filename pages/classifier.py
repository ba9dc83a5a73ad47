from functools import partial

import streamlit as st

from statelab.data.corpora import REVIEWS
from statelab.figures.experiments import changes
from statelab.figures.tsetlin import clauses, scores
from statelab.figures.tsetlin.verdict import verdict
from statelab.learners import CLASSIFIER
from statelab.web.server.warming import SMALL_CLASSIFIER
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import pick_data
from statelab.web.views.new_data.tab import NEW_DATA, use_on_new_data
from statelab.web.views.tsetlin import example_views, mistakes, tsetlin_views

page = this_page("A Tsetlin Machine learns rules about words, and the rules vote on each document's class.")
with st.sidebar:
    spec = pick_data(page, CLASSIFIER.data)
    is_opening_example = spec == REVIEWS and page.form.values.get("preset", "auto") == "auto"
    config = page.config(
        CLASSIFIER.config,
        SMALL_CLASSIFIER if is_opening_example else {},
        skip=CLASSIFIER.unused_settings,
        main=("clauses", "T", "s", "epochs"),
    )

if live := train(page, CLASSIFIER, spec, config, measures=changes.ACCURACY):
    view = tsetlin_views.choose_view(page, live.frame.classes if live.frame else ())
    mistakes.keep_choices(page)
    live.panel("verdict", partial(verdict, example=CLASSIFIER.example))
    if "planted" in page.shown:
        live.panel("planted", partial(clauses.planted, per_class=int(page.shown["planted"])))
    example, learning = st.columns([2, 3], gap="medium")
    with example:
        document = example_views.lead_document(page, live, spec, 420)
    with learning:
        live.panel("accuracy", live.banded(scores.accuracy_in_brief), 175)
        live.panel("space", live.ghosted(view.space), 295)

    explaining, using, wrong, rules, scoring, memory, why = mistakes.tabs(
        page, ["Explain a document", NEW_DATA, mistakes.TAB, "Rules", "Scores", "Memory", "Why literals sink"]
    )
    with explaining:
        example_views.explainer(page, live, document)
    with using:
        use_on_new_data(page, live)
    with wrong:
        mistakes.show(page, live, CLASSIFIER, spec)
    with rules:
        tsetlin_views.class_rules(page, live, view)
    with scoring:
        tsetlin_views.all_scores(live)
    with memory:
        tsetlin_views.memory(live, view)
    with why:
        tsetlin_views.sinking(live, view)
