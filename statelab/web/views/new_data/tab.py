"""The tab in which a page's model answers whatever is pasted or dropped."""

from typing import Any

import streamlit as st

from engines import limits
from engines.errors import InputError
from engines.files.upload import Upload
from statelab.applying.models import model_of
from statelab.data.sets import room
from statelab.figures.panel import tag
from statelab.web.state.new_data import PASTED, NewData
from statelab.web.ui import uploads
from statelab.web.ui.component import say
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.new_data.answers import paste_box, show_answers

NEW_DATA = "Use it on new data"

_LONGEST_PASTE = 1_000_000  # characters


def use_on_new_data(page: Page, live: Live[Any]) -> None:
    """It needs only the run's result, so it serves a reopened run without its data too."""
    if not (result := live.slot.result()):
        say("The model can be used as soon as training has begun.")
        return
    st.html(tag("p", model_of(result).wanted))
    with page.attempt():
        if model_of(result).TAKES_TEXT:
            take_new_data(page)
        elif dropped := uploads.receive(page, f"new-{page.name}", "Drop a file"):
            _keep(page, dropped[0])
    if not (new := page.visitor.new_data.get(page.name)):
        return
    # A large file takes a while, so it is not answered again at each click while training goes on.
    if new.result is None or not live.run.playing or new.result.fingerprint != result.fingerprint:
        new.result = result
    show_answers(page, new, "tab")


def take_new_data(page: Page, button: str = "Get the answers") -> None:
    """A box to paste in and a place to drop a file. What comes is kept in the visitor's `new_data`."""
    pasting, dropping = st.columns([3, 2], vertical_alignment="center")
    with pasting, st.form(f"paste-{page.name}", border=False):
        pasted = st.text_area("Paste new data", height=100, key=paste_box(page))
        is_pasted = st.form_submit_button(button, type="primary")
    with dropping:
        dropped = uploads.receive(page, f"new-{page.name}", "Or drop a file")
    if dropped:
        _keep(page, dropped[0])
    elif is_pasted:
        _keep(page, _as_file(pasted))


def _as_file(pasted: str) -> Upload:
    if not pasted.strip():
        raise InputError("The box is empty. Paste something into it, or drop a file.")
    if len(pasted) > _LONGEST_PASTE:
        raise InputError(f"That is over {_LONGEST_PASTE:,} characters. Save it as a file, and drop that.")
    return Upload(PASTED, (pasted.rstrip("\r\n") + "\n").encode("utf-8-sig", errors="replace"))


def _keep(page: Page, upload: Upload) -> None:
    """In place of the page's last one."""
    kept = page.visitor.new_data
    if len(upload.data) + sum(len(new.upload.data) for name, new in kept.items() if name != page.name) > room():
        raise InputError(
            f"There is no room for {upload.name}: a tab keeps up to {room() // limits.MB} MB of new data. "
            "Split the file, or save the model with Keep and use it from a script."
        )
    kept[page.name] = NewData(upload)
