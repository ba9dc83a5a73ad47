"""A discrete Mealy machine, which may leave transitions undefined."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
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
    """`A=00, B=01` as a mapping."""
    names = {}
    for entry in filter(str.strip, text.split(",")):
        state, _, name = map(str.strip, entry.partition("="))
        if not (state.isalpha() and name):
            raise InputError(f"State names: cannot read {entry.strip()!r}. Write them as A=00, B=01.")
        names[state.upper()] = name
    return names


@dataclass(frozen=True)
class Machine:
    """`states[0]` is the start."""

    states: tuple[str, ...]
    transitions: tuple[Transition, ...]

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
        new = {state: names.get(state, state) for state in self.states}
        if len(set(new.values())) < len(new):
            raise InputError("State names: two states would have the same name. Give each its own.")
        edges = (edge._replace(source=new[edge.source], target=new[edge.target]) for edge in self.transitions)
        return Machine(tuple(new.values()), tuple(edges))

    def to_json(self) -> dict[str, Any]:
        keys = ("from", "input", "output", "to")
        return {
            "start": self.start,
            "transitions": [dict(zip(keys, edge, strict=True)) for edge in self.transitions],
        }
