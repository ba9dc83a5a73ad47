import itertools
import random

import pytest

from engines.errors import InputError
from engines.fsm.analysis.scoring import mismatches
from engines.fsm.analysis.verdict import judge
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.search import smallest_machine
from engines.fsm.discrete.state_merging import merge_states
from engines.fsm.discrete.tape import encode
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.targets import TARGETS
from engines.fsm.learn import train
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, MOORE, REJECT
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.trace_files import parse_traces
from engines.stream import Returning, last
from tests.support import drop_every, equivalent

pytestmark = pytest.mark.slow


def learn(traces, **settings):
    return last(train(traces, FsmConfig(**settings)))


def strings(name, noise=0.0):
    return sample(TARGETS[name].machine, SampleConfig(traces=400, length=12, noise=noise))


@pytest.mark.parametrize(("name", "noise"), [("tomita-3", 0), ("tomita-5", 0), ("tomita-6", 0.05)])
def test_an_acceptor_comes_out_minimal_and_its_suspects_are_the_flipped_labels(name, noise):
    truth, traces = TARGETS[name].machine, strings(name, noise)
    snapshot = learn(traces)
    verdict = judge(snapshot, traces, truth)
    assert len(snapshot.machine.states) == len(truth.states)
    assert [suspect.mismatch for suspect in verdict.suspects] == list(mismatches(truth, traces))
    assert verdict.line.startswith("It worked: this is exactly the true rule.")
    right = f"{400 - snapshot.errors} of" if snapshot.errors else "all"
    assert f"gets {right} 400 strings right" in verdict.line


def test_plain_descent_learns_an_acceptor_and_its_chance_of_accepting():
    traces = parse_traces("+ ε\n+ 0\n- 1\n+ 11\n- 10\n- 01\n+ 101\n- 111\n+ 0110")
    snapshot = learn(traces, recipe="post", restarts=50)
    assert (len(snapshot.machine.states), snapshot.errors) == (2, 0)
    _, chances = snapshot.soft.run([1, 0, 1])
    assert chances[:, snapshot.outputs.index(ACCEPT)].round().tolist() == [1, 0, 0, 1]


def test_one_class_for_each_whole_string_gives_a_moore_machine():
    words = [word for length in range(5) for word in itertools.product("ab", repeat=length)]
    traces = Traces(tuple(Trace(word, (f"rest {word.count('a') % 3}",)) for word in words), kind=MOORE)
    machine = learn(traces).machine
    assert (machine.kind, len(machine.states), machine.answer("abaaaab")) == (MOORE, 3, ("rest 2",))


def test_unknown_outputs_are_neither_learned_nor_counted():
    chance, whole = random.Random(0), sample(drop_every(3), SampleConfig(traces=40, length=10))
    pairs = (Trace(x, tuple(each if chance.random() < 0.3 else None for each in y)) for x, y in whole.pairs)
    traces = Traces(tuple(pairs))
    verdict = judge(learn(traces), traces)
    assert equivalent(verdict.machine, drop_every(3))
    assert verdict.training == (0, traces.answered) and traces.answered < 200


@pytest.mark.parametrize("text", ["+ ε", "+ a\n+ aa", "- a", "+ ab\n- ab\n+ ab"])
def test_the_smallest_lists_still_give_a_verdict(text):
    traces = parse_traces(text)
    verdict = judge(learn(traces, restarts=8, steps=20), traces)
    assert (len(verdict.machine.states), verdict.training.wrong) == (1, text.count("- ab"))


def fewest_states(traces):
    for size in itertools.count(1):
        for targets in itertools.product(range(size), repeat=2 * size):
            labels = {}
            for string, label in traces.pairs:
                state = 0
                for symbol in string:
                    state = targets[2 * state + int(symbol)]
                if labels.setdefault(state, label) != label:
                    break
            else:
                return size
    return None


@pytest.mark.parametrize("seed", range(6))
def test_search_and_state_merging_fit_and_search_is_as_small_as_trying_every_table(seed):
    chance = random.Random(seed)
    words = chance.sample([word for length in range(5) for word in itertools.product("01", repeat=length)], 8)
    traces = Traces(tuple(Trace(word, (chance.choice([ACCEPT, REJECT]),)) for word in words), kind=ACCEPTOR)
    searched = smallest_machine(encode(traces), 8).table
    list(merging := Returning(merge_states(encode(traces), 50)))
    assert len(searched.targets) == fewest_states(traces)
    for table in (searched, merging.value):
        assert not list(mismatches(table.machine(traces), traces))


def test_state_merging_is_right_on_clean_labels_and_blown_up_by_noise():
    truth = TARGETS["tomita-4"].machine
    assert shortest_difference(learn(strings("tomita-4"), recipe="merging").machine, truth) is None
    noisy = learn(strings("tomita-4", 0.05), recipe="merging")
    assert (noisy.errors, len(noisy.machine.states) > 20) == (0, True)
    with pytest.raises(InputError, match="needs more than 10 states"):
        learn(strings("tomita-4", 0.05), recipe="merging", states=10)


def test_yes_or_no_questions_reach_the_acceptor_and_never_repeat():
    truth, traces = TARGETS["divisible-by-3"].machine, parse_traces("+ 11\n- 10\n+ 0")
    for _ in range(10):
        asked = judge(snapshot := learn(traces, restarts=8, steps=20), traces).question.input
        assert asked not in dict(traces.pairs)
        traces += Traces((Trace(asked, truth.answer(asked)),), kind=ACCEPTOR)
    assert shortest_difference(snapshot.machine, truth) is None
