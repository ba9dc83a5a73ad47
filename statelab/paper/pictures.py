"""A picture, such as a state diagram, fitted to a size on paper."""

import io
import math
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from PIL import Image

from statelab.figures.fsm.diagrams.dot import layouts
from statelab.figures.panel import Panel, xml_safe
from statelab.paper import fonts
from statelab.paper.converting import SVG, painted
from statelab.paper.size import LETTERS, LONGEST, POINTS_PER_MM, SMALLEST_LETTERS, PaperSize

_LARGEST_LETTERS = LETTERS + 2  # a small picture is not blown up to fill its width
_TALLEST = 2.2  # times the width, which one column of a page has room for
_PROBE = 600  # pixels along the longer side, when looking for a picture's blank margins
_USUAL_LETTERS = 16  # where SVG names no size


class _Cropped(NamedTuple):
    """All in the picture's own units."""

    svg: Element
    width: float
    height: float
    letters: float  # the smallest


def _standing_alone(source: str) -> Element:
    """Black on white, and with nothing that only a browser or the page's styles would understand."""
    svg = ElementTree.fromstring(xml_safe(source[source.index("<svg") :]))
    svg.attrib.setdefault("font-family", ", ".join([*fonts.FAMILIES, "sans-serif"]))
    for element in list(svg.iter()):
        for part in [part for part in element if part.get("visibility") == "hidden" or part.tag == f"{{{SVG}}}title"]:
            element.remove(part)
        look = element.attrib
        for name, value in re.findall(r"([\w-]+):([^;]+)", look.pop("style", "")):
            look[name] = value.replace("px", "")
        for name in look.keys() & {"fill", "stroke"}:
            look[name] = re.sub(r"var\(.*, (.*)\)", r"\1", look[name]).replace("currentColor", "black")
            if faded := re.fullmatch(r"rgba\((.*),(.*)\)", look[name]):
                look[name], look[f"{name}-opacity"] = f"rgb({faded[1]})", faded[2]
            elif re.fullmatch(r"#\w{8}", look[name]):
                look[name], look[f"{name}-opacity"] = look[name][:7], f"{int(look[name][7:], 16) / 255:.2f}"
    return svg


def _lift_labels(svg: Element) -> None:
    """Graphviz may draw an arrow through another's label. So all labels go on top, each with a white rim."""
    for graph in svg.findall(f"{{{SVG}}}g[@class='graph']"):
        labels = [(parent, text) for parent in graph.iter() for text in parent.findall(f"{{{SVG}}}text")]
        on_arrows = {text for part in graph if "edge" in part.get("class", "").split() for text in part.iter()}
        for parent, text in labels:
            if text in on_arrows:
                parent.remove(text)
                text.attrib |= {"stroke": "white", "stroke-width": "3", "stroke-linejoin": "round"}
                text.set("paint-order", "stroke")
                graph.append(text)


def _letter_sizes(element: Element, inherited: float = _USUAL_LETTERS) -> Iterator[float]:
    size = float(element.get("font-size", inherited))
    if (element.text or "").strip():
        yield size
    for part in element:
        yield from _letter_sizes(part, size)


def _cropped(source: str) -> _Cropped:
    svg = _standing_alone(source)
    _lift_labels(svg)
    left, top, width, height = map(float, svg.attrib["viewBox"].split())
    pixel = max(width, height) / _PROBE
    svg.attrib |= {"width": str(max(width / pixel, 1)), "height": str(max(height / pixel, 1))}
    probe = Image.open(io.BytesIO(painted(svg, "png")))
    x0, y0, x1, y1 = probe.getbbox() or (0, 0, *probe.size)
    left, top = left + (x0 - 1) * pixel, top + (y0 - 1) * pixel
    width, height = (x1 - x0 + 2) * pixel, (y1 - y0 + 2) * pixel
    svg.set("viewBox", f"{left:.2f} {top:.2f} {width:.2f} {height:.2f}")
    return _Cropped(svg, width, height, min(_letter_sizes(svg), default=_USUAL_LETTERS))


def _arrangements(panel: Panel) -> Iterator[str]:
    """As on the page, and then as Graphviz would have a diagram."""
    if "in_full" in panel:
        yield from layouts(panel["in_full"]())
        return
    yield panel["svg"]
    if "dot" in panel:
        yield from layouts(panel["dot"])


def drawn(panel: Panel, size: PaperSize) -> tuple[Element, str]:
    """The first arrangement whose lettering can be read at this size, or else the one that comes nearest."""
    tallest = size.height or min(_TALLEST * size.width, size.tallest)

    def letters(picture: _Cropped) -> float:
        """Their size in points."""
        return min(picture.letters * min(size.width / picture.width, tallest / picture.height), _LARGEST_LETTERS)

    tried = []
    for source in _arrangements(panel):
        tried.append(_cropped(source))
        if letters(tried[-1]) * size.magnified >= SMALLEST_LETTERS:
            break
    best = max(tried, key=letters)
    height = size.height or best.height * letters(best) / best.letters
    left, top, across, down = map(float, best.svg.attrib["viewBox"].split())
    room = size.width * best.letters / letters(best)
    best.svg.set("viewBox", f"{left - (room - across) / 2:.2f} {top} {room:.2f} {down}")
    best.svg.attrib |= {"width": f"{size.width:.2f}", "height": f"{height:.2f}"}

    printed = letters(best) * size.magnified
    if printed >= SMALLEST_LETTERS:
        return best.svg, ""
    wanted = math.ceil(size.width * size.magnified / POINTS_PER_MM * SMALLEST_LETTERS / printed / 5 + 0.5) * 5
    advice = f"At this size the smallest letters are {printed:.1f} pt. For {SMALLEST_LETTERS:g} pt, "
    if wanted > LONGEST and not size.height:
        return best.svg, advice + f"it would have to be larger than {LONGEST} mm, which is the limit."
    return best.svg, advice + ("choose a larger size." if size.height else f"choose a width of about {wanted} mm.")
