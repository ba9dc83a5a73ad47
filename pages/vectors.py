from functools import partial

import streamlit as st

from engines.tsetlin.config import VectorsConfig
from statelab.data.corpora import CORPUS
from statelab.experiments.embedding import embed_source
from statelab.figures.tsetlin import vectors
from statelab.web.ui.component import download_button
from statelab.web.ui.live import follow
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import pick_data

page = this_page("One autoencoder per word; the depth of its automata is the word's vector.")
with st.sidebar:
    source = pick_data(page, CORPUS)
    config = page.config(VectorsConfig)

if source and config:
    live = follow(page, (source, config), partial(embed_source, source, config))
    found = live.frame.vectors if live.frame else None
    words = found.words if found else ()
    with page.viewing():
        word = page.pick("word", "Word", words, "horror")
        nearest = found.neighbours(word, 1) if found else []
        other = page.pick("other", "Compared with", words, nearest[0][0] if nearest else word)
    if not found:
        st.caption("The map and the neighbours appear with the first few words.")
    else:
        lines = found.word2vec_lines
        with page.actions:
            download_button(
                "Download for gensim",
                lambda: "".join(lines()),
                "vectors.txt",
                disabled=not (live.frame and live.frame.done),
            )
        left, right = st.columns([2, 1])
        with left:
            live.panel("map", lambda now: vectors.word_map(now.vectors, word), 510)
        with right:
            live.panel("neighbours", lambda now: vectors.neighbours(now.vectors, word), 250)
            live.panel("shared", lambda now: vectors.shared(now.vectors, word, other), 250)
        st.code(source.command("tm vectors", config.changed() | {"out": "vectors.txt"}), "bash", wrap_lines=True)
