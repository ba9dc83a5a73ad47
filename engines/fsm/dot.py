"""Mealy machines to and from DOT, in the form that AALpy and the automata wikis use."""

import re
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from engines import limits
from engines.errors import InputError
from engines.files.kinds import Kind, WrongKind, looks_like
from engines.files.upload import Upload
from engines.fsm.dot_labels import edge_label, escaped, input_and_output, inputs_in, transitions_in, unescaped
from engines.fsm.machine import Machine, Transition

GRAPHVIZ = threading.Lock()  # the library keeps global state

_COMMENT_OR_STRING = re.compile(r'(?s)//[^\n]*|/\*.*?(?:\*/|$)|(?:=\s*)?"(?:[^"\\]|\\.)*+"')


class _Edge(NamedTuple):
    source: str
    target: str
    label: str


class _Drawing(NamedTuple):
    """What Graphviz found in a file. The arrows that mark the start are not among the edges."""

    states: list[str]
    starts: set[str]
    edges: list[_Edge]
    has_accepting_states: bool
    has_outputs_in_states: bool


def to_dot(machine: Machine) -> str:
    """DOT that Graphviz draws, and that AALpy and `read_dot` load."""
    node = {state: f"s{index}" for index, state in enumerate(machine.states)}
    lines = [f'{node[state]} [label="{escaped(state, ">")}"];' for state in machine.states]
    lines += [
        f'{node[source]} -> {node[target]} [label="{edge_label(symbol, output)}"];'
        for source, symbol, output, target in machine.transitions
    ]
    start = ['__start0 [label="", shape=none];', '__start0 -> s0 [label=""];']
    return "\n".join(["digraph machine {", *lines, *start, "}\n"])


def read_dot(upload: Upload, encoding: str = "") -> Machine:
    """A Mealy machine whose edges are labelled `input/output`, and whose start an arrow from a hidden node marks."""
    name = upload.name
    if len(upload.data) > limits.DOT_BYTES:
        raise InputError(f"{name} is over the limit of {limits.DOT_BYTES // limits.MB} MB for a machine.")
    if upload.suffix not in (".dot", ".gv") and (kind := looks_like(upload)) != Kind.MACHINE:
        raise WrongKind(name, kind, Kind.MACHINE)
    text, _ = upload.text(encoding)
    drawing = _parse(name, text)
    _refuse_other_machines(name, drawing)
    if len(drawing.starts) != 1 or not drawing.starts <= set(drawing.states):
        raise InputError(f"{name} must mark exactly one start state. Add an edge such as: __start0 -> s0")
    if len(drawing.states) > limits.MACHINE_STATES:
        raise InputError(f"{name} has {len(drawing.states):,} states, over the limit of {limits.MACHINE_STATES}.")

    table: dict[tuple[str, str], Transition] = {}
    for edge in _transitions(name, drawing.edges, text):
        if table.setdefault((edge.source, edge.input), edge) != edge:
            raise InputError(f"{name}: state {edge.source} has two different edges for {edge.input!r}. Keep one.")
    start_first = sorted(drawing.states, key=lambda state: state not in drawing.starts)
    return Machine(tuple(start_first), tuple(sorted(table.values())))


def _parse(name: str, text: str) -> _Drawing:
    import pygraphviz

    with GRAPHVIZ:
        try:
            graph = pygraphviz.AGraph().from_string(_with_empty_node_named(text))
        except (pygraphviz.DotError, ValueError) as error:
            raise InputError(f"{name} is not valid DOT. Check that Graphviz can draw it.") from error
        markers = {str(node) for node in graph.nodes() if _is_start_marker(graph, node)}
        nodes = [node for node in graph.nodes() if str(node) not in markers]
        arrows = [_Edge(str(edge[0]), str(edge[1]), edge.attr.get("label") or "") for edge in graph.edges()]
        return _Drawing(
            states=[str(node) for node in nodes],
            starts={arrow.target for arrow in arrows if arrow.source in markers or arrow.target in markers},
            edges=[arrow for arrow in arrows if arrow.source not in markers],
            has_accepting_states=any(map(_is_accepting, nodes)),
            has_outputs_in_states=any(re.search(r"[|/]", node.attr.get("label") or "") for node in nodes),
        )


def _with_empty_node_named(text: str) -> str:
    """The node "" is a common start marker, but pygraphviz cannot take it."""
    return _COMMENT_OR_STRING.sub(lambda match: "__start" if match[0] == '""' else match[0], text)


def _is_accepting(node: Any) -> bool:
    return node.attr.get("shape") == "doublecircle" or node.attr.get("peripheries") == "2"


def _is_start_marker(graph: Any, node: Any) -> bool:
    if node.startswith("__start"):
        return True
    leaving, entering = graph.out_edges(node), graph.in_edges(node)
    is_hidden = node.attr.get("shape") in ("none", "point", "plaintext", "plain") or node.attr.get("style") == "invis"
    has_no_transition = not any(edge.attr.get("label") for edge in leaving)
    return (is_hidden or has_no_transition) and not entering and len(leaving) == 1


def _refuse_other_machines(name: str, drawing: _Drawing) -> None:
    if any("/" in edge.label or "<br" in edge.label.lower() for edge in drawing.edges):
        return
    needed = "Statelab reads Mealy machines: label each edge input/output."
    if drawing.has_outputs_in_states:
        raise InputError(f"{name} looks like a Moore machine, whose outputs are in its states. {needed}")
    if drawing.has_accepting_states:
        raise InputError(f"{name} looks like an acceptor, with accepting states and no outputs. {needed}")


def _transitions(name: str, edges: Sequence[_Edge], text: str) -> Iterator[Transition]:
    # The parser drops the brackets that mark a label as HTML-like, so they are looked for in the text.
    first_html = re.search(r"=\s*<", text)
    html_text = text[first_html.start() :] if first_html else ""
    is_html = {label: f"<{label}>" in html_text for label in {edge.label for edge in edges}}
    written = [(edge, part) for edge in edges for part in transitions_in(edge.label, is_html[edge.label]) or [""]]
    all_are_spaced = all(" / " in part for _, part in written)

    halves = []
    for edge, part in written:
        found = input_and_output(part, all_are_spaced)
        if found is None:
            raise InputError(
                f"{name}: the edge {edge.source} -> {edge.target} is labelled {edge.label!r}. "
                "Label it input/output, with spaces around that slash if there are others."
            )
        halves.append((edge, *found))
    known = {given for _, given, _ in halves}
    for edge, given, expected in halves:
        for symbol in inputs_in(given, known):
            yield Transition(edge.source, unescaped(symbol), unescaped(expected), edge.target)
