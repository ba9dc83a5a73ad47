"""A discrete machine of any of the three kinds, which may leave transitions undefined."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, islice
from typing import Any, NamedTuple

from engines.errors import InputError
from engines.fsm.model.traces import ACCEPT, ACCEPTOR, MEALY, MOORE, REJECT, Answer


class Transition(NamedTuple):
    source: str
    input: str
    output: str | None  # None where states have the outputs, or where no example gives it
    target: str


def state_name(index: int) -> str:
    """A, B, ... Z, AA, AB, ... as spreadsheets name columns."""
    rest, letter = divmod(index, 26)
    return (state_name(rest - 1) if rest else "") + chr(ord("A") + letter)


def with_spare_states(states: Sequence[str], size: int) -> list[str]:
    """The states' names, and then letters that none of them has, up to `size` in all."""
    unused = (name for name in map(state_name, count()) if name not in states)
    return [*states, *islice(unused, size - len(states))]


def parse_names(text: str) -> dict[str, str]:
    """`A=even, B=odd` as a mapping. Commas, semicolons or spaces part the entries."""
    before_first, *parts = re.split(r"(?:^|[,;\s])\s*([A-Za-z]{1,2})\s*=", text)
    names = {state.upper(): name.strip(" ,;") for state, name in zip(parts[::2], parts[1::2], strict=True)}
    if before_first.strip(" ,;") or not all(names.values()):
        raise InputError(f"State names: cannot read {text.strip()!r}. Write them as A=even, B=odd.")
    return names


def state_names(states: Sequence[str], names: Mapping[str, str]) -> list[str]:
    """Each state's name. If two would share one, the named states keep their letters too: even (A), even (B)."""
    wanted = [names.get(state, state) for state in states]
    if len(set(wanted)) == len(wanted):
        return wanted
    return [f"{names[state]} ({state})" if state in names else state for state in states]


@dataclass(frozen=True)
class Machine:
    """`states[0]` is the start. A learned machine has `counts`: how often the examples take each transition."""

    states: tuple[str, ...]
    transitions: tuple[Transition, ...]
    counts: tuple[int, ...] = field(default=(), compare=False)
    kind: str = MEALY
    state_outputs: Answer = ()  # of a Moore machine or an acceptor, one per state; None where no example ends

    @cached_property
    def output_of(self) -> dict[str, str | None]:
        """By state. Empty for a Mealy machine."""
        return dict(zip(self.states, self.state_outputs, strict=False))

    @property
    def accepting(self) -> tuple[str, ...]:
        return tuple(state for state, output in self.output_of.items() if output == ACCEPT)

    @cached_property
    def times_taken(self) -> dict[Transition, int]:
        return dict(zip(self.transitions, self.counts, strict=False))

    @property
    def start(self) -> str:
        return self.states[0]

    @cached_property
    def table(self) -> dict[tuple[str, str], Transition]:
        """Transitions by (state, input)."""
        return {(edge.source, edge.input): edge for edge in self.transitions}

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(sorted({edge.input for edge in self.transitions}))

    def walk(self, symbols: Iterable[str]) -> list[Transition]:
        """The transitions taken, ending early at the first undefined one."""
        state, taken = self.start, []
        for symbol in symbols:
            edge = self.table.get((state, symbol))
            if edge is None:
                break
            taken.append(edge)
            state = edge.target
        return taken

    def answer(self, symbols: Sequence[str]) -> Answer:
        """A Mealy machine gives one output per input, and the other kinds only the last state's.

        From the first undefined transition on the output is None, or for an acceptor `REJECT`.
        """
        taken = self.walk(symbols)
        if self.kind == MEALY:
            return (*(edge.output for edge in taken), *[None] * (len(symbols) - len(taken)))
        last_state = taken[-1].target if taken else self.start
        output = self.output_of[last_state] if len(taken) == len(symbols) else None
        return (output or REJECT,) if self.kind == ACCEPTOR else (output,)

    def accepts(self, symbols: Sequence[str]) -> bool:
        return self.answer(symbols) == (ACCEPT,)

    def renamed(self, names: Mapping[str, str]) -> "Machine":
        """With the user's names, as `state_names` gives them."""
        new = dict(zip(self.states, state_names(self.states, names), strict=True))
        edges = (edge._replace(source=new[edge.source], target=new[edge.target]) for edge in self.transitions)
        return Machine(tuple(new.values()), tuple(edges), self.counts, self.kind, self.state_outputs)

    def records(self) -> list[dict[str, Any]]:
        """The transitions: `from`, `input`, a Mealy machine's `output`, `to` and, where it is known, `count`."""
        return [
            {"from": edge.source, "input": edge.input}
            | ({"output": edge.output} if self.kind == MEALY else {})
            | {"to": edge.target}
            | ({"count": self.times_taken[edge]} if self.counts else {})
            for edge in self.transitions
        ]

    def to_json(self) -> dict[str, Any]:
        of_states: dict[str, dict[str, Any]] = {
            MEALY: {},
            MOORE: {"kind": MOORE, "outputs": self.output_of},
            ACCEPTOR: {"kind": ACCEPTOR, "accepting": list(self.accepting)},
        }
        return {**of_states[self.kind], "start": self.start, "transitions": self.records()}
