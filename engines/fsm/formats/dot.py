"""Machines of any kind to and from DOT, in the form that AALpy and the automata wikis use."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from engines import limits
from engines.errors import InputError
from engines.files.cells import most
from engines.fsm.formats.dot_dialects import holds_statistics, is_probabilistic
from engines.fsm.formats.dot_labels import (
    HtmlLabel,
    edge_label,
    escaped,
    input_and_output,
    input_label,
    inputs_in,
    lines_in,
    listed_inputs,
    name_and_output,
    on_one_line,
    read_output,
    state_label,
    transitions_in,
    unescaped,
)
from engines.fsm.formats.dot_size import end_of_html, most_edges
from engines.fsm.formats.drawing import Drawing, Note, UnknownFormat, check_states
from engines.fsm.model.acceptors import completed
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, KINDS, MEALY, MOORE, REJECT, MachineKind
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.sketch import LONGEST_NAME
from engines.fsm.model.symbols import UNKNOWN
from engines.fsm.model.templates import NOTHING

GRAPHVIZ = threading.Lock()  # the library keeps global state

_MOST_EDGES = limits.TRANSITIONS + limits.MACHINE_STATES  # with the start arrows
_COMMENT_OR_STRING = re.compile(r'(?s)//[^\n]*|/\*.*?(?:\*/|$)|(?:=\s*)?"(?:[^"\\]|\\.)*+"?')
_HTML_START = re.compile(rf"{_COMMENT_OR_STRING.pattern}|(?P<html>=\s*<)")  # outside comments and strings
_HIDDEN_SHAPES = ("none", "point", "plaintext", "plain")


class _Edge(NamedTuple):
    source: str
    target: str
    label: str


class _Reading(NamedTuple):
    """One of the transitions that an edge's label stands for."""

    label: str
    input: str
    output: str | None


class _Graph(NamedTuple):
    """What Graphviz found in a file. The arrows that mark the start are not among the edges."""

    states: list[str]
    starts: set[str]
    edges: list[_Edge]
    accepting: set[str]
    labels: dict[str, str]  # of the states
    comment: str


def to_dot(machine: Machine) -> str:
    """DOT that Graphviz draws, and that AALpy and `read_dot` load.

    AALpy fails on an undefined transition, so an acceptor that has any gets a dead state.
    """
    machine = completed(machine) if machine.kind.accepts else machine
    node = {state: f"s{index}" for index, state in enumerate(machine.states)}
    lines = [f"{node[state]} [{_state_attributes(machine, state)}];" for state in machine.states]
    for source, symbol, output, target in machine.transitions:
        label = input_label(symbol) if machine.kind.outputs_on_states else edge_label(symbol, output)
        lines.append(f'{node[source]} -> {node[target]} [label="{label}"];')
    lines += ['__start0 [label="", shape=none];', '__start0 -> s0 [label=""];']
    lines.append(f'comment="{machine.kind}";')  # an acceptor with no accepting state, for one, has no other sign
    return "\n".join(["digraph machine {", *lines, "}\n"])


def _state_attributes(machine: Machine, state: str) -> str:
    if machine.kind.labels_states or machine.kind.rewrites:
        return f'label="{state_label(state, machine.output_of[state])}", shape=record, style=rounded'
    name = escaped(state, ">|d(?=oublecircle)")
    shape = ", shape=doublecircle" if machine.output_of.get(state) == ACCEPT else ""
    return f'label="{name}"{shape}'


def is_dot(text: str) -> bool:
    """Whether a graph begins anywhere in it."""
    return bool(re.search(r"(?i)\b(di)?graph\b", text.rpartition("{")[0]))


