"""Ways as DOT, laid out so that the usual route runs straight on, and its words are as large as they can be."""

import graphlib
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import graphviz

from statelab.figures.fsm.diagrams.dot import laid_out
from statelab.figures.fsm.diagrams.svg import FONT
from statelab.figures.palette import state_colour
from statelab.figures.panel import xml_safe
from statelab.figures.sequences.ways import Flow, Way
from statelab.figures.sequences.wording import event_name, percent

HEIGHT = 390  # of the panel, in pixels, unless the diagram needs more
_AROUND = 65  # pixels of that for the title and the caption
_WIDTH, _TALLEST = 1000, 1200
_LEGIBLE = 0.9  # the scale at which a label's letters are about 11 pixels high
_LINES = (10, 16, 28)  # the characters to a line of a label, of which each is tried
_MOST_ROWS, _MOST_FOLDED = 4, 60  # more arrows than that take long to lay out, and folding only tangles them
_MOST_EVENTS = 3  # named on one arrow
_SLIGHT = 0.005  # a chance that is not worth a label
_LONGEST_EVENT, _LONGEST_WORD = 56, 18


def dot_text(lines: Iterable[str]) -> str:
    """A label that Graphviz shows as it stands."""
    return graphviz.nohtml(r"\n".join(graphviz.escape(xml_safe(line).replace("&", "&amp;")) for line in lines))


def choices(way: Way) -> list[str]:
    """Its likeliest events with their chances, and the sum of the others'."""
    named = [each for at, each in enumerate(way.events[:_MOST_EVENTS]) if not at or each[1] >= _SLIGHT]
    words = [
        f"{event_name(event, _LONGEST_EVENT)}: {percent(chance)}" if event else percent(chance)
        for event, chance in named
    ]
    rest = sum(chance for _, chance in way.events[len(named) :])
    return [*words, f"others: {percent(rest)}"] if rest >= _SLIGHT else words


def _wrapped(words: str, line: int) -> list[str]:
    lines = textwrap.wrap(words, line, break_long_words=False)
    return [part for each in lines for part in textwrap.wrap(each, max(line, _LONGEST_WORD))]


def _depths(arrows: Sequence[Way]) -> dict[int, int]:
    """Each place's longest route from the start. An arrow that closes a circle of earlier ones does not count."""
    before = {place: set[int]() for way in arrows for place in way[:2]}
    reaches = {place: {place} for place in before}
    for way in arrows:
        if way.source not in reaches[way.target]:
            before[way.target].add(way.source)
            for onward in (onward for onward in reaches.values() if way.source in onward):
                onward |= reaches[way.target]
    depths: dict[int, int] = {}
    for place in graphlib.TopologicalSorter(before).static_order():
        depths[place] = max((depths[other] + 1 for other in before[place]), default=0)
    return depths


def _columns(arrows: Sequence[Way], rows: int) -> dict[int, tuple[int, int]]:
    """What sorts the places from left to right. In several `rows`, a long route turns round at the end of each."""
    depths = _depths(arrows)
    width = math.ceil(max(depths.values()) / rows)
    return {place: (width - abs(depth % (2 * width) - width), place) for place, depth in depths.items()}


def as_dot(flow: Flow, ways: Sequence[Way], line: int = _LINES[1], rows: int = 1) -> str:
    """The parts have the classes by which a page lights a state and an edge."""
    spacing = {"nodesep": "0.2", "ranksep": "0.15", "pad": "0.1"}
    graph = graphviz.Digraph("machine", graph_attr={"bgcolor": "transparent", "rankdir": "LR", **spacing})
    graph.node_attr.update(shape="circle", style="filled", fontname=FONT, fontsize="12", width="0.36", margin="0")
    graph.edge_attr.update(fontname=FONT, fontsize="12", arrowsize="0.6")
    graph.node(str(flow.entry), "", shape="point", width="0.08", tooltip="start", **{"class": "start"})
    endings = {way.source: way.events[0][1] for way in ways if way.target == flow.end}
    for state in sorted({place for way in ways for place in way[:2] if place < flow.end}):
        look = {"label": str(state), "fillcolor": state_colour(state), "tooltip": " ", "class": f"state-{state}"}
        if (stop := endings.get(state, 0)) >= _SLIGHT:
            ending = "end" if stop > 1 - _SLIGHT else percent(stop)
            look |= {"label": rf"{state}\n{ending}", "shape": "doublecircle", "fixedsize": "true", "width": "0.52"}
        graph.node(str(state), **look)
    arrows = [way for way in ways if way.target != flow.end]
    busiest, columns = max(way.traffic for way in arrows), _columns(arrows, rows)
    for way in arrows:
        is_certain_start = way.source == flow.entry and way.traffic > 1 - _SLIGHT
        lines = [] if is_certain_start else [each for words in choices(way) for each in _wrapped(words, line)]
        look = {
            "label": dot_text(f" {each} " for each in lines),
            "penwidth": f"{0.5 + 2.5 * math.sqrt(way.traffic / busiest):.1f}",
            "weight": str(1 + round(20 * way.traffic / busiest)),
            "tooltip": f"Taken {100 * way.traffic:,.1f} times in 100 sequences",
            "class": f"edge-{way.source}-{way.target}",
        }
        if columns[way.source] > columns[way.target]:
            graph.edge(str(way.target), str(way.source), dir="back", **look)
        else:
            graph.edge(str(way.source), str(way.target), **look)
    return graph.source


class _Layout(NamedTuple):
    source: str  # DOT
    width: float
    height: float

    @classmethod
    def of(cls, source: str) -> "_Layout":
        *_, width, height = re.findall(r'viewBox="([^"]*)"', laid_out(source))[0].split()
        return cls(source, float(width), float(height))

    def scale(self, panel_height: float) -> float:
        return min(_WIDTH / self.width, (panel_height - _AROUND) / self.height)

    @property
    def panel_height(self) -> int:
        """Enough for letters of their own size, if the panel is wide enough for those."""
        return round(max(self.height * min(self.scale(_TALLEST), 1) + _AROUND, HEIGHT))


def fitted(flow: Flow, ways: Sequence[Way]) -> tuple[str, int]:
    """The layout with the largest letters, and its panel's height.

    If they are too small to read, the panel grows. If that is not enough, the diagram is folded into more rows.
    """
    tried: list[_Layout] = []
    for rows in range(1, _MOST_ROWS + 1):
        tried += [_Layout.of(as_dot(flow, ways, line, rows)) for line in _LINES]
        best = max(tried, key=lambda layout: layout.scale(HEIGHT))
        if best.scale(HEIGHT) >= _LEGIBLE:
            return best.source, HEIGHT
        best = max(tried, key=lambda layout: (min(layout.scale(_TALLEST), _LEGIBLE), -layout.panel_height))
        if best.scale(_TALLEST) >= _LEGIBLE or len(ways) > _MOST_FOLDED:
            break
    return best.source, best.panel_height
