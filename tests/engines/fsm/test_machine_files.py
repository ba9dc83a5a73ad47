import pytest

from engines.errors import InputError
from engines.fsm.compare import shortest_difference
from engines.fsm.exchange.from_regex import from_regex
from engines.fsm.exchange.machine_files import read_machine
from tests.support import upload


def dot(body):
    return upload("m.dot", f"digraph {{ start [shape=point]; start -> p; {body} }}")


def jflap(*transitions, kind="fa", heading='<?xml version="1.0" encoding="UTF-8"?><!--Created with JFLAP 7.1.-->'):
    states = '<state id="0" name="q0"><initial/></state><state id="1" name="q1"><final/></state>'
    edges = "".join(f"<transition><from>{a}</from><to>{b}</to><read>{x}</read></transition>" for a, x, b in transitions)
    return upload("m.jff", f"{heading}<structure><type>{kind}</type><automaton>{states}{edges}</automaton></structure>")


@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        (dot('q [peripheries=2]; p -> q [label="a, b"]; q -> q [label="a\\nc"]'), "[ab][ac]*"),
        (dot('q [shape=doublecircle]; p -> p [label="0,1"]; p -> q [label=1]'), "[01]*1"),
        (dot('node [shape=doublecircle]; q; p -> q [label="ε"]; q -> p [label=a]; q -> q [label="/"]'), "[a/]*"),
        (jflap((0, "a", 0), (0, "b", 0), (0, "abb", 1)), "[ab]*abb"),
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
        (jflap(kind="turing"), "type 'turing'"),
        (jflap((0, "a", 7)), "no state has"),
        (jflap(heading='<!DOCTYPE s [<!ENTITY a "b">]>'), "declares entities"),
        (upload("m.jff", "<structure>"), "not valid XML"),
        (upload("m.json", '{"version": 3}'), "newer Statelab"),
        (upload("m.json", '{"input": "0", "output": "1"}'), "not a machine"),
    ],
)
def test_a_file_that_is_no_machine_gets_the_cause(file, cause):
    with pytest.raises(InputError, match=cause):
        read_machine(file)
