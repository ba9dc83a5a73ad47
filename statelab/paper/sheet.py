"""A whole figure as SVG: its title and note, its plot or picture, and its caption."""

import re
import warnings
from typing import NamedTuple

import matplotlib.style

from engines.errors import InputError
from statelab.figures.panel import Html, Panel, tag, xml_safe
from statelab.paper import fonts, pictures, plots
from statelab.paper.converting import SVG, written
from statelab.paper.size import LETTERS, PaperSize

_MARGIN = 2  # points
_LEAST_ROOM = 40  # points, for the plot or the picture
_FOR_THE_POINTER = re.compile(r"(^|[;·] )(click|point at) [^;·]*")  # a part of a note that makes no sense on paper
_STYLE = {
    "font.family": [*fonts.FAMILIES, "sans-serif"],
    "font.sans-serif": fonts.FAMILIES[:1],
    "font.size": LETTERS,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "statelab",  # so that the same figure gives the same file
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.5,
    "axes.axisbelow": True,
    "axes.labelpad": 2,
    "axes.titlepad": 3,
    "axes.titlesize": LETTERS,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.4,
    **{f"{axis}tick.major.{name}": value for axis in "xy" for name, value in (("size", 2), ("width", 0.5), ("pad", 2))},
}


class _TextLine(NamedTuple):
    text: str
    size: float
    weight: str


def _lines(text: str, room: float, size: float = LETTERS, weight: str = "normal") -> list[_TextLine]:
    return [_TextLine(line, size, weight) for line in fonts.wrapped(xml_safe(text), room, size, weight)]


def _height(lines: list[_TextLine]) -> float:
    return sum(fonts.LINE * line.size for line in lines)


def _lettered(lines: list[_TextLine], top: float) -> Html:
    texts = [
        tag("text", text, x=_MARGIN, y=f"{top + _height(lines[:at]) + size:.2f}", font_size=size, font_weight=weight)
        for at, (text, size, weight) in enumerate(lines)
    ]
    return tag("g", texts, font_family=", ".join([*fonts.FAMILIES, "sans-serif"]))


def drawn(panel: Panel, size: PaperSize, caption: bool) -> tuple[str, str]:
    """The SVG, and advice if it is hard to read at this size."""
    fonts.own_fonts()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `converting` looks through more fonts than matplotlib
        warnings.filterwarnings("ignore", "constrained_layout not applied")  # `plots` advises a larger size
        room = size.width - 2 * _MARGIN
        note = _FOR_THE_POINTER.sub("", panel["note"])
        head = _lines(panel["title"], room, LETTERS + 1, "bold") + _lines(note, room)
        foot = _lines(panel.get("what_to_see", "") if caption else "", room)
        top, words = 3 * _MARGIN + _height(head), 5 * _MARGIN + _height(head + foot)
        if size.tallest - words < _LEAST_ROOM:
            raise InputError("The figure's title and caption fill this size. Choose a larger one.")
        draw = plots.drawn if panel["kind"] == "plot" else pictures.drawn
        body, advice = draw(panel, size._replace(width=room, height=size.height and size.height - words))

    body.attrib |= {"x": str(_MARGIN), "y": f"{top:.2f}"}
    bottom = top + float(body.attrib["height"]) + _MARGIN
    width, height = size.width, bottom + _height(foot) + _MARGIN
    svg = tag(
        "svg",
        tag("rect", width="100%", height="100%", fill="white"),
        _lettered(head, _MARGIN),
        Html(written(body)),
        _lettered(foot, bottom),
        xmlns=SVG,
        width=f"{width * size.magnified:.2f}pt",
        height=f"{height * size.magnified:.2f}pt",
        viewBox=f"0 0 {width:.2f} {height:.2f}",
    )
    return svg, advice
