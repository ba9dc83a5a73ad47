import random
import re
from dataclasses import replace
from itertools import combinations, islice, pairwise, product

import pytest

from engines.errors import InputError
from engines.fsm.asking.conformance import Tests as ConformanceTests
from engines.fsm.asking.rounds import COUNTEREXAMPLES, QueryConfig, learn_by_asking
from engines.fsm.asking.teacher import NO_ANSWER, teacher_calling, teacher_of
from engines.fsm.asking.tree import AnswerTree
from engines.fsm.formats.from_regex import from_regex
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, MEALY, MOORE, REJECT
from engines.fsm.model.minimise import minimise
from engines.stream import last, snapshots
from tests.support import drop_every, machine_of, random_machine


def learned(teacher, /, **settings):
    return last(learn_by_asking(teacher, QueryConfig(**settings)))


def lock():
    """Silent until it has read 01101, so that nothing shows of the states on the way."""
    return machine_of(5, "01", lambda s, x: (str(int((s, x) == (4, "1"))), (s + 1) % 5 if x == "01101"[s] else 0))


def partial_counter():
    whole = drop_every(2)
    return replace(whole, transitions=tuple(edge for edge in whole.transitions if edge[:2] != ("1", "0")))


def any_machine(kind, seed):
    """Of up to twelve states. With an odd seed, some transitions are undefined."""
    chance = random.Random(seed)
    whole = random_machine(chance.randint(1, 12), chance.randint(1, 4), 2, seed)
    edges = [edge for edge in whole.transitions if edge.source == "0" or chance.random() > 0.2 * (seed % 2)]
    if not kind.outputs_on_states:
        return replace(whole, transitions=tuple(edges))
    outputs = chance.choices((ACCEPT, REJECT) if kind.accepts else "xyz", k=len(whole.states))
    edges = [edge._replace(output=None) for edge in edges]
    return replace(whole, transitions=tuple(edges), kind=kind, state_outputs=tuple(outputs))


def session():
    """Half of the inputs end it. Its last state shows only after eight steps that do not."""

    def step(state, symbol):
        if state == 9 or symbol in "wxyz":
            return "closed", 9
        return "full" if state == 8 else "ok", min(state + (symbol == "abcd"[state % 4]), 8)

    return machine_of(10, "abcdwxyz", step)


@pytest.mark.parametrize(
    "target", [lock(), partial_counter(), from_regex("(0|1)*011")], ids=["lock", "partial", "regex"]
)
def test_a_target_is_recovered_exactly_and_every_symbol_is_counted(target):
    heard = []
    teacher = teacher_of(target)
    teacher._target = lambda question: heard.append(question) or target.answer(question)
    found = learned(teacher, tests=200)
    assert shortest_difference(found.machine, target) is None
    assert (len(found.machine.states), found.passed) == (len(target.states), True)
    assert (found.questions, found.symbols) == (len(set(heard)), sum(map(len, heard)))


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize("settings", [{"tests": 1000}, {"teacher": COUNTEREXAMPLES}], ids=["tested", "told"])
@pytest.mark.parametrize("kind", [MEALY, MOORE, ACCEPTOR])
def test_random_machines_are_recovered_and_every_two_states_have_a_true_witness(kind, settings, noise):
    for seed in range(12):
        target = any_machine(kind, seed)
        found = learned(teacher_of(target), noise=noise, seed=seed, **settings)
        assert shortest_difference(found.machine, target) is None
        assert len(found.machine.states) <= len(minimise(target).machine.states) + kind.accepts  # and a dead one
        assert found.passed
        assert noise or not found.contradictions
        for pair in combinations(found.machine.states, 2):
            proof = found.why_apart(*pair)
            assert [target.answer(question)[-1] or NO_ANSWER for question in proof] == list(proof.values())
            assert len(set(proof.values())) == 2


@pytest.mark.parametrize("pattern", ["colou?r", "(cat|dog)s?", r"[a-c]+@[a-c]+\.com", "x{20}yz"])
def test_counterexamples_find_what_no_test_would_and_each_guess_keeps_the_states_before_it(pattern):
    target = from_regex(pattern)
    rounds = list(snapshots(learn_by_asking(teacher_of(target), QueryConfig(teacher=COUNTEREXAMPLES))))
    assert shortest_difference(rounds[-1].machine, target) is None
    assert "no counterexample" in rounds[-1].line
    for before, after in pairwise(rounds):
        assert after.proofs[: len(before.proofs)] == before.proofs != after.proofs
        assert before.exchanges[0].input == shortest_difference(before.machine, target)


@pytest.mark.slow
def test_tests_get_past_inputs_that_end_a_session():
    assert shortest_difference(learned(teacher_of(session())).machine, session()) is None


def test_the_same_guess_gets_the_same_tests_and_they_hold_every_short_path():
    guess = drop_every(3)
    reordered = replace(guess, states=("0", "2", "1"))
    tests = list(islice(ConformanceTests(guess, 0), 84))
    assert tests == list(islice(ConformanceTests(reordered, 0), 84))
    for way_in, path in product(("", "1", "11"), product("01", repeat=3)):
        assert any(test[: len(way_in) + 3] == (*way_in, *path) for test in tests)


def test_where_states_have_the_outputs_every_short_path_is_also_asked_with_no_ending():
    guess = from_regex("no|yy")
    count = 3 * len(guess.states) * (3 + 9 + 27)  # a walk, and each path with and without an ending
    tests = set(islice(ConformanceTests(guess, 0), count))
    assert tests >= {path for length in (1, 2, 3) for path in product("noy", repeat=length)}


