import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.errors import InputError
from engines.fsm.formats.dot import to_dot
from engines.fsm.model.machine import Machine, Transition
from tests.support import equivalent, read_machine, upload

EXPECTED = Machine(
    ("b", "a"),
    (Transition("a", "go", "x & y", "b"), Transition("b", "go", "ok", "a"), Transition("b", "stop", "ok", "a")),
)


def read(body, encoding="utf-8"):
    return read_machine(upload("m.dot", "digraph g {\r\n" + body + "\r\n}", encoding))


@pytest.mark.parametrize(
    "body",
    [
        'a -> b [label="go/x & y"]; b -> a [label="go / ok"]; b -> a [label="stop/ ok"]; __start0 -> b',
        "a -> b [label=<go<br />x &amp; y>]; b -> a [label=<go | stop<br/>ok>]; __start0 -> b [label=<hi<br/>there>]",
        '"" [shape=none, label=""]; "" -> b; a -> b [label="go/x & y"]; b -> a [label="go/ok, stop/ok"]',
        '__start0 -> b; a -> b [label="go/x & y"]; b -> a [label="go,stop/ok"]',
        'i [shape=point]; i -> b /* start */ a -> b [label="go/x & y"] edge [label="go/ok\\nstop/ok"] b -> a',
        "__start0 -> b; a -> b [label=<<b>go</b>/x &amp; y>]; b -> a [label=<<table><tr><td>go</td><td>/</td>"
        "<td>ok</td></tr><tr><td>stop</td><td>/</td><td>ok</td></tr></table>>]",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_ways_people_write_a_machine(body, encoding):
    assert read(body, encoding) == EXPECTED


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("a -> [", "not valid DOT"),
        ("__start0 -> __start1", "exactly one start state"),
        ("__start0 -> a; a [shape=doublecircle]; a -> a", "has no label"),
        ('__start0 -> a; node [label="x|y"]; a [label="a|z"]; a -> a [label=p]; a -> b [label=p]', "to a and to b"),
        ('__start0 -> a; a -> a [label="GET /a/b/200"]', "spaces around that slash"),
        ('__start0 -> a; a -> b [label="0"]', "Label it input/output"),
        ('__start0 -> a; a -> b [label="0/1"]; a -> a [label="0/0"]', "two different edges"),
    ],
)
def test_a_bad_machine_gets_the_cause(body, cause):
    with pytest.raises(InputError, match=cause):
        read(body)


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("GET /a/b / 200 OK", [("GET /a/b", "200 OK")]),
        ("GET /a/200 OK", [("GET /a", "200 OK")]),
        ("ACK(V,V,0)/RST(A, B)", [("ACK(V,V,0)", "RST(A, B)")]),
        ("0,1/1", [("0,1", "1")]),
        ("a/x, y", [("a", "x, y")]),
        ("a, b / x", [("a", "x"), ("b", "x")]),
        ("a/x; b/y", [("a", "x"), ("b", "y")]),
    ],
)
def test_slashes_and_commas_in_a_label(label, expected):
    machine = read(f'__start0 -> a; a -> a [label="{label}"]')
    assert [(edge.input, edge.output) for edge in machine.transitions] == expected


SYMBOL = st.text("ab01,()[ \"'<>/\\&;#{}]\n£", min_size=1, max_size=5)


@given(st.dictionaries(SYMBOL, SYMBOL, min_size=1, max_size=4))
def test_any_symbols_survive_export_and_import(outputs):
    machine = Machine(("A",), tuple(Transition("A", x, y, "A") for x, y in outputs.items()))
    assert equivalent(read_machine(upload("m.dot", to_dot(machine))), machine)
