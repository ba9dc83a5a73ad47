"""A diagram as a LaTeX document, drawn with TikZ's automata library."""

import re
import unicodedata

from engines.fsm.formats.ring import Spot, on_a_ring
from statelab.figures.fsm.diagrams.diagram import Circle, Diagram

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
_SIGNS = {" ": "~", "␣": r"\textvisiblespace{}", "ε": r"$\varepsilon$", "…": r"\dots{}"}
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306\u0308\u030a\u030c\u0327]")  # those that every TeX font can set


def to_tikz(diagram: Diagram) -> str:
    """The circles stand on a ring. They must be numbered from 0, in order."""
    circles, arrows = diagram.circles, diagram.arrows
    longest = max((len(line) for arrow in arrows for line in arrow.lines), default=0)
    spots = on_a_ring(len(circles), gap=min(2.3 + 0.3 * longest, _WIDEST / len(circles)))
    joined = {(arrow.source, arrow.target) for arrow in arrows}
    lines = list(map(_node, circles, spots))
    for source, target, label, *_ in arrows:
        if source == target:
            has_room_outward = not circles[source].is_start and len(spots) > 2
            side = spots[source].outward if has_room_outward else 90 if len(spots) <= 2 else 125
            shape = f"loop, out={side + 18:.0f}, in={side - 18:.0f}, looseness=7"
        else:
            shape = "bend left=15" if (target, source) in joined else ""
        text = r" \\ ".join(map(_escaped, label))
        lines.append(rf"\path (s{source}) edge[{shape}] node {{{text}}} (s{target});")
    return _DOCUMENT.replace("BODY", "\n".join(f"  {line}" for line in lines))


def _node(circle: Circle, spot: Spot) -> str:
    styles = ["state with output" if len(circle.lines) > 1 else "state"]
    if circle.double:
        styles.append("accepting")
    if circle.is_start:
        styles.append("initial")
    text = r" \nodepart{lower} ".join(map(_escaped, circle.lines))
    return rf"\node[{', '.join(styles)}] (s{circle.number}) at ({spot.x:.2f}, {spot.y:.2f}) {{{text}}};"


def _escaped(text: str) -> str:
    """Nothing in it is a command. A character that plain LaTeX has no glyph for is given by its code."""

    def character(each: str) -> str:
        if (each.isascii() and each.isalnum()) or each in "+-=.,:;()/?":
            return each
        if each in _SIGNS:
            return _SIGNS[each]
        if each.isascii() and each.isprintable():
            return rf"\symbol{{{ord(each)}}}"
        parts = unicodedata.normalize("NFD", each)
        return each if _ACCENTED.fullmatch(parts) and ord(each) < 0x180 else f"(U+{ord(each):04X})"

    return "".join(map(character, text))
