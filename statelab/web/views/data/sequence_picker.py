"""Choosing sequences: a built-in set, typed ones, or an upload."""

import streamlit as st

from engines.errors import InputError
from engines.sequences.data import Sequences
from engines.sequences.reading.options import SequenceOptions
from engines.settings import Setting
from statelab.data.sequences import SEQUENCES, TYPED, TypedSequences, in_numbers
from statelab.data.spec import DataSpec
from statelab.web.state import session
from statelab.web.ui.component import small
from statelab.web.ui.page import Page
from statelab.web.views.data.data_picker import pick_details
from statelab.web.views.data.set_picker import choose_source

_TYPED = Setting(
    "\n".join(
        f"{start}{ending}" for start in ("walk", "talk", "jump", "bump", "call") for ending in ("", "s", "ed", "ing")
    ),
    "One sequence on each line",
    "In a word, each letter is an event. Put spaces or commas between longer events, as in: open read close",
)


def pick_sequences(page: Page) -> DataSpec[Sequences] | None:
    default = TYPED if "examples" in page.form.values else ""
    chosen = choose_source(page, SEQUENCES.label, SEQUENCES.choices, [SEQUENCES], default)
    if chosen != TYPED:
        return pick_details(page, SEQUENCES, chosen)
    page.field("examples", _TYPED, st.text_area, height=130)
    page.field("symbols", SequenceOptions.settings()["symbols"])
    spec = page.visitor.shelf.remembered(SEQUENCES.from_link(page.shown))
    try:
        small(f"{in_numbers(spec.load())}.")
    except InputError as problem:
        page.complain(problem)
        return None
    return spec


def offer_for_typed(page: Page, text: str) -> None:
    """Under the complaint about typed lines that are no pairs of an input and its output."""
    with page.notices.container():
        if text.strip() and st.button("No outputs? Learn what is usual in these lines"):
            session.go("sequences", TypedSequences(text).link)
