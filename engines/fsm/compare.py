"""Comparing two machines by what they do, whatever their states are called."""

from collections.abc import Iterator
from typing import NamedTuple

from engines.fsm.machine import Machine
from engines.fsm.traces import ACCEPTOR, MEALY, REJECT, Symbols

State = str | None  # None once a machine has met an undefined transition


class _Meeting(NamedTuple):
    """Where one input takes two machines, and whether their last outputs agree."""

    input: Symbols
    first: State
    second: State
    agree: bool


def _output_in(machine: Machine, state: State) -> str | None:
    output = None if state is None else machine.output_of.get(state)
    return output or REJECT if machine.kind == ACCEPTOR else output


def step(machine: Machine, state: State, symbol: str) -> tuple[State, str | None]:
    """The next state, and the output on getting there: a Mealy machine's transition's, or else that state's."""
    edge = None if state is None else machine.table.get((state, symbol))
    target = edge.target if edge else None
    return target, edge.output if edge and machine.kind == MEALY else _output_in(machine, target)


def _meetings(first: Machine, second: Machine, starts: tuple[State, State]) -> Iterator[_Meeting]:
    """Breadth first through the pairs of states that the same input reaches, so shorter inputs come first."""
    alphabet = sorted({*first.inputs, *second.inputs})
    has_no_first_output = MEALY in (first.kind, second.kind)
    agree = has_no_first_output or _output_in(first, starts[0]) == _output_in(second, starts[1])
    queue, seen = [_Meeting((), *starts, agree)], {starts}
    yield queue[0]
    for before in queue:
        for symbol in alphabet:
            one, said = step(first, before.first, symbol)
            other, also_said = step(second, before.second, symbol)
            is_new = (one, other) not in seen
            if is_new or said != also_said:
                yield (meeting := _Meeting((*before.input, symbol), one, other, said == also_said))
            if is_new:
                seen.add((one, other))
                queue.append(meeting)


def shortest_difference(first: Machine, second: Machine) -> Symbols | None:
    """A shortest input that the machines answer differently, or None if they are equivalent.

    It may be the empty input, so test the result with `is None`. An acceptor's undefined transition rejects, and
    any other machine's differs from every output. Beside a Mealy machine, a Moore machine's output is read after
    each symbol.
    """
    meetings = _meetings(first, second, (first.start, second.start))
    return next((meeting.input for meeting in meetings if not meeting.agree), None)


def separating_input(machine: Machine, one: str, other: str) -> Symbols | None:
    """A shortest input that two states of a machine answer differently, or None if there is none."""
    return next((meeting.input for meeting in _meetings(machine, machine, (one, other)) if not meeting.agree), None)


def corresponding_states(first: Machine, second: Machine) -> tuple[dict[str, int], dict[str, int]]:
    """For each machine, a number per state, which is the same for states that correspond.

    States correspond if the same input reaches both with the same output, and shorter inputs decide. Between
    equivalent machines, several states may correspond to one. A state with no counterpart has no number.
    """
    meetings = list(_meetings(first, second, (first.start, second.start)))
    are_equivalent = all(meeting.agree for meeting in meetings)
    left: dict[str, int] = {}
    right: dict[str, int] = {}
    for _, one, other, agree in meetings:
        if one is None or other is None or not agree:
            continue
        if one not in left and other not in right:
            left[one] = right[other] = first.states.index(one)
        elif are_equivalent:
            left.setdefault(one, right.get(other, 0))
            right.setdefault(other, left[one])
    return left, right
