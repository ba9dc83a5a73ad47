"""A diagram as DOT, which Graphviz lays out: for exported pictures, for notebooks, and for one state's edges."""

import html
from collections.abc import Iterator, Sequence
from functools import lru_cache

import graphviz

from engines.fsm.formats.dot import GRAPHVIZ
from statelab.figures.fsm.diagrams.diagram import Arrow, Circle, Diagram
from statelab.figures.fsm.diagrams.svg import FONT, places
from statelab.figures.palette import WRONG

# Circles, and circles × arrows, for Graphviz's `dot` layout, whose time grows faster than both.
_MOST_CIRCLES, _MOST_RANKED = 40, 2500
_ACROSS = "rankdir=LR"
_PIXELS_PER_INCH = 50
_LIT = {"color": WRONG, "penwidth": "4"}


def _escaped(line: str) -> str:
    """For an HTML-like label, in which only entities and backslashes are special."""
    return html.escape(line).replace("\\", "&#92;&#92;").replace("]", "&#93;")


def _label(lines: Sequence[str]) -> str:
    return f"<{'<br/>'.join(map(_escaped, lines))}>" if lines else ""


def _finished(look: dict[str, str], css_class: str, lit: bool) -> dict[str, str]:
    return look | _LIT | {"class": f"{css_class} lit"} if lit else look | {"class": css_class}


def _circle_look(circle: Circle) -> dict[str, str]:
    look = {"label": _label(circle.lines), "fillcolor": circle.colour, "tooltip": " "}
    if len(circle.lines) > 1:
        rows = "<hr/>".join(f"<tr><td>{_escaped(line)}</td></tr>" for line in circle.lines)
        look |= {"label": f'<<table border="0" cellspacing="0" cellpadding="1">{rows}</table>>', "margin": "0"}
    if circle.double:
        look["shape"] = "doublecircle"
    return _finished(look, f"state-{circle.number}", circle.lit)


def _arrow_look(arrow: Arrow) -> dict[str, str]:
    look = {"label": _label(arrow.lines), "penwidth": f"{arrow.width:.1f}", "tooltip": arrow.hint or " "}
    if arrow.opacity < 1:
        look["color"] = f"#000000{int(255 * arrow.opacity):02x}"
    if arrow.dashed:
        look["style"] = "dashed"
    return _finished(look, f"edge-{arrow.source}-{arrow.target}", arrow.lit)


def _layout(diagram: Diagram) -> dict[str, str]:
    circles, arrows = len(diagram.circles), len(diagram.arrows)
    if diagram.steady:
        return {"layout": "neato", "splines": "curved", "outputorder": "edgesfirst"}
    if circles > _MOST_CIRCLES or circles * arrows > _MOST_RANKED:
        return {"layout": "neato", "overlap": "scale", "splines": "false", "maxiter": "30"}
    return {"rankdir": "LR", "nodesep": "0.2", "ranksep": "0.3"}


def to_graphviz(diagram: Diagram, background: str = "transparent") -> str:
    graph = graphviz.Digraph("machine", graph_attr={"bgcolor": background, "pad": "0.1", **_layout(diagram)})
    graph.node_attr.update(shape="circle", style="filled", fontname=FONT, width="0.45", margin="0.03")
    graph.edge_attr.update(fontname=FONT, fontsize="12", arrowsize="0.7")
    spots = places(len(diagram.circles), *diagram.panel) / _PIXELS_PER_INCH
    for circle, spot in zip(diagram.circles, spots, strict=True):
        pinned = f"{spot.real:.2f},{-spot.imag:.2f}!" if diagram.steady else None
        graph.node(str(circle.number), pos=pinned, **_circle_look(circle))
        if circle.is_start:
            graph.node("start", "", shape="point", width="0.06", tooltip="start", **{"class": "start"})
            graph.edge("start", str(circle.number), tooltip="start")
    numbered = {circle.number: circle for circle in diagram.circles}
    for arrow in diagram.arrows:
        target = str(arrow.target)
        if diagram.focused and arrow.source == arrow.target:  # a loop's long label would run into the other edges
            target = "again"
            graph.node(target, **_circle_look(numbered[arrow.target]))
        graph.edge(str(arrow.source), target, **_arrow_look(arrow))
    return graph.source


def render(source: str) -> bytes:
    """As SVG."""
    import pygraphviz

    with GRAPHVIZ:
        graph = pygraphviz.AGraph(string=source)
        return graph.draw(format="svg", prog=graph.graph_attr.get("layout") or "dot")


def layouts(source: str) -> Iterator[str]:
    """As SVG: the diagram, and then, if its states stand in ranks from left to right, the same from the top down."""
    yield render(source).decode()
    if _ACROSS in source:
        yield render(source.replace(_ACROSS, "rankdir=TB", 1)).decode()


@lru_cache(maxsize=64)
def laid_out(source: str) -> str:
    """As SVG, for a page, which asks for the same one again and again."""
    return render(source).decode()
