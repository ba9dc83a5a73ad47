"""The controls and panels of the word explorer."""

from typing import TYPE_CHECKING

import streamlit as st

from engines.settings import AUTO, Setting
from engines.text.corpus import Corpus
from engines.tsetlin.config import EmbeddingConfig
from statelab.data.spec import DataSpec
from statelab.figures.panel import Panel
from statelab.figures.tsetlin import state_space, words
from statelab.learners.first_screens import word_space, yardstick
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.tsetlin.tsetlin_views import CLAUSE, AutomataView

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import AutoencoderSnapshot

_FIND = Setting("", "Find words", "Marks them on the picture; separate them with commas.")


def result(live: "Live[AutoencoderSnapshot]", spec: DataSpec[Corpus] | None, config: EmbeddingConfig) -> None:
    count = yardstick(spec, config) if spec else lambda _: (None, "")
    live.panel("result", lambda now: words.result(now, *count(now.terms[now.target])))


def memory(page: Page, live: "Live[AutoencoderSnapshot]") -> AutomataView:
    """The state space, beside its clause in words and the best guesses. Returns the view for the other panels."""
    with page.viewing():
        number = page.field("clause", CLAUSE, explained=True)
        search = page.field("find", _FIND, explained=True)
    view = AutomataView(0, None if number in (AUTO, 0) else number - 1, search)

    def clause(now: "AutoencoderSnapshot") -> int:
        return state_space.heaviest_clause(now) if view.clause is None else view.clause

    def space(now: "AutoencoderSnapshot") -> Panel:
        return word_space(now, None if number == 0 else clause(now), search)

    left, right = st.columns([7, 3], gap="medium")
    with left:
        live.panel("space", live.ghosted(space), 445)
    with right:
        live.panel("clause", lambda now: words.clause_in_words(now, clause(now)), 175)
        live.panel("context", words.context, 260)
    return view
