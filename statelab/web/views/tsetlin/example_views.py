"""The example that a classifier's page leads with: one that was not trained on, or the visitor's own text."""

from typing import TYPE_CHECKING, TypeAlias

import streamlit as st

from engines.settings import Setting
from engines.text.corpus import Corpus
from statelab.data.spec import DataSpec
from statelab.learners import first_screens
from statelab.learners.first_screens import DocumentOf
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page

if TYPE_CHECKING:
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot

TextLive: TypeAlias = "Live[TextClassifierSnapshot]"

_LONGEST_DOCUMENT = 20_000
_TURN = Setting(0, "Example shown", "", 0, 10**9)
_TYPED = Setting("", "Document", "Any text. Press Ctrl+Enter to see it explained above.")


def turn_of(page: Page) -> int:
    """How many times the visitor has asked for another example of this data."""
    return page.value("another", _TURN)


def another_button(page: Page, label: str, *own: str) -> None:
    """Moves on to the next example, in place of whatever the visitor has put in the `own` settings."""
    following = turn_of(page) + 1
    st.button(label, on_click=lambda: page.form.set(another=following, **dict.fromkeys(own)))


def lead_document(page: Page, live: TextLive, spec: DataSpec[Corpus] | None, height: int) -> DocumentOf:
    """Returns what is shown, for `explainer`."""
    document_of = first_screens.document_of(spec, page.value("explain", _TYPED), turn_of(page))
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
