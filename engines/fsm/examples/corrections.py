"""Correcting an output: among typed examples in place, and for other data as a list beside it."""

import re
from contextlib import suppress
from typing import NamedTuple

from engines.errors import InputError
from engines.files.upload import with_unix_line_ends
from engines.fsm.model.symbols import parse_symbols
from engines.fsm.model.traces import Traces
from engines.fsm.trace_files import TraceOptions, as_text, parse_traces, spellings


class Correction(NamedTuple):
    """`example` and `position` count from 0."""

    example: int
    position: int
    output: str

    @property
    def line(self) -> str:
        """As people and `parse_corrections` read it, counting from 1."""
        return f"{self.example + 1}:{self.position + 1}={self.output}"


def parse_corrections(text: str) -> list[Correction]:
    """One to a line: `3:5=ok` makes the fifth output of the third example `ok`."""
    corrections = []
    for line in filter(str.strip, text.splitlines()):
        if not (parts := re.fullmatch(r"\s*(\d{1,9}):(\d{1,9})=(.+)", line)):
            raise InputError(f"Corrections: cannot read {line[:40]!r}. Write example:position=output, as in 3:5=ok.")
        corrections.append(Correction(int(parts[1]) - 1, int(parts[2]) - 1, parts[3]))
    return corrections


def corrected(traces: Traces, *corrections: Correction) -> Traces:
    """The same traces with those outputs changed. A rewritten string is one output."""
    pairs = list(traces.pairs)
    for example, position, output in corrections:
        if not (0 <= example < len(pairs) and 0 <= position < len(traces.kind.units(pairs[example].output))):
            raise InputError(f"Example {example + 1} has no output {position + 1}. Remove that correction.")
        old = pairs[example].output
        new = (*old[:position], output, *old[position + 1 :])
        if traces.kind.rewrites:
            new = parse_symbols(output, {*traces.inputs, *traces.outputs})
        pairs[example] = pairs[example]._replace(output=new)
    return Traces(tuple(pairs), traces.places, traces.kind)


def with_correction(text: str, correction: Correction, options: TraceOptions | None = None) -> str:
    """The typed examples with that example's lines rewritten. All are, only if it cannot be spelled among them."""
    wanted, lines = corrected(parse_traces(text, options=options), correction), with_unix_line_ends(text).split("\n")
    first = last = (wanted.place(correction.example).row or 1) - 1
    if not wanted.kind.answers_whole:  # the output has a line of its own
        last = next(number for number in range(first + 1, len(lines)) if lines[number].strip())
    for spelling in spellings(Traces((wanted.pairs[correction.example],), kind=wanted.kind)):
        rewritten = "\n".join([*lines[:first], spelling, *lines[last + 1 :]])
        with suppress(InputError):
            if parse_traces(rewritten, options=options) == wanted:
                return rewritten
    return as_text(wanted)
