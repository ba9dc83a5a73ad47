"""Training data: inputs, each with the answer that a machine of their kind should give."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from engines import limits
from engines.errors import InputError
from engines.fsm.model.kinds import MEALY, Answer, MachineKind, Symbols

# What typed examples have in place of a file's name.
TYPED = "Examples"
STRING_BOXES = ("Accept", "Reject")


class Trace(NamedTuple):
    input: Symbols
    output: Answer


class Place(NamedTuple):
    """Where a user will find a trace again. Whatever is unknown is None."""

    file: str | None = None
    row: int | None = None  # or line, from 1; of the trace's first event in a log
    id: str | None = None  # from an id or session column

    def __str__(self) -> str:
        if self.file in STRING_BOXES:
            return f"{self.file}, line {self.row}"
        if self.file == TYPED:
            return f"line {self.row}"
        return f"id {self.id}" if self.id else f"row {self.row}" if self.row else ""


@dataclass(frozen=True)
class Traces:
    """Traces within the limits, with their alphabets in sorted order. `places` is empty, or has one per trace."""

    pairs: tuple[Trace, ...]
    places: tuple[Place, ...] = field(default=(), compare=False)
    kind: MachineKind = MEALY  # of the machine that answers like this

    def __post_init__(self) -> None:
        if not self.pairs:
            raise InputError("There are no examples. Give an input and the output it should produce.")
        for number, (given, expected) in enumerate(self.pairs, start=1):
            check_pair(given, expected, f"Example {number}", self.kind)
        if not self.answered:
            raise InputError("Every output is unknown. Give at least one.")
        if self.symbols > limits.TRACE_SYMBOLS:
            raise InputError(
                f"The traces hold {self.symbols:,} symbols, over the limit of {limits.TRACE_SYMBOLS:,}. "
                "Use fewer traces."
            )
        for side, alphabet in (("input", self.inputs), ("output", self.outputs)):
            if len(alphabet) > limits.ALPHABET:
                raise InputError(
                    f"The traces use {len(alphabet):,} different {side} symbols, over the limit of "
                    f"{limits.ALPHABET}. Group similar symbols, and remove counters and timestamps."
                )

    def __len__(self) -> int:
        return len(self.pairs)

    def __add__(self, other: "Traces") -> "Traces":
        places = (traces.place(index) for traces in (self, other) for index in range(len(traces)))
        if other.kind != self.kind:
            raise InputError(
                f"Examples for {other.kind.called} cannot join those for {self.kind.called}. Give one kind."
            )
        return Traces(self.pairs + other.pairs, tuple(places), self.kind)

    def place(self, index: int) -> Place:
        return self.places[index] if self.places else Place()

    @cached_property
    def symbols(self) -> int:
        return sum(len(trace.input) for trace in self.pairs)

    @cached_property
    def answered(self) -> int:
        """How many outputs are known: the symbols or the strings that a machine can get wrong."""
        units = (self.kind.units(trace.output) for trace in self.pairs)
        return sum(len(each) - each.count(None) for each in units)

    @cached_property
    def inputs(self) -> Symbols:
        return tuple(sorted({symbol for trace in self.pairs for symbol in trace.input}))

    @cached_property
    def outputs(self) -> Symbols:
        return self.kind.alphabet(symbol for trace in self.pairs for symbol in trace.output)

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the content, whatever file it came from."""
        content = self.pairs if self.kind == MEALY else (self.kind, self.pairs)
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def check_pair(given: Symbols, expected: Answer, place: str, kind: MachineKind = MEALY) -> None:
    """Refuse a pair that no machine of that kind can produce; `place` says where it was found."""
    kind.check_example(given, expected, place)
    if len(given) > limits.TRACE_LENGTH:
        raise InputError(
            f"{place} has {len(given):,} symbols, over the limit of {limits.TRACE_LENGTH:,} for one trace. Shorten it."
        )
