"""The playground's tabs: the tables, trying the machine, answering its question, and exporting it."""

from functools import partial

import streamlit as st

from engines.errors import InputError
from engines.fsm.examples.answers import parse_answer
from engines.fsm.model.symbols import parse_symbols
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.fsm.trace_files import parse_traces
from engines.settings import Setting
from statelab.data.spec import DataSpec
from statelab.figures.fsm import machines, tapes, verdicts
from statelab.figures.panel import message, text_panel
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.data.trace_picker import add_example
from statelab.web.views.fsm.machine_downloads import machine_downloads
from statelab.web.views.fsm.machine_views import MachineView, act_on

_LONGEST_TRIAL = 200
_TRIAL = Setting("", "New input", f"Up to {_LONGEST_TRIAL} symbols for the hard machine to read.")
_HELD_OUT = Setting(
    "", "Held-out pairs", "Examples to test on, typed like those for training. They are not used in training."
)


def tables(live: Live[FsmSnapshot], view: MachineView) -> None:
    live.panel("suspects", view.once_judged(verdicts.suspects, text_panel()))
    left, right = st.columns([2, 3])
    with left:
        live.panel("transitions", lambda now: machines.transitions(view.machine(now)))
    with right:
        live.panel("tensors", lambda now: machines.tensors(view.shown(now), view.names))


def try_it(page: Page, live: Live[FsmSnapshot], view: MachineView) -> None:
    left, right = st.columns(2)
    with left:
        typed = page.field(
            "trial", _TRIAL, after=lambda _: page.form.set(trial_position=None), max_chars=20 * _LONGEST_TRIAL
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
        live.panel("trial", lambda now: tapes.trial(view.machine(now), given, position))
        held = page.field("held_out", _HELD_OUT, st.text_area)
        if held.strip():
            live.panel(
                "held-out",
                lambda now: tapes.held_out(view.machine(now), parse_traces(held, "Held-out pairs", view.traces)),
            )
    with right:
        live.panel(
            "trial-diagram",
            lambda now: tapes.trial_diagram(view.machine(now), given, position),
            300,
            film=lambda now: tapes.trial_film(view.machine(now), given),
        )


def ask(page: Page, live: Live[FsmSnapshot], view: MachineView, spec: DataSpec[Traces]) -> None:
    traces = spec.load()
    left, right = st.columns(2)
    with left:
        waiting = message("The question comes when training ends.")
        act_on(page, spec, view, live.panel("question", view.once_judged(verdicts.question, waiting)))
    if traces.kind.accepts:  # the question has its own two buttons
        return
    with right, st.form("answer", clear_on_submit=False, border=False):
        typed = st.text_input("The right output", key=f"answer-{traces.fingerprint}")
        allow_new = st.checkbox("It has an output that no example has", key=f"new-output-{traces.fingerprint}")
        if not st.form_submit_button("Add it and train again"):
            return
        with page.attempt():
            verdict = view.verdict(live.frame) if live.frame else None
            if not (verdict and verdict.question):
                raise InputError("There is no question to answer at the moment.")
            add_example(page, spec, parse_answer(verdict.question.input, typed, traces, allow_new))
            st.rerun()


def export(live: Live[FsmSnapshot], view: MachineView) -> None:
    st.caption("The hard machine as it stands. AALpy loads the DOT file; the Python file needs no library.")
    if live.frame:
        machine_downloads(lambda: view.machine(live.latest()))
