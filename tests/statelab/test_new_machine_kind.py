"""A kind of machine is one class and one entry in `KINDS`. This toy copies its input where it is undefined."""

import io
import json
import runpy
from dataclasses import replace

import pytest

import statelab
from engines.fsm.config import FsmConfig
from engines.fsm.learn import train
from engines.fsm.model.kinds import KINDS, Mealy
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.sketch import Sketch, parse_sketch
from engines.fsm.model.traces import Trace, Traces
from engines.stream import last
from statelab import saved
from statelab.exports import export_machine, formats_for
from statelab.figures.fsm import machines, tapes
from tests.stored import FIXTURES


class Echo(Mealy):
    called = "an echo machine"
    jflap_type = ""
    in_python = """def run(inputs):
    state, outputs = START, []
    for symbol in inputs:
        output, state = TRANSITIONS.get((state, symbol), (symbol, None))
        outputs.append(output)
    return outputs
"""

    def answer(self, symbols, written, last):
        return (*written, *symbols[len(written) :])

    def edge_label(self, inputs, output):
        return f"{inputs}:{output}"


ECHO = Echo("echo")
MACHINE = Machine(("A", "B"), (Transition("A", "a", "x", "B"), Transition("B", "a", "y", "A")), kind=ECHO)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(KINDS, ECHO.name, ECHO)


def test_it_answers_and_is_compared_in_its_own_way():
    assert MACHINE.answer("aaba") == ("x", "y", "b", "a")
    partial = replace(MACHINE, transitions=MACHINE.transitions[:1])
    assert statelab.diff_machines(MACHINE, partial).answers == (("x", "y"), ("x", "a"))


def test_it_is_drawn():
    assert ">a:x</text>" in machines.hard(MACHINE)["svg"]
    assert ">a:y</text>" in export_machine(MACHINE, "svg").decode()
    assert "{a:x}" in export_machine(MACHINE, "tex").decode()
    assert (
        '>x</td><td data-timestep="2">b</td>'
        in tapes.examples(MACHINE, Traces((Trace(("a", "b"), ("x", "b")),), kind=ECHO))["html"].split("produced")[1]
    )


def test_it_is_learned_and_saved():
    traces = Traces((Trace(tuple("aaaa"), tuple("xyxy")),), kind=ECHO)
    snapshot = last(train(traces, FsmConfig(recipe="merging")))
    result = replace(saved.load_path(FIXTURES / "v2-mealy.statelab"), snapshot=snapshot)
    reopened = saved.load(io.BytesIO(saved.to_bytes(result)), "echo.statelab").snapshot.machine
    assert reopened == MACHINE
    assert reopened.kind is ECHO


@pytest.mark.parametrize("suffix", ["json", "dot"])
def test_its_files_and_links_read_back(suffix, tmp_path):
    statelab.load_machine(MACHINE).save(path := tmp_path / f"echo.{suffix}")
    assert statelab.load_machine(path).answer("aaba") == ("x", "y", "b", "a")
    assert parse_sketch(Sketch(MACHINE).text).machine.kind is ECHO


def test_it_is_exported_in_every_format_that_can_hold_it(tmp_path):
    exports = {suffix: export_machine(MACHINE, suffix) for suffix in formats_for(ECHO)}
    assert list(exports) == ["svg", "png", "pdf", "dot", "json", "csv", "py", "tex"]
    assert json.loads(exports["json"])["kind"] == "echo"
    (script := tmp_path / "echo.py").write_bytes(exports["py"])
    assert runpy.run_path(script)["run"]("aaba") == ["x", "y", "b", "a"]
    with pytest.raises(statelab.InputError, match=r"An echo machine cannot be written as \.jff"):
        export_machine(MACHINE, "jff")
