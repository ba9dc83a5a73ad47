"""A machine as a LaTeX document, drawn with TikZ's automata library."""

import re
import unicodedata
from collections.abc import Sequence

from engines.fsm.formats.ring import Spot, on_a_ring
from engines.fsm.model.kinds import ACCEPT, MEALY, MOORE
from engines.fsm.model.machine import Machine, Transition

_DOCUMENT = r"""% Drawn by Statelab. For another document, copy the picture and the library line.
\documentclass[tikz, border=4pt]{standalone}
\usetikzlibrary{automata, arrows.meta}
\begin{document}
\begin{tikzpicture}[->, >=Stealth, auto, initial text=, every node/.style={font=\ttfamily\small},
    every edge/.append style={align=center}]
BODY
\end{tikzpicture}
\end{document}
"""
_WIDEST = 400  # cm, round the ring; TeX cannot measure much more
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306\u0308\u030a\u030c\u0327]")  # those that every TeX font can set


def to_tikz(machine: Machine) -> str:
    """States stand on a ring. Edges between the same two share an arrow."""
    longest = max((len(edge.input) + len(edge.output or "") for edge in machine.transitions), default=0)
    spots = on_a_ring(machine, gap=min(2.6 + 0.3 * longest, _WIDEST / len(machine.states)))
    node = {state: f"s{index}" for index, state in enumerate(machine.states)}
    parallel: dict[tuple[str, str], list[Transition]] = {}
    for edge in machine.transitions:
        parallel.setdefault((edge.source, edge.target), []).append(edge)

    lines = [_state(machine, state, node[state], spot) for state, spot in spots.items()]
    for (source, target), edges in parallel.items():
        if source == target:
            has_room_outward = source != machine.start and len(spots) > 2
            side = spots[source].outward if has_room_outward else 90 if len(spots) <= 2 else 125
            shape = f"loop, out={side + 18:.0f}, in={side - 18:.0f}, looseness=7"
        else:
            shape = "bend left=15" if (target, source) in parallel else ""
        lines.append(rf"\path ({node[source]}) edge[{shape}] node {{{_label(edges, machine.kind)}}} ({node[target]});")
    return _DOCUMENT.replace("BODY", "\n".join(f"  {line}" for line in lines))


def _state(machine: Machine, state: str, node: str, spot: Spot) -> str:
    output, styles, text = machine.output_of.get(state), ["state"], _escaped(state)
    if machine.kind == MOORE:
        styles, text = ["state with output"], rf"{text} \nodepart{{lower}} {_escaped(output)}"
    elif output == ACCEPT:
        styles.append("accepting")
    if state == machine.start:
        styles.append("initial")
    return rf"\node[{', '.join(styles)}] ({node}) at ({spot.x:.2f}, {spot.y:.2f}) {{{text}}};"


def _label(edges: Sequence[Transition], kind: str) -> str:
    if kind == MEALY:
        return r" \\ ".join(f"{_escaped(edge.input)}/{_escaped(edge.output)}" for edge in edges)
    return ", ".join(_escaped(edge.input) for edge in edges)


def _escaped(text: str | None) -> str:
    """Nothing in it is a command. A character that plain LaTeX has no glyph for is given by its code."""

    def character(each: str) -> str:
        if (each.isascii() and each.isalnum()) or each in "+-=.,:;()/?":
            return each
        if each == " ":
            return "~"
        if each.isascii() and each.isprintable():
            return rf"\symbol{{{ord(each)}}}"
        parts = unicodedata.normalize("NFD", each)
        return each if _ACCENTED.fullmatch(parts) and ord(each) < 0x180 else f"(U+{ord(each):04X})"

    return "?" if text is None else "".join(map(character, text))
