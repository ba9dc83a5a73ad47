"""A regular expression as its minimal acceptor.

Python's own parser reads it, so it means what `re.fullmatch` takes it to mean. automata-lib builds the automaton,
from the same expression in its own syntax.
"""

import re
import string
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from engines import limits
from engines.errors import InputError
from engines.fsm.model.acceptors import EPSILON, Nondeterministic, determinised
from engines.fsm.model.machine import Machine
from engines.runtime.memo import Memo

Node = tuple[Any, Any]  # of Python's parse tree: an operator, and its arguments

_LONGEST = 1000  # characters as typed
_MOST_WRITTEN_OUT = 12_000  # characters, once classes and counted repeats are written out
_EMPTY = "ελ"  # as textbooks write the empty string
_CATEGORIES = {"DIGIT": string.digits, "WORD": string.ascii_letters + string.digits + "_", "SPACE": " "}
_ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
_UNSUPPORTED = {
    "GROUPREF": "a back-reference, which no finite machine can follow",
    "GROUPREF_EXISTS": "a condition on a group",
    "ASSERT": "a look-ahead or look-behind",
    "ASSERT_NOT": "a look-ahead or look-behind",
    "POSSESSIVE_REPEAT": "a + after a repeat, which is no union here: that is |",
    "AT": r"\b, or ^ or $ away from its ends",
}
_FIRST_STAND_IN = 0x4E00  # symbols reach automata-lib as letters from here on, none of which is its syntax
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")
_PLUS_AS_UNION = re.compile(r"([^\W_]+) *\+ *([^\W_]+)")
_machines = Memo(16)


def from_regex(pattern: str, alphabet: str = "") -> Machine:
    """The minimal complete acceptor of the strings that `pattern` matches whole.

    Its symbols are the characters that the pattern names, and those of `alphabet`. `.` and `[^a]` range over them.
    """
    return _machines.get((pattern, alphabet), partial(_built, pattern, alphabet))


def _built(pattern: str, alphabet: str) -> Machine:
    from automata.fa.nfa import NFA

    try:
        tree = _parsed(pattern)
        symbols = _symbols(tree, alphabet)
        groups = _groups(tree, symbols)
        written = _rewritten(tree, list(groups), at_start=True, at_end=True)
    except RecursionError as error:
        raise InputError("The regex is nested too deeply. Simplify it.") from error
    meaning = {_stand_in(index): symbol for index, symbol in enumerate(groups)}
    built = NFA.from_regex(written, input_symbols=set(meaning))
    moves = {
        state: {meaning.get(x, EPSILON): targets for x, targets in row.items()}
        for state, row in built.transitions.items()
    }
    machine = determinised(
        Nondeterministic([built.initial_state], moves, built.final_states), list(groups), "The regex"
    )
    edges = (edge._replace(input=symbol) for edge in machine.transitions for symbol in groups[edge.input])
    return replace(machine, transitions=tuple(edges))


def regex_notes(pattern: str) -> list[str]:
    """What to tell someone who may have typed `a+b` for a union, as textbooks and JFLAP write it."""
    found = _PLUS_AS_UNION.search(_ESCAPE_OR_CLASS.sub("\0", pattern))
    if not found:
        return []
    return [f"In {found[0]}, the + means one or more. Union is | here: for either, write {found[1]}|{found[2]}."]


def _groups(tree: Sequence[Node], symbols: Sequence[str]) -> dict[str, list[str]]:
    """Symbols that the regex treats alike, such as most of `\\w`, by the first of them. That one stands for all."""
    leaves = list(_leaves(tree))
    alike: dict[tuple[bool, ...], list[str]] = {}
    for symbol in symbols:
        alike.setdefault(tuple(_matches(leaf, symbol) for leaf in leaves), []).append(symbol)
    return {group[0]: group for group in alike.values()}


def _stand_in(index: int) -> str:
    return chr(_FIRST_STAND_IN + index)


def _unsupported(what: str) -> InputError:
    return InputError(f"The regex has {what}. Use characters, classes, groups, |, *, +, ? and {{m,n}}.")


def check_length(pattern: str) -> None:
    if len(pattern) > _LONGEST:
        raise InputError(f"The regex is over the limit of {_LONGEST:,} characters. Shorten it.")


def _parsed(pattern: str) -> Sequence[Node]:
    if not pattern:
        raise InputError("The regex is empty. Type one, such as (0|1)*01.")
    check_length(pattern)
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            tree = _parser.parse(pattern)
    except (re.error, OverflowError) as error:
        raise InputError(f"The regex is not valid: {error}. Write it as Python's re module does.") from error
    if tree.state.flags & ~(re.UNICODE | re.ASCII | re.VERBOSE | re.DOTALL):
        raise _unsupported("a flag such as (?i)")
    return tree


