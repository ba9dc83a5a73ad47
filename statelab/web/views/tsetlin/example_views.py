"""Choosing the example that a classifier's page leads with: one that was not trained on, or the visitor's own text.

The choice never looks at the machine's answer.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import streamlit as st

from engines.settings import Setting
from engines.text.corpus import Corpus
from engines.text.pieces import MORE
from statelab.data.spec import DataSpec
from statelab.figures.tsetlin.examples import Document
from statelab.learners import CLASSIFIER
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page

if TYPE_CHECKING:
    from engines.dataset import Dataset
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot

TextLive: TypeAlias = "Live[TextClassifierSnapshot]"
DocumentOf: TypeAlias = "Callable[[TextClassifierSnapshot], Document]"

_LONGEST_DOCUMENT = 20_000
_EASY_TO_READ = 160  # characters
_WORDS_IN_PLACE_OF_DATA = 12
_TURN = Setting(0, "Example shown", "", 0, 10**9)
_TYPED = Setting("", "Document", "Any text. Press Ctrl+Enter to see it explained above.")


def turn_of(page: Page) -> int:
    """How many times the visitor has asked for another example of this data."""
    return page.value("another", _TURN)


def another_button(page: Page, label: str, *own: str) -> None:
    """Moves on to the next example, in place of whatever the visitor has put in the `own` settings."""
    following = turn_of(page) + 1
    st.button(label, on_click=lambda: page.form.set(another=following, **dict.fromkeys(own)))


def shuffled(rows: int) -> np.ndarray:
    """The same order on every visit. Data is often sorted by class."""
    return np.random.default_rng(0).permutation(rows)


def readable_first(corpus: Corpus, data: "Dataset[Corpus]") -> list[int]:
    """The test rows, those first whose length is easiest to read. Copies of a training document come last."""
    texts = [(corpus.test or corpus).texts[place] for place in data.test.places.tolist()]
    trained_on = {corpus.texts[place] for place in data.train.places.tolist()}
    return sorted(
        shuffled(len(texts)).tolist(), key=lambda row: (texts[row] in trained_on, abs(len(texts[row]) - _EASY_TO_READ))
    )


def _document_of(spec: DataSpec[Corpus] | None, typed: str, turn: int) -> DocumentOf:
    """The same `Document` for every frame, so that it need not be read again."""

    @lru_cache(1)
    def held_out(corpus: Corpus, data: "Dataset[Corpus]") -> Document:
        order = readable_first(corpus, data)
        row = order[turn % len(order)]
        text = (corpus.test or corpus).texts[data.test.places[row]]
        return Document(text, "A document that it never trained on", int(data.test.labels[row]))

    @lru_cache(1)
    def without_data(terms: tuple[str, ...]) -> Document:
        words = [term for term in terms if MORE not in term][:_WORDS_IN_PLACE_OF_DATA]
        return Document(". ".join(words) + ".", "Its most telling words, since its documents are not here")

    own = Document(typed, "Your document")

    def document_of(now: "TextClassifierSnapshot") -> Document:
        if typed.strip():
            return own
        return held_out(spec.load(), CLASSIFIER.dataset(now, spec.load())) if spec else without_data(now.terms)

    return document_of


def lead_document(page: Page, live: TextLive, spec: DataSpec[Corpus] | None, height: int) -> DocumentOf:
    """Returns what is shown, for `explainer`."""
    document_of = _document_of(spec, page.value("explain", _TYPED), turn_of(page))
    live.panel("explanation", lambda now: document_of(now).in_brief(now), height)
    if spec:
        another_button(page, "Another document", "explain")
    return document_of


def explainer(page: Page, live: TextLive, document_of: DocumentOf) -> None:
    """A box for the visitor's own text, and the numbers behind the lead document's votes."""

    def copy() -> None:
        page.form.set(explain=document_of(live.latest()).text[:_LONGEST_DOCUMENT])

    hint = "Type or paste your own, and press Ctrl+Enter. It is explained above."
    page.field("explain", _TYPED, st.text_area, max_chars=_LONGEST_DOCUMENT, height=80, placeholder=hint)
    st.button("Edit the document above", on_click=copy, disabled=live.frame is None)
    live.panel("reasons", lambda now: document_of(now).in_full(now))
