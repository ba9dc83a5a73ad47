import random
from dataclasses import replace
from itertools import product

import pytest

from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, KINDS, REJECT
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.minimise import fewest_states, minimise

OF_SINGLE_OUTPUTS = [kind for kind in KINDS.values() if not kind.rewrites]
STRINGS = [string for length in range(7) for string in product("01", repeat=length)]  # enough to part six states


def random_machine(kind, chance):
    states, share_drawn = "ABCDEF"[: chance.randint(1, 6)], chance.choice([1, 1, 0.8])
    outputs = [ACCEPT, REJECT, REJECT] if kind.accepts else ["x", "x", "x", "x", "y", None]
    edges = tuple(
        Transition(state, symbol, None if kind.outputs_on_states else chance.choice(outputs), chance.choice(states))
        for state, symbol in product(states, "01")
        if chance.random() < share_drawn
    )
    on_states = tuple(chance.choices(outputs, k=len(states))) if kind.outputs_on_states else ()
    return Machine(tuple(states), edges, kind=kind, state_outputs=on_states)


def behaviour(machine, before=()):
    """All that it does after an input. Except in an acceptor, that includes where it is undefined."""
    answers = [
        machine.answer((*before, *string))[0 if machine.kind.outputs_on_states else len(before) :] for string in STRINGS
    ]
    lengths = [] if machine.kind.accepts else [len(machine.walk((*before, *s))) - len(before) for s in STRINGS]
    return (*answers, *lengths)


@pytest.mark.parametrize("kind", OF_SINGLE_OUTPUTS)
def test_it_has_one_state_for_each_different_behaviour(kind):
    chance, shrunk = random.Random(0), 0
    for _ in range(120):
        machine = random_machine(kind, chance)
        walks = {string: machine.walk(string) for string in STRINGS[:63]}
        ways = {walk[-1].target if walk else "A": string for string, walk in walks.items() if len(walk) == len(string)}
        different = {behaviour(machine, way) for way in ways.values()}
        live = {each for each in different if not kind.accepts or (ACCEPT,) in each}
        is_complete = all(cell in machine.table for cell in product(ways, "01"))

        found = minimise(machine, "01")
        assert behaviour(found.machine) == behaviour(machine)
        assert len(found.machine.states) == max(len(different if is_complete else live), 1)
        assert fewest_states(machine) == max(len(live), 1)
        assert sorted([*found.machine.states, *found.merged, *found.unreachable, *found.dead]) == list(machine.states)
        assert minimise(found.machine, "01").machine == found.machine
        shrunk += bool(found.merged)
    assert shrunk


@pytest.mark.parametrize("kind", OF_SINGLE_OUTPUTS)
def test_a_transition_between_kept_states_stays_as_it_is(kind):
    chance = random.Random(1)
    for _ in range(100):
        machine = random_machine(kind, chance)
        locked = [edge for edge in machine.transitions if chance.random() < 0.2]
        smaller = minimise(machine, keep={end for edge in locked for end in (edge.source, edge.target)}).machine
        assert set(locked) <= set(smaller.transitions)
        assert behaviour(smaller) == behaviour(machine)


def test_it_keeps_names_and_says_what_it_did():
    moves = ["start 1 one", "one 1 more", "more 1 more", "start 0 no", "lost 0 one"]
    edges = tuple(Transition(source, symbol, None, target) for source, symbol, target in map(str.split, moves))
    machine = Machine(("start", "one", "more", "no", "lost"), edges, kind=ACCEPTOR)
    found = minimise(replace(machine, state_outputs=(REJECT, ACCEPT, ACCEPT, REJECT, ACCEPT)))
    assert found.machine.states == ("start", "one")
    assert found.line == (
        "From 5 states to 2. Merged states that answer alike: more into one. Removed lost, which no input reaches. "
        "Removed no, from which nothing is accepted: a missing transition rejects."
    )


def test_convert_minimises_only_if_asked(cli, tmp_path):
    (source := tmp_path / "m.dot").write_text('digraph { __start0 -> a; a -> b [label="0/1"]; b -> a [label="0/1"] }')
    words = ("fsm", "convert", source, "--out", tmp_path / "m.json", "--json")
    assert (cli(*words)["states"], cli(*words, "--minimise")["states"]) == (2, 1)
