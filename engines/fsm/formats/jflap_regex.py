"""JFLAP's regular expressions: `+` is union, `!` is the empty string, and only `*` and brackets are special too."""

import re
from itertools import accumulate

from engines.errors import InputError
from engines.fsm.formats.drawing import Note
from engines.fsm.formats.from_regex import from_regex
from engines.fsm.model.machine import Machine
from engines.wording import quoted

_IN_PYTHON = {"+": "|", "!": "()", "λ": "()", "ε": "()", "*": "*", "(": "(", ")": ")"}
_LACKS_AN_OPERAND = re.compile(r"(^|[(+])([+*)]|$)")
_SPECIAL_ELSEWHERE = "|?.[]{}^$\\∪, "


def from_jflap_regex(name: str, expression: str, note: Note) -> Machine:
    """The minimal acceptor, over the symbols that the expression names."""
    if _LACKS_AN_OPERAND.search(expression) or not _is_balanced(expression):
        raise InputError(
            f"{name}: the expression {expression[:40]!r} is not complete. "
            "Close each bracket, put something on both sides of each +, and write ! for the empty string."
        )
    symbols = "".join(sorted(set(expression) - _IN_PYTHON.keys()))
    if special := [symbol for symbol in symbols if symbol in _SPECIAL_ELSEWHERE]:
        note(f"As in JFLAP, where union is +, the expression has to read {quoted(special)} like any other symbol.")
    with_single_stars = re.sub(r"\*+", "*", expression)  # Python refuses a**
    pattern = "".join(_IN_PYTHON.get(character) or re.escape(character) for character in with_single_stars)
    try:
        return from_regex(pattern, symbols)
    except InputError as problem:
        raise InputError(f"{name}: {problem}") from problem


def _is_balanced(expression: str) -> bool:
    depths = list(accumulate(({"(": 1, ")": -1}.get(character, 0) for character in expression), initial=0))
    return min(depths) == depths[-1] == 0
