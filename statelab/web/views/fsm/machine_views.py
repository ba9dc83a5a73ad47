"""The playground's first screen, and the controls for what its figures show."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import streamlit as st

from engines.fsm.analysis.scoring import accuracy, split
from engines.fsm.analysis.verdict import Verdict, judge
from engines.fsm.examples.answers import in_their_boxes
from engines.fsm.model.machine import Machine, parse_names
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.snapshot import Candidate, FsmSnapshot
from engines.limits import MACHINE_STATES
from engines.runtime.memo import Memo
from engines.settings import Config, Setting
from statelab.data.spec import DataSpec
from statelab.figures.fsm import machines, tapes, verdicts
from statelab.figures.fsm.diagrams.diagram import LARGE, LOW, WIDE
from statelab.figures.panel import Panel, explained, message
from statelab.learners.first_screens import first_trace, machine_room
from statelab.web.state.slot import Slot
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.data.trace_picker import correct_example
from statelab.web.views.fsm import answering

_EXAMPLE = Setting(1, "Example to follow", "", 1, 1_000_000)
_NAMES = Setting("", "State names", "Your own names, as in A=00, B=01.")
_OPENED = Setting(0, "States of the machine to open", "", 0, MACHINE_STATES)
_KEPT = 6
_made_from: WeakKeyDictionary[FsmSnapshot, Memo] = WeakKeyDictionary()  # a last frame → verdicts and opened machines


class Ending(NamedTuple):
    """A run's last frame; the same with the machine that the visitor opened; and the verdict on that."""

    frame: FsmSnapshot
    shown: FsmSnapshot
    verdict: Verdict | None  # None without the run's data


def as_typed(page: Page, traces: Traces) -> Traces:
    """Strings from the two boxes are known by their box and their line in it."""
    if page.shown["data"] != "strings":
        return traces
    return in_their_boxes(traces, str(page.shown["accepted"]), str(page.shown["rejected"]))


def _ending(frame: FsmSnapshot, traces: Traces | None, target: Machine | None, opened: int) -> Ending:
    """Judging can take a second, so the page's script does it, and not the painters that all visitors share."""
    memo = _made_from.setdefault(frame, Memo(_KEPT))

    def judged(snapshot: FsmSnapshot) -> Verdict | None:
        if traces is None:
            return None
        return memo.get((snapshot.machine, traces.places), lambda: judge(snapshot, traces, target))

    def showing(other: Candidate) -> FsmSnapshot:
        _, held_out = split(traces, frame.config.validation) if traces else (None, None)
        score = accuracy(other.machine, held_out) if held_out else None
        return replace(frame.showing(other), validation_accuracy=score)

    own = judged(frame)
    for other in (own.better if own else None, *frame.candidates):
        if other and len(other.machine.states) == opened and other.machine != frame.machine:
            shown = memo.get(other, partial(showing, other))
            return Ending(frame, shown, judged(shown))
    return Ending(frame, frame, own)


def _keep_what_is_shown(slot: Slot[FsmSnapshot], ending: Ending, names: machines.Names) -> None:
    """Pins, saved runs and Compare take the slot's result. It changes only with the screen, so it is pinned once."""
    shown = ending.shown.renamed(names) if names else ending.shown
    if shown.machine == ending.frame.machine:
        slot.ending = None
    elif slot.ending is None or slot.ending.machine != shown.machine:
        slot.ending = shown


@dataclass(frozen=True)
class MachineView:
    """What the visitor looks at. Each method takes the run's frame."""

    traces: Traces | None
    example: int  # the index of the one that is followed
    names: machines.Names
    focus: str
    ending: Ending | None

    @property
    def trace(self) -> Trace:
        return self.traces.pairs[self.example] if self.traces else Trace((), ())

    def shown(self, now: FsmSnapshot) -> FsmSnapshot:
        return self.ending.shown if self.ending and now is self.ending.frame else now

    def verdict(self, now: FsmSnapshot) -> Verdict | None:
        return self.ending.verdict if self.ending and now is self.ending.frame else None

    def machine(self, now: FsmSnapshot) -> Machine:
        return self.shown(now).machine.renamed(self.names)

    def once_judged(self, draw: Callable[[Verdict], Panel], before: Panel) -> Callable[[FsmSnapshot], Panel]:
        return lambda now: draw(verdict) if (verdict := self.verdict(now)) else before

    def banner(self, now: FsmSnapshot) -> Panel:
        if verdict := self.verdict(now):
            return verdicts.banner(verdict, opened=verdict.machine != now.machine)
        return verdicts.so_far(self.shown(now), has_data=self.traces is not None)

    def _focus(self, now: FsmSnapshot) -> str | None:
        """The state in focus, under the visitor's name for it."""
        return dict(zip(self.shown(now).machine.states, self.machine(now).states, strict=True)).get(self.focus)

    def leading(self, room: tuple[int, int], now: FsmSnapshot) -> Panel:
        return machines.leading(self.shown(now), self.trace, self.names, self._focus(now), room)

    def soft(self, now: FsmSnapshot) -> Panel:
        figure = machines.soft(self.shown(now), self.trace, self.names)
        return explained(figure, "What descent works on: every arrow is possible, each with a probability.")

    def hard(self, now: FsmSnapshot) -> Panel:
        figure = machines.hard(self.machine(now), self._focus(now))
        return explained(figure, "What is left when only the likeliest arrow for each state and input is kept.")

    def timeline(self, now: FsmSnapshot) -> Panel:
        return machines.timeline(self.shown(now), self.trace, self.names, beside_tape=True)

    def tape(self, now: FsmSnapshot) -> Panel:
        assert self.traces
        return tapes.followed(self.shown(now), self.traces, self.example)

    def outputs(self, now: FsmSnapshot) -> Panel:
        assert self.traces
        return tapes.outputs(self.shown(now), self.traces, self.verdict(now))

    def trade_off(self, now: FsmSnapshot) -> Panel:
        if not now.candidates:
            return message("When the run ends, states are set against wrong symbols here.")
        shown = self.shown(now)
        return verdicts.trade_off(now.candidates, Candidate(shown.machine, shown.errors))


