"""State diagrams: on a ring for the screen, and by Graphviz for exports and for one state's edges."""

import html
import math
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import graphviz
import numpy as np

from engines.errors import InputError
from engines.fsm.formats.dot import GRAPHVIZ
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, MEALY, MOORE
from engines.fsm.model.machine import Machine, Transition
from engines.wording import counted, shortened
from statelab.figures.fsm import ring
from statelab.figures.palette import WRONG, state_colour
from statelab.figures.panel import Panel, picture

if TYPE_CHECKING:
    from engines.fsm.model.soft import SoftMachine

_MOST_STATES, _MOST_ARROWS = 40, 400  # on the screen, where each label is placed with an eye on every other arrow
_MOST_EXPORTED = 5000  # transitions in an exported picture
_LONGEST_EXPORTED = 200  # characters of one name or symbol in it
_MOST_RANKED = 2500  # states × arrows for Graphviz's `dot`, whose time grows faster than both
_FEW_LINES, _MOST_LABEL_LINES = 4, 12
_BUSY = 24  # transitions beyond which edges are labelled in full only around the focus
_FONT = "Helvetica,Arial,sans-serif"
_SOFT_EDGES = 40
_FEW_INPUTS, _FEW_STATES = 4, 4
_LIT = {"color": WRONG, "penwidth": "4"}


def _visible(symbol: str | None, longest: int | None = None) -> str:
    """Blanks and control characters get a sign, and so do the empty and the unknown symbol."""
    if symbol is None:
        return "?"
    shown = shortened(symbol, longest or _LONGEST_EXPORTED).replace(" ", "␣" if symbol.isspace() else " ")
    return "".join(c if c.isprintable() else "�" for c in shown) or "ε"


def _text(symbol: str | None, longest: int | None = None) -> str:
    """For an HTML-like label, in which only entities and backslashes are special."""
    return html.escape(_visible(symbol, longest)).replace("\\", "&#92;&#92;").replace("]", "&#93;")


def _graph(**attributes: str) -> graphviz.Digraph:
    return graphviz.Digraph(
        "machine",
        graph_attr={"bgcolor": "transparent", "pad": "0.1", **attributes},
        node_attr={
            "shape": "circle",
            "style": "filled",
            "fontname": _FONT,
            "width": "0.45",
            "margin": "0.03",
        },
        edge_attr={"fontname": _FONT, "fontsize": "12", "arrowsize": "0.7"},
    )


def _state_label(name: str, output: str | None, longest: int | None) -> str:
    """A Moore machine's state: its name above a line, and its output under it."""
    rows = f"<tr><td>{_text(name)}</td></tr><hr/><tr><td>{_text(output, longest)}</td></tr>"
    return f'<<table border="0" cellspacing="0" cellpadding="1">{rows}</table>>'


def _state_look(machine: Machine, state: str, longest: int | None) -> dict[str, str]:
    """An accepting state has a double circle, and a Moore machine's state holds its output."""
    output = machine.output_of.get(state)
    if machine.kind == MOORE:
        return {"label": _state_label(state, output, longest), "margin": "0"}
    is_undecided = machine.kind == ACCEPTOR and output is None
    shape = {"shape": "doublecircle"} if output == ACCEPT else {}
    return {"label": f"<{_text(state)}{'?' * is_undecided}>", **shape}


def _times(edges: Sequence[Transition], times_taken: Mapping[Transition, int]) -> str:
    counts = [f"×{times_taken[edge]:,}" for edge in edges if edge in times_taken]
    return f" {', '.join(counts)}" if counts else ""


