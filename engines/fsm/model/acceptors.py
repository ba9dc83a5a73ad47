"""Making an acceptor deterministic, complete or minimal."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from engines import limits
from engines.errors import InputError
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, REJECT
from engines.fsm.model.machine import Machine, Transition, state_name
from engines.fsm.model.minimise import minimise

EPSILON = ""  # the symbol of a move that reads nothing

_MOST_SUBSETS = 8 * limits.MACHINE_STATES  # minimising may shrink them to within the limit
_MOST_STEPS = 3_000_000  # about a second
_PER_TRANSITION = 500  # bytes, while minimising


class Nondeterministic(NamedTuple):
    """An acceptor that may start in several states, and go to several on one symbol or on none."""

    starts: Collection[Hashable]
    moves: Mapping[Any, Mapping[str, Collection[Hashable]]]  # state → symbol → states
    accepting: Collection[Hashable]


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name} is too large to make deterministic: the limit is {limits.MACHINE_STATES} states. Simplify it."
    )


def determinised(acceptor: Nondeterministic, alphabet: Sequence[str], name: str) -> Machine:
    """The minimal complete acceptor of the same strings, by the subset construction.

    automata-lib has that too, but cannot be stopped when the subsets explode. `name` starts the message if they do.
    """
    steps = 0
    # States that only pass on to others say nothing of their own, and would make equal subsets look different.
    telling = {*acceptor.accepting, *(state for state, row in acceptor.moves.items() if set(row) - {EPSILON})}

    def after(states: Iterable[Hashable], symbol: str) -> list[Hashable]:
        return [target for state in states for target in acceptor.moves.get(state, {}).get(symbol, ())]

    def closure(states: Iterable[Hashable]) -> frozenset[Hashable]:
        nonlocal steps
        reached, new = set[Hashable](), set(states)
        while new:
            reached |= new
            steps += len(targets := after(new, EPSILON)) + len(new)
            new = set(targets) - reached
        return frozenset(reached & telling)

    subsets = [closure(acceptor.starts)]
    names, edges = {subsets[0]: state_name(0)}, []
    for subset in subsets:
        for symbol in alphabet:
            target = closure(after(subset, symbol))
            if target not in names:
                names[target] = state_name(len(names))
                subsets.append(target)
            edges.append(Transition(names[subset], symbol, None, names[target]))
            steps += len(subset) + 20
            if len(subsets) > _MOST_SUBSETS or steps > _MOST_STEPS:
                raise _too_large(name)
    limits.claim(_PER_TRANSITION * len(edges))
    outputs = (REJECT if subset.isdisjoint(acceptor.accepting) else ACCEPT for subset in subsets)
    machine = minimal(Machine(tuple(names.values()), tuple(edges), kind=ACCEPTOR, state_outputs=tuple(outputs)))
    if len(machine.states) > limits.MACHINE_STATES:
        raise _too_large(name)
    return machine


def completed(acceptor: Machine) -> Machine:
    """The same acceptor with no transition undefined: those lead to a new state that rejects everything."""
    cells = [(state, symbol) for state in acceptor.states for symbol in acceptor.inputs]
    missing = [cell for cell in cells if cell not in acceptor.table]
    if not missing:
        return acceptor
    dead = "dead"
    while dead in acceptor.states:
        dead += "'"
    missing += [(dead, symbol) for symbol in acceptor.inputs]
    return replace(
        acceptor,
        states=(*acceptor.states, dead),
        transitions=(*acceptor.transitions, *(Transition(state, symbol, None, dead) for state, symbol in missing)),
        counts=(),
        state_outputs=(*acceptor.state_outputs, REJECT),
    )


def minimal(acceptor: Machine) -> Machine:
    """The smallest complete acceptor of the same strings, with its states named in order of first visit."""
    smallest = minimise(completed(acceptor)).machine
    order, edges = [smallest.start], []
    names = {smallest.start: state_name(0)}
    for state in order:
        for symbol in smallest.inputs:
            target = smallest.table[state, symbol].target
            if target not in names:
                names[target] = state_name(len(names))
                order.append(target)
            edges.append(Transition(names[state], symbol, None, names[target]))
    outputs = tuple(smallest.answer_of[state] for state in order)
    return Machine(tuple(names.values()), tuple(edges), kind=ACCEPTOR, state_outputs=outputs)
