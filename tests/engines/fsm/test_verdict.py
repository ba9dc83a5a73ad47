import itertools

import numpy as np
import pytest
from scipy import stats

from engines.errors import InputError
from engines.fsm.analysis.question import LONGEST, best_question, entropy
from engines.fsm.analysis.rivals import find_rivals
from engines.fsm.analysis.scoring import mismatches
from engines.fsm.analysis.verdict import judge
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.search import fitting_machine
from engines.fsm.discrete.tape import encode, to_table
from engines.fsm.examples.answers import parse_answer, with_answer
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.tasks import TASKS
from engines.fsm.learn import train
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.kinds import MEALY
from engines.fsm.model.machine import parse_names
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.trace_files import parse_traces
from engines.stream import last
from tests.support import drop_every, equivalent, login, machine_of, random_machine, with_mistakes


def verdict_on(traces, **settings):
    return judge(last(train(traces, FsmConfig(**settings))), traces)


RULES = {
    "task 9": (drop_every(4), TASKS[9].input, 2),
    "drop every fifth": (drop_every(5), "0110101110110111", 4),
    "spot 101": (machine_of(3, "01", lambda s, x: ("01"[s == 2 and x == "1"], int(x) or 2 * (s == 1))), "0011000", 4),
    "latch": (machine_of(2, "01", lambda s, x: (str(s | int(x)), s | int(x))), TASKS[3].input, 1),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RULES)
def test_questions_reach_the_rule_and_end_only_there(name):
    rule, first, enough = RULES[name]
    pairs, right = [Trace(tuple(first), rule.answer(tuple(first)))], []
    for _ in range(12):
        verdict = verdict_on(Traces(tuple(pairs)))
        right.append(equivalent(verdict.machine, rule))
        if verdict.question is None:
            break
        assert len(verdict.question.input) <= LONGEST
        pairs.append(Trace(verdict.question.input, rule.answer(verdict.question.input)))
    assert verdict.question is None
    assert all(right[enough:]) and right[-1]
    assert f"Nothing is left to ask: no other machine with up to {len(rule.states) + 2} states fits" in verdict.line


def has_rival(traces, machine, size):
    """Tries every table, with every output that the traces leave open set to one that is new."""
    for targets in itertools.product(range(size), repeat=2 * size):
        emitted, fits = {}, True
        for pair in traces.pairs:
            state = 0
            for x, y in zip(*pair, strict=True):
                fits &= emitted.setdefault((state, x), y) == y
                state = targets[2 * state + int(x)]
        steps = {(s, x): (emitted.get((s, x), "new"), targets[2 * s + int(x)]) for s in range(size) for x in "01"}
        if fits and not equivalent(machine_of(size, "01", lambda *cell: steps[cell]), machine):  # noqa: B023
            return True
    return False


@pytest.mark.parametrize(("seed", "length"), list(itertools.product(range(3), (5, 9, 14))))
def test_the_search_for_a_rival_agrees_with_trying_every_table(seed, length):
    traces = sample(drop_every(2), SampleConfig(traces=2, length=length, seed=seed))
    tape = encode(traces)
    table = to_table(drop_every(2), traces, tape)
    for size in (2, 3):
        searched = fitting_machine(tape, size, unlike=table)
        assert searched.ruled_out != has_rival(traces, table.machine(traces), size)


@pytest.mark.parametrize(("states", "walks"), [(3, 3), (3, 40), (25, 300)])
def test_every_rival_fits_and_differs_and_the_question_shows_it(states, walks):
    truth = random_machine(states, 3, 3, seed=2)
    traces = sample(truth, SampleConfig(traces=walks, length=10))
    tape = encode(traces)
    table = to_table(truth, traces, tape)
    rivals = find_rivals(table, tape).tables
    for rival in rivals:
        assert len(rival.targets) <= len(table.targets) + 2
        assert not list(mismatches(rival.machine(traces), traces))
        assert shortest_difference(table.machine(traces), rival.machine(traces)) or -1 in table.targets
    asked = tuple(traces.inputs[symbol] for symbol in best_question(table, rivals, tape, 1))
    answer, *others = (each.machine(traces).answer(asked) for each in (table, *rivals))
    assert None in answer or set(others) != {answer}


