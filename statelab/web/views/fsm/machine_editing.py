"""The playground's editor: the ways into it, and the page while a machine is being drawn."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from engines.errors import InputError
from engines.fsm.analysis.scoring import mismatches
from engines.fsm.discrete.start import check_suits
from engines.fsm.formats.machine_files import read_machine_file
from engines.fsm.model.machine import Machine
from engines.fsm.model.sketch import Sketch, blank
from engines.fsm.model.traces import Traces
from engines.settings import Setting
from engines.wording import counted
from statelab.data.spec import DataSpec
from statelab.figures.fsm import tapes, verdicts
from statelab.figures.panel import encode
from statelab.web.state.form import is_private
from statelab.web.ui import uploads
from statelab.web.ui.component import mount, say, show, small
from statelab.web.ui.editor import Alphabet, drawing, edit
from statelab.web.ui.page import Page
from statelab.web.views.data.trace_picker import correct_example
from statelab.web.views.fsm.machine_views import as_typed

_EDITING = Setting(False, "Editing", "")


def is_editing(page: Page) -> bool:
    """Whether the page shows the editor in place of a run."""
    return page.value("editing", _EDITING)


def start_machine(page: Page) -> Sketch | None:
    """The machine that runs start from, with a line for the sidebar. Call after `pick_traces`."""
    sketch = drawing(page, "start")
    if sketch and not is_editing(page):
        size, locks = counted(len(sketch.machine.states), "state"), counted(len(sketch.locked), "lock")
        small(f"Training starts from your machine: {size}, {locks}.")
        st.button("Train without it", type="tertiary", on_click=partial(page.form.set, start=None))
    return sketch


def _open(page: Page, sketch: Sketch) -> None:
    page.form.set(start=sketch.text, editing=True)
    st.rerun()


def edit_menu(
    page: Page, traces: Traces, start: Sketch | None, result: Machine | None, names: Mapping[str, str]
) -> None:
    """Opens the editor on the machine on show, on the one that the run started from, or on a blank page."""
    with page.actions, st.popover("Edit", key="edit"), page.attempt():
        if traces.kind.why_not_drawn:
            st.caption(traces.kind.why_not_drawn)
            return
        st.caption("Change the machine by hand, then train on from it.")
        if st.button("Edit this result") and result:
            edited = (start or blank(traces.kind)).redrawn_as(result).renamed(names)
            _open(page, replace(edited, private=edited.private or is_private(page.about)))
        if start and st.button("Back to my drawing"):
            _open(page, start)
        if st.button("Draw a new machine"):
            _open(page, blank(traces.kind))


def load_start(page: Page) -> None:
    """An upload box for the machine to edit."""
    for file in uploads.receive(page, "start", "Edit a machine's file", help="DOT, JFLAP or Statelab's JSON."):
        with page.attempt():
            machine, notes = read_machine_file(file)
            page.form.set(start=Sketch(machine, private=True).text)
            page.form.link_problems = notes  # which stay on show until the next edit


def editing(page: Page, spec: DataSpec[Traces]) -> None:
    """The verdict, the editor and the tapes."""
    traces, banner = as_typed(page, spec.load()), st.container(key="verdict")
    with page.actions:
        st.button("Discard the drawing", on_click=partial(page.form.set, start=None, editing=None))
    if traces.kind.why_not_drawn:
        say(traces.kind.why_not_drawn, "warning")
        return
    alphabet = Alphabet(traces.kind, traces.inputs, traces.outputs)
    sketch, pressed = edit(page, "start", alphabet, "▶ Train on", has_locks=True)
    try:
        check_suits(sketch, traces)
    except InputError as problem:
        with banner:
            say(f"{problem} Blank page starts afresh.", "warning")
        return
    if pressed:
        page.form.set(start=sketch.text, editing=None)
        st.rerun()
    wrong = [each.trace - 1 for each in mismatches(sketch.machine, traces)]  # an example for each wrong output
    with banner:
        show("drawing-verdict", verdicts.on_drawing(sketch.machine, traces, len(wrong), spec.target))
    panel = tapes.examples(sketch.machine, traces, wrong)
    if picked := mount("panel", "drawing-tapes", "picked", id="drawing-tapes", panel=encode(panel)):
        correct_example(page, picked)
        st.rerun()
