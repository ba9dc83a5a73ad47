import itertools
import random
from dataclasses import replace

import pytest

from engines.fsm.analysis.scoring import accuracy, mismatches
from engines.fsm.analysis.verdict import judge
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.search import smallest_machine
from engines.fsm.discrete.tape import encode
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.tasks import TASKS
from engines.fsm.learn import train
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.trace_files import parse_traces
from engines.stream import Progress, last
from tests.support import drop_every, equivalent, login, machine_of, random_machine, with_mistakes

pytestmark = pytest.mark.slow


def learn(traces, **settings):
    return last(train(traces, FsmConfig(**settings)))


def fewest_states(trace):
    """Tries every transition table; outputs are free, so a table fits unless a transition needs two."""
    for size in itertools.count(1):
        for targets in itertools.product(range(size), repeat=2 * size):
            state, emitted = 0, {}
            for x, y in zip(*trace, strict=True):
                if emitted.setdefault((state, x), y) != y:
                    break
                state = targets[2 * state + int(x)]
            else:
                return size
    return None


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.title)
def test_a_smallest_consistent_machine_on_each_task(task):
    machine = learn(task.traces).machine
    assert accuracy(machine, task.traces) == 1
    assert len(machine.states) == fewest_states(task.traces.pairs[0])


@pytest.mark.parametrize("seed", range(8))
def test_the_pruned_search_agrees_with_trying_every_table(seed):
    chance = random.Random(seed)
    trace = Trace(*(tuple(chance.choices("01", k=8)) for _ in range(2)))
    assert smallest_machine(encode(Traces((trace,))), 8).at_least == fewest_states(trace)


@pytest.mark.parametrize(
    "text", ["0000000000000\n0000000001000", "abababababab\nxyxyxyxyxyxx", "a\nb", "hi there\nHI THERE"]
)
def test_an_odd_symbol_in_a_short_example_is_not_noise(text):
    assert learn(parse_traces(text)).errors == 0


def test_in_short_examples_only_the_contradiction_is_written_off():
    traces = parse_traces("0001\n0011\n0001\n0011\n0001\n0010")
    assert [(row.trace, row.position) for row in mismatches(learn(traces).machine, traces)] == [(3, 4)]


@pytest.mark.parametrize(("walks", "length", "noise"), [(200, 15, 0), (200, 15, 0.05), (1, 1500, 0.02), (12, 20, 0)])
def test_walks_give_back_the_machine_and_its_wrong_symbols(walks, length, noise):
    truth = random_machine(5, 3, 4, seed=1)
    traces = sample(truth, SampleConfig(traces=walks, length=length, noise=noise))
    machine = learn(traces).machine
    assert len(machine.states) <= 5
    assert list(mismatches(machine, traces)) == list(mismatches(truth, traces))


@pytest.mark.parametrize("text", ["0101101110010111\n0001001010000101", "0110101101\n0010001001"])
def test_one_on_every_second_one(text):
    snapshot = learn(parse_traces(text))
    assert (len(snapshot.machine.states), snapshot.machine.answer(tuple("1111"))) == (2, tuple("0101"))
    assert snapshot.other_reading is None


@pytest.mark.parametrize(
    ("truth", "walks", "length", "wrong"), [(login(), 200, 10, 3), (login(), 20, 8, 3), (drop_every(4), 15, 10, 2)]
)
def test_a_few_mistakes_do_not_become_states(truth, walks, length, wrong):
    clean = sample(truth, SampleConfig(traces=walks, length=length))
    traces, planted = with_mistakes(clean, wrong, seed=0)
    snapshot = learn(traces)
    assert len(snapshot.machine.states) == len(truth.states)
    assert [(row.trace, row.position) for row in mismatches(snapshot.machine, traces)] == planted
    assert learn(clean).errors == 0


def test_the_trade_off_runs_from_one_state_to_an_exact_fit_and_its_counts_are_true():
    traces, _ = with_mistakes(sample(login(), SampleConfig(traces=100, length=10)), 2, seed=0)
    snapshot = learn(traces)
    assert equivalent(snapshot.machine, login())
    points = [(len(each.machine.states), each.errors) for each in snapshot.candidates]
    assert (points[0][0], points[2], points[-1][1]) == (1, (3, 2), 0)
    assert all(a[0] < b[0] and a[1] > b[1] for a, b in itertools.pairwise(points))
    for machine, errors in snapshot.candidates:
        assert len(list(mismatches(machine, traces))) == errors
        taken = [edge for pair in traces.pairs for edge in machine.walk(pair.input)]
        assert machine.counts == tuple(map(taken.count, machine.transitions))
    assert learn(traces, mistakes="none").errors == 0


