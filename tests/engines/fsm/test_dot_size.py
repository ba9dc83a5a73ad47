import pygraphviz
import pytest

from engines.errors import InputError
from engines.fsm.formats.dot import read_dot
from engines.fsm.formats.dot_size import most_edges


@pytest.mark.parametrize(
    "body",
    [
        "a -> b -> c; c -> a d e",
        "{a b c} -> {d e} -> f",
        "a, b -> c, d, e; f -> g",
        "a -> { b -> {c d} }",
        "subgraph x {a b c} subgraph x {d} -> subgraph x {}  e -> subgraph {f g}",
        'rankdir=LR; a:n -> "b -> {c}":s [label="x -> y, z]", color=red] // a -> b\n /* c -> d */ -1 -> 2.5',
        "é -> 字 [label=<<b>don't \" ] a</b>>]; {é 字} -> {a b}",
    ],
)
def test_edges_are_counted_as_graphviz_makes_them(body):
    text = f"digraph g {{ {body} }}"
    assert most_edges(text) == pygraphviz.AGraph().from_string(text).number_of_edges()


def test_two_large_groups_are_refused_before_graphviz_joins_them(monkeypatch):
    monkeypatch.delattr(pygraphviz, "AGraph")
    one, other = (" ".join(f"{letter}{number}" for number in range(1000)) for letter in "ab")
    with pytest.raises(InputError, match="1,000,000 edges"):
        read_dot("x.dot", f"digraph {{ {{{one}}} -> {{{other}}} }}", print)