@pytest.mark.parametrize(("word", "is_warned"), [("01", False), ("0110" * 9, True)])
def test_a_black_box_that_always_gave_the_same_answer_is_pointed_out(word, is_warned):
    found = learned(teacher_calling(lambda bits: bits == word, "01"), tests=100)
    assert found.passed
    assert ("Every answer was the same" in found.line) == is_warned


def test_noise_is_that_share_of_the_outputs_afresh_each_time():
    teacher, question = teacher_of(target := drop_every(2)), tuple("0110" * 1000)
    teacher.make_mistakes(0.1, seed=0)
    first, second = teacher.ask(question), teacher.ask(question)
    assert first != second
    assert sum(map(str.__ne__, first, target.answer(question))) == pytest.approx(400, abs=60)


@pytest.mark.parametrize("share", [0.002, 0.1])
def test_a_function_that_is_sometimes_wrong_needs_no_setting(share):
    chance = random.Random(0)
    found = learned(teacher_calling(lambda bits: (bits.count("1") % 3 == 0) != (chance.random() < share), "01"))
    assert shortest_difference(found.machine, from_regex("0*(10*10*10*)*")) is None
    assert "contradicted itself" in found.line


@pytest.mark.parametrize("kind", [MEALY, ACCEPTOR])
def test_one_wrong_answer_is_found_out_wherever_it_comes(kind):
    target = minimise(any_machine(kind, 6)).machine
    for unlucky in range(60):
        heard, teacher = [], teacher_of(target)

        def answer(question, heard=heard, unlucky=unlucky):
            heard.append(question)
            *before, final = target.answer(question)
            return (*before, next(x for x in target.outputs if x != final) if len(heard) == unlucky + 1 else final)

        teacher._target = answer
        assert shortest_difference(learned(teacher, tests=300).machine, target) is None


def test_a_teacher_that_is_never_wrong_is_asked_few_things_twice():
    target, heard = any_machine(ACCEPTOR, 6), []
    teacher = teacher_of(target)
    teacher._target = lambda question: heard.append(question) or target.answer(question)
    found = learned(teacher, teacher=COUNTEREXAMPLES)
    assert len(heard) - len(set(heard)) <= 2 * len(found.machine.states)


def test_a_teacher_with_no_answers_of_its_own_is_refused():
    chance = random.Random(0)
    with pytest.raises(InputError, match="more often than wrong"):
        learned(teacher_calling(lambda _: chance.random() < 0.5, "01"))


def test_a_function_gives_no_counterexamples():
    with pytest.raises(InputError, match="black box"):
        learned(teacher_calling(str.isdigit, "01"), teacher=COUNTEREXAMPLES)


@pytest.mark.parametrize("kind", [MEALY, MOORE])
def test_it_gives_up_at_the_most_states_and_shows_an_answer_that_needs_more(kind):
    found = learned(teacher_of(target := any_machine(kind, 6)), states=3)
    assert (len(found.machine.states), found.done, found.passed) == (3, True, False)
    assert target.answer(found.exchanges[0].input) == found.exchanges[0].answered != found.exchanges[0].guessed


def test_more_tests_allow_more_symbols(monkeypatch):
    def learned(**settings):
        return last(learn_by_asking(teacher_calling(lambda word: "abba" * 2 in word, "ab"), QueryConfig(**settings)))

    monkeypatch.setattr("engines.limits.TRACE_SYMBOLS", learned().curve[-1][0] // 2)
    assert "allow it more symbols" in learned().line
    assert len(learned(tests=10_002).machine.states) == 9


def test_looking_only_at_new_answers_asks_the_same_as_looking_at_all(monkeypatch):
    def questions():
        teacher = teacher_calling(lambda word: word.count("a") == word.count("b"), "ab")
        last(learn_by_asking(teacher, QueryConfig(states=15, noise=0.02)))
        return list(teacher.answers)

    quick, witness = questions(), AnswerTree.witness
    monkeypatch.setattr(AnswerTree, "witness", lambda tree, one, other, since=0: witness(tree, one, other, -1))
    assert questions() == quick


def test_labels_that_come_after_none_are_not_taken_for_truth():
    with pytest.raises(InputError, match="in place of None"):
        last(learn_by_asking(teacher_calling(lambda word: {"ab": "x", "ba": "y"}.get(word[-2:]), "ab"), QueryConfig()))


def test_it_gives_up_on_a_language_that_is_not_regular():
    found = learned(teacher_calling(lambda bits: bits.count("0") == bits.count("1"), "01"), rounds=2)
    assert (found.step, found.done, found.passed) == (2, True, False)
    assert "gives up" in found.line


@pytest.mark.parametrize(
    ("function", "inputs", "kind", "answer"),
    [
        (lambda bits: bits.endswith("1"), "01", "acceptor", ("accept",)),
        (re.compile("01").fullmatch, "01", "acceptor", ("accept",)),
        (lambda bits: bits.replace("0", "x"), "01", "mealy", ("x", "1")),
        (lambda bits: [bit + 1 for bit in bits], [0, 1], "mealy", ("1", "2")),
        (lambda bits: ("even", "odd")[sum(bits) % 2], [0, 1], "moore", ("odd",)),
    ],
)
def test_a_functions_answers_tell_its_kind(function, inputs, kind, answer):
    teacher = teacher_calling(function, inputs)
    assert (teacher.kind, teacher.ask(("0", "1"))) == (kind, answer)


def test_a_function_that_looks_ahead_is_no_mealy_machine():
    with pytest.raises(InputError, match="in two ways"):
        learned(teacher_calling(lambda bits: bits[::-1], "01"))
