"""The Sequences page's example, and its tabs."""

from functools import partial

import streamlit as st

from engines.sequences.data import Sequences
from engines.sequences.reading.cutting import cut_start
from engines.sequences.snapshot import SequenceSnapshot
from engines.settings import Setting, logarithmic
from engines.wording import quoted
from statelab.applying.snippets import Snippet
from statelab.data.spec import DataSpec
from statelab.exports import FORMAT_TITLES
from statelab.figures.panel import Panel
from statelab.figures.sequences import fit, flow, steps
from statelab.learners.sequences import SEQUENCE_LEARNER
from statelab.web.ui import folds
from statelab.web.ui.component import download_button, small
from statelab.web.ui.keeping import show_snippets
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.sequences import odd_sessions

ABOUT_THE_DATA = ("start", "example", "own")
ARROWS = Setting(
    flow.USUAL_ARROWS,
    "Arrows drawn",
    "Slide left to hide more of the rare arrows. Each arrow that is drawn brings along a way to an end.",
    1,
    150,
    slider=logarithmic(1, 150, whole=True),
)
_LONGEST_TYPED = 2000
_START = Setting("", "Type the start of a sequence", "Letters, or events with spaces or commas between them.")
_OWN = Setting("", "Or type a whole sequence", _START.help)
_DRAW = Setting(0, "Draw", "", 0, 10**9)
_SNIPPET = Snippet(
    "The JSON file holds all that it takes to rank another log:",
    "bash",
    "statelab fsm predict machine.json new.csv --out answers.csv",
)


def example(data: Sequences | None, now: SequenceSnapshot) -> Panel:
    """A reopened run may have no data."""
    if data is None:
        return steps.tape(now.model, steps.made_up(now.model), "A sequence that the machine made up")
    return steps.tape(now.model, data[steps.first_example(data)], "One of the sequences")


def _typed_events(page: Page, live: Live[SequenceSnapshot], name: str, box: Setting) -> list[str]:
    known = live.frame.model.symbols if live.frame else ()
    events = cut_start(page.field(name, box, max_chars=_LONGEST_TYPED), known)
    if known and (new := [event[:40] for event in dict.fromkeys(events) if event not in known]):
        small(f"The machine has never seen {quoted(new[:5])}. It knows events such as {quoted(known[:5])}.")
    return events


def _what_comes_next(page: Page, live: Live[SequenceSnapshot]) -> None:
    left, right = st.columns(2)
    with left:
        start = _typed_events(page, live, "start", _START)
        live.panel("next", lambda now: steps.what_comes_next(now.model, start), 280)
    with right:
        seed = page.value("draw", _DRAW)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**New sequences**, drawn at random from the machine", width="stretch")
            st.button("Draw others", on_click=partial(page.form.set, draw=(seed + 1) % 10**9))
        live.panel("samples", lambda now: steps.samples(now.model, start, seed))


def _step_by_step(page: Page, live: Live[SequenceSnapshot], data: Sequences | None) -> None:
    left, right = st.columns([1, 3])
    events: steps.Events = ()
    if data:
        with left:
            box = Setting(steps.first_example(data) + 1, "Sequence number", "", 1, len(data))
            events = data[page.field("example", box) - 1]
    with right:
        events = _typed_events(page, live, "own", _OWN) or events
    live.panel(
        "timeline", lambda now: steps.timeline(now.model, events if data or events else steps.made_up(now.model)), 420
    )


def _how_good(live: Live[SequenceSnapshot]) -> None:
    live.row([1, 1], 340, baselines=fit.beside_counting, sizes=fit.size_against_fit)
    live.panel("curves", live.banded(fit.curves), 260)


def _take_away(live: Live[SequenceSnapshot]) -> None:
    st.caption("The pictures have the busiest arrows. DOT, JSON and CSV have every arrow, with its probability.")
    if not live.frame:
        return

    def content(suffix: str) -> bytes:
        if result := live.slot.result():  # which has the chosen rate of false alarms
            return SEQUENCE_LEARNER.export_result(result, suffix)  # type: ignore[arg-type]
        return SEQUENCE_LEARNER.export(live.latest(), suffix)

    with st.container(horizontal=True):
        for suffix in SEQUENCE_LEARNER.exports:
            download_button(FORMAT_TITLES[suffix], partial(content, suffix), f"machine.{suffix}")
    show_snippets([_SNIPPET], 640)


def draw(page: Page, live: Live[SequenceSnapshot], spec: DataSpec[Sequences] | None) -> None:
    tabs = {
        odd_sessions.TITLE: partial(odd_sessions.find_odd_ones, page, live, spec),
        "What comes next": partial(_what_comes_next, page, live),
        "Step by step": partial(_step_by_step, page, live, spec.load() if spec else None),
        "How good is it": partial(_how_good, live),
        "Take it away": partial(_take_away, live),
    }
    for tab, fill in zip(folds.tabs(page.name, list(tabs)), tabs.values(), strict=True):
        with tab:
            fill()
