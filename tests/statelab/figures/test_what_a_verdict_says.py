"""A verdict says whether it worked, when one may stop, when the examples decide nothing, and where a suspect is."""

from dataclasses import replace

import pytest

import statelab
from engines.fsm.analysis.verdict import ENOUGH_FORESEEN, judge
from engines.fsm.config import FsmConfig
from engines.fsm.examples.answers import in_their_boxes, signed_lines
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.tasks import TASKS
from engines.fsm.learn import train
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.sketch import Sketch
from engines.fsm.trace_files import parse_traces
from engines.stream import last
from statelab.data.traces import TRACES
from statelab.figures.fsm import verdicts
from tests.panels import text
from tests.support import login, with_mistakes


def verdict_on(traces, **settings):
    return judge(last(train(traces, FsmConfig(**settings))), traces)


def test_the_page_and_the_command_say_first_that_it_worked(cli):
    verdict = verdict_on(TASKS[0].traces, recipe="post", restarts=1)
    assert verdict.line.startswith("It worked. A machine with 2 states gets all 17 symbols right, and no smaller one")
    assert cli("fsm", "learn", "task:0", "--recipe", "post", "--restarts", "1").splitlines()[0] == verdict.line
    assert " ".join(text(verdicts.banner(verdict, opened=False)).split()).startswith(f"✓ {verdict.line}")


def test_every_answer_gets_a_word_and_enough_right_guesses_end_the_asking():
    verdict = verdict_on(TASKS[0].traces, recipe="post", restarts=1)
    lines = [replace(verdict, foreseen=count).line for count in (None, *range(ENOUGH_FORESEEN + 1))]
    assert len(set(lines)) == len(lines)
    assert ["You can stop here" in line for line in lines] == [False] * (ENOUGH_FORESEEN + 1) + [True]


@pytest.mark.slow
def test_right_guesses_are_not_enough_while_a_machine_as_small_fits():
    verdict = replace(verdict_on(TASKS[9].traces), foreseen=ENOUGH_FORESEEN)
    assert verdict.headline.mark == "?"
    assert "You can stop" not in verdict.line


NOISY = {
    "symbols": lambda: with_mistakes(sample(login(), SampleConfig(traces=40, length=10)), 8, seed=0)[0],
    "strings": lambda: TRACES.parse(["builtin:tomita-4"], {"label_noise": 0.05}).load(),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", NOISY)
def test_on_noisy_data_the_small_machine_gets_the_tick_and_one_that_memorised_gets_a_warning(name):
    traces = NOISY[name]()
    final = last(train(traces, FsmConfig(restarts=16)))
    assert final.errors
    assert judge(final, traces).headline.mark == "✓"
    too_small = [each for each in final.candidates if each.errors > final.errors][-1]
    assert judge(final.showing(too_small), traces).headline.mark == "✗"
    assert verdict_on(traces, recipe="merging").headline.mark == "!"


@pytest.mark.slow
def test_told_that_there_are_no_mistakes_it_still_names_the_simpler_machine():
    noisy = verdict_on(NOISY["symbols"](), mistakes="none", restarts=8)
    assert (noisy.headline.mark, len(noisy.preferred.machine.states)) == ("!", 3)
    clean = verdict_on(sample(login(), SampleConfig(traces=40, length=10)), mistakes="none", restarts=8)
    assert clean.headline.mark == "✓"


@pytest.mark.slow
def test_what_a_machine_has_no_room_for_is_not_blamed_on_the_data():
    verdict = verdict_on(TASKS[1].traces, states=1)
    assert verdict.training.wrong
    assert verdict.headline.mark != "✓" and "look like mistakes" not in verdict.line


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
    assert "no smaller one" not in line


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
