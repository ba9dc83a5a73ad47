import itertools
import random

import pytest

from engines.fsm.config import FsmConfig
from engines.fsm.inquiry import inquire
from engines.fsm.learn import train
from engines.fsm.sample import SampleConfig, sample
from engines.fsm.scoring import accuracy, mismatches
from engines.fsm.search import prefix_tree, smallest_machines
from engines.fsm.tape import encode
from engines.fsm.tasks import TASKS
from engines.fsm.trace_files import parse_traces
from engines.fsm.traces import Trace, Traces
from engines.stream import last
from tests.support import drop_every, equivalent, machine_of, random_machine


def learn(traces):
    return last(train(traces, FsmConfig()))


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
    assert smallest_machines(prefix_tree(encode(Traces((trace,)))), 8).at_least == fewest_states(trace)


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


def test_data_with_no_rule_is_still_fitted_exactly():
    chance = random.Random(0)
    assert learn(Traces((Trace(*(tuple(chance.choices("01", k=220)) for _ in range(2))),))).errors == 0


RULES = {
    "task 9": (drop_every(4), TASKS[9].input),
    "every third": (drop_every(3), "01111"),
    "delay by two": (machine_of(4, "01", lambda s, x: (str(s >> 1), (s & 1) * 2 + int(x))), "0011101"),
    "latch": (machine_of(2, "01", lambda s, x: (str(s | int(x)), s | int(x))), TASKS[3].input),
    "after ab": (machine_of(2, "abc", lambda s, x: ("ny"[s and x == "b"], int(x == "a"))), "abcb"),
}


@pytest.mark.parametrize("name", RULES)
def test_five_answers_reach_the_rule(name):
    rule, first = RULES[name]
    pairs = [Trace(tuple(first), rule.answer(tuple(first)))]
    for _ in range(6):
        snapshot = learn(Traces(tuple(pairs)))
        question, verdict = inquire(snapshot, Traces(tuple(pairs)))
        if question is None:
            break
        pairs.append(Trace(question.input, rule.answer(question.input)))
    assert question is None
    assert equivalent(snapshot.machine, rule)
    assert "does not show that this is the rule" in verdict