def read_dot(name: str, text: str, note: Note) -> Drawing:
    """A machine whose start an arrow from a hidden node marks. Without one, the first state starts.

    A Mealy machine's edges are labelled `input/output`. An acceptor has double circles, and a Moore machine's
    states are labelled `name|output`. So are a transducer's, with their endings, and its file has to name its kind.
    """
    if not is_dot(text):
        raise UnknownFormat(name)
    graph = _parse(name, text)
    if not graph.states or not graph.starts <= set(graph.states):
        raise InputError(f"{name} must mark exactly one start state, with an edge such as: __start0 -> s0")
    kind = _kind(graph)
    if graph.comment not in KINDS:
        _check_dialect(name, graph, kind)
    outputs: dict[str, str | None] = {}
    if kind.accepts:
        outputs = {state: ACCEPT if state in graph.accepting else REJECT for state in graph.states}
    elif kind.labels_states:
        outputs = {state: read_output(name_and_output(label)[1]) for state, label in graph.labels.items()}
    elif kind.rewrites:
        outputs = {state: unescaped(name_and_output(label)[1] or NOTHING) for state, label in graph.labels.items()}
    edges = _transitions(name, graph.edges, kind)
    first, names = graph.states[0], _state_names(graph, kind)
    if not graph.starts:
        note(
            f"No start state is marked, so it starts in {names.get(first, first)}, the first state named. "
            f'To choose, add an edge such as: __start0 -> "{first}"'
        )
    return Drawing(kind, graph.states, graph.starts or {first}, edges, outputs, names)


def _check_dialect(name: str, graph: _Graph, kind: MachineKind) -> None:
    """Refuse a drawing of probabilities or of counts, unless the file says which kind of machine it is."""
    moves = [(edge.source, on_one_line(edge.label)) for edge in graph.edges]
    stops = [(state, on_one_line(label)) for state, label in graph.labels.items()]
    if is_probabilistic(moves) or (moves and is_probabilistic(moves + stops)):
        could_be_read = kind.outputs_on_states or all(_has_output(edge.label) for edge in graph.edges)
        otherwise = f' If the numbers are symbols, add comment="{kind}" before the last brace.' if could_be_read else ""
        raise UnknownFormat(name, "probabilistic DOT, a format", f"Give a machine without probabilities.{otherwise}")
    if kind.labels_states and most(holds_statistics(lines_in(label)) for label in graph.labels.values()):
        raise UnknownFormat(
            name,
            "DOT with counts in its states, a format",
            "Label each state name|output, or mark accepting states with shape=doublecircle.",
        )


def _state_names(graph: _Graph, kind: MachineKind) -> dict[str, str]:
    """Each state is called what its label shows, if those all differ and are short enough to be names.

    Without a label, Graphviz shows the node's id.
    """

    def shown(state: str, label: str) -> str:
        name = name_and_output(label)[0] if kind.labels_states or kind.rewrites else on_one_line(label)
        return unescaped(name.replace(r"\N", state)) or state

    names = {state: shown(state, label) for state, label in graph.labels.items()}
    all_differ = len(set(names.values())) == len(names)
    return names if all_differ and all(len(name) <= LONGEST_NAME for name in names.values()) else {}


def _parse(name: str, text: str) -> _Graph:
    import pygraphviz

    if (edges := most_edges(text)) > _MOST_EDGES:
        raise InputError(f"{name} has {edges:,} edges, over the limit of {_MOST_EDGES:,}.")
    html = _html_labels(text)

    def label_of(item: Any) -> str:
        label = item.attr.get("label") or ""
        return HtmlLabel(label) if label in html else label

    with GRAPHVIZ:
        try:
            graph = pygraphviz.AGraph().from_string(_with_empty_node_named(text))
        except (pygraphviz.DotError, ValueError) as error:
            raise InputError(f"{name} is not valid DOT. Check that Graphviz can draw it.") from error
        check_states(name, graph.number_of_nodes(), spare=limits.MACHINE_STATES)  # any of them may have a start arrow
        arrows = [_Edge(str(edge[0]), str(edge[1]), label_of(edge)) for edge in graph.edges_iter()]
        markers = _start_markers(graph.nodes(), arrows)
        nodes = [node for node in graph.nodes() if str(node) not in markers]
        return _Graph(
            states=[str(node) for node in nodes],
            starts={arrow.target for arrow in arrows if arrow.source in markers or arrow.target in markers},
            edges=[arrow for arrow in arrows if arrow.source not in markers],
            accepting={str(node) for node in nodes if _is_accepting(node)},
            labels={str(node): label_of(node) for node in nodes},
            comment=graph.graph_attr.get("comment") or "",
        )


