"""Machines from the textbooks, to draw examples from and to check a result against."""

from itertools import product
from typing import NamedTuple

from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, REJECT, TRANSDUCER
from engines.fsm.model.machine import Machine, Transition, state_name
from engines.fsm.model.templates import COPY, NOTHING


class Target(NamedTuple):
    """A machine, and its rule in words."""

    title: str
    machine: Machine


def _over_bits(successors: str, accepting: str) -> Machine:
    """An acceptor. Each word of `successors` is for one state, A first: where 0 leads, and where 1 does."""
    rows = {state_name(index): row for index, row in enumerate(successors.split())}
    edges = (Transition(state, bit, None, row[int(bit)]) for state, row in rows.items() for bit in "01")
    outputs = (ACCEPT if state in accepting else REJECT for state in rows)
    return Machine(tuple(rows), tuple(edges), kind=ACCEPTOR, state_outputs=tuple(outputs))


def _adder() -> Machine:
    """An input is a bit of each number, lowest first, and the state is the carry."""
    edges = []
    for carry, first, second in product((0, 1), repeat=3):
        next_carry, bit = divmod(carry + first + second, 2)
        edges.append(Transition(state_name(carry), f"{first}+{second}", str(bit), state_name(next_carry)))
    return Machine(("A", "B"), tuple(edges))


def _rewriter(*edges: Transition) -> Machine:
    """A transducer that writes nothing at the end."""
    states = tuple(sorted({edge.source for edge in edges}))
    return Machine(states, edges, kind=TRANSDUCER, state_outputs=(NOTHING,) * len(states))


def _collapser() -> Machine:
    """After the start, a state stands for the letter that came last."""
    after = dict(zip("ab", "BC", strict=True))
    cells = product("ABC", after)
    return _rewriter(*(Transition(state, x, NOTHING if state == after[x] else COPY, after[x]) for state, x in cells))


def _stuffer() -> Machine:
    """The state counts the 1s in a row."""
    ones = Transition("A", "1", COPY, "B"), Transition("B", "1", COPY, "C"), Transition("C", "1", f"{COPY} 0", "A")
    return _rewriter(*sorted((*ones, *(Transition(state, "0", COPY, "A") for state in "ABC"))))


# The first seven are the grammars of Tomita (1982).
TARGETS = {
    "tomita-1": Target("Tomita 1: only 1s", _over_bits("BA BB", accepting="A")),
    "tomita-2": Target("Tomita 2: 10 repeated", _over_bits("BC BB AB", accepting="A")),
    "tomita-3": Target("Tomita 3: no odd run of 0s after an odd run of 1s", _over_bits("AB CA DE CD EE", "ABD")),
    "tomita-4": Target("Tomita 4: no 000", _over_bits("BA CA DA DD", accepting="ABC")),
    "tomita-5": Target("Tomita 5: even numbers of 0s and of 1s", _over_bits("BC AD DA CB", accepting="A")),
    "tomita-6": Target("Tomita 6: 0s minus 1s is a multiple of 3", _over_bits("BC CA AB", accepting="A")),
    "tomita-7": Target("Tomita 7: 0*1*0*1*", _over_bits("AB CB CD ED EE", accepting="ABCD")),
    "divisible-by-3": Target("Binary numbers divisible by three", _over_bits("AB CA BC", accepting="A")),
    "adder": Target("Binary adder, lowest bits first", _adder()),
    "collapse-repeats": Target("Collapse repeats: aaabb → ab", _collapser()),
    "bit-stuffing": Target("Bit stuffing: 111 → 1110", _stuffer()),
}