def _label_lines(
    edges: Sequence[Transition], longest: int | None, brief: bool, times_taken: Mapping[Transition, int], kind: str
) -> tuple[str, ...]:
    """Parallel edges as one label, with their counts. If they are many, inputs that share an output share a line."""
    if brief:
        return (f"{len(edges)} inputs" if len(edges) > 1 else _visible(edges[0].input, longest),)
    by_output: dict[str | None, list[Transition]] = {}
    for edge in edges:
        by_output.setdefault(edge.output, []).append(edge)
    lines = []
    for output, alike in by_output.items():
        has_words = max(len(edge.input) for edge in alike) > 3
        per_line = 1 if times_taken and len(edges) <= _FEW_LINES else 3 if has_words else 6
        for at in range(0, len(alike), per_line):
            part = alike[at : at + per_line]
            inputs = ", ".join(_visible(edge.input, longest) for edge in part)
            slash = " / " if len(inputs) + len(output or "?") > 3 else "/"
            given = f"{slash}{_visible(output, longest)}" if kind == MEALY else ""
            lines.append(f"{inputs}{given}{_times(part, times_taken)}")
    hidden = len(lines) - _MOST_LABEL_LINES
    return tuple(lines) if longest is None or hidden < 2 else (*lines[:_MOST_LABEL_LINES], f"and {hidden} more")


def _dot_label(lines: Sequence[str]) -> str:
    return f"<{'<br/>'.join(_text(line, len(line)) for line in lines)}>" if lines else ""


def _evidence(edges: Sequence[Transition], times_taken: Mapping[Transition, int]) -> dict[str, str]:
    """An edge is thicker the more often the examples take it, and dashed if none of its transitions comes twice."""
    counts = [times_taken[edge] for edge in edges if edge in times_taken]
    if not counts:
        return {"tooltip": " "}
    return {
        "penwidth": f"{min(0.7 + 0.6 * math.log10(sum(counts) or 1), 3):.1f}",
        "style": "dashed" if max(counts) <= 1 else "solid",
        "tooltip": f"taken {counted(sum(counts), 'time')}",
    }


def is_busy(machine: Machine) -> bool:
    return len(machine.transitions) > _BUSY


def states_drawn(machine: Machine) -> int:
    """How many states a diagram on the screen has: the first ones, for as long as the arrows among them are few."""
    number = {state: index for index, state in enumerate(machine.states[:_MOST_STATES])}
    ends = {(edge.source, edge.target) for edge in machine.transitions if edge.source in number}
    later_ends = sorted(max(number[source], number[target]) for source, target in ends if target in number)
    return later_ends[_MOST_ARROWS] if len(later_ends) > _MOST_ARROWS else len(number)


def size_note(machine: Machine, focus: str | None) -> str:
    """Such as "90 states, the first 40 drawn"."""
    size, drawn = counted(len(machine.states), "state"), states_drawn(machine)
    return size if focus or drawn == len(machine.states) else f"{size}, the first {drawn} drawn"


def check_drawable(machine: Machine) -> None:
    """Refuse a picture of a whole machine that nobody could read, and that Graphviz would take minutes over."""
    if len(machine.transitions) > _MOST_EXPORTED:
        raise InputError(
            f"A picture can have {_MOST_EXPORTED:,} transitions, and this machine has {len(machine.transitions):,}. "
            "Export DOT, JSON or CSV instead."
        )


def _fill(machine: Machine, state: str, colours: Mapping[str, int] | None) -> str:
    shade = machine.states.index(state) if colours is None else colours.get(state)
    return "#ffffff" if shade is None else state_colour(shade)


