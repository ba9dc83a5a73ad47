"""A number as a slider with a box to type in. `assets/js/controls/slider.js` draws it."""

import zlib

import streamlit as st

from engines.settings import AUTO, Setting, Value
from statelab.web.state.form import Move
from statelab.web.state.visitor import Screen, Visitor
from statelab.web.ui.component import mount


def slider(
    visitor: Visitor, screen: Screen, name: str, spec: Setting, value: Value, moves: int, summary: str = ""
) -> None:
    """Its moves come over the live connection. The last of a drag also comes here, and so runs the page's script."""
    screen.sliders[name] = spec
    key = f"{screen.page}-{name}-{zlib.crc32(spec.help.encode())}"  # its words are written once, when it is made

    def released() -> None:
        if move := Move.read(st.session_state.get(f"slider-{key}", {}).get("released")):
            visitor.slide(screen, move)

    stops = {*spec.slider, spec.default} - {AUTO}
    mount(
        "slider",
        key,
        "released",
        released,
        page=screen.page,
        name=name,
        label=spec.label,
        help=spec.help,
        summary=summary,
        stops=sorted(stop for stop in map(float, stops) if spec.low <= stop <= spec.high),
        may_be_auto=bool(spec.auto_or),
        value=value,
        moves=moves,
    )
