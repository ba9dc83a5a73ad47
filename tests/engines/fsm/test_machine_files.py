import pytest

from engines.errors import InputError
from engines.fsm.formats.from_regex import from_regex, regex_notes
from engines.fsm.formats.machine_files import read_machine_file
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.sketch import Sketch, parse_sketch
from tests.stored import FIXTURES
from tests.support import jflap, read_machine, upload

UNKNOWN = "format that Statelab does not read"


def dot(body):
    return upload("m.dot", f"digraph {{ start [shape=point]; start -> p; {body} }}")


def expression(text):
    return upload("m.jff", f"<structure><type>re</type><expression>{text}</expression></structure>")


@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        (dot('q [peripheries=2]; p -> q [label="a, b"]; q -> q [label="a\\nc"]'), "[ab][ac]*"),
        (dot('q [shape=doublecircle]; p -> p [label="0,1"]; p -> q [label=1]'), "[01]*1"),
        (dot('node [shape=doublecircle]; q; p -> q [label="ε"]; q -> p [label=a]; q -> q [label="/"]'), "[a/]*"),
        (jflap((0, "a", 0), (0, "b", 0), (0, "abb", 1)), "[ab]*abb"),
        (jflap((0, "a", 0), (0, "bb", 1), (1, "a", 1)), "a*bba*"),
        (jflap((0, "00", 1), (0, "01", 0)), "(01)*00"),
        (jflap((0, "ab, ba", 1), (1, "λ", 0)), "(ab|ba)+"),
        (jflap((0, ",", 0), (0, "a,b", 1)), ",*a,b"),
        (jflap((0, "x ", 1)), "x "),
        (expression("(x+y)*y"), "(x|y)*y"),
        (expression("a**+!+b(c+λ)"), "a*|bc?"),
        (expression("a|b.?"), r"a\|b\.\?"),
        (jflap((0, "", 1), (1, "[0-2]", 1), (0, "x,y", 0)), "[xy]*[012]*"),
    ],
)
def test_acceptors_as_people_draw_them(file, pattern):
    assert shortest_difference(read_machine(file), from_regex(pattern)) is None


@pytest.mark.parametrize("label", ['"{0}|{1}"', '"{{ {0} | {1} }}"', '"{0} / {1}"', '"{0}\\n{1}"', "<{0}<br/>{1}>"])
def test_moore_machines_as_people_draw_them(label):
    states = f"p [label={label.format('p', 'dark')}]; q [label={label.format('q', 'lit')}];"
    machine = read_machine(dot(states + "p -> q [label=press]; q -> p [label=press]"))
    assert [machine.answer(["press"] * times) for times in range(3)] == [("dark",), ("lit",), ("dark",)]


def test_version_1_json_opens():
    text = '{"version": 1, "start": "A", "transitions": [{"from": "A", "input": "1", "output": "0", "to": "A"}]}'
    assert read_machine(upload("m.json", text)).answer("11") == ("0", "0")


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (jflap((0, "a", 0), (0, "a", 1), kind="moore"), "q0 has two different edges for 'a', to q0 and to q1"),
        (jflap((0, "", 1), kind="mealy"), "reads no input"),
        (jflap(kind="turing"), "type 'turing', a format that Statelab does not read"),
        (jflap((0, "[a-z0-9]", 1)), "for a range"),
        (jflap((0, "ab" * 300, 1)), "once its words are spelled out"),
        *((expression(text), "is not complete") for text in ("", "a+", "(a", ")a(", "(*a)")),
        (upload("m.kiss2", ".i 1\n.o 1\n.p 2\n0 up up 0\n1 up down 1\n"), UNKNOWN),
        (upload("m.aut", 'des (0, 2, 2)\n(0, "a", 1)\n(1, "b", 0)\n'), UNKNOWN),
        (upload("m.csv", "from,input,output,to\nA,0,1,A\nA,1,0,A\n"), UNKNOWN),
        (upload("m.scxml", '<scxml initial="a"><state id="a"/></scxml>'), UNKNOWN),
        (upload("m.jff", '<?xml version="1.0"?><!DOCTYPE svg><svg></svg>'), UNKNOWN),
        (dot('p [label="p #9 fin: 1:4\\npath: 0:5"]; p -> p [label=x]'), f"counts in its states, a {UNKNOWN}"),
        (dot('p [label="p\\n#9"]; p -> p [label=x]'), "counts in its states"),
        (dot('p [label="p/0.2"]; p -> p [label="x/0.8"]'), "probabilistic"),
        (dot('p [label="p\\n20%"]; p -> p [label="x\\n80%"]'), "probabilistic"),
        (dot('p -> p [label="0.25"]; p -> q [label="0.75"]; q -> q [label="1"]'), "probabilistic"),
        (dot('p -> p [label="a/x:0.2"]; p -> p [label="a/y:0.8"]; p -> p [label="b/x:1.0"]'), "probabilistic"),
        (dot('p -> p [label="a / 0.6"]; p -> p [label="b / 0.4"]'), "probabilistic"),
        (dot('p [shape=doublecircle]; p -> p [label="a (0.6)"]; p -> p [label="b (0.1)"]'), "probabilistic"),
        (jflap((0, "a", 7)), "no state has"),
        (jflap(heading='<!DOCTYPE s [<!ENTITY a "b">]>'), "declares entities"),
        (upload("m.jff", "<structure>"), "not valid XML"),
        (upload("m.json", '{"kind": "moore", "states": ["A", "A"], "outputs": ["x", "y"]}'), "lists a state twice"),
        (upload("m.json", '{"version": 4}'), "newer Statelab"),
        (upload("m.json", '{"input": "0", "output": "1"}'), "not a machine"),
    ],
)
def test_a_file_that_is_no_machine_gets_the_cause(file, cause):
    with pytest.raises(InputError, match=cause):
        read_machine(file)


