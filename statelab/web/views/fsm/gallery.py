"""The distinct smallest machines that many restarts found."""

from collections.abc import Sequence

import streamlit as st

from engines.fsm.snapshot import Found
from engines.wording import counted
from statelab.figures.fsm import machines
from statelab.web.ui.component import grid, show
from statelab.web.ui.page import Page

_PER_PAGE, _PER_ROW = 12, 2


def gallery(page: Page, found: Sequence[Found]) -> int | None:
    """Returns the restart that the visitor asked to open, if any."""
    if found:
        fit = "fits" if len(found) == 1 else "differ, and yet all fit"
        st.header(f"Gallery: {counted(len(found), 'smallest machine')} that {fit} the examples", anchor=False)
        st.caption(machines.how_to_read(found[0].machine))
    shown = found[page.pager("gallery_page", len(found), _PER_PAGE)]
    for at, (item, cell) in enumerate(zip(shown, grid(len(shown), _PER_ROW), strict=True)):
        with cell:
            show(f"gallery-{at}", machines.hard(item.machine, title=f"Found {counted(item.runs, 'time')}"), 205)
            if st.button("Open in the playground", key=f"open-{at}"):
                return item.restart
    return None
