"""The tree that state merging folds, growing from left to right, with the next move marked on it."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from engines.fsm.model.kinds import ACCEPT, REJECT, MachineKind
from engines.fsm.model.machine import state_name
from engines.fsm.model.merge_step import Edge, MergeStep, NextMove, Node, TreePart
from engines.wording import counted, shortened
from statelab.figures.fsm.diagrams.svg import FONT
from statelab.figures.palette import WRONG, state_colour
from statelab.figures.panel import Html, Panel, explained, picture, tag, with_numbers

_KEPT_RADIUS, _RADIUS = 16, 10
_LETTER, _LINE = 7.2, 14  # the width and the height of one in a label
_WIDTH, _WIDEST_LEVEL = 560, 120  # that a tree is spread over, unless its labels need more
_HEIGHT, _TALLEST_ROW = 230, 80  # between the first row and the last
_BOWS = (1, -1, 2, -2)  # how far to its left an arrow may bow, the best first
_LONGEST_SYMBOL = 10
_PAPER = "var(--st-background-color, white)"
_STATES = "Each circle is a state: a memory of what was read. Those with a letter are kept, as the machine so far."
_MARKS = {ACCEPT: "✓", REJECT: "✗"}


def _grid(part: TreePart) -> dict[int, complex]:
    """Each state's level + its row × i. Leaves take a row each, and a state stands midway between its children."""
    children: dict[int, list[int]] = {node.state: [] for node in part.nodes}
    for edge in sorted(part.branches):
        children[edge.source].append(edge.target)
    places: dict[int, complex] = {}
    leaves = 0

    def place(state: int, level: int) -> float:
        nonlocal leaves
        rows = [place(child, level + 1) for child in children[state]]
        if not rows:
            rows, leaves = [leaves], leaves + 1
        places[state] = complex(level, (rows[0] + rows[-1]) / 2)
        return places[state].imag

    for root in sorted(children.keys() - {edge.target for edge in part.branches}):
        place(root, 0)
    return places


def _short(symbol: str | None) -> str:
    return "?" if symbol is None else shortened(symbol, _LONGEST_SYMBOL)


def _edge_label(kind: MachineKind, edges: Sequence[Edge]) -> list[str]:
    """Its lines. Long words stand one above the other."""
    labels = [kind.edge_label(_short(edge.input), _short(edge.output)) for edge in edges]
    text = ", ".join(labels) if len(labels) <= 2 else counted(len(labels), "input")
    return textwrap.wrap(text, _LONGEST_SYMBOL + 2, max_lines=2, placeholder="…") or [text]


def _radius(node: Node) -> int:
    return _RADIUS if node.number is None else _KEPT_RADIUS


def _xy(*points: complex) -> str:
    return " ".join(f"{point.real:.1f} {point.imag:.1f}" for point in points)


def _words(text: str, at: complex, size: int = 13, colour: str = "currentColor", **more: object) -> Html:
    return tag("text", text, x=f"{at.real:.1f}", y=f"{at.imag + 0.35 * size:.1f}", font_size=size, fill=colour, **more)


def _on_paper(text: str, at: complex, colour: str = "currentColor") -> Html:
    """Words that can be read across a line."""
    return _words(text, at, colour=colour, style=f"paint-order:stroke;stroke:{_PAPER};stroke-width:5px")


def _arrow(curve: Sequence[complex], colour: str = "currentColor", **pen: object) -> Html:
    """A cubic curve with a head."""
    tip = curve[3]
    back = 7 * (curve[2] - tip) / abs(curve[2] - tip)
    return tag(
        "g",
        tag("path", d=f"M{_xy(curve[0])}C{_xy(*curve[1:])}", fill="none", stroke=colour, **pen),
        tag("polygon", points=_xy(tip, tip + back * (1 + 0.45j), tip + back * (1 - 0.45j)), fill=colour),
    )


def _middle(curve: Sequence[complex]) -> complex:
    return (curve[0] + 3 * curve[1] + 3 * curve[2] + curve[3]) / 8


