"""A regex as a student writes one: in Python's syntax, or in a textbook's, where + is union."""

import re
from collections.abc import Sequence

from engines.errors import InputError
from engines.fsm.formats.from_regex import check_length, from_regex
from engines.fsm.marking.submissions import Submission, of_regex
from engines.fsm.model.machine import Machine
from engines.wording import quoted

EITHER, UNION, REPEAT = "either", "union", "repeat"
PLUS_MEANS = {EITHER: "whichever suits the answer", UNION: "union", REPEAT: "one or more"}

# A textbook's signs in Python's syntax. {1,} is a + that cannot be taken for a union.
_SIGNS = {"∪": "|", "U": "|", "∣": "|", "∗": "*", "^*": "*", "^+": "{1,}", "⁺": "{1,}"}
_SIGNS |= {"·": "", "∘": "", "ϵ": "ε", "Σ": "."}
_ON_A_DOT = "Its . is read as any one symbol, and not as joining two parts or as a full stop."
_LABEL = re.compile(r"\w+\s*(?P<sign>[=:])\s*")
_PIECE = re.compile(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\^[*+]|.")  # an escape and a class each stay whole


def _pieces(written: str, inputs: Sequence[str]) -> list[str]:
    """Without the spaces and the textbook's signs, unless they are among the target's inputs."""
    pieces = [piece for piece in _PIECE.findall(written) if piece in inputs or not piece.isspace()]
    return [piece if piece in inputs else _SIGNS.get(piece, piece) for piece in pieces]


def _could_be_union(pieces: Sequence[str]) -> bool:
    """Whether every + stands between two expressions."""
    neighbours = zip(["(", *pieces], pieces, [*pieces[1:], ")"], strict=False)
    return all(
        before not in ("(", "|", "+") and after not in (")", "|", "+", "*", "?")
        for before, piece, after in neighbours
        if piece == "+"
    )


def _acceptor(pieces: Sequence[str], meaning: str, inputs: Sequence[str]) -> Machine:
    if meaning == UNION and not _could_be_union(pieces):
        raise InputError("The regex has a + with nothing on one side, so it is no union.")
    pattern = "".join("|" if piece == "+" and meaning == UNION else piece for piece in pieces)
    return from_regex(pattern, "".join(symbol for symbol in inputs if len(symbol) == 1))


def acceptors_of(written: str, inputs: Sequence[str] = (), plus: str = EITHER) -> dict[str, Machine]:
    """By what + means in each: one, or two if the regex makes sense both ways. With no +, the key is empty."""
    check_length(written)
    pieces = _pieces(written, inputs)
    if "+" not in pieces:
        return {"": _acceptor(pieces, "", inputs)}
    if plus != EITHER:
        return {plus: _acceptor(pieces, plus, inputs)}
    acceptors, problems = {}, []
    for meaning in (REPEAT, UNION) if _could_be_union(pieces) else (REPEAT,):
        try:
            acceptors[meaning] = _acceptor(pieces, meaning, inputs)
        except InputError as problem:
            problems.append(problem)
    if not acceptors:
        raise problems[-1]
    if "|" in pieces and REPEAT in acceptors:  # its writer has another sign for union
        return {REPEAT: acceptors[REPEAT]}
    return acceptors


def _unwrapped(line: str, inputs: Sequence[str]) -> str:
    """Without a label such as `R =`, or quotes or slashes around it, unless those are among the target's inputs."""
    if (label := _LABEL.match(line)) and (label["sign"] not in inputs or label[0] == "regex:"):
        line = line[label.end() :]
    is_wrapped = len(line) > 2 and line[0] == line[-1] and line[0] in "\"'`/" and line[0] not in inputs
    return line[1:-1] if is_wrapped else line


def readings_of(text: str, inputs: Sequence[str], plus: str) -> dict[str, Submission]:
    """The regex that a text holds on its one line, by what + means. Lines that start with # or // are comments."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) > 1:
        lines = [line for line in lines if not line.startswith(("#", "//"))]
    if len(lines) != 1:
        raise InputError("It holds no machine and no exercise link, and a regex must stand alone on one line.")
    written = _unwrapped(lines[0], inputs)
    acceptors = acceptors_of(written, inputs, plus)
    for acceptor in acceptors.values():
        letters = [symbol for symbol in acceptor.inputs if symbol.isalpha() and symbol not in inputs]
        if len(letters) > len(inputs):  # too many to be the target's inputs under other names
            raise InputError(f"It holds words, and not only a regex: the target does not read {quoted(letters[:3])}.")
    notes = [_ON_A_DOT] if "." in _PIECE.findall(written) else []
    return {meaning: of_regex(acceptor).noting(*notes) for meaning, acceptor in acceptors.items()}