@pytest.mark.parametrize(
    ("file", "note"),
    [
        (jflap((0, "0,1", 1)), "'0,1', is read as a list of transitions. JFLAP itself reads the comma as a symbol"),
        (jflap((0, "ε", 1)), "'ε' is read as the empty string"),
        (jflap((0, "[", 1)), "JFLAP itself fails on it"),
        (jflap((0, "x ", 1), (1, "x", 0)), "'x' and 'x ' look alike"),
        (jflap((0, "coin", 1), kind="mealy"), "'coin' is read as one symbol"),
        (expression("a|b"), "where union is +"),
    ],
)
def test_a_reading_that_may_surprise_gets_a_note(file, note):
    (noted,) = read_machine_file(file).notes
    assert noted.startswith("m.jff: ") and note in noted


def test_a_file_that_means_the_same_in_jflap_gets_no_note():
    assert read_machine_file(jflap((0, "ab", 1), (1, "[0-9]", 1), (1, "", 0))).notes == []


def test_a_moore_machines_output_is_taken_from_the_transition_as_jflap_does():
    text = jflap((0, "a", 1), kind="moore").data.decode().replace("</read>", "</read><transout>lit</transout>")
    assert read_machine(upload("m.jff", text)).answer("a") == ("lit",)


def test_without_a_start_marker_the_first_state_starts_and_the_notes_advice_works():
    body = 'digraph { "lamp off" -> lit [label="press/on"]; lit -> "lamp off" [label="press/off"]; %s }'
    machine, (note,) = read_machine_file(upload("m.dot", body % ""))
    assert machine.start == "lamp off"
    assert read_machine_file(upload("m.dot", body % note.rpartition(": ")[2])) == (machine, [])


def test_amounts_are_no_probabilities_and_the_advice_works_where_they_look_so():
    assert read_machine(dot('p -> p [label="small/0.25"]; p -> p [label="large/0.5"]')).answer(["large"]) == ("0.5",)
    body = 'p -> p [label="small/0.25"]; p -> p [label="large/0.75"];'
    with pytest.raises(InputError, match='add comment="mealy"'):
        read_machine(dot(body))
    assert read_machine(dot(body + 'comment="mealy"')).answer(["large"]) == ("0.75",)


def test_a_plus_between_two_letters_is_said_to_be_no_union():
    assert regex_notes("(0 + 1)*") == ["In 0 + 1, the + means one or more. Union is | here: for either, write 0|1."]
    assert regex_notes("(ab+ba)*")[0].endswith("write ab|ba.")
    assert [regex_notes(pattern) for pattern in ("a+", r"\d+x", "[a+b]", r"a\+b", "a+|b")] == [[]] * 5


def test_the_states_inside_a_word_reject():
    machine = read_machine(jflap((0, "abc", 1)))
    assert machine.output_of == {"q0": "reject", "q1": "accept", "q0 after a": "reject", "q0 after ab": "reject"}


def test_a_machine_whose_labels_describe_its_states_at_length_can_be_edited():
    machine = read_machine(dot(f'p [label="{"Waits for a coin. " * 20}"]; p -> p [label="coin/ticket"]'))
    assert parse_sketch(Sketch(machine).text).machine.states == ("p",)


@pytest.mark.parametrize("name", ["v1-mealy", "v2-moore", "v2-acceptor"])
def test_a_files_json_and_a_links_json_can_stand_for_each_other(name):
    in_a_file = (FIXTURES / f"{name}.json").read_text()
    machine = read_machine(upload("m.json", in_a_file))
    assert parse_sketch(in_a_file).machine == machine
    assert read_machine(upload("m.json", Sketch(machine).text)) == machine