def _opened(page: Page, config: Config | None, traces: Traces | None) -> int:
    """A link's or a click's choice, which lasts as long as the data and the settings do."""
    run = zlib.crc32(ascii((config, traces and traces.fingerprint)).encode())
    if page.form.values.get("opened_in", run) != run:
        page.form.set(open=None, opened_in=None)
    elif "open" in page.form.values:
        page.form.set(opened_in=run)
    return page.value("open", _OPENED)


def choose_view(page: Page, live: Live[FsmSnapshot], spec: DataSpec[Traces] | None) -> MachineView:
    traces, target = (as_typed(page, spec.load()), spec.target) if spec else (None, None)
    names, opened = {}, _opened(page, live.slot.config, traces)
    count, example = (len(traces), _EXAMPLE.about(first_trace(traces) + 1)) if traces else (1, _EXAMPLE)
    ending = _ending(live.frame, traces, target, opened) if live.frame and live.frame.done else None
    foreseen = answering.foreseen(page, traces) if traces else None
    if ending and ending.verdict:
        ending = ending._replace(verdict=replace(ending.verdict, foreseen=foreseen))
    states = ("", *ending.shown.machine.states) if ending else ()
    with page.viewing():
        focus = page.pick("focus", "Focus on a state", states, format_func=lambda state: state or "All states")
        number = page.field("example", example) if count > 1 else page.value("example", example)
        typed = page.field("names", _NAMES, placeholder="A=even, B=odd")
        with page.attempt():
            names = parse_names(typed)
    if ending:
        _keep_what_is_shown(live.slot, ending, names)
    return MachineView(traces, min(number, count) - 1, names, focus if states else "", ending)


def verdict_line(page: Page, live: Live[FsmSnapshot], view: MachineView, spec: DataSpec[Traces] | None) -> None:
    with st.container(key="verdict"):
        picked = live.panel("verdict", view.banner)
        match picked:
            case {"answer": str(typed)} if spec and view.ending and view.ending.verdict:
                answering.take_answer(page, spec, view.ending.verdict, typed)
    act_on(page, picked)


def tape(page: Page, live: Live[FsmSnapshot], view: MachineView) -> None:
    if view.traces:
        act_on(page, live.panel("tape", view.tape))


def figures(page: Page, live: Live[FsmSnapshot], view: MachineView) -> None:
    """The tape, the probabilities and the machine."""
    if not view.traces:  # a saved run without its data has no example to follow
        live.panel("machine", partial(view.leading, WIDE), 370)
        return
    room = machine_room(view.traces, view.ending.shown.machine if view.ending else None)
    if room == LARGE:
        left, right = st.columns(2, gap="medium")
        with left:
            tape(page, live, view)
            live.panel("timeline", view.timeline, 325)
        with right:
            live.panel("machine", partial(view.leading, LARGE), 335 if page.presenting else 442)
        return
    tape(page, live, view)
    if room == WIDE:
        live.panel("machine", partial(view.leading, WIDE), 370)
        live.panel("timeline", view.timeline, 370)
    else:
        live.row([1, 1], 315, timeline=view.timeline, machine=partial(view.leading, LOW))


def act_on(page: Page, picked: object) -> None:
    """A click in a panel opens the machine of some size, follows an example, or corrects an output."""
    match picked:
        case int(size):
            page.form.set(open=size)
        case {"example": int(number)}:
            page.form.set(example=number)
        case [*correction]:
            correct_example(page, correction)
        case _:
            return
    st.rerun()
