"""The input most worth labelling next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import log2
from typing import NamedTuple

from engines.fsm.machine import Machine, Transition
from engines.fsm.traces import Symbols, Traces

_LONGEST = 12
_EXPLORED, _LONGEST_RUN = 10, 6
_BEAM = 48
_BITS_PER_SYMBOL = 0.03  # what one more symbol must gain to be worth typing

Answer = tuple[str | None, ...]


class Question(NamedTuple):
    input: Symbols
    answers: list[tuple[Answer, int]]  # each different answer, and how many machines give it
    undefined: bool  # asked because a transition is undefined, not because machines disagree


class _Probe(NamedTuple):
    input: Symbols
    states: tuple[str | None, ...]
    answers: tuple[Answer, ...]


def _information(answers: Sequence[Answer]) -> float:
    """Bits that the true answer gives, if it is one of these: the mean surprise at the survivors."""
    counts = Counter(answers)
    partial = [answer for answer in counts if None in answer]

    def survivors(answer: Answer) -> int:
        if None in answer:
            known = answer.index(None)
            return sum(count for other, count in counts.items() if _agree(answer[:known], other))
        return counts[answer] + sum(counts[other] for other in partial if _agree(answer, other))

    return -sum(count * log2(survivors(answer) / len(answers)) for answer, count in counts.items()) / len(answers)


def _agree(one: Answer, other: Answer) -> bool:
    return all(a == b or None in (a, b) for a, b in zip(one, other, strict=False))


def _separating(machines: Sequence[Machine], inputs: Symbols, prefix: Symbols = ()) -> Symbols | None:
    """Beam search for a short input, starting with `prefix`, on which the machines' answers differ most."""

    def extended(probe: _Probe, symbol: str) -> _Probe:
        edges = [
            machine.table.get((state or "", symbol)) for machine, state in zip(machines, probe.states, strict=True)
        ]
        return _Probe(
            (*probe.input, symbol),
            tuple(edge and edge.target for edge in edges),
            tuple((*answer, edge and edge.output) for answer, edge in zip(probe.answers, edges, strict=True)),
        )

    start = _Probe((), tuple(machine.start for machine in machines), ((),) * len(machines))
    for symbol in prefix:
        start = extended(start, symbol)
    beam, seen, best, best_score = [start], set(), None, 0.0
    for length in range(1, _LONGEST + 2 * len(machines[0].states)):
        scored = []
        for probe in (extended(probe, symbol) for probe in beam for symbol in inputs):
            bits = _information(probe.answers)
            if (probe.states, round(bits, 6)) not in seen:
                seen.add((probe.states, round(bits, 6)))
                scored.append((bits, probe))
        scored.sort(key=lambda item: -item[0])
        if not scored or (best and length > _LONGEST):
            break
        bits, leader = scored[0]
        if bits > 1e-9 and (best is None or bits - _BITS_PER_SYMBOL * length > best_score):
            best, best_score = leader.input, bits - _BITS_PER_SYMBOL * length
        # Until something separates them, no probe may be dropped: the difference can lie deep.
        beam = [probe for _, probe in scored[: max(_BEAM * (1 if best else 16) * 2 // len(inputs), 4)]]
    return best


def _first_gap(machine: Machine, inputs: Symbols) -> tuple[Symbols, str] | None:
    """A shortest input whose last symbol is undefined, and the state in which that happens."""
    queue: list[tuple[Symbols, str]] = [((), machine.start)]
    reached = {machine.start}
    for path, state in queue:
        for symbol in inputs:
            edge = machine.table.get((state, symbol))
            if edge is None:
                return (*path, symbol), state
            if edge.target not in reached:
                reached.add(edge.target)
                queue.append(((*path, symbol), edge.target))
    return None


def _exploring(asked: Symbols, traces: Traces) -> Symbols:
    """Lengthen a very short question with runs of symbols that no example holds.

    Those can show that every machine in hand is too small, which telling them apart cannot.
    """
    runs = range(1, _LONGEST_RUN + 1)
    seen = {given[at : at + n] for given, _ in traces.pairs[:500] for n in runs for at in range(len(given[:500]))}

    def familiarity(word: Symbols) -> int:
        return sum(word[-n:] in seen for n in runs)

    while len(asked) < _EXPLORED:
        seen |= {asked[at : at + n] for n in runs for at in range(len(asked))}
        longer = min(((*asked, symbol) for symbol in traces.inputs), key=familiarity)
        if familiarity(longer) == len(runs):
            break
        asked = longer
    return asked


def next_question(machines: Sequence[Machine], traces: Traces) -> Question | None:
    """None when the machines are complete and agree on every input."""
    inputs = traces.inputs
    asked = _separating(machines, inputs) if len(machines) > 1 else None
    undefined = asked is None
    for machine in machines if undefined else ():
        if gap := _first_gap(machine, inputs):
            path, state = gap
            # Go on past the gap, far enough to tell which state it leads to.
            guesses = [
                replace(machine, transitions=(*machine.transitions, Transition(state, path[-1], "?", target)))
                for target in machine.states[:32]
            ]
            asked = _separating(guesses, inputs, path) or path
            break
    if asked is None:
        return None
    asked = _exploring(asked, traces)
    return Question(asked, Counter(machine.answer(asked) for machine in machines).most_common(), undefined)
