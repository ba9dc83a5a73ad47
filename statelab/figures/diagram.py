"""State diagrams, laid out by Graphviz."""

import html
import math
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import graphviz
import numpy as np

from engines.fsm.dot import GRAPHVIZ
from engines.fsm.machine import Machine, Transition
from engines.fsm.traces import ACCEPT, ACCEPTOR, MEALY, MOORE
from engines.wording import counted, shortened
from statelab.figures.palette import state_colour
from statelab.figures.panel import Panel, picture

if TYPE_CHECKING:
    from engines.fsm.soft import SoftMachine

MOST_DRAWN = 40
_FEW_LINES, _MOST_LABEL_LINES = 4, 12
_BUSY = 24  # transitions beyond which edges are labelled in full only around the focus
_FONT = "Helvetica,Arial,sans-serif"
_SOFT_EDGES = 40


def _text(symbol: str, longest: int | None = None) -> str:
    """For an HTML-like label, in which only entities and backslashes are special."""
    shown = shortened(symbol, longest or len(symbol))
    visible = "".join(c if c.isprintable() else "�" for c in shown.replace(" ", "␣" if symbol.isspace() else " "))
    return html.escape(visible).replace("\\", "&#92;&#92;").replace("]", "&#93;") or "ε"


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


def _output_text(output: str | None, longest: int | None = None) -> str:
    return "?" if output is None else _text(output, longest)


def _state_label(name: str, output: str | None, longest: int | None) -> str:
    """A Moore machine's state: its name above a line, and its output under it."""
    rows = f"<tr><td>{_text(name)}</td></tr><hr/><tr><td>{_output_text(output, longest)}</td></tr>"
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
    return f'<font point-size="10">&#160;&#160;{", ".join(counts)}</font>' if counts else ""


def _edge_label(
    edges: Sequence[Transition], longest: int | None, brief: bool, times_taken: Mapping[Transition, int], kind: str
) -> str:
    """Parallel edges as one label, with their counts. If they are many, inputs that share an output share a line."""
    if brief:
        return f"{len(edges)} inputs" if len(edges) > 1 else _text(edges[0].input, longest)
    by_output: dict[str | None, list[Transition]] = {}
    for edge in edges:
        by_output.setdefault(edge.output, []).append(edge)
    lines = []
    for output, alike in by_output.items():
        has_words = max(len(edge.input) for edge in alike) > 3
        per_line = 1 if times_taken and len(edges) <= _FEW_LINES else 3 if has_words else 6
        for at in range(0, len(alike), per_line):
            part = alike[at : at + per_line]
            inputs = ", ".join(_text(edge.input, longest) for edge in part)
            slash = " / " if len(inputs) + len(output or "?") > 3 else "/"
            given = f"{slash}{_output_text(output, longest)}" if kind == MEALY else ""
            lines.append(f"{inputs}{given}{_times(part, times_taken)}")
    hidden = len(lines) - _MOST_LABEL_LINES
    return "<br/>".join(lines if longest is None or hidden < 2 else [*lines[:_MOST_LABEL_LINES], f"and {hidden} more"])


def _evidence(edges: Sequence[Transition], times_taken: Mapping[Transition, int]) -> dict[str, str]:
    """An edge is thicker the more often the examples take it, and dashed if none of its transitions comes twice."""
    counts = [times_taken[edge] for edge in edges if edge in times_taken]
    if not counts:
        return {"tooltip": " "}
    return {
        "penwidth": f"{min(0.7 + 0.6 * math.log10(sum(counts)), 3):.1f}",
        "style": "dashed" if max(counts) == 1 else "solid",
        "tooltip": f"taken {counted(sum(counts), 'time')}",
    }


def is_busy(machine: Machine) -> bool:
    return len(machine.transitions) > _BUSY


def hard_diagram(
    machine: Machine,
    focus: str | None = None,
    lit: Collection[Transition | str] = (),
    whole: bool = False,
    colours: Mapping[str, int] | None = None,
) -> str:
    """DOT for a machine. `focus` keeps the edges that leave one state; `whole` shortens nothing, for export.

    `colours` gives states their numbers in the palette, and leaves the others white.
    """
    number = {state: index for index, state in enumerate(machine.states)}
    groups: dict[tuple[str, str], list[Transition]] = {}
    for edge in machine.transitions:
        if edge.source == focus if focus else whole or max(number[edge.source], number[edge.target]) < MOST_DRAWN:
            groups.setdefault((edge.source, edge.target), []).append(edge)
    drawn = {state for pair in groups for state in pair} | {focus or machine.start}
    brief = not (focus or whole) and is_busy(machine)
    graph = _graph(rankdir="LR", nodesep="0.2", ranksep="0.3", **({"bgcolor": "white"} if whole else {}))
    if len(drawn) > MOST_DRAWN or len(groups) > 4 * MOST_DRAWN:  # splines would take minutes
        graph.attr(layout="neato", overlap="scale", splines="false")

    def node(name: str, state: str) -> None:
        look = {"class": f"state-{number[state]}" + " lit" * (state in lit), "fontsize": "24" if brief else "14"}
        shade = (number if colours is None else colours).get(state)
        colour = "#ffffff" if shade is None else state_colour(shade)
        graph.node(name, fillcolor=colour, tooltip=" ", **look, **_state_look(machine, state, None if whole else 12))

    for state in sorted(drawn, key=number.__getitem__):
        node(str(number[state]), state)
    if machine.start in drawn and not focus:
        graph.node("start", "", shape="point", width="0.06", tooltip="start", **{"class": "start"})
        graph.edge("start", "0", tooltip="start")
    for (source, target), edges in groups.items():
        classes = f"edge-{number[source]}-{number[target]}" + " lit" * any(edge in lit for edge in edges)
        label = _edge_label(edges, None if whole else 44 if focus else 24, brief, machine.times_taken, machine.kind)
        look = {"class": classes, "fontsize": "17" if brief else "12", **_evidence(edges, machine.times_taken)}
        if focus and source == target:  # a loop's long label would run into the other edges
            node("again", target)
            graph.edge(str(number[source]), "again", f"<{label}>", **look)
        elif not (brief and source == target and " lit" not in classes):
            graph.edge(str(number[source]), str(number[target]), f"<{label}>", **look)
    return graph.source


