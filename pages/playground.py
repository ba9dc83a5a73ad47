from functools import partial

import streamlit as st

from engines.fsm.config import FsmConfig
from engines.fsm.machine import parse_names
from engines.fsm.traces import Trace
from engines.settings import Setting
from statelab.figures import machines, tapes
from statelab.web import machine_tabs
from statelab.web.live import train
from statelab.web.page import this_page
from statelab.web.trace_picker import from_files, pick_traces

page = this_page("Gradient descent looks for a small machine that turns each input into its output.")
with st.sidebar:
    source = pick_traces(page)
    recipe = page.form.values.get("recipe", "auto" if from_files(page) else "post")
    config = page.config(FsmConfig, {"recipe": "auto"} if recipe == "auto" else {"recipe": "post", "restarts": 1})

if live := train(page, "fsm", source, config, rate=20 if recipe == "auto" else 10):
    traces = source.load(lambda _: None) if source else None
    # Many inputs make a large hard diagram, which takes most of the row and has its controls beside it.
    wide = traces is not None and len(traces.inputs) > 4
    (left, right), plots = st.columns([1, 3] if wide else 2), st.container()
    soft, names = left.container(), {}
    with left if wide else st.container(horizontal=True):
        states = live.frame.machine.states if live.frame and live.frame.done else ()
        focus = st.selectbox(
            "Focus on a state", states, None, placeholder="All states", help="Only the edges that leave it."
        )
        count = len(traces) if traces else 1
        number = page.field("example", Setting(1, "Example to plot", "", 1, 1_000_000), disabled=count == 1)
        typed = page.field(
            "names", Setting("", "State names", "Your own names, as in A=00, B=01."), placeholder="A=even, B=odd"
        )
    with page.attempt():
        names = parse_names(typed)
    trace = traces.pairs[min(number, count) - 1] if traces else Trace((), ())

    with soft:
        live.panel("soft", lambda now: machines.soft(now, trace, names), 275)
    with right:
        live.panel(
            "hard",
            lambda now: machines.hard(now.machine.renamed(names), names.get(focus or "", focus)),
            560 if wide else 275,
        )
    with plots:
        left, right = st.columns([3, 2])
        with left:
            live.panel("timeline", lambda now: machines.timeline(now, trace, names), 305)
        with right:
            live.panel("curves", machines.curves, 185)
            if traces:
                live.panel("outputs", partial(tapes.outputs, traces=traces), 112)

    tables, trying, asking, exporting = st.tabs(
        ["Tables", "Try the machine", "Ask the next question", "Take it away"], key="tab"
    )
    with tables:
        if traces:
            live.panel("suspects", partial(tapes.suspects, traces=traces))
        live.panel("tensors", lambda now: machines.tensors(now, names))
    with trying:
        machine_tabs.try_it(page, live, names)
    if traces:
        with asking:
            machine_tabs.ask(page, live, traces)
    with exporting:
        machine_tabs.export(live, names)
