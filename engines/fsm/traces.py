"""Training data for a Mealy machine: input sequences, each with an output sequence of the same length."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from engines import limits
from engines.errors import InputError

Symbols = tuple[str, ...]


class Trace(NamedTuple):
    input: Symbols
    output: Symbols


class Place(NamedTuple):
    """Where a user will find a trace again. Whatever is unknown is None."""

    file: str | None = None
    row: int | None = None  # or line, from 1; of the trace's first event in a log
    id: str | None = None  # from an id or session column

    def __str__(self) -> str:
        return f"id {self.id}" if self.id else f"row {self.row}" if self.row else ""


@dataclass(frozen=True)
class Traces:
    """Traces within the limits, with their alphabets in sorted order. `places` is empty, or has one per trace."""

    pairs: tuple[Trace, ...]
    places: tuple[Place, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if not self.pairs:
            raise InputError("There are no examples. Give an input and the output it should produce.")
        for number, (given, expected) in enumerate(self.pairs, start=1):
            check_pair(given, expected, f"Example {number}")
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
        return Traces(self.pairs + other.pairs, tuple(places))

    def place(self, index: int) -> Place:
        return self.places[index] if self.places else Place()

    @cached_property
    def symbols(self) -> int:
        return sum(len(trace.input) for trace in self.pairs)

    @cached_property
    def inputs(self) -> Symbols:
        return tuple(sorted({symbol for trace in self.pairs for symbol in trace.input}))

    @cached_property
    def outputs(self) -> Symbols:
        return tuple(sorted({symbol for trace in self.pairs for symbol in trace.output}))

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the content, whatever file it came from."""
        return hashlib.sha256(json.dumps(self.pairs).encode()).hexdigest()[:16]


def check_pair(given: Symbols, expected: Symbols, place: str) -> None:
    """Refuse a pair that no Mealy machine can produce; `place` says where it was found."""
    if len(given) != len(expected):
        raise InputError(
            f"{place}: the input has {len(given)} symbols but the output has {len(expected)}. "
            "Give exactly one output symbol for each input symbol."
        )
    if not given:
        raise InputError(f"{place} is empty. Give at least one input symbol and its output.")
    if len(given) > limits.TRACE_LENGTH:
        raise InputError(
            f"{place} has {len(given):,} symbols, over the limit of {limits.TRACE_LENGTH:,} for one trace. Shorten it."
        )
