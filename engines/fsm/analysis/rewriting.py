"""The parts of the verdict that are a transducer's own: its rivals, and what to ask."""

import random
from itertools import product

from engines.fsm.model.compare import ways_in
from engines.fsm.model.kinds import Answer, Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import FsmSnapshot

_MOST_RIVALS = 8
_SPLICES, _LONGEST_HALF = 200, 12
_SELDOM = 0.05


def _spliced_inputs(traces: Traces) -> list[Symbols]:
    """New inputs that look like the examples: each is the beginning of one and the end of another."""
    chance = random.Random(0)

    def halves() -> tuple[Symbols, Symbols]:
        given = chance.choice(traces.pairs).input
        cut = chance.randint(0, len(given))
        return given[:cut][:_LONGEST_HALF], given[cut:][-_LONGEST_HALF:]

    return [given for given in (halves()[0] + halves()[1] for _ in range(_SPLICES)) if given]


def rivals_of(snapshot: FsmSnapshot, traces: Traces) -> list[tuple[Symbols, Machine]]:
    """The machines that were found to be as good, each with a short input on which it differs, the shortest first.

    One that differs only on inputs unlike the examples, such as words that end in yy, is no rival.
    """
    machine, inputs = snapshot.machine, _spliced_inputs(traces)
    alike = [found.machine for found in snapshot.tally.smallest if len(found.machine.states) == len(machine.states)]
    rivals = []
    for other in alike[:_MOST_RIVALS]:
        differing = [given for given in inputs if other.answer(given) != machine.answer(given)]
        if len(differing) > _SELDOM * len(inputs):
            rivals.append((min(differing, key=len), other))
    return sorted(rivals, key=lambda rival: len(rival[0]))


def untried_input(machine: Machine, traces: Traces) -> Symbols | None:
    """A short input that does what no example does: it takes a transition, or else two in a row."""
    walks = [machine.walk(pair.input) for pair in traces.pairs]
    ways = ways_in(machine)
    for length in (1, 2):
        tried = {tuple(walk[at : at + length]) for walk in walks for at in range(len(walk))}
        for way, last in product(ways.values(), product(machine.inputs, repeat=length)):
            if tuple(machine.walk(given := (*way, *last))[len(way) :]) not in tried:
                return given
    return None


def answers_to(asked: Symbols, machine: Machine, rivals: list[Machine]) -> list[Answer]:
    """The machine's own answer, and then the different ones. Without rivals, there is one that leaves it open."""
    return list(dict.fromkeys([machine.answer(asked), *([other.answer(asked) for other in rivals] or [(None,)])]))