def _with_empty_node_named(text: str) -> str:
    """The node "" is a common start marker, but pygraphviz cannot take it."""
    return _COMMENT_OR_STRING.sub(lambda match: "__start" if match[0] == '""' else match[0], text)


def _is_accepting(node: Any) -> bool:
    return node.attr.get("shape") == "doublecircle" or node.attr.get("peripheries") == "2"


def _start_markers(nodes: Iterable[Any], arrows: Sequence[_Edge]) -> set[str]:
    """The nodes that are no states: one arrow leaves and none enters, and the node is hidden or the arrow bare."""
    entered, leaving = {arrow.target for arrow in arrows}, Counter(arrow.source for arrow in arrows)
    with_transitions = {arrow.source for arrow in arrows if arrow.label}

    def is_marker(node: Any) -> bool:
        is_hidden = node.attr.get("shape") in _HIDDEN_SHAPES or node.attr.get("style") == "invis"
        only_points = str(node) not in entered and leaving[str(node)] == 1
        return node.startswith("__start") or (only_points and (is_hidden or str(node) not in with_transitions))

    return {str(node) for node in nodes if is_marker(node)}


def _html_labels(text: str) -> set[str]:
    """The parser drops the brackets that mark a label as HTML-like, so they are looked for in the text."""
    labels, position = set[str](), 0
    while found := _HTML_START.search(text, position):
        position = found.end()
        if found["html"]:
            position = end_of_html(text, position)
            labels.add(text[found.end() : position - 1])
    return labels


def _kind(graph: _Graph) -> MachineKind:
    """Outputs on most edges make a Mealy machine, however its states are drawn."""
    if graph.comment in KINDS:
        return KINDS[graph.comment]
    if most(_has_output(edge.label) for edge in graph.edges):
        return MEALY
    if graph.accepting:
        return ACCEPTOR
    has_outputs = most(name_and_output(label)[1] is not None for label in graph.labels.values())
    return MOORE if has_outputs else MEALY


def _has_output(label: str) -> bool:
    return any("/" in part for part in transitions_in(label))


def _transitions(name: str, edges: Sequence[_Edge], kind: MachineKind) -> list[Transition]:
    """A large machine has few different labels, and each is read only once."""
    first_with: dict[str, _Edge] = {}
    for edge in edges:
        first_with.setdefault(edge.label, edge)
    readings = defaultdict[str, list[_Reading]](list)
    for reading in (_plain_labels if kind.outputs_on_states else _mealy_labels)(name, first_with.values()):
        readings[reading.label].append(reading)
    return [
        Transition(source, symbol, output, target)
        for source, target, label in edges
        for _, symbol, output in readings[label]
    ]


def _plain_labels(name: str, edges: Iterable[_Edge]) -> Iterator[_Reading]:
    for edge in edges:
        if not (symbols := listed_inputs(edge.label)):
            raise InputError(
                f"{name}: the edge {edge.source} -> {edge.target} has no label. Give its input, or ε for none."
            )
        yield from (_Reading(edge.label, symbol, None) for symbol in symbols)


def _mealy_labels(name: str, edges: Iterable[_Edge]) -> Iterator[_Reading]:
    written = [(edge, part) for edge in edges for part in transitions_in(edge.label) or [""]]
    all_are_spaced = all(" / " in part for _, part in written)

    halves = []
    for edge, part in written:
        found = input_and_output(part, all_are_spaced)
        if found is None:
            raise InputError(
                f"{name}: the edge {edge.source} -> {edge.target} is labelled {edge.label!r}. "
                "Label it input/output, with spaces around that slash if there are others. "
                "Or mark accepting states with shape=doublecircle, or label every state name|output."
            )
        halves.append((edge, *found))
    known = {given for _, given, _ in halves}
    for edge, given, expected in halves:
        for symbol in inputs_in(given, known):
            output = unescaped(expected) if UNKNOWN in known else read_output(expected)
            yield _Reading(edge.label, unescaped(symbol), output)
