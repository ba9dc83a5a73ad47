"""Mealy machines to and from DOT, in the form that AALpy and the automata wikis use."""

import html
import re
import threading
from collections.abc import Iterator
from typing import Any

from engines import limits
from engines.errors import InputError
from engines.files.upload import Upload
from engines.fsm.machine import Machine, Transition

GRAPHVIZ = threading.Lock()  # the library keeps global state

_ENTITY = r"&(?:#\d+|#x[0-9a-fA-F]+|\w+);"
# What DOT, or AALpy's line-by-line loader, would take for syntax, trim away, or turn into a number.
_SYNTAX = rf'["\\\x00-\x1f\x7f]|(?={_ENTITY})&|^[\s{{]|\s$|_(?=_start0)|^0(?=\d+$)'


def _escaped(symbol: str, also: str = "") -> str:
    names = {'"': "&quot;", "&": "&amp;"}
    return re.sub(_SYNTAX + also, lambda match: names.get(match[0], f"&#{ord(match[0])};"), symbol)


def _unescaped(label: str) -> str:
    def character(entity: re.Match[str]) -> str:
        control = re.fullmatch(r"&#(\d{1,2}|127);", entity[0])  # HTML itself drops these
        return chr(int(control[1])) if control else html.unescape(entity[0])

    return re.sub(_ENTITY, character, label.strip())


def to_dot(machine: Machine) -> str:
    node = {state: f"s{index}" for index, state in enumerate(machine.states)}
    lines = [f'{node[state]} [label="{_escaped(state, "|>")}"];' for state in machine.states]
    lines += [
        f'{node[source]} -> {node[target]} [label="{_escaped(symbol, "|/")}/{_escaped(output)}"];'
        for source, symbol, output, target in machine.transitions
    ]
    return "\n".join(
        ["digraph machine {", *lines, '__start0 [label="", shape=none];', '__start0 -> s0 [label=""];', "}\n"]
    )


def _html_rows(label: str) -> Iterator[str]:
    """`input/output` lines from an HTML-like label: table rows, lines, or `inputs<br/>output`."""
    lines = [re.sub(r"<[^>]*>", "", part) for part in re.split(r"(?i)<br[^>]*>|</tr\s*>", label)]
    lines = [" ".join(line.split()) for line in lines if line.strip()]
    if len(lines) == 2 and "/" not in lines[0]:
        return (f"{symbol}/{lines[1]}" for symbol in lines[0].split("|"))
    return iter(lines)


def _edge_symbols(label: str, source_text: str) -> list[list[str]]:
    if f"<{label}>" in source_text:  # the parser drops the brackets that mark a label as HTML-like
        lines = list(_html_rows(label))
    else:
        lines = [
            line.replace("\0", "\\") for line in re.split(r"\\[nlr]|\n", label.replace("\\\\", "\0")) if line.strip()
        ]
        lines = lines if all("/" in line for line in lines) else [" ".join(lines)]
    # With spaces around it, a slash separates even if the input holds another.
    spaced = (" / " in line and " " not in line.split(" / ")[0].strip() for line in lines)
    return [[*map(_unescaped, line.split(" / " if wide else "/", 1))] for line, wide in zip(lines, spaced, strict=True)]


def _is_start_marker(graph: Any, node: Any) -> bool:
    hidden = node.attr.get("shape") in ("none", "point", "plaintext", "plain") or node.attr.get("style") == "invis"
    unlabelled = not any(edge.attr.get("label") for edge in graph.out_edges(node))
    return node.startswith("__start") or (
        (hidden or unlabelled) and not graph.in_degree(node) and graph.out_degree(node) == 1
    )


def read_dot(upload: Upload, encoding: str = "") -> Machine:
    import pygraphviz

    name = upload.name
    if len(upload.data) > limits.DOT_BYTES:
        raise InputError(f"{name} is over the limit of {limits.DOT_BYTES // limits.MB} MB for a machine.")
    text, _ = upload.text(encoding)
    with GRAPHVIZ:
        try:
            graph = pygraphviz.AGraph().from_string(text)
        except (pygraphviz.DotError, ValueError) as error:
            raise InputError(f"{name} is not valid DOT. Check that Graphviz can draw it.") from error
        markers = {str(node) for node in graph.nodes() if _is_start_marker(graph, node)}
        states = [str(node) for node in graph.nodes() if node not in markers]
        edges = [(str(edge[0]), str(edge[1]), edge.attr.get("label") or "") for edge in graph.edges()]
    starts = {target for source, target, _ in edges if source in markers}
    if len(starts) != 1 or starts & markers:
        raise InputError(f"{name} must mark exactly one start state. Add an edge such as: __start0 -> s0")
    if len(states) > limits.MACHINE_STATES:
        raise InputError(f"{name} has {len(states):,} states, over the limit of {limits.MACHINE_STATES}.")

    html_labels = "".join(re.findall(r"(?s)=\s*(<.*)", text)[:1])
    table: dict[tuple[str, str], Transition] = {}
    for source, target, label in (edge for edge in edges if edge[0] not in markers):
        for symbols in _edge_symbols(label, html_labels) or [[]]:
            if len(symbols) != 2 or target in markers:
                raise InputError(f"{name}: the edge {source} -> {target} is labelled {label!r}. Label it input/output.")
            edge = Transition(source, symbols[0], symbols[1], target)
            if table.setdefault((source, edge.input), edge) != edge:
                raise InputError(f"{name}: state {source} has two different edges for {edge.input!r}. Keep one.")
    return Machine(tuple(sorted(states, key=lambda state: state not in starts)), tuple(sorted(table.values())))
