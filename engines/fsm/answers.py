"""A user's answer to a question, and its place among the typed examples."""

import json
from contextlib import suppress

from engines.errors import InputError
from engines.fsm.trace_files import parse_symbols, parse_traces
from engines.fsm.traces import Symbols, Trace, Traces, check_pair


def new_symbols(symbols: Symbols, alphabet: Symbols) -> str:
    """Those that are not in the alphabet, quoted for a message. Empty if there are none."""
    return ", ".join(repr(symbol) for symbol in dict.fromkeys(symbols) if symbol not in alphabet)


def parse_answer(asked: Symbols, typed: str, outputs: Symbols, allow_new: bool) -> Trace:
    """An output that no example has is more often a slip, such as O for 0, so it needs `allow_new`."""
    answer = parse_symbols(typed, outputs)
    check_pair(asked, answer, "Your answer")
    if (unknown := new_symbols(answer, outputs)) and not allow_new:
        raise InputError(
            f"Your answer has {unknown}, but the outputs so far are {', '.join(map(repr, outputs))}. "
            "Correct it, or say that it has a new output."
        )
    return Trace(asked, answer)


def with_answer(text: str, pair: Trace, beside: Traces | None) -> str:
    """The typed examples as they are, and then the pair, in the plainest spelling that changes nobody's meaning."""
    wanted = (*(parse_traces(text, beside=beside).pairs if text.strip() else ()), pair)

    def appended(given: str, expected: str) -> str:
        return f"{text.rstrip()}\n\n{given}\n{expected}".lstrip("\n")

    for separator in ("", " ", ","):
        with suppress(InputError):
            longer = appended(*map(separator.join, pair))
            if parse_traces(longer, beside=beside).pairs == wanted:
                return longer
    return appended(*(json.dumps(symbols, ensure_ascii=False) for symbols in pair))