def hard_diagram(
    machine: Machine,
    focus: str | None = None,
    lit: Collection[Transition | str] = (),
    whole: bool = False,
    colours: Mapping[str, int] | None = None,
) -> str:
    """DOT for a machine. `focus` keeps the edges that leave one state; `whole` leaves nothing out, for export.

    `colours` gives states their numbers in the palette, and leaves the others white.
    """
    number = {state: index for index, state in enumerate(machine.states)}
    groups: dict[tuple[str, str], list[Transition]] = {}
    most = len(number) if whole else states_drawn(machine)
    for edge in machine.transitions:
        if edge.source == focus if focus else max(number[edge.source], number[edge.target]) < most:
            groups.setdefault((edge.source, edge.target), []).append(edge)
    drawn = {state for pair in groups for state in pair} | {focus or machine.start}
    brief = not (focus or whole) and is_busy(machine)
    graph = _graph(rankdir="LR", nodesep="0.2", ranksep="0.3", **({"bgcolor": "white"} if whole else {}))
    if len(drawn) > _MOST_STATES or len(drawn) * len(groups) > _MOST_RANKED:
        graph.attr(layout="neato", overlap="scale", splines="false", maxiter="30")

    def node(name: str, state: str) -> None:
        look = {"class": f"state-{number[state]}" + " lit" * (state in lit), "fontsize": "24" if brief else "14"}
        colour = _fill(machine, state, colours)
        look |= _LIT if state in lit else {}
        graph.node(name, fillcolor=colour, tooltip=" ", **look, **_state_look(machine, state, None if whole else 12))

    for state in sorted(drawn, key=number.__getitem__):
        node(str(number[state]), state)
    if machine.start in drawn and not focus:
        graph.node("start", "", shape="point", width="0.06", tooltip="start", **{"class": "start"})
        graph.edge("start", "0", tooltip="start")
    for (source, target), edges in groups.items():
        classes = f"edge-{number[source]}-{number[target]}" + " lit" * any(edge in lit for edge in edges)
        lines = _label_lines(edges, None if whole else 44 if focus else 24, brief, machine.times_taken, machine.kind)
        look = {"class": classes, "fontsize": "17" if brief else "12", **_evidence(edges, machine.times_taken)}
        look |= _LIT if " lit" in classes else {}
        if focus and source == target:  # a loop's long label would run into the other edges
            node("again", target)
            graph.edge(str(number[source]), "again", _dot_label(lines), **look)
        elif not (brief and source == target and " lit" not in classes):
            graph.edge(str(number[source]), str(number[target]), _dot_label(lines), **look)
    return graph.source


def _hard_circle(machine: Machine, number: int, lit: bool, colours: Mapping[str, int] | None) -> ring.Circle:
    state = machine.states[number]
    output = machine.output_of.get(state)
    name = _visible(state, 16) + "?" * (machine.kind == ACCEPTOR and output is None)
    lines = (name, _visible(output, 12)) if machine.kind == MOORE else (name,)
    accepts = machine.kind == ACCEPTOR and output == ACCEPT
    return ring.Circle(number, lines, _fill(machine, state, colours), accepts, lit=lit, is_start=number == 0)


def _hard_picture(machine: Machine, lit: Collection[Transition | str], colours: Mapping[str, int] | None) -> str:
    """The machine on a ring. A busy one has brief labels and no loops."""
    number = {state: index for index, state in enumerate(machine.states[: states_drawn(machine)])}
    groups: dict[tuple[int, int], list[Transition]] = {}
    for edge in machine.transitions:
        if edge.source in number and edge.target in number:
            groups.setdefault((number[edge.source], number[edge.target]), []).append(edge)
    busy, arrows = is_busy(machine), []
    brief = busy and len(machine.inputs) > 2
    for (source, target), edges in groups.items():
        is_lit, look = any(edge in lit for edge in edges), _evidence(edges, machine.times_taken)
        if brief and source == target and not is_lit:
            continue
        lines = _label_lines(edges, 24, brief, {} if busy else machine.times_taken, machine.kind)
        width, dashed = float(look.get("penwidth", 1)), look.get("style") == "dashed"
        opacity = 0.45 if brief else 0.8
        arrows.append(ring.Arrow(source, target, lines, width, opacity, dashed, is_lit, look["tooltip"].strip()))
    circles = tuple(_hard_circle(machine, at, state in lit, colours) for state, at in number.items())
    is_wide = len(machine.inputs) > _FEW_INPUTS and len(circles) > _FEW_STATES
    return ring.draw(circles, tuple(arrows), ring.WIDE if is_wide else ring.USUAL, crowded=busy)


def _soft_arrows(
    soft: "SoftMachine", inputs: Sequence[str], outputs: Sequence[str], presence: np.ndarray, kind: str
) -> tuple[ring.Arrow, ...]:
    likelihood = soft.T.max(axis=0)
    strength, arrows = likelihood * presence[:, None], []
    for flat in sorted((-strength).argsort(axis=None)[:_SOFT_EDGES].tolist()):
        source, target = divmod(flat, len(presence))
        if strength[source, target] < 0.03:
            continue
        likely = [x for x in range(len(inputs)) if soft.T[x, source, target] > 0.5 and presence[source] > 0.3]
        said = [outputs[soft.R[x, source].argmax()] if kind == MEALY else None for x in likely]
        edges = [Transition("", inputs[x], output, "") for x, output in zip(likely, said, strict=True)]
        lines = _label_lines(edges, 10, len(inputs) > _FEW_INPUTS, {}, kind) if edges else ()
        chance, opacity = float(likelihood[source, target]), 0.1 + 0.55 * float(strength[source, target])
        arrows.append(ring.Arrow(source, target, lines, 0.3 + 3.5 * chance, opacity, hint=f"probability {chance:.2f}"))
    return tuple(arrows)


