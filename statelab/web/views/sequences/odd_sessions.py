"""The tab that ranks sequences by their least likely step: those that are dropped on it, or else the page's own."""

from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from engines.errors import InputError
from engines.sequences import examples
from engines.sequences.alarms import Alarms
from engines.sequences.config import SequenceConfig
from engines.sequences.data import Sequences
from engines.sequences.model import SequenceModel
from engines.sequences.snapshot import SequenceSnapshot
from statelab.applying.surprises import Ranking, SurpriseModel
from statelab.data.sequences import ORDERS
from statelab.data.spec import DataSpec, describe
from statelab.figures.answers import ROWS_PER_PAGE
from statelab.figures.panel import encode, tag
from statelab.figures.sequences import odd_ones, steps
from statelab.web.state.new_data import NewData
from statelab.web.state.slot import Slot
from statelab.web.ui.component import download_button, mount, say, show
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.new_data.answers import reading_controls, tell_of
from statelab.web.views.new_data.tab import take_new_data

TITLE = "Find the odd ones"
_RATE = SequenceConfig.settings()["false_alarms"]
_RATES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
_OWN_DATA = "The machine learned from these, so it takes even a rare step in them for possible. New data shows more."
_NEXT_DAY = f"These orders are new to the machine, and {len(examples.FAULTS)} faults were planted among them."


@dataclass(frozen=True)
class _Ranked:
    ranking: Ranking
    source: str  # completes "the 100 sequences ..."
    notes: list[str]


_own_rankings = WeakKeyDictionary[SequenceSnapshot, _Ranked]()  # each goes when its run does


def _rate_slider(label: str, low: float, high: float, value: float, step: float, format: str, **details: Any) -> None:
    """In place of a number's usual widget, whose range, step and format it does not need."""
    st.select_slider(label, sorted({*_RATES, value}), value, lambda rate: f"{100 * rate:g}%", **details)


def _end_at_rate(slot: Slot[SequenceSnapshot], rate: float) -> None:
    """The rate moves only the threshold, so the run stays. What is saved or pinned then has the new rate."""
    now = slot.run.shown
    if now and now.done and rate != (slot.ending or now).config.false_alarms:
        slot.ending = now.with_false_alarms(rate)


def _of_new_data(model: SurpriseModel, new: NewData) -> _Ranked | InputError:
    """A problem is kept like an answer, so that a bad file is not read again at each click."""
    try:
        with st.spinner("Ranking the sequences"):
            job = model.read(new.upload, new.options)
            return _Ranked(Ranking(model.machine, job.data), f"in {new.upload.name}", describe(job.notes))
    except InputError as problem:
        return problem.with_traceback(None)


def _of_own_data(now: SequenceSnapshot, spec: DataSpec[Sequences]) -> _Ranked:
    if now not in _own_rankings and spec == ORDERS:
        _own_rankings[now] = _Ranked(Ranking(now.model, examples.next_days_orders()), "of the next day", [_NEXT_DAY])
    elif now not in _own_rankings:
        _own_rankings[now] = _Ranked(Ranking(now.model, spec.load()), "that it learned from", [_OWN_DATA])
    return _own_rankings[now]


def find_odd_ones(page: Page, live: Live[SequenceSnapshot], spec: DataSpec[Sequences] | None) -> None:
    result, now, key = live.slot.result(), live.frame, f"{page.name}-odd"
    model = SurpriseModel(result.columns, result.spec.flags, now.model) if result and now else None
    st.html(tag("p", model.wanted if model else "Give new sequences, and the machine ranks them."))
    with page.attempt():
        take_new_data(page, "Rank them")
    heading, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        rate = page.field("false_alarms", _RATE, _rate_slider, partial(_end_at_rate, live.slot), width=280)
    if not (model and now and now.done):
        with heading:
            say("The sequences are ranked as soon as training has ended.")
        return
    _end_at_rate(live.slot, rate)
    machine, new = now.model.with_false_alarms(rate), page.visitor.new_data.get(page.name)
    found: _Ranked | InputError | None
    with heading:
        if new:
            found = new.answers.get((now, TITLE, *new.options.items()), partial(_of_new_data, model, new))
        else:
            found = _of_own_data(now, spec) if spec else None
        if isinstance(found, _Ranked):
            _heading(found, machine.alarms)
        elif new and found:
            tell_of(found, new, key)
    with controls:
        if isinstance(found, _Ranked):
            content = partial(found.ranking.to_csv, machine.threshold)
            download_button("Download the ranking (CSV)", content, "ranking.csv")
        if new:
            reading_controls(page, model, new, key)
    if isinstance(found, _Ranked):
        _table(found.ranking, machine, key)


def _heading(found: _Ranked, alarms: Alarms) -> None:
    unusual, total = found.ranking.unusual(alarms.threshold), len(found.ranking.data)
    st.html(tag("p.lab-new-result", odd_ones.headline(unusual, total, found.source)))
    lines = [*found.notes, f"{odd_ones.on_the_threshold(alarms)} Click a name to see each step."]
    st.html(tag("div", [tag("p.lab-small", line) for line in lines]))


def _table(ranking: Ranking, machine: SequenceModel, key: str) -> None:
    """The page of rows and the opened sequence are kept for as long as the same data is ranked."""
    place = st.session_state.setdefault(f"{key}-{ranking.data.fingerprint}", {"first": 0, "open": None})
    total = len(ranking.data)
    first = place["first"] if place["first"] in range(total) else 0
    numbers = ranking.order[first : first + ROWS_PER_PAGE].tolist()
    shown = [ranking.oddity(number, machine.threshold) for number in numbers]

    def clicked() -> None:
        match st.session_state.get(f"panel-{key}", {}).get("picked"):
            case {"first": int(row)}:
                place["first"] = row
            case {"open": int(number)}:
                place["open"] = number

    mount("panel", key, "picked", clicked, id=key, panel=encode(odd_ones.ranked(shown, first, total, place["open"])))
    if place["open"] in numbers:
        odd = shown[numbers.index(place["open"])]
        st.html(tag("p.lab-new-result", odd.name))
        show(f"{key}-why", steps.timeline(machine, odd.events), 400)
