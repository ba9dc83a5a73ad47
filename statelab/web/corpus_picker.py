"""Choosing a corpus, with a preview of how an upload was read."""

import streamlit as st

from engines.errors import InputError
from engines.files.upload import Upload
from engines.text.artificial import ArtificialConfig
from engines.text.builtin import is_downloaded
from engines.text.reader import CorpusOptions, Reading, read_corpus
from engines.wording import counted
from statelab.figures.panel import tag
from statelab.sources import (
    ARTIFICIAL,
    CORPORA,
    IMDB,
    NEWSGROUPS,
    Origin,
    Source,
    artificial_name,
    builtin_corpus,
    describe,
    ready,
    with_test,
)
from statelab.web import uploads
from statelab.web.component import say
from statelab.web.page import Page


def pick_corpus(page: Page, labelled: bool) -> Source | None:
    kinds = {name: title for name, title in CORPORA.items() if labelled or name != ARTIFICIAL} | {
        "upload": "Upload a corpus"
    }
    kind = page.choice("data", "Corpus", kinds)
    if kind == "upload":
        return _uploaded(page, labelled)
    if kind == ARTIFICIAL:
        recipe = page.config(ArtificialConfig)
        return builtin_corpus(artificial_name(recipe)) if recipe else None
    return builtin_corpus(kind) if kind not in (IMDB, NEWSGROUPS) or may_download(page, kind) else None


def may_download(page: Page, *names: str) -> bool:
    """Nothing is fetched because a link said so: the visitor has to ask."""
    missing = [
        name
        for name in names
        if not is_downloaded(name.removeprefix("builtin:")) and name not in page.visitor.downloads
    ]
    titles = " and ".join(CORPORA[name].removesuffix(" (download)") for name in missing)
    if missing:
        with page.notices.container():
            say(f"This needs {titles}. A download is made once, then checked and kept.")
            if st.button(f"Download {titles}", type="primary"):
                page.visitor.downloads.update(missing)
                st.rerun()
    return not missing


def _uploaded(page: Page, labelled: bool) -> Source | None:
    formats = (
        "Text, CSV, TSV, Excel, JSON, JSON Lines, Parquet or fastText; gzip; a zip or tar with a folder per class."
    )
    files = uploads.kept(page, "corpus", "Corpus files", many=True, help=formats)
    test: tuple[Upload, ...] = ()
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
        chosen = page.config(CorpusOptions)
    assert chosen  # each option is checked alone, and none can clash with another
    options = chosen.for_use(labelled)

    def read() -> tuple[Reading, Source | InputError, list[str]]:
        reading = read_corpus(files, options)
        flags = chosen.changed() | ({"test": test[0].name} if test else {})
        try:
            corpus, notes = with_test(reading, test[0] if test else None, options) if labelled else (reading.corpus, [])
        except InputError as problem:
            return reading, InputError(str(problem)), []
        return reading, ready(Origin(tuple(file.name for file in files), tuple(flags.items())), corpus), notes

    try:
        with summary, st.spinner("Reading the upload"):
            reading, source, notes = page.visitor.readings.get((files, test, options, labelled), read)
    except InputError as problem:
        page.complain(problem)
        return None
    summary.html(_preview(reading, notes))
    if isinstance(source, InputError):
        page.complain(source)
        return None
    return source


def _preview(reading: Reading, notes: list[str]) -> str:
    corpus = reading.corpus
    balance = ", ".join(f"{label} ({count:,})" for label, count in list(corpus.balance.items())[:25])
    columns = f"Columns: {', '.join(reading.columns[:30])}." * bool(reading.columns)
    firsts = [corpus.labels.index(label) for label in list(corpus.balance)[:3]] if corpus.labels else []
    spread = list(dict.fromkeys([*firsts, *range(0, len(corpus), -(-len(corpus) // 3))]))[:3]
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
        [tag("p", line) for line in [*describe(reading.notes), *notes][:12]],
        [tag("p.lab-sample", label and tag("strong", label, ": "), text) for label, text in rows],
    )
