"""A diagram as SVG, with its circles on a ring.

A circle's place depends only on how many there are, so it stays put while the arrows change.
A label sits on its own arrow, where it covers the least.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from statelab.figures.fsm.diagrams.diagram import Arrow, Circle, Diagram
from statelab.figures.palette import MUTED, WRONG
from statelab.figures.panel import Html, marked_if, tag

FONT = "Helvetica,Arial,sans-serif"
_INK = 0.8  # the opacity of the darkest arrow that is not lit
_GROWTH = (1, 1.2, 1.45, 1.8, 2.3, 3)  # rings to try, until no label covers another
_LETTER, _CAPITAL, _IDEOGRAPH, _LINE = 6.3, 8.3, 12, 14  # of a label, in pixels
_LOOP = 24
_BOWS = np.array([1, 0.4, 1.8, -0.6, -1.6, 2.8, -2.8])  # how far to its left an arrow may bow, the best first
_ALONG = np.linspace(0, 1, 33)  # the points of a curve that are looked at
_SPOTS = np.array([16, 14, 18, 12, 20, 10, 22, 8, 24, 6, 26])  # those that may take its label, the best first
_PAPER = "var(--st-background-color, white)"


class Label(NamedTuple):
    """Places are complex numbers, x + yi, so that turning by a right angle is multiplying by i."""

    centre: complex
    half: complex  # of its width and height
    covers: bool  # a circle or another label
    crossed: bool  # by another arrow


def places(count: int, width: float, height: float) -> np.ndarray:
    """Evenly along an ellipse that fills the panel, clockwise from the left. Two stand closer together."""
    if count <= 2:
        return np.linspace(-1, 1, count, dtype=complex) * 0.2 * width * (count - 1)
    angles = np.linspace(math.pi, 3 * math.pi, 361)
    ellipse = (width / 2 - 85) * np.cos(angles) + 1j * (height / 2 - 48) * np.sin(angles)
    walked = np.cumsum(np.abs(np.diff(ellipse, prepend=ellipse[0])))
    return ellipse[np.searchsorted(walked, np.arange(count) * walked[-1] / count)]


def _radius(circle: Circle) -> float:
    inner = max(11 + 5 * len(circle.lines), 5 + 3.9 * max(map(len, circle.lines)))
    return inner + 3 if circle.double else inner


def _unit(direction: complex) -> complex:
    return direction / abs(direction) if direction else -1j


def _loop(place: complex, radius: float) -> list[complex]:
    """Away from the middle, leaning right: over or under its circle, with room beside it for the label."""
    out = _unit(complex(0.7 if abs(place.imag) > 1 else 0, 1 if place.imag > 1 else -1))
    left, right = out * np.exp(-0.5j), out * np.exp(0.5j)
    reach = radius + 1.5 * _LOOP
    return [place + radius * left, place + reach * left, place + reach * right, place + (radius + 2) * right]


def _middle(start: complex, end: complex, obstacles: np.ndarray, room: float, returning: complex) -> complex:
    """The point that an arrow bows towards: to its left, unless another bow leaves more room around the circles.

    It keeps apart from that of the `returning` arrow.
    """
    sideways = -1j * _unit(end - start) * min(14 + 0.16 * abs(end - start), 48)
    middles = (start + end) / 2 + sideways * _BOWS
    middles = middles[np.abs(middles - returning) > 1.1 * abs(sideways)]
    t = _ALONG[:, None]
    curves = (1 - t) ** 2 * start + 2 * t * (1 - t) * middles + t**2 * end
    return middles[np.abs(curves[..., None] - obstacles).min(axis=(0, 2), initial=room).argmax()]


def _curves(circles: Sequence[Circle], arrows: Sequence[Arrow], centres: np.ndarray) -> np.ndarray:
    """The four control points of each arrow."""
    index = {circle.number: at for at, circle in enumerate(circles)}
    radii = [_radius(circle) for circle in circles]
    middles: dict[tuple[int, int], complex] = {}

    def curve(source: int, target: int) -> list[complex]:
        start, end = centres[source], centres[target]
        if source == target:
            return _loop(start, radii[source])
        obstacles, returning = np.delete(centres, [source, target]), middles.get((target, source), math.inf)
        middle = middles[source, target] = _middle(start, end, obstacles, max(radii) + 6, returning)
        start += radii[source] * _unit(middle - start)
        end += (radii[target] + 2) * _unit(middle - end)
        return [start, (start + 2 * middle) / 3, (end + 2 * middle) / 3, end]

    return np.reshape([curve(index[arrow.source], index[arrow.target]) for arrow in arrows], (-1, 4))


def _within(offsets: np.ndarray, reach: np.ndarray | complex) -> np.ndarray:
    return (np.abs(offsets.real) < np.real(reach)) & (np.abs(offsets.imag) < np.imag(reach))


def _width(line: str) -> float:
    return sum(_IDEOGRAPH if east_asian_width(c) in "WF" else _CAPITAL if c.isupper() else _LETTER for c in line)


def labels(
    circles: Sequence[Circle], arrows: Sequence[Arrow], centres: np.ndarray, curves: np.ndarray
) -> dict[int, Label]:
    """By the arrow's index. Short arrows have the least choice, so they choose first."""
    t = _ALONG
    points = curves @ np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    taken, halves = list(centres), [_radius(circle) * (0.9 + 0.9j) for circle in circles]
    placed = {}
    for at in np.argsort(np.abs(curves[:, 3] - curves[:, 0])).tolist():
        if not (lines := arrows[at].lines):
            continue
        half = complex(max(map(_width, lines)) + 6, _LINE * len(lines) + 2) / 2
        spots = points[at, _SPOTS]
        if arrows[at].source == arrows[at].target:  # it touches the loop's tip: beside it, or else beyond it
            tip, beyond = spots[0], 1j * half.imag * np.sign((spots[0] - curves[at, 0]).imag)
            spots = tip + np.array([half.real + beyond / 2, beyond, beyond / 2 - half.real])
        covered = _within(spots[:, None] - np.array(taken), half + np.array(halves)).sum(axis=1)
        crossed = _within(spots[:, None] - np.delete(points, at, axis=0).ravel(), half).sum(axis=1)
        best = (1000 * covered + crossed).argmin()
        placed[at] = Label(spots[best], half, bool(covered[best]), bool(crossed[best]))
        taken.append(spots[best])
        halves.append(half)
    return placed


