"""Comparing two machines by what they do, whatever their states are called."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from engines.fsm.model.kinds import Answer, Symbols
from engines.fsm.model.machine import Machine, State
from engines.fsm.model.symbols import spelled, spelled_input
from engines.fsm.model.templates import OTHER


class Difference(NamedTuple):
    """A shortest input that two machines answer differently, with both answers. With no input, there is none."""

    input: Symbols | None
    answers: tuple[Answer, ...] = ()
    is_rewritten: bool = False  # so that the answers may differ anywhere, and not only in their last outputs

    @property
    def equivalent(self) -> bool:
        """Whether the machines answer every input alike."""
        return self.input is None

    @property
    def line(self) -> str:
        """The finding in words."""
        if self.input is None:
            return "Equivalent: they answer every input alike."
        if self.is_rewritten:
            first, second = map(spelled_input, self.answers)
            return f"They first differ on {in_words(self.input)}: one writes {first}, the other {second}."
        first, second = (spelled(answer[-1:]) for answer in self.answers)
        return f"They first differ on {in_words(self.input)}: one ends with {first}, the other with {second}."


def in_words(symbols: Symbols) -> str:
    """An input, for the middle of a sentence."""
    return spelled(symbols) or "the empty string"


class _Meeting(NamedTuple):
    """Where one input takes two machines, and whether their last outputs agree."""

    first: State
    second: State
    agree: bool
    before: "_Meeting | None" = None  # where the input took them without its last `symbol`
    symbol: str = ""

    @property
    def input(self) -> Symbols:
        """Read from the end, since a meeting keeps only its last symbol."""
        symbols, meeting = [], self
        while meeting.before:
            symbols.append(meeting.symbol)
            meeting = meeting.before
        return tuple(reversed(symbols))


def _may_match(first: Machine, one: str, second: Machine, other: str) -> bool:
    """Whether two states have the same output, as far as states have one."""
    both_have_one = first.kind.outputs_on_states and second.kind.outputs_on_states
    return not both_have_one or first.answer_of[one] == second.answer_of[other]


def _meetings(
    first: Machine,
    second: Machine,
    starts: tuple[str, str],
    inputs: Sequence[str] | None = None,
    step: Callable[[Machine, State, str], tuple[State, Hashable]] = Machine.step,
) -> Iterator[_Meeting]:
    """Breadth first through the pairs of states that the same input reaches, so shorter inputs come first.

    States that have met are joined in one set, and a pair from one set is skipped (Hopcroft and Karp, 1971).
    Whatever tells that pair apart also tells an earlier pair apart, so no shortest difference is lost.
    Each step joins two sets, so machines of m and n states meet about m + n times, and not m × n times.
    """
    alphabet = sorted({*first.inputs, *second.inputs}) if inputs is None else inputs
    set_of = {("first", state): {("first", state)} for state in (None, *first.states)}
    set_of |= {("second", state): {("second", state)} for state in (None, *second.states)}

    def join(one: State, other: State) -> None:
        smaller, larger = sorted((set_of["first", one], set_of["second", other]), key=len)
        larger |= smaller
        set_of.update(dict.fromkeys(smaller, larger))

    join(*starts)
    queue = [_Meeting(*starts, _may_match(first, starts[0], second, starts[1]))]
    yield queue[0]
    for before in queue:
        for symbol in alphabet:
            one, said = step(first, before.first, symbol)
            other, also_said = step(second, before.second, symbol)
            is_new = set_of["first", one] is not set_of["second", other]
            if is_new or said != also_said:
                yield (meeting := _Meeting(one, other, said == also_said, before, symbol))
            if is_new:
                join(one, other)
                queue.append(meeting)


def _first_disagreement(meetings: Iterable[_Meeting]) -> Symbols | None:
    return next((meeting.input for meeting in meetings if not meeting.agree), None)


def _rewriting_step(machine: Machine, state: State, symbol: str) -> tuple[State, Hashable]:
    """The next state, and how one more symbol changes the whole answer: what goes from its end, and what comes.

    One transducer may write sooner than another that answers alike. This change is the same in both.
    """
    edge, ending = machine.edge(state, symbol), machine.output_of.get
    if edge is None:
        return None, None
    before = machine.kind.answer((), (), ending(edge.source))
    after = machine.kind.answer((symbol,), (edge.output,), ending(edge.target))
    if None in after:
        return None, None
    kept = sum(takewhile(bool, map(eq, before, after)))
    return edge.target, (before[kept:], after[kept:])


def _rewritten_differently(first: Machine, second: Machine, alphabet: Sequence[str]) -> Symbols | None:
    if first.answer(()) != second.answer(()):
        return ()
    return _first_disagreement(_meetings(first, second, (first.start, second.start), alphabet, _rewriting_step))


def shortest_difference(first: Machine, second: Machine, inputs: Sequence[str] | None = None) -> Symbols | None:
    """A shortest input that the machines answer differently, or None if they are equivalent.

    It may be the empty input, so test the result with `is None`. An acceptor's undefined transition rejects, and
    any other machine's differs from every output. Beside a Mealy machine, a Moore machine's output is read after
    each symbol.

    A transducer is compared on `inputs`, if given. Otherwise the named symbols come first, and then both defaults.
    """
    if first.kind.rewrites or second.kind.rewrites:
        named = sorted({*first.inputs, *second.inputs}) if inputs is None else inputs
        found = _rewritten_differently(first, second, named)
        if found is None and inputs is None and first.defaults and second.defaults:
            return _rewritten_differently(first, second, [*named, OTHER])
        return found
    return _first_disagreement(_meetings(first, second, (first.start, second.start)))


def difference(first: Machine, second: Machine) -> Difference:
    """`shortest_difference`, with what each machine answers."""
    given = shortest_difference(first, second)
    answers = () if given is None else (first.answer(given), second.answer(given))
    return Difference(given, answers, first.kind.rewrites or second.kind.rewrites)


def separating_input(machine: Machine, one: str, other: str) -> Symbols | None:
    """A shortest input that two states of a machine answer differently, or None if there is none."""
    return _first_disagreement(_meetings(machine, machine, (one, other)))


def ways_in(machine: Machine) -> dict[str, Symbols]:
    """A shortest input to each state that can be reached."""
    ways: dict[str, Symbols] = {machine.start: ()}
    queue = [machine.start]
    for state in queue:
        for symbol in machine.inputs:
            if (edge := machine.edge(state, symbol)) and edge.target not in ways:
                ways[edge.target] = (*ways[state], symbol)
                queue.append(edge.target)
    return ways


def corresponding_states(first: Machine, second: Machine) -> tuple[dict[str, int], dict[str, int]]:
    """For each machine, a number per state, which is the same for states that correspond.

    States correspond if the same input is the shortest way to both, and they have the same output if states have
    one. Between equivalent machines any input will do, so several states may correspond to one. A state with no
    counterpart has no number.
    """
    pairs: Iterable[tuple[State, State]]
    if shortest_difference(first, second) is None:
        pairs = ((each.first, each.second) for each in _meetings(first, second, (first.start, second.start)))
    else:
        pairs = _reached_alike(first, second)
    left: dict[str, int] = {}
    right: dict[str, int] = {}
    for one, other in pairs:
        if one is not None and other is not None:
            left.setdefault(one, right.get(other, first.states.index(one)))
            right.setdefault(other, left[one])
    return left, right


def _reached_alike(first: Machine, second: Machine) -> Iterator[tuple[str, str]]:
    """The pairs of states that have the same shortest way in, and the same output if states have one."""
    reached_by = {way: state for state, way in ways_in(second).items()}
    for one, way in ways_in(first).items():
        other = reached_by.get(way)
        if other is not None and _may_match(first, one, second, other):
            yield one, other
