import re
from dataclasses import replace

import pytest

from engines.errors import InputError
from engines.fsm.asking.rounds import QueryConfig, learn_by_asking
from engines.fsm.asking.teacher import teacher_calling, teacher_of
from engines.fsm.formats.from_regex import from_regex
from engines.fsm.model.compare import shortest_difference
from engines.stream import last
from tests.support import drop_every, machine_of


def learned(teacher, **settings):
    return last(learn_by_asking(teacher, QueryConfig(**settings)))


def lock():
    """Silent until it has read 01101, so that nothing shows of the states on the way."""
    return machine_of(5, "01", lambda s, x: (str(int((s, x) == (4, "1"))), (s + 1) % 5 if x == "01101"[s] else 0))


def partial_counter():
    whole = drop_every(2)
    return replace(whole, transitions=tuple(edge for edge in whole.transitions if edge[:2] != ("1", "0")))


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_function_that_looks_ahead_is_no_mealy_machine():
    with pytest.raises(InputError, match="in two ways"):
        learned(teacher_calling(lambda bits: bits[::-1], "01"))
