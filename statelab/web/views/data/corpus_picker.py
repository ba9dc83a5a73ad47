"""Choosing a corpus: a built-in one, or one of the visitor's data sets."""

from functools import partial

import streamlit as st

from engines.errors import InputError
from engines.settings import Value
from engines.text.artificial import ArtificialConfig
from engines.text.corpus import Corpus
from statelab.data.corpora import IMDB, NEWSGROUPS, REVIEWS, ArtificialCorpus, BuiltInCorpus, WithTestSet
from statelab.data.spec import DataSpec
from statelab.learners import AUTOENCODER
from statelab.web.state.form import PUBLIC
from statelab.web.ui.component import say
from statelab.web.ui.page import Page
from statelab.web.views.data.set_kinds.corpora import CORPUS_SETS
from statelab.web.views.data.set_picker import pick_data_set

_BUILT_IN = {spec.name: spec for spec in (REVIEWS, IMDB, NEWSGROUPS)}


def pick_corpus(page: Page, labelled: bool) -> DataSpec[Corpus] | None:
    """The spec that the page's fields name: the way back from a spec's `link`."""
    kinds = {name: spec.label for name, spec in _BUILT_IN.items()}
    if labelled:
        kinds[ArtificialCorpus.NAME] = ArtificialCorpus().label
    kind = page.choice("data", "Corpus", kinds | {"upload": "Upload or pick a corpus"})
    if kind == "upload":
        return _uploaded(page, labelled)
    if kind == ArtificialCorpus.NAME:
        config = page.config(ArtificialConfig)
        return ArtificialCorpus(config) if config else None
    return _BUILT_IN[kind] if may_download(page, _BUILT_IN[kind]) else None


def opening_word(page: Page, spec: DataSpec[Corpus] | None) -> dict[str, Value]:
    """The default target word for an upload."""
    return AUTOENCODER.defaults_for(spec) if spec and page.about != PUBLIC else {}


def may_download(page: Page, *specs: BuiltInCorpus) -> bool:
    """Nothing is fetched because a link said so: the visitor has to ask."""
    missing = [spec for spec in specs if spec.needs_download and spec.name not in page.visitor.downloads]
    titles = " and ".join(spec.title for spec in missing)
    if missing:
        with page.notices.container():
            say(f"This needs {titles}. A download is made once, then checked and kept.")
            if st.button(f"Download {titles}", type="primary"):
                page.visitor.downloads.update(spec.name for spec in missing)
                st.rerun()
    return not missing


def _uploaded(page: Page, labelled: bool) -> DataSpec[Corpus] | None:
    data_set = pick_data_set(page, CORPUS_SETS, labelled, partial(CORPUS_SETS.contents, labelled=labelled))
    if data_set is None:
        return None
    shelf = page.visitor.shelf
    corpus = CORPUS_SETS.spec(data_set, data_set.files, shelf, labelled)
    try:
        corpus.read()
    except InputError as problem:
        page.complain(problem)
        return None
    if labelled and data_set.test:
        return shelf.remembered(WithTestSet(corpus, CORPUS_SETS.spec(data_set, data_set.test, shelf, labelled)))
    return corpus
