"""A verdict says when the examples decide nothing, where a suspect was typed, and what another machine drops."""

import pytest

import statelab
from engines.fsm.analysis.verdict import judge
from engines.fsm.config import FsmConfig
from engines.fsm.examples.answers import in_their_boxes, signed_lines
from engines.fsm.examples.tasks import TASKS
from engines.fsm.learn import train
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.sketch import Sketch
from engines.fsm.trace_files import parse_traces
from engines.stream import last
from statelab.data.traces import TRACES
from statelab.figures.fsm import verdicts


def verdict_on(traces, **settings):
    return judge(last(train(traces, FsmConfig(**settings))), traces)


@pytest.mark.parametrize(
    ("examples", "warning"),
    [
        ("+ ab\n+ abab\n+ ε", "No training string is rejected"),
        ("- ab\n- b\n- aa", "No training string is accepted"),
        ("01 -> odd\n10 -> odd", "only one label, 'odd'"),
        ("0110\nxxxx", "only one output, 'x'"),
    ],
)
def test_examples_with_one_output_are_said_to_decide_nothing(cli, examples, warning):
    line = cli("fsm", "learn", "--examples", examples, "--recipe", "merging").splitlines()[0]
    assert warning in line
    assert "proved smallest" not in line


def test_python_warns_of_accepted_strings_alone():
    with pytest.warns(UserWarning, match="No training string is rejected") as warned:
        statelab.learn_machine({"ab": True, "abab": True}, recipe="merging")
    assert warned[0].filename == __file__


def test_a_suspect_is_named_by_its_box_and_its_line_there():
    accepted, rejected = "0\n11\n11\n\n1", "\n1\n1\n\n11"
    traces = in_their_boxes(parse_traces(signed_lines(accepted, rejected)), accepted, rejected)
    suspects = verdict_on(traces, recipe="merging").suspects
    assert [suspect.where for suspect in suspects] == ["Accept, line 5", "Reject, line 5"]


def test_a_suspect_that_was_typed_beside_other_data_is_named_as_typed():
    spec = TRACES.parse(["builtin:tomita-1"], {"count": 10, "examples": "+ 1\n+ 1\n\n- 1"})
    assert [suspect.where for suspect in verdict_on(spec.load(), recipe="merging").suspects] == ["Examples, line 4"]


def test_a_smaller_machine_takes_over_the_drawings_names_and_says_what_it_drops():
    rows = ["even 0 0 even", "even 1 1 odd", "odd 0 0 odd", "odd 1 0 spare", "spare 0 0 spare", "spare 1 1 odd"]
    machine = Machine(("even", "odd", "spare"), tuple(Transition(*row.split()) for row in rows))
    sketch, traces = Sketch(machine, frozenset(machine.table)), TASKS[0].traces
    final = last(train(traces, FsmConfig(start=sketch.text, restarts=1, steps=5)))
    verdict = judge(final, traces)
    dropped = "drops 1 state (spare) and 3 locks (odd on '1', spare on '0', spare on '1') of your drawing."
    assert verdict.better.machine.states == ("even", "odd")
    assert f"That one {dropped}" in verdict.line
    opened = verdicts.banner(judge(final.showing(verdict.better), traces), opened=True)
    assert "This machine drops 1 state (spare) and 3 locks" in opened["html"]
    edited = sketch.redrawn_as(verdict.better.machine).renamed({"odd": "B"})
    assert edited.locked == {("even", "0"), ("even", "1"), ("B", "0")}
