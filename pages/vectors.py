from functools import partial

import streamlit as st

from engines.tsetlin.config import VectorsConfig
from statelab.data.corpora import CORPUS
from statelab.experiments.embedding import embed_source
from statelab.figures.tsetlin import vectors
from statelab.learners.autoencoder import vector_defaults
from statelab.learners.first_screens import yardstick
from statelab.web.ui.component import download_button
from statelab.web.ui.live import follow
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import pick_data

page = this_page("Which words are used alike? Each word's company is learned as a list of numbers: its vector.")
with st.sidebar:
    source = pick_data(page, CORPUS)
    word_choice = st.container()
    defaults = vector_defaults(source) if source else {}
    config = page.config(VectorsConfig, defaults, main=("words", "most_frequent", "rounds"))

if source and config:
    live = follow(page, (source, config), partial(embed_source, source, config))
    found = live.frame.vectors if live.frame else None
    words = found.words if found else ()
    with word_choice:
        word = page.pick("word", "Word", words, "horror")
    if found:
        lines, count = found.word2vec_lines, yardstick(source, config)
        with page.actions:
            download_button(
                "Download the vectors",
                lambda: "".join(lines()),
                "vectors.txt",
                disabled=not (live.frame and live.frame.done),
                help="In word2vec's text format, which gensim reads.",
            )
        live.panel("result", lambda now: vectors.result(now.vectors, *count(word), now.done))
        live.row(
            [7, 3],
            440,
            map=lambda now: vectors.word_map(now.vectors, word),
            neighbours=lambda now: vectors.neighbours(now.vectors, word),
        )
    else:
        st.caption("The map and the neighbours appear with the first few words.")

    why, command = st.tabs(["Why two words are alike", "As a command"], key="tab")
    with why:
        nearest = found.neighbours(word, 1) if found else []
        other = page.pick("other", "Compared with", words, nearest[0][0] if nearest else word)
        if found:
            live.panel("shared", lambda now: vectors.shared(now.vectors, word, other), 290)
    with command:
        st.code(source.command("tm vectors", config.changed() | {"out": "vectors.txt"}), "bash", wrap_lines=True)
        st.caption(
            "The next command goes on to every word of the vocabulary, and shortens each vector to 300 numbers. "
            "If it is stopped, run it again, and it carries on."
        )
        learning = {name: value for name, value in config.changed().items() if name not in ("words", "most_frequent")}
        whole = source.command("tm vectors", learning | {"all_words": True, "dimensions": 300, "out": "all.vectors"})
        st.code(whole, "bash", wrap_lines=True)
