"""A discrete machine of any kind, which may leave transitions undefined."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

from engines.errors import InputError
from engines.fsm.model import templates
from engines.fsm.model.kinds import ACCEPT, MEALY, Answer, MachineKind, Symbols

State = str | None  # None once a machine has met an undefined transition

_FEW_TO_NAME = 2  # symbols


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
    kind: MachineKind = MEALY
    state_outputs: Answer = ()  # one per state, if states have outputs; None where no example ends

    @cached_property
    def output_of(self) -> dict[str, str | None]:
        """By state. Empty if the transitions have the outputs."""
        return dict(zip(self.states, self.state_outputs, strict=False))

    @cached_property
    def answer_of(self) -> dict[str, str | None]:
        """The answer to an input that ends in each state. Unlike in `output_of`, an acceptor's is never unknown."""
        if self.kind.rewrites:  # there it is only the answer's end
            return self.output_of
        return {state: self.kind.answer((), (), output)[0] for state, output in self.output_of.items()}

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
    def defaults(self) -> dict[str, Transition]:
        """By state, the transition for any symbol that has none of its own. Only a transducer has them."""
        return {edge.source: edge for edge in self.transitions if self.kind.rewrites and edge.input == templates.OTHER}

    def edge(self, state: State, symbol: str) -> Transition | None:
        """The transition that a symbol takes, if there is one."""
        return None if state is None else self.table.get((state, symbol)) or self.defaults.get(state)

    @cached_property
    def _folded_into(self) -> dict[Transition, Transition]:
        into: dict[Transition, Transition] = {}
        for state, default in self.defaults.items():
            alike = [edge for edge in self.leaving[state] if edge[2:] == default[2:] and edge != default]
            into |= dict.fromkeys(alike if len(alike) > _FEW_TO_NAME else (), default)
        return into

    def as_folded(self, edge: Transition) -> Transition:
        """The transition of `folded` that stands for this one."""
        return self._folded_into.get(edge, edge)

    @cached_property
    def folded(self) -> "Machine":
        """For people to read: without the transitions that do as their state's default does, if those are many."""
        if not self.defaults:
            return self
        taken: dict[Transition, int] = {}
        for edge in self.transitions:
            kept = self.as_folded(edge)
            taken[kept] = taken.get(kept, 0) + self.times_taken.get(edge, 0)
        edges = sorted(taken, key=lambda edge: (self.states.index(edge.source), edge.input == templates.OTHER))
        return replace(
            self, transitions=tuple(edges), counts=tuple(map(taken.__getitem__, edges)) if self.counts else ()
        )

    @cached_property
    def leaving(self) -> dict[str, list[Transition]]:
        """Transitions by state."""
        leaving: dict[str, list[Transition]] = {state: [] for state in self.states}
        for edge in self.transitions:
            leaving[edge.source].append(edge)
        return leaving

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(
            sorted({edge.input for edge in self.transitions} - {edge.input for edge in self.defaults.values()})
        )

    @cached_property
    def outputs(self) -> Symbols:
        named = (*self.state_outputs, *(edge.output for edge in self.transitions))
        copied = self.inputs if self.kind.rewrites else ()
        return self.kind.alphabet((*copied, *(each for output in set(named) for each in self.kind.symbols_in(output))))

    def check_outputs(self) -> None:
        """Raise ValueError unless there are states, with the outputs that the kind calls for."""
        wanted = len(self.states) if self.kind.has_state_outputs else 0
        named = {each for output in self.state_outputs if output is not None for each in self.kind.symbols_in(output)}
        if self.kind.rewrites and None in (*self.state_outputs, *(edge.output for edge in self.transitions)):
            raise ValueError("a transducer's outputs cannot be unknown")
        if not self.states or len(self.state_outputs) != wanted or not named <= set(self.outputs):
            raise ValueError("a machine's outputs do not suit its kind")

    def walk(self, symbols: Iterable[str]) -> list[Transition]:
        """The transitions taken, ending early at the first undefined one."""
        state, taken = self.start, []
        for symbol in symbols:
            edge = self.edge(state, symbol)
            if edge is None:
                break
            taken.append(edge)
            state = edge.target
        return taken

    def answer(self, symbols: Sequence[str]) -> Answer:
        """As its kind answers: with an output for each symbol, or with that of the last state."""
        state, table, defaults = self.start, self.table, self.defaults
        written: list[str | None] = []
        for symbol in symbols:
            edge = table.get((state, symbol)) or defaults.get(state)
            if edge is None:
                return self.kind.answer(symbols, written, None)
            written.append(edge.output)
            state = edge.target
        return self.kind.answer(symbols, written, self.output_of.get(state))

    def step(self, state: State, symbol: str) -> tuple[State, str | None]:
        """The next state, and the output on getting there: that state's if it has one, or else the transition's.

        A transducer gives what the transition writes, spelled as a template that has no copy in it.
        """
        edge = self.edge(state, symbol)
        if edge is None:
            return None, self.kind.answer((symbol,), (), None)[-1]
        if self.kind.rewrites:
            return edge.target, templates.as_text(templates.filled(edge.output or "", symbol))
        return edge.target, self.answer_of.get(edge.target, edge.output)

    def steps(self, symbols: Iterable[str]) -> Iterator[tuple[State, str | None]]:
        """A `step` for each symbol, from the start."""
        state: State = self.start
        for symbol in symbols:
            state, output = self.step(state, symbol)
            yield state, output

    def counted(self, inputs: Iterable[Sequence[str]]) -> "Machine":
        """With the `counts` of these inputs."""
        taken = Counter(edge for symbols in inputs for edge in self.walk(symbols))
        return replace(self, counts=tuple(taken[edge] for edge in self.transitions))

    def accepts(self, symbols: Sequence[str]) -> bool:
        return self.answer(symbols) == (ACCEPT,)

    def renamed(self, names: Mapping[str, str]) -> "Machine":
        """With the user's names, as `state_names` gives them."""
        new = dict(zip(self.states, state_names(self.states, names), strict=True))
        edges = (edge._replace(source=new[edge.source], target=new[edge.target]) for edge in self.transitions)
        return Machine(tuple(new.values()), tuple(edges), self.counts, self.kind, self.state_outputs)