def _soft_acceptance(name: str, chance: float) -> dict[str, str]:
    return {
        "label": f'<{_text(name)}<br/><font point-size="9">{chance:.0%}</font>>',
        "shape": "doublecircle" if chance > 0.5 else "circle",
        "fixedsize": "shape",
        "width": "0.55",
        "tooltip": f"accepts with probability {chance:.2f}",
    }


def soft_diagram(
    soft: "SoftMachine",
    names: Sequence[str],
    inputs: Sequence[str],
    outputs: Sequence[str],
    visits: np.ndarray,
    acceptance: Sequence[float] | np.ndarray | None = None,
    state_outputs: Sequence[str | None] | None = None,
) -> str:
    """States stay put on a ring. An edge is as thick as it is likely, and fades with the state it leaves.

    `visits` is each state's share of the time. An acceptor gives each state's chance of `acceptance`, with a
    double circle above a half, and a Moore machine its likeliest `state_outputs`. Their edges show only inputs.
    """
    kind = ACCEPTOR if acceptance is not None else MOORE if state_outputs is not None else MEALY
    size, presence = len(names), (visits / max(visits.max(), 1e-9)) ** 0.5
    graph = _graph(layout="neato", splines="curved", outputorder="edgesfirst")
    # The states in use come first, so neighbours in number are put far apart, with room for their edges.
    hop = next(hop for hop in range(max(size // 2, 1), 0, -1) if math.gcd(hop, size) == 1)
    outward = ["wnes"[round(4 * state * hop / size) % 4] for state in range(size)]  # the side for a state's loop
    radius = max(1.0, size * 0.16)
    for state, name in enumerate(names):
        angle = math.pi - 2 * math.pi * state * hop / size
        look = {"label": f"<{_text(name)}>", "tooltip": " "}
        if acceptance is not None:
            look |= _soft_acceptance(name, float(acceptance[state]))
        elif state_outputs is not None:
            look |= {"label": _state_label(name, state_outputs[state], 8), "margin": "0"}
        graph.node(
            str(state),
            pos=f"{2 * radius * math.cos(angle):.2f},{radius * math.sin(angle):.2f}!",
            fillcolor=state_colour(state) + f"{int(70 + 185 * presence[state]):02x}",
            penwidth=f"{0.3 + 3 * soft.s0[state]:.1f}",
            **look,
            **{"class": f"state-{state}" + " faint" * int(presence[state] < 0.45)},
        )
    likelihood = soft.T.max(axis=0)
    strength = likelihood * presence[:, None]
    for flat in sorted((-strength).argsort(axis=None)[:_SOFT_EDGES].tolist()):
        source, target = divmod(flat, size)
        if strength[source, target] < 0.03:
            continue
        likely = [x for x in range(len(inputs)) if soft.T[x, source, target] > 0.5 and presence[source] > 0.3]
        said = [outputs[soft.R[x, source].argmax()] if kind == MEALY else None for x in likely]
        edges = [Transition("", inputs[x], output, "") for x, output in zip(likely, said, strict=True)]
        graph.edge(
            str(source),
            str(target),
            f"<{_edge_label(edges, 10, len(inputs) > 4, {}, kind)}>" if edges else "",
            penwidth=f"{0.3 + 3.5 * likelihood[source, target]:.1f}",
            color=f"#808893{int(255 * min(0.15 + strength[source, target], 1)):02x}",
            tooltip=f"probability {likelihood[source, target]:.2f}",
            **{"class": f"soft edge-{source}-{target}"},
            **dict.fromkeys(("tailport", "headport") if source == target else (), outward[source]),
        )
    return graph.source


@lru_cache(maxsize=64)
def render(source: str, format_: str = "svg") -> bytes:
    import pygraphviz

    with GRAPHVIZ:
        graph = pygraphviz.AGraph(string=source)
        if format_ == "png":
            graph.graph_attr.update(dpi="144", size="40,40")
        return graph.draw(format=format_, prog=graph.graph_attr.get("layout") or "dot")


def panel(source: str, title: str, note: str = "") -> Panel:
    """A picture that keeps its DOT, from which Python's users get a Graphviz object."""
    return picture(render(source).decode(), title, note) | {"dot": source}
