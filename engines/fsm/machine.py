"""A discrete Mealy machine, which may leave transitions undefined."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from engines.errors import InputError


class Transition(NamedTuple):
    source: str
    input: str
    output: str
    target: str


def state_name(index: int) -> str:
    """A, B, ... Z, AA, AB, ... as spreadsheets name columns."""
    rest, letter = divmod(index, 26)
    return (state_name(rest - 1) if rest else "") + chr(ord("A") + letter)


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

    def answer(self, symbols: tuple[str, ...]) -> tuple[str | None, ...]:
        """One output per input: None from the first undefined transition on."""
        outputs = tuple(edge.output for edge in self.walk(symbols))
        return outputs + (None,) * (len(symbols) - len(outputs))

    def renamed(self, names: Mapping[str, str]) -> "Machine":
        """With the user's names, as `state_names` gives them."""
        new = dict(zip(self.states, state_names(self.states, names), strict=True))
        edges = (edge._replace(source=new[edge.source], target=new[edge.target]) for edge in self.transitions)
        return Machine(tuple(new.values()), tuple(edges), self.counts)

    def to_json(self) -> dict[str, Any]:
        keys = ("from", "input", "output", "to", "count")
        return {"start": self.start, "transitions": [dict(zip(keys, row, strict=False)) for row in self.rows()]}

    def rows(self) -> list[tuple[str | int, ...]]:
        """From, input, output, to and, where it is known, the count."""
        return [(*edge, self.times_taken[edge]) if self.counts else edge for edge in self.transitions]
