"""An acceptor as a regular expression, by eliminating its states one by one.

automata-lib can do this too, but writes its own syntax, and cannot be stopped when the expression explodes.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from engines.errors import InputError
from engines.fsm.model.acceptors import minimal
from engines.fsm.model.machine import Machine

_LONGEST = 100_000  # characters
_MOST_WRITTEN = 20 * _LONGEST  # on all edges together
_NOTHING = r"[^\s\S]"
_BEFORE, _AFTER = "<", ">"  # two more states: one before the start, and one after every accepting state

_CHOICE, _SEQUENCE, _ATOM = range(3)  # how tightly an expression binds


class _Regex(NamedTuple):
    text: str
    binds: int = _SEQUENCE

    def within(self, binds: int) -> str:
        """The text, in brackets if it binds less tightly than its surroundings."""
        return self.text if self.binds >= binds else f"({self.text})"


_EMPTY = _Regex("")


def to_regex(acceptor: Machine) -> str:
    """For `re.fullmatch`. If any symbol is longer than one character, a space follows every symbol."""
    machine = minimal(acceptor)
    gap = "" if all(len(symbol) == 1 for symbol in machine.inputs) else " "
    symbols: dict[tuple[str, str], list[str]] = {}
    for edge in machine.transitions:
        symbols.setdefault((edge.source, edge.target), []).append(edge.input + gap)
    edges = {ends: _one_of(listed) for ends, listed in symbols.items()}
    edges |= {(_BEFORE, machine.start): _EMPTY} | {(state, _AFTER): _EMPTY for state in machine.accepting}

    remaining = list(machine.states)
    live = {source for source, target in edges if source != target}
    # Every edge on a way to acceptance is written at least once.
    _check_length(sum(len(regex.text) for (_, target), regex in edges.items() if target in live))
    while remaining:
        state = _least_connected(remaining, edges)
        remaining.remove(state)
        _eliminate(state, edges)
    return (edges[_BEFORE, _AFTER].text or "()") if (_BEFORE, _AFTER) in edges else _NOTHING


def _least_connected(states: Sequence[str], edges: dict[tuple[str, str], _Regex]) -> str:
    """The state with the fewest paths through it, each of which becomes an edge. In a tie, the last."""
    entering = Counter(target for source, target in edges if source != target)
    leaving = Counter(source for source, target in edges if source != target)
    return min(reversed(states), key=lambda state: entering[state] * leaving[state])


def _eliminate(state: str, edges: dict[tuple[str, str], _Regex]) -> None:
    """Each path `in loop* out` through the state becomes an edge that goes round it."""
    loop = edges.pop((state, state), None)
    repeated = _Regex(loop.within(_ATOM) + "*") if loop else _EMPTY
    entering = {source: edges.pop((source, target)) for source, target in list(edges) if target == state}
    leaving = {target: edges.pop((source, target)) for source, target in list(edges) if source == state}
    written = sum(len(regex.text) for regex in edges.values())
    for source, way_in in entering.items():
        for target, way_out in leaving.items():
            path = _in_turn(way_in, repeated, way_out)
            direct = edges.get((source, target))
            edges[source, target] = _either(direct, path) if direct else path
            written += len(path.text)
            _check_length(len(edges[source, target].text), written)


def _check_length(of_one: int, of_all: int = 0) -> None:
    if of_one > _LONGEST or of_all > _MOST_WRITTEN:
        raise InputError(f"This acceptor's regex is over {_LONGEST:,} characters long. Export another format.")


def _one_of(symbols: Sequence[str]) -> _Regex:
    escaped = [re.sub(r"\\ ", " ", re.escape(symbol)).replace("\\\n", r"\n") for symbol in symbols]
    if any(len(symbol) > 1 for symbol in symbols):
        return _Regex("|".join(escaped), _CHOICE if len(symbols) > 1 else _SEQUENCE)
    return _Regex(escaped[0] if len(symbols) == 1 else f"[{''.join(escaped)}]", _ATOM)


def _in_turn(*parts: _Regex) -> _Regex:
    filled = [part for part in parts if part.text]
    return filled[0] if len(filled) == 1 else _Regex("".join(part.within(_SEQUENCE) for part in filled))


def _either(one: _Regex, other: _Regex) -> _Regex:
    if one.text and other.text:
        return _Regex(f"{one.text}|{other.text}", _CHOICE)
    return _Regex((one if one.text else other).within(_ATOM) + "?")
