import html
import re

import pytest

from engines.fsm.model.kinds import ACCEPTOR, MOORE
from engines.fsm.model.machine import Machine, Transition
from statelab.figures.fsm.diagrams import of_machines
from statelab.figures.fsm.diagrams.dot import render, to_graphviz
from statelab.figures.fsm.diagrams.svg import to_svg
from statelab.figures.fsm.diagrams.tikz import to_tikz

EDGES = (Transition("A", "x", None, "B"), Transition("B", "y", None, "A"), Transition("B", "z", None, "A"))
MEALY_EDGES = (Transition("A", "0", "1", "B"), Transition("B", "0", None, "B"), Transition("B", "1", "0", "B"))
CASES = {
    "mealy": (Machine(("A", "B"), MEALY_EDGES), ["A", "B", "0/1", "0/?", "1/0"], 0),
    "moore": (Machine(("A", "B"), EDGES, (), MOORE, ("on", None)), ["A", "on", "B", "?", "x", "y, z"], 0),
    "acceptor": (Machine(("A", "B"), EDGES, (), ACCEPTOR, (None, "accept")), ["A?", "B", "x", "y, z"], 1),
}


def read_svg(svg):
    """Its texts, and how many of its circles are double."""
    nodes = re.findall(r'(?s)class="node state-\d+".*?</g>', html.unescape(svg))
    doubles = sum(node.count("<ellipse") == 2 for node in nodes)
    return [html.unescape(text) for text in re.findall(r">([^<]+)</text>", svg)], doubles


def read_tikz(text):
    labels = re.findall(r"(?:\)|node) \{(.*)\}[^}]*;", text)
    lines = [line for label in labels for line in re.split(r" \\\\ | \\nodepart\{lower\} ", label)]
    return [line.replace("~", " ") for line in lines], text.count("accepting")


WRITERS = {
    "svg": lambda diagram: read_svg(to_svg(diagram)),
    "dot": lambda diagram: read_svg(render(to_graphviz(diagram)).decode()),
    "tikz": lambda diagram: read_tikz(to_tikz(diagram)),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("kind", CASES)
def test_every_writer_shows_the_same_labels_and_double_circles(kind, writer):
    machine, labels, doubles = CASES[kind]
    shown, found = WRITERS[writer](of_machines.whole(machine))
    assert (sorted(shown), found) == (sorted(labels), doubles)


def test_counts_make_an_edge_thicker_and_one_taken_once_is_dashed():
    diagram = of_machines.whole(Machine(("A", "B"), MEALY_EDGES, (1, 900, 100)))
    looks = [(arrow.lines, arrow.width, arrow.dashed) for arrow in diagram.arrows]
    assert looks == [(("0/1 ×1",), 0.7, True), (("0/? ×900", "1/0 ×100"), 2.5, False)]


def test_a_state_without_a_colour_is_white_and_its_text_stays_text():
    moore = Machine(("A", "B"), EDGES, kind=MOORE, state_outputs=("<lit>", None))
    picture = render(to_graphviz(of_machines.overview(moore, (), {"B": 0}))).decode()
    assert "<lit>" in read_svg(picture)[0]
    assert re.findall(r'<ellipse fill="(#\w+)"', picture) == ["#ffffff", "#77aadd"]


def test_an_export_keeps_a_state_that_no_edge_touches():
    assert len(of_machines.whole(Machine(("A", "B", "spare"), MEALY_EDGES)).circles) == 3