class _Drawing:
    """Places are complex numbers, x + yi, so that turning by a right angle is multiplying by i."""

    def __init__(self, part: TreePart, kind: MachineKind) -> None:
        self.part, self.kind = part, kind
        self.nodes = {node.state: node for node in part.nodes}
        grid = _grid(part)
        longest = max((len(line) for edge in part.branches for line in _edge_label(kind, [edge])), default=1)
        across = max(40 + _LETTER * longest, min(_WIDTH / (1 + max(at.real for at in grid.values())), _WIDEST_LEVEL))
        down = min(_HEIGHT / max(1, *(at.imag for at in grid.values())), _TALLEST_ROW)
        self.places = {state: complex(across * at.real, down * at.imag) for state, at in grid.items()}
        self.extent = list(self.places.values())  # all that the picture must hold

    def curve(self, source: int, target: int, bows: Sequence[float] = (0,)) -> list[complex]:
        """From rim to rim, by the one of `bows` that keeps clearest of the circles. A loop stands on top."""
        start, end = self.places[source], self.places[target]
        if source == target:
            curve = [start - 7 - 14j, start - 24 - 48j, start + 24 - 48j, start + 7 - 15j]
        else:
            sideways = -1j * (end - start) / abs(end - start) * (30 + 0.15 * abs(end - start))
            middle = max(((start + end) / 2 + bow * sideways for bow in bows), key=partial(self.room, source, target))
            start += _radius(self.nodes[source]) * (middle - start) / abs(middle - start)
            end += (_radius(self.nodes[target]) + 1) * (middle - end) / abs(middle - end)
            curve = [start, (start + 2 * middle) / 3, (end + 2 * middle) / 3, end]
        self.extent.append(_middle(curve))
        return curve

    def room(self, source: int, target: int, middle: complex) -> float:
        """Between the other circles and an arrow that bows towards `middle`, up to what is plenty."""
        others = np.array([at for state, at in self.places.items() if state not in (source, target)])
        t = np.linspace(0, 1, 17)[:, None]
        points = (1 - t) ** 2 * self.places[source] + 2 * t * (1 - t) * middle + t**2 * self.places[target]
        return np.abs(points - others).min(initial=2 * _KEPT_RADIUS)

    def transitions(self) -> Iterable[Html]:
        """The arrows, and then their labels."""
        parallel: dict[tuple[int, int], list[Edge]] = {}
        for edge in self.part.returns:
            parallel.setdefault((edge.source, edge.target), []).append(edge)
        drawn = [(self.curve(edge.source, edge.target), [edge]) for edge in self.part.branches]
        drawn += [(self.curve(*ends, _BOWS), edges) for ends, edges in parallel.items()]
        yield tag("g", [_arrow(curve, stroke_width=1.3) for curve, _ in drawn], opacity=0.6)
        for curve, edges in drawn:
            is_level = edges[0].source == edges[0].target or abs((curve[1] - curve[0]).imag) < 1
            lines = _edge_label(self.kind, edges)
            lowest = _middle(curve) - 9j if is_level else _middle(curve) + _LINE * (len(lines) - 1) * 0.5j
            for above, line in enumerate(reversed(lines)):
                at = lowest - above * _LINE * 1j
                self.extent += [at - _LETTER * len(line) / 2, at + _LETTER * len(line) / 2]
                yield _on_paper(line, at)

    def state(self, node: Node) -> Html:
        radius, at = _radius(node), self.places[node.state]
        name = "" if node.number is None else state_name(node.number)
        mark = _MARKS.get(node.label or "", "") if self.kind.accepts else ""
        fill, ink = (_PAPER, "currentColor") if node.number is None else (state_colour(node.number), "black")
        has_words = self.kind.labels_states and node.label is not None
        return tag(
            "g.lab-tree-state",
            tag("circle", r=radius, stroke="currentColor", style=f"fill:{fill}"),
            _words(name, -5j if mark else 0, 14, ink) if name else None,
            _words(mark, 8j if name else 0, 11 if name else 13, ink) if mark else None,
            _on_paper(_short(node.label), (radius + 11) * 1j) if has_words else None,
            _words("…", radius * (0.8 + 0.8j) + 7, 14) if node.goes_on else None,
            style=f"transform:translate({at.real:.1f}px,{at.imag:.1f}px)",
        )

    def marks(self, move: NextMove, numbered: Mapping[int | None, int]) -> Iterable[Html]:
        """A ring round the state in question, and an arrow to the one that it joins."""
        at = self.places[move.state]
        if move.is_merge:
            yield _arrow(
                self.curve(move.state, numbered[move.number], [-bow for bow in _BOWS]),
                WRONG,
                stroke_width=2.5,
                stroke_dasharray="6 4",
            )
        ring = {"r": _RADIUS + 4, "fill": "none", "stroke": WRONG, "stroke_width": 3.5}
        yield tag("circle.lab-ringed", cx=f"{at.real:.1f}", cy=f"{at.imag:.1f}", **ring)

    def svg(self, move: NextMove | None) -> Html:
        content = [*self.transitions(), *map(self.state, self.part.nodes)]
        if move:
            content += self.marks(move, {node.number: node.state for node in self.part.nodes})
        xs, ys = [at.real for at in self.extent], [at.imag for at in self.extent]
        width, height = max(max(xs) - min(xs) + 70, _WIDTH), max(ys) - min(ys) + 50
        corner = complex(min(xs) + max(xs) - width, min(ys) + max(ys) - height) / 2
        box = _xy(corner, complex(width, height))
        return tag(
            "svg", content, xmlns="http://www.w3.org/2000/svg", viewBox=box, font_family=FONT, text_anchor="middle"
        )


def _how_to_read(kind: MachineKind) -> str:
    if kind.accepts:
        return "An arrow reads a symbol; ✓ and ✗ mark where an accepted or a rejected example ends."
    if kind.outputs_on_states:
        return "An arrow reads a symbol, and an example's label stands under the circle where it ends."
    return "An arrow marked a/b reads a and writes b."


def tree(step: MergeStep, kind: MachineKind) -> Panel:
    """For any step but the last, which has no tree."""
    size, drawn = counted(step.states, "state"), len(step.part.nodes)
    note = size if drawn == step.states else f"{size}, {drawn} drawn; … marks what is left out"
    title = "The tree of all examples" if step.states == step.first_states else "The tree, partly merged"
    figure = picture(_Drawing(step.part, kind).svg(step.move), title, note)
    figure = with_numbers(figure, lambda: [("from", "input", "output", "to"), *step.part.branches, *step.part.returns])
    return explained(figure, f"{_STATES} {_how_to_read(kind)}")
