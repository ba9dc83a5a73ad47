import base64
import zlib
from dataclasses import replace

import pytest

from engines.errors import InputError
from engines.fsm.exercises.exercise import Exercise, from_code
from engines.fsm.exercises.questions import parse_questions, spell_questions, with_question
from engines.fsm.exercises.race import race
from engines.fsm.formats.from_regex import from_regex
from engines.fsm.model.kinds import ACCEPTOR
from engines.fsm.model.sketch import blank
from engines.stream import snapshots
from statelab.figures.fsm import exercises as figures
from statelab.teaching.exercises import shipped_exercises

SHIPPED = shipped_exercises()
PARITY, EDGES = SHIPPED["parity"], SHIPPED["edge-detector"]


def test_eight_ship_and_each_survives_its_link():
    assert [exercise.fewest_states for exercise in SHIPPED.values()] == [2, 2, 4, 3, 4, 3, 3, 4]
    for exercise in SHIPPED.values():
        assert from_code(exercise.code) == exercise
        assert exercise.counterexample(blank(exercise.target.kind).machine) is not None


def test_an_acceptor_needs_no_dead_state_and_no_twins():
    assert Exercise("Pairs", "", from_regex("(10)*"), ("0", "1"), (("1",),)).fewest_states == 2
    assert replace(PARITY, target=replace(PARITY.target, state_outputs=("accept", "accept"))).fewest_states == 1


def test_a_check_gives_a_shortest_counterexample_even_if_it_is_empty():
    told = figures.checked(PARITY, blank(ACCEPTOR).machine, 0)["html"]
    assert "the empty string: the target accepts it, and your machine rejects it" in told
    assert "Passed, with 2 states and 3 questions. No machine has" in figures.checked(PARITY, PARITY.target, 3)["html"]


def test_only_new_inputs_count_as_questions():
    asked = ()
    for question in ("11", "000", "000"):
        asked = with_question(PARITY, asked, tuple(question))
    assert parse_questions(spell_questions(asked), PARITY) == (("0", "0", "0"),)


@pytest.mark.parametrize("text", ["[", "3", '[["2"]]', "[[]]", "[[0]]"])
def test_damaged_questions_are_refused(text):
    with pytest.raises(InputError, match="cannot be read"):
        parse_questions(text, EDGES)


def packed(content):
    return base64.urlsafe_b64encode(zlib.compress(content)).decode()


@pytest.mark.parametrize("code", ["é", PARITY.code[:-9], packed(b"[]"), packed(b"{}"), packed(b" " * 10**6 + b"1")])
def test_a_damaged_or_swollen_link_is_refused(code):
    with pytest.raises(InputError, match="copy all of it"):
        from_code(code)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"inputs": ("0", "1", "2")}, "what state low does on '2'"),
        ({"examples": ()}, "example inputs"),
        ({"examples": (("x",),)}, "does not read 'x'"),
        ({"target": blank(ACCEPTOR).machine}, "accepts nothing"),
    ],
)
def test_an_unfinished_exercise_says_what_it_lacks(change, words):
    with pytest.raises(InputError, match=words):
        replace(EDGES, **change)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["remainder", "vending-machine"])
def test_the_learner_pays_a_question_for_each_wrong_guess_until_it_is_right(name):
    *wrong, final = snapshots(race(SHIPPED[name]))
    assert SHIPPED[name].counterexample(final.machine) is None
    assert (final.is_right, final.done, final.questions) == (True, True, len(wrong))
    assert not any(guess.is_right for guess in wrong)
