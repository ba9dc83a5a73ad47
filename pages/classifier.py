import secrets

import streamlit as st

from engines.settings import Setting
from engines.tsetlin.config import ClassifierConfig
from statelab.web.corpus_picker import pick_corpus
from statelab.web.live import train
from statelab.web.page import this_page
from statelab.web.tsetlin_views import choose_view, figure, rule_browser, sinking

LONGEST_DOCUMENT = 20_000

page = this_page("Clauses vote for each class, mostly by ruling the others out.")
with st.sidebar:
    source = pick_corpus(page, labelled=True)
    config = page.config(ClassifierConfig)

if config and (live := train(page, "classifier", source, config, rate=6, baseline=True)):
    if "planted" in page.shown:
        live.panel("planted", figure("clauses:planted", page.shown["planted"]))
    panels = {
        "accuracy": "clauses:accuracy_curves",
        "included": "trends:included_curves",
        "confusion": "clauses:confusion",
    }
    for column, (name, drawing) in zip(st.columns([5, 4, 4]), panels.items(), strict=True):
        with column:
            live.panel(name, figure(drawing), 255)

    controls = st.container()
    space, explaining, rules, why = st.tabs(
        ["State space", "Explain a document", "Rules", "Why literals sink"], key="tab"
    )
    with controls:
        view = choose_view(page, config.clauses, live.frame.classes if live.frame else ())
    with space:
        left, right = st.columns([2, 1])
        with left:
            live.panel("space", figure("state_space:state_space", *view), 250)
        with right:
            live.panel("histogram", figure("state_space:histograms", view.of_class, view.clause), 250)
    with explaining:
        if st.button("Pick one from the corpus", disabled=not (source and live.frame)) and source:
            corpus = source.load(lambda _: None)
            page.form.set(explain=secrets.choice((corpus.test or corpus).texts)[:LONGEST_DOCUMENT])
        spec = Setting(
            "A dull, pointless plot, and not worth the money.",
            "Document",
            "Any text. Press Ctrl+Enter to explain it.",
        )
        text = page.field("explain", spec, st.text_area, max_chars=LONGEST_DOCUMENT, height=80)
        live.panel("explanation", figure("clauses:explanation", text))
    with rules:
        rule_browser(page, live, config.clauses, view.of_class)
    with why:
        sinking(live, view)
