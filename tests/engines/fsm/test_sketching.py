import json
from dataclasses import replace

import pytest

from engines.errors import InputError
from engines.fsm.analysis.verdict import judge
from engines.fsm.config import FsmConfig
from engines.fsm.examples.corrections import Correction, with_correction
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.targets import TARGETS
from engines.fsm.examples.tasks import TASKS
from engines.fsm.learn import train
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.kinds import MEALY, MOORE
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.sketch import Sketch, blank, parse_sketch
from engines.fsm.trace_files import parse_traces
from engines.stream import last, snapshots

EVERY_SECOND = TASKS[0].traces


def mealy(edges, locked=()):
    """Each edge is written as `even 1 0 odd`."""
    transitions = tuple(Transition(*edge.split()) for edge in edges)
    states = dict.fromkeys(state for edge in transitions for state in (edge.source, edge.target))
    return Sketch(Machine(tuple(states), transitions), frozenset(locked))


RIGHT = mealy(["even 0 0 even", "even 1 1 odd", "odd 0 0 odd", "odd 1 0 even"])


def run(traces, sketch, **settings):
    return list(snapshots(train(traces, FsmConfig(start=sketch.text, **settings))))


@pytest.mark.parametrize("recipe", ["auto", "post"])
def test_a_wrong_drawing_is_shown_first_and_then_put_right_under_its_own_names(recipe):
    wrong = mealy(["even 0 1 odd", "even 1 1 odd", "odd 1 1 odd"], [("even", "1")])
    first, *_, final = run(EVERY_SECOND, wrong, recipe=recipe)
    assert set(wrong.machine.transitions) <= set(first.machine.transitions)
    assert final.machine == RIGHT.machine
    assert judge(final, EVERY_SECOND).proved_smallest


@pytest.mark.parametrize("settings", [{"mistakes": "none", "states": 8}, {"recipe": "post", "learning_rate": 10}])
def test_locks_hold_in_every_frame_even_against_the_examples_or_out_of_their_reach(settings):
    sketch = mealy(["even 0 1 even", "far 1 0 away"], [("even", "0"), ("far", "1")])
    frames = run(EVERY_SECOND, sketch, **settings)
    for frame in frames:
        frame.check()
        assert set(sketch.machine.transitions) <= set(frame.machine.transitions)
    assert frames[-1].errors == judge(frames[-1], EVERY_SECOND).training.wrong > 0


def test_a_drawing_that_fits_is_left_alone_also_where_no_example_goes():
    assert run(parse_traces("0010\n0010"), RIGHT)[-1].machine == RIGHT.machine


def test_a_transition_that_no_example_takes_has_the_count_0():
    final = run(parse_traces("0010\n0010"), RIGHT)[-1]
    assert final.machine.counts == (2, 1, 1, 0)


def test_a_drawing_that_fits_keeps_its_twin_states():
    twins = mealy(["a 0 0 b", "b 0 0 a", "a 1 1 odd", "b 1 1 odd", "odd 0 0 odd", "odd 1 0 a"])
    assert set(run(EVERY_SECOND, twins)[-1].machine.transitions) == set(twins.machine.transitions)


def test_repair_splits_states_that_descent_does_not_find_around_a_lock():
    counter = parse_traces("1" * 60 + "\n" + ("0" * 10 + "1") * 5 + "0" * 5)
    sketch = mealy(["zero 1 0 one"], [("zero", "1")])
    final = run(counter, sketch, mistakes="none", steps=5)[-1]
    assert (final.errors, sketch.locks_broken_by(final.machine)) == (0, [])


def test_states_are_added_to_a_blank_page():
    final = run(TASKS[1].traces, blank(MEALY))[-1]
    assert (final.errors, final.machine.states) == (0, ("A", "B", "C"))


@pytest.mark.slow
@pytest.mark.parametrize("labels", [None, {"accept": "none", "reject": "some"}])
def test_outputs_in_states_are_filled_in_around_a_lock(labels):
    target = TARGETS["divisible-by-3"].machine
    if labels:
        target = replace(target, kind=MOORE, state_outputs=tuple(map(labels.get, target.state_outputs)))
    edge = target.table["B", "0"]
    drawn = replace(target, transitions=(edge,), state_outputs=target.state_outputs[::-1])
    final = run(sample(target, SampleConfig(traces=60, length=7)), Sketch(drawn, frozenset({("B", "0")})))[-1]
    assert shortest_difference(final.machine, target) is None
    assert edge in final.machine.transitions


def test_a_resumed_run_ends_alike():
    frames = run(TASKS[1].traces, RIGHT)
    resumed = last(train(TASKS[1].traces, frames[5].config, frames[5]))
    assert (resumed.machine, resumed.step) == (frames[-1].machine, frames[-1].step)


@pytest.mark.parametrize(
    ("sketch", "settings", "words"),
    [
        (blank(MOORE), {}, "is a Moore machine, but"),
        (mealy(["A x 0 A"]), {}, "which no example has"),
        (mealy(["A 0 x A"], [("A", "0")]), {}, "Unlock it"),
        (RIGHT, {"states": 1}, "Raise it"),
        (RIGHT, {"recipe": "merging"}, "another recipe"),
    ],
)
def test_a_start_that_cannot_be_trained_says_why(sketch, settings, words):
    with pytest.raises(InputError, match=words):
        run(EVERY_SECOND, sketch, **settings)


def test_any_names_survive_their_spelling():
    edge = Transition('<b>"', "a b", "→", "\\")
    sketch = Sketch(Machine((edge.source, edge.target, "alone"), (edge,)), frozenset({edge[:2]}), private=True)
    assert parse_sketch(sketch.text) == sketch


@pytest.mark.parametrize(
    "change",
    [
        {"kind": []},
        {"kind": "acceptor"},
        {"states": []},
        {"states": ["even", "odd", "odd"]},
        {"states": ["even", "odd", "\ud800"]},
        {"states": ["even", "odd", *map(str, range(63))]},
        {"edges": [["even", "0", "0", "nowhere"]]},
        {"edges": [["even", "0", "0", "odd"], ["even", "0", "1", "odd"]]},
        {"edges": [[1, 2]]},
        {"locked": [["even", "2"]]},
    ],
)
def test_a_damaged_drawing_is_refused(change):
    with pytest.raises(InputError):
        parse_sketch(json.dumps(RIGHT.content() | change))


@pytest.mark.parametrize(
    ("text", "correction", "corrected"),
    [
        ("# mine\n01\n00\n\n11\n\n10\n# end", (1, 1, "1"), "# mine\n01\n00\n\n11\n11\n# end"),
        ("go stop\nok ok\ngo go\nok no", (0, 1, "no"), "go stop\nok no\ngo go\nok no"),
        ("+ ε\n- 1\n+ 11", (0, 0, "reject"), "- ε\n- 1\n+ 11"),
        ("0 -> red\n1 -> blue\n11 -> red", (2, 0, "blue"), "0 -> red\n1 -> blue\n11 -> blue"),
    ],
)
def test_a_correction_rewrites_only_its_own_example(text, correction, corrected):
    assert with_correction(text, Correction(*correction)) == corrected
