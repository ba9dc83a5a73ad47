"""Sequences ranked by their least likely step, which is marked in each."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from engines.sequences.alarms import Alarms
from engines.sequences.model import NextSymbol
from statelab.figures.answers import pager
from statelab.figures.panel import Html, Panel, marked_if, tag, text_panel
from statelab.figures.sequences.steps import chips
from statelab.figures.sequences.wording import expected, odds

_BEFORE, _AFTER = 7, 3  # events that are shown around the marked one
_HEADER = ("Sequence", "Its least likely step is marked", "Chance of that step", "Expected there")


class Oddity(NamedTuple):
    """A sequence's least likely step."""

    number: int  # of the sequence in its data, from 0
    name: str
    events: Sequence[str]
    step: int  # from 0; the number of events, if it is the end
    bits: float
    is_unusual: bool
    expected: Sequence[NextSymbol]

    @property
    def event(self) -> str | None:
        return self.events[self.step] if self.step < len(self.events) else None


def headline(unusual: int, total: int, of: str) -> str:
    """`of` says whose they are, as in "in new.csv"."""
    if total == 1:
        return f"The sequence {of} is {'unusual' if unusual else 'not unusual'}."
    found = f"{unusual:,}" if unusual else "None"
    return f"{found} of the {total:,} sequences {of} {'are' if unusual > 1 else 'is'} unusual."


def on_the_threshold(alarms: Alarms) -> str:
    """What "unusual" means, and how many false alarms to expect."""
    rate, least_rate = alarms.rate, alarms.least_rate
    rule = f"A sequence is unusual if one of its steps had a smaller chance than {odds(alarms.threshold)}."
    if least_rate > 0.5:
        return f"{rule} No sequences could be kept out of training to set that limit by, so expect false alarms."
    if rate < least_rate:
        return (
            f"{rule} With so few training sequences, up to {100 * least_rate:.2g}% of normal ones may be flagged too."
        )
    return f"{rule} That limit flags at most about {100 * rate:g}% of normal sequences that the machine has not seen."


def _row(odd: Oddity, is_open: bool) -> Html:
    first, steps = max(odd.step - _BEFORE, 0), [*odd.events, None][: odd.step + _AFTER + 1]
    shown = steps[first:] if odd.event is None or steps[-1] is not None else steps[first:-1]
    is_cut = len(steps) < len(odd.events)
    events = ["… " if first else None, chips(shown, odd.step - first), "…" if is_cut else None]
    click = json.dumps({"open": odd.number})
    name = tag("button", odd.name[:80], type="button", data_pick=click, aria_pressed=str(is_open).lower())
    chance = [odds(odd.bits), tag("strong.lab-flag", "unusual") if odd.is_unusual else None]
    cells = [tag("th", name, scope="row"), tag("td", events), tag("td", chance), tag("td", expected(odd.expected))]
    return tag(marked_if(odd.is_unusual, "tr", "lab-unusual"), cells)


def ranked(shown: Sequence[Oddity], first: int, total: int, opened: int | None) -> Panel:
    """The rows from place `first` on, of `total`. A click on a name opens that sequence."""
    head = tag("thead", tag("tr", [tag("th", name, scope="col") for name in _HEADER]))
    body = tag("tbody", [_row(odd, odd.number == opened) for odd in shown])
    return text_panel(tag("div.lab-scroll.lab-ranking", tag("table", head, body), tabindex=0), pager(total, first))
