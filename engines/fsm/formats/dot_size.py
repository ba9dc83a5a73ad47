"""How many edges a DOT file makes, counted before Graphviz makes them.

One arrow between two groups, as in `{a b} -> {c d}` or `a, b -> c, d`, joins each node of one to each of the other.
So a short file can hold millions of edges, and Graphviz cannot be stopped once it has begun.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""(?sx)
    (?P<comment> //[^\n]* | \#[^\n]* | /\*.*?(?:\*/|$) )
    | "(?:[^"\\]|\\.)*+"?
    | -[->]
    | -?[\d.]+ | [\w\x80-\U0010ffff]+
    | \S
    """
)
_BRACKET = re.compile("[<>]")
_ARROWS = ("->", "--")
_WITHIN_A_NAME = (":", "=", "+")  # what follows these is a port, a value or the rest of a string


@dataclass
class _Braces:
    """A group, while it is being read."""

    name: str = ""
    nodes: int = 0  # with repeats
    before_arrow: int = 0  # the nodes that the present arrow leaves
    latest: int = 0  # the nodes that an arrow would leave, if one came next

    def add(self, nodes: int, after: str) -> int:
        """Take a node or an inner group that follows the token `after`. Returns the edges that it makes."""
        if after != ",":
            self.before_arrow, self.latest = self.latest if after in _ARROWS else 0, 0
        self.nodes, self.latest = self.nodes + nodes, self.latest + nodes
        return self.before_arrow * nodes


def end_of_html(text: str, position: int) -> int:
    """Just past the > that closes the < before `position`."""
    depth = 1
    while depth and (bracket := _BRACKET.search(text, position)):
        position = bracket.end()
        depth += 1 if bracket[0] == "<" else -1
    return position


def _tokens(text: str) -> Iterator[str]:
    """Without comments, and without the attributes in square brackets."""
    position, is_in_attributes = 0, False
    while found := _TOKEN.search(text, position):
        position = end_of_html(text, found.end()) if found[0] == "<" else found.end()
        if found[0] in ("[", "]"):
            is_in_attributes = found[0] == "["
        elif not (is_in_attributes or found["comment"]):
            yield text[found.start() : position]


def most_edges(text: str) -> int:
    """The number of edges, or more if a group names a node twice."""
    edges, previous = 0, ""
    groups, openers = [_Braces()], list[str]()  # those that are open, and the token that came before each
    sizes = Counter[str]()  # of named groups, which keep their nodes when they are opened again
    name: str | None = None  # between the word subgraph and its brace
    for token in _tokens(text):
        if token == "{":
            groups.append(_Braces(name or "", nodes=sizes[name or ""]))
            openers.append(previous)
            name = None
        elif name is not None or token.lower() == "subgraph":
            name = "" if name is None else token.strip('"<>')
            continue
        elif token == "}" and openers:
            closed = groups.pop()
            sizes[closed.name] = closed.nodes if closed.name else 0
            edges += groups[-1].add(closed.nodes, after=openers.pop())
        elif token not in (",", ";", *_ARROWS, *_WITHIN_A_NAME) and previous not in _WITHIN_A_NAME:
            edges += groups[-1].add(1, after=previous)
        previous = token
    return edges
