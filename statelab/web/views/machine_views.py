"""The playground's figures, and the controls for what they show."""

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import streamlit as st

from engines.fsm.machine import parse_names
from engines.fsm.traces import Trace, Traces
from engines.settings import Setting
from statelab.figures import machines, tapes
from statelab.figures.panel import Panel
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page

if TYPE_CHECKING:
    from engines.fsm.snapshot import FsmSnapshot

_EXAMPLE = Setting(1, "Example to plot", "", 1, 1_000_000)
_NAMES = Setting("", "State names", "Your own names, as in A=00, B=01.")
_FEW_INPUTS = 4


class View(NamedTuple):
    trace: Trace
    names: machines.Names
    focus: str

    def soft(self, now: "FsmSnapshot") -> Panel:
        return machines.soft(now, self.trace, self.names)

    def hard(self, now: "FsmSnapshot") -> Panel:
        return machines.hard(now.machine.renamed(self.names), self.names.get(self.focus, self.focus))

    def timeline(self, now: "FsmSnapshot") -> Panel:
        return machines.timeline(now, self.trace, self.names)


def _choose_view(page: Page, live: Live["FsmSnapshot"], traces: Traces | None, place: Any) -> View:
    pairs, names = traces.pairs if traces else (Trace((), ()),), {}
    states = ("", *live.frame.machine.states) if live.frame and live.frame.done else ()
    with place:
        focus = page.pick("focus", "Focus on a state", states, format_func=lambda state: state or "All states")
        number = page.field("example", _EXAMPLE) if len(pairs) > 1 else page.value("example", _EXAMPLE)
        typed = page.field("names", _NAMES, placeholder="A=even, B=odd")
        with page.attempt():
            names = parse_names(typed)
    return View(pairs[min(number, len(pairs)) - 1], names, focus if states else "")


def figures(page: Page, live: Live["FsmSnapshot"], traces: Traces | None) -> View:
    """Many inputs make a large hard diagram, which then has a row to itself and its controls just below."""
    if wide := traces is not None and len(traces.inputs) > _FEW_INPUTS:
        hard, (controls, curves, outputs), (soft, timeline) = st.container(), st.columns([2, 3, 4]), st.columns([2, 3])
    else:
        (soft, hard), (timeline, curves) = st.columns(2), st.columns([3, 2])
        controls, outputs = page.viewing(), curves
    view = _choose_view(page, live, traces, controls)
    with soft:
        live.panel("soft", view.soft, 460 if wide else 275)
    with hard:
        live.panel("hard", view.hard, 375 if wide else 275)
    with timeline:
        live.panel("timeline", view.timeline, 460 if wide else 295)
    with curves:
        live.panel("curves", machines.curves, 205 if wide else 170)
    if traces:
        with outputs:
            live.panel("outputs", partial(tapes.outputs, traces=traces), 205 if wide else 116)
    return view
