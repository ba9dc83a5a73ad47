"""The playground's tabs that take input: trying the machine, answering its question, and exporting it."""

from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import streamlit as st

from engines.errors import InputError
from engines.fsm.trace_files import as_text, parse_symbols, parse_traces
from engines.fsm.traces import Trace, Traces, check_pair
from engines.settings import Setting
from statelab.exports import MACHINE_FORMATS, export_machine
from statelab.figures import machines, tapes
from statelab.figures.panel import Panel, message
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.trace_picker import from_files

if TYPE_CHECKING:
    from engines.fsm.inquiry import Inquiry
    from engines.fsm.snapshot import FsmSnapshot

_LONGEST_TRIAL = 200
_inquiries: WeakKeyDictionary["FsmSnapshot", "Inquiry"] = WeakKeyDictionary()


def try_it(page: Page, live: Live["FsmSnapshot"], names: machines.Names) -> None:
    left, right = st.columns(2)
    with left:
        spec = Setting("", "New input", f"Up to {_LONGEST_TRIAL} symbols for the hard machine to read.")
        typed = page.field(
            "trial", spec, after=lambda _: page.form.set(trial_position=None), max_chars=20 * _LONGEST_TRIAL
        )
        given = parse_symbols(typed, live.frame.inputs if live.frame else ())[:_LONGEST_TRIAL]
        position = min(page.value("trial_position", Setting(0, "Tape position", "", 0, _LONGEST_TRIAL)), len(given))
        with st.container(horizontal=True):
            moves = {
                "⇤ Start": 0,
                "← Undo symbol": max(position - 1, 0),
                "Read symbol →": min(position + 1, len(given)),
                "End ⇥": len(given),
            }
            for text, target in moves.items():
                st.button(text, disabled=target == position, on_click=partial(page.form.set, trial_position=target))
        live.panel("trial", lambda now: tapes.trial(now.machine.renamed(names), given, position))
        held = page.field(
            "held_out",
            Setting("", "Held-out pairs", "Pairs of lines to test on. They are not used in training."),
            st.text_area,
        )
        if held.strip():
            live.panel("held-out", lambda now: tapes.held_out(now.machine, parse_traces(held, "Held-out pairs")))
    with right:
        live.panel(
            "trial-diagram",
            lambda now: tapes.trial_diagram(now.machine.renamed(names), given, position),
            300,
        )


def _inquiry(snapshot: "FsmSnapshot", traces: Traces) -> "Inquiry":
    from engines.fsm.inquiry import inquire  # loads Numba

    if snapshot not in _inquiries:
        _inquiries[snapshot] = inquire(snapshot, traces)
    return _inquiries[snapshot]


def ask(page: Page, live: Live["FsmSnapshot"], traces: Traces) -> None:
    def question(now: "FsmSnapshot") -> Panel:
        return (
            tapes.inquiry(_inquiry(now, traces))
            if now.done
            else message("The question comes when training has finished.")
        )

    left, right = st.columns(2)
    with left:
        live.panel("question", question)
    with (
        right,
        st.form("answer", clear_on_submit=False, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        typed = st.text_input("The right output", key=f"answer-{traces.fingerprint}")
        if not st.form_submit_button("Add it and train again", help="Training repeats with the auto recipe."):
            return
    with page.attempt():
        asked = _inquiry(live.frame, traces).question if live.frame and live.frame.done else None
        if not (live.frame and asked):
            raise InputError("There is no question to answer at the moment.")
        pair = Trace(asked.input, parse_symbols(typed, traces.outputs))
        check_pair(*pair, "Your answer")
        earlier = str(page.shown["examples"])
        pairs = parse_traces(earlier).pairs if earlier.strip() else ()
        data = {name: value for name, value in page.shown.items() if name not in live.frame.config.settings()}
        data |= {
            "data": page.shown["data"] if from_files(page) else "typed",
            "examples": as_text(Traces((*pairs, pair))),
        }
        page.form.replace(data | {"recipe": "auto", "seed": live.frame.config.seed})
        st.rerun()


def export(live: Live["FsmSnapshot"], names: machines.Names) -> None:
    def content(suffix: str) -> bytes:
        return export_machine(live.latest().machine.renamed(names), suffix)

    st.caption("The hard machine as it stands. AALpy loads the DOT file; the Python file needs no library.")
    with st.container(horizontal=True):
        for suffix in MACHINE_FORMATS:
            title = "Python" if suffix == "py" else suffix.upper()
            st.download_button(
                title, partial(content, suffix), f"machine.{suffix}", on_click="ignore", disabled=live.frame is None
            )
