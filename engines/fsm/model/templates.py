"""What a transducer writes on a transition or at the end: symbols, among which may be a copy of the symbol just read.

A machine keeps a template as text, so that files, links and tables hold it as they hold any other output:

    i e s       three symbols
    y copy      y, and then the symbol that was read
    ε           nothing
    "copy" " "  symbols that would be misread are quoted as in JSON
"""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

Template = tuple[str | None, ...]  # None stands for the copy

COPY, NOTHING = "copy", "ε"
OTHER = "(any other)"  # the input of a state's default transition

_PART = re.compile(r'"(?:[^"\\]|\\.)*"|\S+')
_PLAIN = re.compile(r'[^\s"]+')


def as_text(template: Iterable[str | None]) -> str:
    """What `parse` reads."""

    def part(symbol: str | None) -> str:
        if symbol is None:
            return COPY
        is_plain = _PLAIN.fullmatch(symbol) and symbol not in (COPY, NOTHING, "?")
        return symbol if is_plain else json.dumps(symbol, ensure_ascii=False)

    return " ".join(map(part, template)) or NOTHING


@lru_cache(4096)
def parse(text: str) -> Template:
    """Raises ValueError if a quotation is left open."""
    parts = (part for part in _PART.findall(text) if part != NOTHING)
    return tuple(None if part == COPY else json.loads(part) if part[0] == '"' else part for part in parts)


def filled(text: str, read: str = "") -> tuple[str, ...]:
    """The symbols that a template writes on reading `read`."""
    return tuple(read if symbol is None else symbol for symbol in parse(text))


def in_short(text: str) -> str:
    """For a diagram: `ies`, `y+copy` or `nothing`."""
    template = parse(text)
    gap = "" if all(symbol is None or len(symbol) == 1 for symbol in template) else " "
    runs: list[list[str]] = [[]]
    for symbol in template:
        if symbol is None:
            runs += [[COPY], []]
        else:
            runs[-1].append("␣" if symbol == " " else f"“{symbol}”" if symbol in (COPY, "nothing") else symbol)
    return "+".join(gap.join(run) for run in runs if run) or "nothing"