@pytest.mark.slow
def test_what_the_search_could_not_finish_is_said(monkeypatch):
    monkeypatch.setattr("engines.fsm.analysis.rivals.BUDGET", 20_000)
    verdict = verdict_on(sample(drop_every(3), SampleConfig(traces=100, length=20)))
    assert verdict.question is None
    assert verdict.ruled_out < len(verdict.machine.states) + 2
    assert f"{verdict.ruled_out + 1} or more states is not ruled out" in verdict.line


def test_held_out_symbols_are_counted_apart():
    traces, planted = with_mistakes(sample(login(), SampleConfig(traces=100, length=12)), 30, seed=0)
    verdict = verdict_on(traces, validation=0.2)
    assert (verdict.training.symbols, verdict.held_out.symbols) == (960, 240)
    assert verdict.training.wrong + verdict.held_out.wrong == 30
    assert sorted(suspect.mismatch[:2] for suspect in verdict.suspects) == planted
    assert sum(suspect.held_out for suspect in verdict.suspects) == verdict.held_out.wrong > 0
    assert f"gets {960 - verdict.training.wrong} of 960 symbols right" in verdict.line
    assert f"Of 240 more, held out of training, it gets {240 - verdict.held_out.wrong} right" in verdict.line


def test_data_with_no_rule_is_not_passed_off_as_a_few_mistakes():
    words = list(itertools.product("ab", repeat=6))
    verdict = verdict_on(Traces(tuple(Trace(word, word[::-1]) for word in words)), restarts=8, steps=50)
    assert verdict.line.startswith("It did not work.") and "Too many are wrong for slips" in verdict.line
    assert not verdict.proved_smallest


def test_a_smaller_machine_that_fits_is_named():
    verdict = verdict_on(TASKS[9].traces, recipe="post", restarts=1, entropy_weight=0)
    assert len(verdict.machine.states) > 4
    assert (len(verdict.better.machine.states), verdict.better.errors) == (4, 0)
    assert not verdict.proved_smallest and verdict.headline.mark == "?"
    assert "One with 4 states and no wrong symbol exists" in verdict.line


def test_an_answer_with_a_new_output_has_to_be_meant():
    with pytest.raises(InputError, match="has 'O', but the outputs so far are '0', '1'"):
        parse_answer(tuple("011"), "O10", TASKS[0].traces, allow_new=False)
    assert parse_answer(tuple("011"), "210", TASKS[0].traces, allow_new=True).output == tuple("210")


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("# mine\n0101\n0100", ("11", "10")),
        ("go left\nok stop", (["left"], ["stop"])),
        ("0 1 1\n1 0 0", ("10", "01")),
        ("hi there\nHI THERE", (" hi ", " HI ")),
    ],
)
def test_an_answer_joins_the_typed_examples_and_leaves_them_as_they_are(text, pair):
    pair = Trace(*map(tuple, pair))
    longer = with_answer(text, pair, MEALY, None)
    assert longer.startswith(text)
    assert parse_traces(longer).pairs == (*parse_traces(text).pairs, pair)


@pytest.mark.parametrize("text", ["A=x, B=y z", "A=x B=y z", "a = x; b = y z;"])
def test_state_names_however_they_are_parted(text):
    assert parse_names(text) == {"A": "x", "B": "y z"}


def test_two_states_with_one_name_stay_two():
    assert drop_every(3).renamed({"0": "x", "1": "x"}).states == ("x (0)", "x (1)", "2")
    assert drop_every(3).renamed({"0": "2"}).states == ("2 (0)", "1", "2")


@pytest.mark.parametrize("different", [1, 3, 1000])
def test_the_entropy_of_all_questions_at_once_is_that_of_each(different):
    answers = np.random.default_rng(different).integers(different, size=(20, 12))
    each = [stats.entropy(np.unique(row, return_counts=True)[1], base=2) for row in answers]
    assert entropy(answers) == pytest.approx(each)