def _leaves(nodes: Sequence[Node]) -> Iterator[Node]:
    """The parts that match one character."""
    for operator, arguments in nodes:
        if operator.name in _ONE_CHARACTER:
            yield operator, arguments
        elif operator.name == "BRANCH":
            for branch in arguments[1]:
                yield from _leaves(branch)
        elif operator.name in ("SUBPATTERN", "MAX_REPEAT", "MIN_REPEAT"):
            yield from _leaves(arguments[-1])


def _named(leaf: Node) -> set[str]:
    """The characters that a leaf mentions, whether it matches them or excludes them."""
    operator, arguments = leaf
    match operator.name:
        case "LITERAL" | "NOT_LITERAL":
            return {chr(arguments)}
        case "RANGE":
            low, high = arguments
            return set(map(chr, range(low, min(high, low + limits.ALPHABET) + 1)))
        case "CATEGORY":
            return set(_CATEGORIES[arguments.name.rpartition("_")[2]])
        case "IN":
            return set().union(*map(_named, arguments))
    return set()


def _matches(leaf: Node, symbol: str) -> bool:
    operator, arguments = leaf
    match operator.name:
        case "ANY":
            return True
        case "NOT_LITERAL":
            return symbol != chr(arguments)
        case "CATEGORY":
            letter = arguments.name.rpartition("_")[2][0]
            return bool(re.fullmatch("\\" + (letter if "NOT" in arguments.name else letter.lower()), symbol))
        case "IN":
            is_negated = arguments[0][0].name == "NEGATE"
            return any(_matches(item, symbol) for item in arguments) != is_negated
        case "RANGE":
            return arguments[0] <= ord(symbol) <= arguments[1]
    return symbol in _named(leaf)


def _symbols(tree: Sequence[Node], alphabet: str) -> list[str]:
    """`1*` is over 0 and 1, and `a*` over a and b. A class that would match nothing, such as `[^ab]`, adds a symbol."""
    leaves = list(_leaves(tree))
    symbols = set(alphabet).union(*map(_named, leaves)) - set(_EMPTY)
    if not alphabet:
        symbols = next((set(usual) for usual in ("01", "ab") if symbols <= set(usual)), symbols)
    if len(symbols) > limits.ALPHABET or not all(symbol.isprintable() for symbol in symbols):
        raise InputError(f"The regex must keep to {limits.ALPHABET} printable characters. Narrow its classes.")
    for leaf in leaves:
        if not _allows_empty(leaf) and not any(_matches(leaf, symbol) for symbol in symbols):
            spare = [symbol for symbol in string.ascii_lowercase + string.punctuation if _matches(leaf, symbol)]
            if not spare:
                raise _unsupported("a class that matches nothing")
            symbols.add(spare[0])
    return sorted(symbols)


def _rewritten(nodes: Sequence[Node], symbols: Sequence[str], at_start: bool, at_end: bool) -> str:
    """A sequence of parts in automata-lib's syntax. `^` and `$` say nothing at the ends of the whole."""
    parts = [
        _part(node, symbols, at_start and index == 0, at_end and index == len(nodes) - 1)
        for index, node in enumerate(nodes)
    ]
    _check_size(sum(map(len, parts)))
    return "".join(parts) or "()"


def _part(node: Node, symbols: Sequence[str], at_start: bool, at_end: bool) -> str:
    operator, arguments = node
    if operator.name in _ONE_CHARACTER:
        choices = [_stand_in(index) for index, symbol in enumerate(symbols) if _matches(node, symbol)]
        if _allows_empty(node):
            choices.append("()")
        return f"({'|'.join(choices)})"
    match operator.name:
        case "BRANCH":
            return f"({'|'.join(_rewritten(branch, symbols, at_start, at_end) for branch in arguments[1])})"
        case "SUBPATTERN" if not any(arguments[1:3]):  # which would be flags
            return _rewritten(arguments[-1], symbols, at_start, at_end)
        case "MAX_REPEAT" | "MIN_REPEAT":
            fewest, most, inner = arguments
            once = f"({_rewritten(inner, symbols, at_start=False, at_end=False)})"
            is_endless = most == _parser.MAXREPEAT
            _check_size(len(once) * (fewest if is_endless else most))
            return once * fewest + (f"{once}*" if is_endless else f"{once}?" * (most - fewest))
        case "AT" if (at_start and "BEGINNING" in arguments.name) or (at_end and "END" in arguments.name):
            return ""
    raise _unsupported(_UNSUPPORTED.get(operator.name, "a flag or an atomic group"))


def _allows_empty(leaf: Node) -> bool:
    """As `ε` and `(a|ε)` do."""
    return any(mark in _named(leaf) and _matches(leaf, mark) for mark in _EMPTY)


def _check_size(characters: int) -> None:
    if characters > _MOST_WRITTEN_OUT:
        raise InputError("The regex is too large once its repeats and classes are written out. Lower its counts.")