def _xy(*points: complex) -> str:
    return " ".join(f"{point.real:.1f} {point.imag:.1f}" for point in points)


def _lettering(lines: Sequence[str], size: int, colour: str) -> list[Html]:
    top = 0.35 * size - _LINE * (len(lines) - 1) / 2
    return [
        tag("text", line, y=f"{top + _LINE * at:.1f}", font_size=size, fill=colour) for at, line in enumerate(lines)
    ]


def _moved(place: complex) -> str:
    return f"transform:translate({place.real:.1f}px,{place.imag:.1f}px)"


def _circle(circle: Circle, place: complex) -> Html:
    radius = round(_radius(circle))
    pen = {"stroke": WRONG if circle.lit else "currentColor", "stroke_width": 4 if circle.lit else circle.outline}
    entry = f"M{-radius - 22} 0h14v-4l7 4l-7 4v-4"
    return tag(
        marked_if(circle.lit, f"g.node.state-{circle.number}", "lit"),
        tag("path", d=entry, stroke="currentColor", fill="currentColor") if circle.is_start else None,
        tag("ellipse", rx=radius, ry=radius, fill=circle.colour, **pen),
        tag("ellipse", rx=radius - 4, ry=radius - 4, fill="none", stroke="black") if circle.double else None,
        _lettering(circle.lines, 14 if len(circle.lines) == 1 else 12, "currentColor" if circle.faint else "black"),
        style=_moved(place),
        data_glide=f"state-{circle.number}",
        data_state=circle.number,
    )


def _arrow(arrow: Arrow, curve: np.ndarray) -> Html:
    """The line stops short, and the head takes over."""
    ink, width = (WRONG, 4.0) if arrow.lit else (arrow.colour, arrow.width)
    tip, back = curve[3], _unit(curve[2] - curve[3]) * (7 + width)
    name = f"edge-{arrow.source}-{arrow.target}"
    return tag(
        marked_if(arrow.lit, f"g.edge.{name}", "lit"),
        tag("title", arrow.hint) if arrow.hint else None,
        tag(
            "path",
            d=f"M{_xy(curve[0])}C{_xy(curve[1], curve[2], tip + 0.8 * back)}",
            fill="none",
            stroke=ink,
            stroke_width=f"{width:.1f}",
            stroke_dasharray="5 3" if arrow.dashed else None,
            data_glide=name,
        ),
        tag(
            "polygon",
            points=_xy(0, back * (1 + 0.4j), back * (1 - 0.4j)),
            fill=ink,
            style=_moved(tip),
            data_glide=f"head-{name}",
        ),
        opacity=1 if arrow.lit else f"{min(arrow.opacity, _INK):.2f}",
        data_from=arrow.source,
    )


def _label(arrow: Arrow, label: Label, colour: str, hidden: bool) -> Html:
    """Framed in the colour of the circle that its arrow leaves."""
    x, y = round(label.half.real), round(label.half.imag)
    frame = WRONG if arrow.lit else MUTED if colour == "#ffffff" else colour[:7]
    return tag(
        "g.label",
        tag("rect", x=-x, y=-y, width=2 * x, height=2 * y, rx=4, stroke=frame, style=f"fill:{_PAPER}"),
        _lettering(arrow.lines, 12, "currentColor"),
        style=_moved(label.centre),
        visibility="hidden" if hidden else None,
        data_glide=f"label-{arrow.source}-{arrow.target}",
        data_from=arrow.source,
    )


@lru_cache(maxsize=64)
def to_svg(diagram: Diagram) -> str:
    """The ring grows until all labels fit. In a steady diagram it does not, and those that do not fit are hidden.

    A crowded one also hides those that another arrow crosses, which could mislead.
    """
    circles, arrows, panel, crowded, steady, *_ = diagram
    needed = sum(2 * _radius(circle) + 22 for circle in circles) / (1.35 * sum(panel))
    for growth in _GROWTH:
        width, height = (side * growth * max(needed, 1) for side in panel)
        centres = places(len(circles), width, height)
        curves = _curves(circles, arrows, centres)
        placed = labels(circles, arrows, centres, curves)
        if steady or crowded or not any(label.covers for label in placed.values()):
            break
    boxes = [(label.centre, label.half + 1 + 1j) for label in placed.values()]
    boxes += [(centre, _radius(circle) * (1 + 1j) + 24 + 24j) for centre, circle in zip(centres, circles, strict=True)]
    x = math.ceil(max(width / 2, *(abs(centre.real) + half.real for centre, half in boxes)))
    y = math.ceil(max(height / 2, *(abs(centre.imag) + half.imag for centre, half in boxes)))

    def is_hidden(label: Label) -> bool:
        return (label.covers and (steady or crowded)) or (label.crossed and crowded)

    colours = {circle.number: circle.colour for circle in circles}
    return tag(
        "svg",
        map(_arrow, arrows, curves),
        map(_circle, circles, centres),
        [_label(arrows[at], label, colours[arrows[at].source], is_hidden(label)) for at, label in placed.items()],
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"{-x} {-y} {2 * x} {2 * y}",
        font_family=FONT,
        text_anchor="middle",
    )