def test_where_the_data_cannot_tell_both_machines_are_offered_and_the_user_can_say():
    traces = parse_traces("0000000000000\n0000000001000")
    snapshot = learn(traces)
    assert (snapshot.errors, len(snapshot.other_reading.machine.states), snapshot.other_reading.errors) == (0, 1, 1)
    assert learn(traces, mistakes="some").machine == snapshot.other_reading.machine


def test_data_with_no_rule_is_fitted_exactly_if_it_is_said_to_have_no_mistakes():
    chance = random.Random(0)
    traces = Traces((Trace(*(tuple(chance.choices("01", k=220)) for _ in range(2))),))
    assert learn(traces, mistakes="none").errors == 0


def test_a_rare_output_that_comes_again_is_meant():
    counter = learn(parse_traces("1" * 60 + "\n" + ("0" * 10 + "1") * 5 + "0" * 5))
    assert (len(counter.machine.states), counter.errors) == (11, 0)
    spot_abc = machine_of(
        3, "abc", lambda s, x: (".!"[(s, x) == (2, "c")], 1 if x == "a" else 2 * ((s, x) == (1, "b")))
    )
    traces = sample(spot_abc, SampleConfig(traces=8, length=12, seed=1))
    assert 2 <= sum(pair.output.count("!") for pair in traces.pairs) <= 3
    assert learn(traces).errors == 0


def test_stray_outputs_among_scattered_mistakes_get_no_states():
    traces, _ = with_mistakes(sample(login(), SampleConfig(traces=100, length=10)), 8, seed=0)
    strays = [Trace(given, (*expected[:-1], "timeout")) for given, expected in traces.pairs[:3]]
    assert equivalent(learn(Traces((*strays, *traces.pairs[3:]))).machine, login())


def test_the_ceiling_on_states_holds():
    snapshot = learn(sample(login(), SampleConfig(traces=30)), states=2)
    assert [len(each.machine.states) for each in snapshot.candidates] == [1, 2]
    assert snapshot.errors > 0


def test_only_a_machine_that_rests_on_guesses_is_pruned():
    def is_pruned(traces):
        return any(
            item.note == "Pruning rare states" for item in train(traces, FsmConfig()) if isinstance(item, Progress)
        )

    truth = random_machine(6, 8, 4, seed=0)
    assert is_pruned(sample(truth, SampleConfig(traces=15, length=10)))
    assert not is_pruned(sample(truth, SampleConfig(traces=200, length=10)))
    assert not is_pruned(TASKS[1].traces)


def test_a_rare_path_through_a_clean_log_is_kept():
    """Five failures in a row lock an account. Such a log is no random walk, so its thin states are no guesses."""

    def step(failures, event):
        if event == "F":
            return ("L" if failures >= 4 else "again"), min(failures + 1, 5)
        if event == "I":
            return ("L", 5) if failures == 5 else ("welcome", 0)
        return "ok", failures

    truth, chance = machine_of(6, "0123456789FI", step), random.Random(0)
    usual = [("I", *chance.choices("0123456789", k=8)) for _ in range(100)]
    failing = [(*"F" * times, "I") for times in (1, 2, 3, 4, 5, 5, 6, 6)]
    snapshot = learn(Traces(tuple(Trace(given, truth.answer(given)) for given in usual + failing)))
    assert (len(snapshot.machine.states), snapshot.errors) == (6, 0)


def test_whoever_gets_no_exact_fit_for_clean_data_is_told_so():
    traces = sample(random_machine(6, 8, 4, seed=0), SampleConfig(traces=15, length=10))
    snapshot = learn(traces)
    smaller, exact = snapshot.candidates[-2:]
    close_call = replace(snapshot, close_call=(smaller, exact))
    assert "If your data is right, this machine leaves out a rule" in judge(close_call.showing(smaller), traces).line
    assert "leaves out" not in judge(close_call.showing(exact), traces).line
