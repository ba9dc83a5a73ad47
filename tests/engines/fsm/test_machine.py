from itertools import product

import pytest

from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, MOORE, REJECT
from engines.fsm.model.machine import Machine, Transition

# B has no transition for 1, and one output is unknown.
EDGES = (Transition("A", "0", "x", "B"), Transition("A", "1", "y", "A"), Transition("B", "0", None, "A"))
PLAIN = tuple(edge._replace(output=None) for edge in EDGES)
MACHINES = {
    "mealy": Machine(("A", "B"), EDGES),
    "moore": Machine(("A", "B"), PLAIN, kind=MOORE, state_outputs=("x", None)),
    "acceptor": Machine(("A", "B"), PLAIN, kind=ACCEPTOR, state_outputs=(ACCEPT, None)),
}


@pytest.mark.parametrize(
    ("kind", "outputs"),
    [
        ("mealy", ["y", "x", None, None]),
        ("moore", ["x", None, None, None]),
        ("acceptor", [ACCEPT, REJECT, REJECT, REJECT]),
    ],
)
def test_steps_go_on_past_an_undefined_transition(kind, outputs):
    assert list(MACHINES[kind].steps("1010")) == list(zip(["A", "B", None, None], outputs, strict=True))


@pytest.mark.parametrize("kind", MACHINES)
def test_each_step_gives_what_the_answer_so_far_ends_with(kind):
    machine = MACHINES[kind]
    for given in product("01", repeat=4):
        assert [output for _, output in machine.steps(given)] == [machine.answer(given[:n])[-1] for n in (1, 2, 3, 4)]
