"""The picture of why two states of a guess are different."""

import pytest

import statelab
from statelab.figures.fsm import asking
from tests.support import machine_of


@pytest.fixture(scope="module")
def found():
    return statelab.query_machine("regex:a(bb)*", teacher="counterexamples")


def test_the_picture_and_python_give_the_same_two_answers(found):
    assert found.why_apart("A", "B") == {(): "reject", ("a",): "accept"}
    figure = asking.apart(found.rounds[-1], "A", "B")
    assert figure["title"] == "Why A is not B"
    assert "A is the start, and “a” leads to B" in figure["what_to_see"]
    assert "“reject” from A but “accept” from B" in figure["what_to_see"]


@pytest.mark.parametrize(("pair", "why"), [(("Z", ""), "no state Z"), (("B", "B"), "two different states")])
def test_a_pair_that_the_guess_lacks_is_named(found, pair, why):
    assert why in asking.apart(found.rounds[-1], *pair)["html"]
    with pytest.raises(statelab.InputError, match="two different states"):
        found.why_apart(*pair)


def test_symbols_stay_text():
    target = machine_of(2, ["<b>\x00\\"], lambda state, _: (f"<i>{state}&", 1 - state))
    svg = asking.apart(statelab.query_machine(target, tests=10).rounds[-1])["svg"]
    assert "&lt;i&gt;1&amp;" in svg
    assert "<b>" not in svg
