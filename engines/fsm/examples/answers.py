"""A user's answer to a question, and its place among the typed examples."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain

from engines.errors import InputError
from engines.fsm.model.kinds import MachineKind, Symbols
from engines.fsm.model.symbols import parse_symbols
from engines.fsm.model.traces import STRING_BOXES, Place, Trace, Traces, check_pair
from engines.fsm.trace_files import TraceOptions, parse_traces, spellings
from engines.wording import quoted


def new_symbols(symbols: Symbols, alphabet: Symbols) -> str:
    """Those that are not in the alphabet, quoted for a message. Empty if there are none."""
    return quoted(symbol for symbol in dict.fromkeys(symbols) if symbol not in alphabet)


def parse_answer(asked: Symbols, typed: str, known: Traces, allow_new: bool) -> Trace:
    """An output that no example has is more often a slip, such as O for 0, so it needs `allow_new`."""
    label = tuple(filter(None, [typed.strip()]))
    writable = (*known.outputs, *(known.inputs if known.kind.rewrites else ()))
    answer = label if known.kind.outputs_on_states else parse_symbols(typed, writable)
    check_pair(asked, answer, "Your answer", known.kind)
    if (unknown := new_symbols(answer, writable)) and not allow_new:
        raise InputError(
            f"Your answer has {unknown}, but the outputs so far are {quoted(known.outputs)}. "
            "Correct it, or say that it has a new output."
        )
    return Trace(asked, answer)


def with_answer(
    text: str, pair: Trace, kind: MachineKind, beside: Traces | None, options: TraceOptions | None = None
) -> str:
    """The typed examples as they are, and then the pair, in the plainest spelling that changes nobody's meaning."""
    wanted = (*(parse_traces(text, beside=beside, options=options).pairs if text.strip() else ()), pair)
    gap = "\n" if kind.answers_whole else "\n\n"
    added = (f"{text.rstrip()}{gap}{spelling}".lstrip("\n") for spelling in spellings(Traces((pair,), kind=kind)))
    respelled = spellings(Traces(wanted, kind=kind)) if kind.rewrites else ()  # pairs can be typed in many ways
    for longer in chain(added, respelled):
        with suppress(InputError):
            if parse_traces(longer, beside=beside, options=options).pairs == wanted:
                return longer
    raise InputError("The answer cannot be written beside these examples. Type it among them yourself.")


def signed_lines(accepted: str, rejected: str) -> str:
    """Two lists of strings, one to a line, as typed examples."""
    sides = (("+", accepted), ("-", rejected))
    return "\n".join(f"{sign} {line}" for sign, text in sides for line in text.splitlines() if line.strip())


def in_their_boxes(traces: Traces, accepted: str, rejected: str) -> Traces:
    """The traces that were read from `signed_lines`, each placed on its line of the list that it was typed in."""
    places = [
        Place(box, number)
        for box, text in zip(STRING_BOXES, (accepted, rejected), strict=True)
        for number, line in enumerate(text.splitlines(), start=1)
        if line.strip()
    ]
    return replace(traces, places=tuple(places[(place.row or 1) - 1] for place in traces.places))