def _soft_source(circles: Sequence[ring.Circle], arrows: Sequence[ring.Arrow]) -> str:
    """The same drawing as DOT, for Python's users."""
    graph = _graph(layout="neato", splines="curved", outputorder="edgesfirst")
    for circle, place in zip(circles, ring.places(len(circles), *ring.USUAL) / 50, strict=True):
        look = {"shape": "doublecircle" if circle.double else "circle", "fillcolor": circle.colour}
        graph.node(str(circle.number), _dot_label(circle.lines), pos=f"{place.real:.2f},{-place.imag:.2f}!", **look)
    for arrow in arrows:
        look = {"penwidth": f"{arrow.width:.1f}", "color": f"#000000{int(255 * arrow.opacity):02x}"}
        graph.edge(str(arrow.source), str(arrow.target), _dot_label(arrow.lines), **look)
    return graph.source


def soft_panel(
    soft: "SoftMachine",
    names: Sequence[str],
    inputs: Sequence[str],
    outputs: Sequence[str],
    visits: np.ndarray,
    acceptance: Sequence[float] | np.ndarray | None = None,
    state_outputs: Sequence[str | None] | None = None,
) -> Panel:
    """An edge is as thick as it is likely, and fades with the state it leaves.

    `visits` is each state's share of the time. An acceptor gives each state's chance of `acceptance`, with a
    double circle above a half, and a Moore machine its likeliest `state_outputs`. Their edges show only inputs.
    """
    kind = ACCEPTOR if acceptance is not None else MOORE if state_outputs is not None else MEALY
    size, presence = len(names), (visits / max(visits.max(), 1e-9)) ** 0.5

    def circle(state: int) -> ring.Circle:
        lines = [_visible(names[state], 16)]
        if acceptance is not None:
            lines.append(f"{acceptance[state]:.0%}")
        elif state_outputs is not None:
            lines.append(_visible(state_outputs[state], 8))
        colour = state_colour(state) + f"{int(70 + 185 * presence[state]):02x}"
        accepts = acceptance is not None and bool(acceptance[state] > 0.5)
        outline = round(0.3 + 3 * float(soft.s0[state]), 1)
        return ring.Circle(state, tuple(lines), colour, accepts, outline, faint=bool(presence[state] < 0.6))

    # The states in use come first, so neighbours in number are put far apart, with room for their edges.
    hop = next(hop for hop in range(max(size // 2, 1), 0, -1) if math.gcd(hop, size) == 1)
    circles = tuple(map(circle, sorted(range(size), key=lambda state: state * hop % size)))
    arrows = _soft_arrows(soft, inputs, outputs, presence, kind)
    has_many = len(inputs) > _FEW_INPUTS
    svg = ring.draw(circles, arrows, ring.TALL if has_many else ring.USUAL, crowded=has_many, steady=True)
    return picture(svg, "Soft machine", "thicker is likelier") | {"dot": _soft_source(circles, arrows)}


def render(source: str, format_: str = "svg") -> bytes:
    import pygraphviz

    with GRAPHVIZ:
        graph = pygraphviz.AGraph(string=source)
        if format_ == "png":
            graph.graph_attr.update(dpi="144", size="40,40")
        return graph.draw(format=format_, prog=graph.graph_attr.get("layout") or "dot")


@lru_cache(maxsize=64)
def _focus_picture(source: str) -> str:
    return render(source).decode()


def hard_panel(
    machine: Machine,
    title: str,
    note: str,
    focus: str | None = None,
    lit: Collection[Transition | str] = (),
    colours: Mapping[str, int] | None = None,
) -> Panel:
    """A picture that keeps its DOT, from which Python's users get a Graphviz object."""
    source = hard_diagram(machine, focus, lit, colours=colours)
    svg = _focus_picture(source) if focus else _hard_picture(machine, lit, colours)
    return picture(svg, title, note) | {"dot": source}
