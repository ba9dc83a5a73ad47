"""The Compare page's view of two machines' behaviour."""

from functools import partial

import streamlit as st

from engines.fsm.model.compare import corresponding_states, difference
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.symbols import parse_symbols, spelled
from engines.settings import Setting
from statelab.figures.fsm import behaviour
from statelab.web.ui.component import show
from statelab.web.ui.page import Page
from statelab.web.views.data.machine_picker import add_machine_files, own_machines, pick_machine, teachers_machines

_EXAMPLES = ("builtin:tomita-4", "builtin:tomita-3")  # for a visitor who has no machines yet
_OWN = "own machines"  # whose symbols may be private, so a typed input stays out of the link
_INPUT = Setting("", "Input to play", "Empty plays the shortest input on which they differ.")
_UNREAD = Setting(0, "Symbols still to read", "", 0, behaviour.LONGEST_PLAYED)


def two_machines(page: Page) -> None:
    """The pickers in the sidebar; the verdict, both diagrams and the tapes on the page."""
    with st.sidebar:
        pickers = st.container()
        added = add_machine_files(page)
    own = own_machines(page.visitor) | teachers_machines(page.visitor)
    if added and len(own) > 1:
        page.form.set(**dict(zip(("second", "first"), reversed(added), strict=False)))
    defaults = [*own, *_EXAMPLES]
    with pickers:
        first = pick_machine(page, "first", "First machine", own, defaults[0])
        second = pick_machine(page, "second", "Second machine", own, defaults[1])
    if page.shown["first"] in own or page.shown["second"] in own:
        page.about = _OWN
    if first and second:
        _side_by_side(page, first, second)


def _side_by_side(page: Page, first: Machine, second: Machine) -> None:
    found, colours = difference(first, second), corresponding_states(first, second)
    show("behaviour-verdict", behaviour.verdict(found))
    left, right = st.columns(2)
    given, position = _playing(page, found.input or (), tuple({*first.inputs, *second.inputs}))
    with left:
        show("behaviour-first", behaviour.at_position(first, colours[0], given[:position], "First"), 250)
    with right:
        show("behaviour-second", behaviour.at_position(second, colours[1], given[:position], "Second"), 250)
    show("behaviour-tapes", behaviour.tapes((first, second), colours, given, position))
    st.caption("States that correspond share a colour. A white one has no counterpart, and ∅ is undefined.")


def input_to_play(page: Page, shortest: Symbols, alphabet: Symbols) -> Symbols:
    """What is typed, or else `shortest`."""
    typed = page.field("input", _INPUT, after=lambda _: page.form.set(unread=None), placeholder=spelled(shortest))
    return (parse_symbols(typed, alphabet) if typed.strip() else shortest)[: behaviour.LONGEST_PLAYED]


def _playing(page: Page, shortest: Symbols, alphabet: Symbols) -> tuple[Symbols, int]:
    """The input on the tapes, and how much of it has been read: at first all."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        given = input_to_play(page, shortest, alphabet)
        unread = min(page.value("unread", _UNREAD), len(given))
        moves = {
            "⇤ Start": len(given),
            "← Undo symbol": min(unread + 1, len(given)),
            "Read symbol →": max(unread - 1, 0),
        }
        for text, target in moves.items():
            st.button(text, disabled=target == unread, on_click=partial(page.form.set, unread=target))
    return given, len(given) - unread
