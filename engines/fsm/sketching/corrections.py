"""Changing one output among typed examples."""

from contextlib import suppress
from typing import NamedTuple

from engines.errors import InputError
from engines.files.upload import with_unix_line_ends
from engines.fsm.trace_files import as_text, parse_traces, spellings
from engines.fsm.traces import MEALY, Traces


class Correction(NamedTuple):
    """`example` and `position` count from 0."""

    example: int
    position: int
    output: str


def corrected(traces: Traces, correction: Correction) -> Traces:
    """The same traces with that one output changed."""
    example, position, output = correction
    if not (0 <= example < len(traces) and 0 <= position < len(traces.pairs[example].output)):
        raise InputError(f"There is no output {position + 1} of example {example + 1} to correct.")
    pairs, old = list(traces.pairs), traces.pairs[example].output
    pairs[example] = pairs[example]._replace(output=(*old[:position], output, *old[position + 1 :]))
    return Traces(tuple(pairs), traces.places, traces.kind)


def with_correction(text: str, correction: Correction) -> str:
    """The typed examples with that example's lines rewritten. All are, only if it cannot be spelled among them."""
    wanted, lines = corrected(parse_traces(text), correction), with_unix_line_ends(text).split("\n")
    first = last = (wanted.place(correction.example).row or 1) - 1
    if wanted.kind == MEALY:
        last = next(number for number in range(first + 1, len(lines)) if lines[number].strip())
    for spelling in spellings(Traces((wanted.pairs[correction.example],), kind=wanted.kind)):
        rewritten = "\n".join([*lines[:first], spelling, *lines[last + 1 :]])
        with suppress(InputError):
            if parse_traces(rewritten) == wanted:
                return rewritten
    return as_text(wanted)
