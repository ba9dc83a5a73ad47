"""The playground's tabs: all that is not on its first screen."""

from functools import partial

import streamlit as st

from engines.fsm.config import FsmConfig
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.symbols import parse_symbols
from engines.fsm.model.traces import Traces
from engines.fsm.reading.new_inputs import Alphabets
from engines.fsm.snapshot import FsmSnapshot
from engines.fsm.trace_files import parse_traces
from engines.settings import Setting
from statelab.data.spec import DataSpec
from statelab.figures.fsm import gradient, machines, tapes, verdicts
from statelab.figures.panel import message, tag, text_panel
from statelab.web.ui import folds
from statelab.web.ui.component import show
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.fsm import merging_view
from statelab.web.views.fsm.machine_downloads import machine_downloads
from statelab.web.views.fsm.machine_views import MachineView, act_on
from statelab.web.views.new_data.tab import NEW_DATA, use_on_new_data

_LONGEST_TRIAL = 200
_TRIAL = Setting("", "New input", f"Up to {_LONGEST_TRIAL} symbols for the machine to read.")
_HELD_OUT = Setting(
    "", "Held-out pairs", "Examples to test on, typed like those for training. They are not used in training."
)
_COMPARING = Setting(False, "Descent or merging", "")
_PUSHES_NEED_ALIGNMENT = (
    "This tab follows the push that each wanted output gives at its own timestep. A rewritten string's symbols have no "
    "timestep of their own: descent adds up every way to share them among the inputs. The plot “Which input wrote "
    "which output” shows it settling on one. For the pushes, choose examples with one output for each symbol."
)
_COMMANDS = {"⇤ First step": "reset", "‹ Earlier": "back", "Later ›": "step", "▶ Go on": "play", "❙❙ Stop": "pause"}


def tables(live: Live[FsmSnapshot], view: MachineView, with_tensors: bool) -> None:
    left, right = st.columns([2, 3])
    with left:
        live.panel("transitions", lambda now: machines.transitions(view.machine(now)))
    if with_tensors:
        with right:
            live.panel("tensors", lambda now: machines.tensors(view.shown(now), view.names))


def examples(page: Page, live: Live[FsmSnapshot], view: MachineView) -> None:
    if view.traces and view.traces.kind.rewrites:
        st.caption("Click a struck-out output to take the machine's answer as right.")
    else:
        st.caption("Click a wanted output to change it, or a struck-out one to take it as right.")
    act_on(page, live.panel("outputs", view.outputs))
    live.panel("suspects", view.once_judged(verdicts.suspects, text_panel()))


def why_descent_works(live: Live[FsmSnapshot], view: MachineView, traces: Traces) -> None:
    """The run's own controls are out of view down here, so the tab has a few of them too."""
    if traces.kind.rewrites:
        st.caption(_PUSHES_NEED_ALIGNMENT)
        return
    buttons = [tag("button", text, data_command=command) for text, command in _COMMANDS.items()]
    show("pushes-controls", text_panel(tag("div.lab-controls", buttons)))
    left, right = st.columns([5, 2])
    with left:
        live.panel("pushes", lambda now: gradient.table(now, traces, view.example, view.names))
    with right:
        live.panel("pushed-arrows", lambda now: gradient.arrows(now, traces, view.example, view.names), 380)


def training(live: Live[FsmSnapshot], view: MachineView) -> None:
    live.row([1, 1], 320, soft=view.soft, hard=view.hard)
    live.panel("curves", live.banded(machines.curves), 240)


def other_machines(page: Page, live: Live[FsmSnapshot], view: MachineView, weighs_sizes: bool) -> None:
    left, *beside = st.columns(2 if weighs_sizes else 1)
    with left:
        live.panel("rivals", view.once_judged(verdicts.rivals, message("They are looked for when training ends.")))
    for column in beside:
        with column:
            act_on(page, live.panel("trade-off", view.trade_off, 260))


def _trial_symbols(typed: str, now: FsmSnapshot | None) -> Symbols:
    if now is None:
        return parse_symbols(typed, ())
    return Alphabets(now.machine.kind, frozenset(now.inputs), frozenset(now.outputs)).input_in(typed)


def try_it(page: Page, live: Live[FsmSnapshot], view: MachineView) -> None:
    left, right = st.columns(2)
    with left:
        typed = page.field(
            "trial", _TRIAL, after=lambda _: page.form.set(trial_position=None), max_chars=20 * _LONGEST_TRIAL
        )
        given = _trial_symbols(typed, live.frame)[:_LONGEST_TRIAL]
        first = _LONGEST_TRIAL if live.frame and live.frame.machine.kind.rewrites else 0  # only its end completes it
        position = min(page.value("trial_position", Setting(first, "Tape position", "", 0, _LONGEST_TRIAL)), len(given))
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


def export(live: Live[FsmSnapshot], view: MachineView) -> None:
    if live.frame and live.frame.machine.kind.rewrites:
        st.caption(
            "The machine as it stands. The Python file needs no library. JFLAP and regexes cannot hold a transducer."
        )
    else:
        st.caption("The machine as it stands. The library AALpy loads the DOT file; the Python file needs no library.")
    if live.frame:
        machine_downloads(lambda: view.machine(live.latest()))


def draw(
    page: Page, live: Live[FsmSnapshot], view: MachineView, spec: DataSpec[Traces] | None, config: FsmConfig
) -> None:
    """The tabs that suit the recipe and the data. A link that asks to compare the two methods opens on that."""
    descends = config.recipe != "merging"
    tabs = {"Tables": partial(tables, live, view, descends), "Try the machine": partial(try_it, page, live, view)}
    tabs[NEW_DATA] = partial(use_on_new_data, page, live)
    if descends and view.traces:
        tabs["Why descent works"] = partial(why_descent_works, live, view, view.traces)
    if descends:
        tabs["Training"] = partial(training, live, view)
    is_comparing = page.value("merging", _COMPARING) if spec else False
    if spec:
        tabs["Examples"] = partial(examples, page, live, view)
        tabs["Other machines"] = partial(other_machines, page, live, view, config.recipe == "auto" and not config.start)
    if spec and (is_comparing or not descends):
        tabs[_COMPARING.label] = partial(merging_view.beside_descent, page, view, spec)
    tabs["Take it away"] = partial(export, live, view)
    opened = _COMPARING.label if is_comparing and descends else None
    for tab, fill in zip(folds.tabs(page.name, list(tabs), default=opened), tabs.values(), strict=True):
        with tab:
            fill()
