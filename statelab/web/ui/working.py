"""Long work inside a page's script: it shows how far it is, and the visitor can stop it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from engines.stream import Progress, Report

_BETWEEN_REPORTS = 0.5  # seconds; quicker work shows no bar at all


@contextmanager
def working(note: str) -> Iterator[Report]:
    """A spinner, and a bar for work that reports. At a report, Streamlit's Stop or a click on a widget ends it."""
    shown = time.monotonic()

    def report(progress: Progress) -> None:
        nonlocal shown
        if time.monotonic() - shown > _BETWEEN_REPORTS:
            bar.progress(progress.fraction or 0.0)  # without its note, which might quote an upload as Markdown
            shown = time.monotonic()

    with st.spinner(note, show_time=True):
        bar = st.empty()
        try:
            yield report
        finally:
            bar.empty()
