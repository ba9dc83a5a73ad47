"""Choosing a corpus, with a preview of how an upload was read."""

import math
from collections.abc import Sequence

import streamlit as st

from engines.errors import InputError
from engines.text.artificial import ArtificialConfig
from engines.text.corpus import Corpus
from engines.text.reader import CorpusOptions, Reading
from engines.wording import counted
from statelab.data.corpora import IMDB, NEWSGROUPS, REVIEWS, ArtificialCorpus, BuiltInCorpus, CorpusFiles, WithTestSet
from statelab.data.files import MemoryFile
from statelab.data.spec import DataSpec, describe
from statelab.figures.panel import tag
from statelab.web.ui import uploads
from statelab.web.ui.component import say
from statelab.web.ui.page import Page

_BUILT_IN = {spec.name: spec for spec in (REVIEWS, IMDB, NEWSGROUPS)}


def pick_corpus(page: Page, labelled: bool) -> DataSpec[Corpus] | None:
    """The spec that the page's fields name: the way back from a spec's `link`."""
    kinds = {name: spec.label for name, spec in _BUILT_IN.items()}
    if labelled:
        kinds[ArtificialCorpus.NAME] = ArtificialCorpus().label
    kind = page.choice("data", "Corpus", kinds | {"upload": "Upload a corpus"})
    if kind == "upload":
        return _uploaded(page, labelled)
    if kind == ArtificialCorpus.NAME:
        config = page.config(ArtificialConfig)
        return ArtificialCorpus(config) if config else None
    return _BUILT_IN[kind] if may_download(page, _BUILT_IN[kind]) else None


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
    formats = (
        "Text, CSV, TSV, Excel, JSON, JSON Lines, Parquet or fastText; gzip; a zip or tar with a folder per class."
    )
    files = uploads.kept(page, "corpus", "Corpus files", many=True, help=formats)
    test: tuple[MemoryFile, ...] = ()
    if labelled:
        with st.expander("Test file"):
            test = uploads.kept(
                page,
                "test",
                "Test file",
                optional=True,
                help="Without one, a fifth of the corpus is held out.",
            )
    if not files or uploads.is_missing(page, "test"):
        for name, spec in CorpusOptions.settings().items():
            page.value(name, spec)  # a link's choices wait for its file
        return None

    summary = page.notices.container(border=True)
    with st.expander("Change how it is read"):
        options = page.config(CorpusOptions)
    assert options  # each option is checked alone, and none can clash with another
    remembered = page.visitor.remembered
    corpus = remembered(CorpusFiles(files, options, labelled))
    chosen = remembered(WithTestSet(corpus, remembered(CorpusFiles(test, options)))) if test else corpus
    preview = summary.empty()
    try:
        with summary, st.spinner("Reading the upload"):
            reading = corpus.reading()
            preview.html(_preview(reading, describe(reading.notes)))  # it stays if the labels or the test file fail
            preview.html(_preview(reading, chosen.read().notes))
    except InputError as problem:
        page.complain(problem)
        return None
    return chosen


def _preview(reading: Reading, notes: Sequence[str]) -> str:
    corpus = reading.corpus
    balance = ", ".join(f"{label} ({count:,})" for label, count in list(corpus.balance.items())[:25])
    columns = f"Columns: {', '.join(reading.columns[:30])}." * bool(reading.columns)
    firsts = [corpus.labels.index(label) for label in list(corpus.balance)[:3]] if corpus.labels else []
    spread = list(dict.fromkeys([*firsts, *range(0, len(corpus), math.ceil(len(corpus) / 3))]))[:3]
    rows = [(corpus.labels[at] if corpus.labels else "", " ".join(corpus.texts[at][:200].split())) for at in spread]
    return tag(
        "div.lab.lab-preview",
        tag(
            "p",
            tag("strong", counted(len(corpus), "document"), ". "),
            balance and f"Classes: {balance}. ",
            reading.choices,
            " ",
            columns,
        ),
        [tag("p", line) for line in notes[:12]],
        [tag("p.lab-sample", label and tag("strong", label, ": "), text) for label, text in rows],
    )
