"""What the labels in a JFLAP file mean.

JFLAP reads a label letter by letter, and one with a `[` as a range. Wherever a label is read otherwise, a note says so.
"""

import re
from collections.abc import Collection, Iterator

from engines import limits
from engines.errors import InputError
from engines.fsm.formats.drawing import Drawing, Note
from engines.fsm.model.acceptors import EPSILON
from engines.fsm.model.kinds import REJECT, MachineKind
from engines.fsm.model.machine import Transition
from engines.wording import first_few, shortened

BRACKET = "[[-[]"  # the range from [ to [, since a lone [ crashes JFLAP

_RANGE = re.compile(r"(?s)\[(.)-(.)\]")
_LIST = re.compile(r"[^,\s]+(\s*,\s*[^,\s]+)+")
_EMPTY = ("λ", "ε")


def as_exported(drawing: Drawing, note: Note) -> Drawing:
    """In a file from Statelab, each label is one symbol."""
    edges = [edge._replace(input="[") if edge.input == BRACKET else edge for edge in drawing.edges]
    if words := _quoted({edge.input for edge in edges if len(edge.input) > 1}):
        note(f"Statelab wrote this file, so a label such as {words} is one symbol. JFLAP reads it letter by letter.")
    return drawing._replace(edges=edges)


def as_in_jflap(name: str, drawing: Drawing, note: Note) -> Drawing:
    """With one symbol on each edge."""
    labels = {edge.input for edge in drawing.edges}
    lists = set() if "," in labels else set(filter(_LIST.fullmatch, labels))  # a lone comma shows that it is a symbol
    parts = {label: re.split(r"\s*,\s*", label) if label in lists else [label] for label in labels}
    written = {part for listed in parts.values() for part in listed}
    meanings = {part: _strings(name, part, drawing.kind) for part in sorted(written)}
    strings = {label: {string for part in parts[label] for string in meanings[part]} for label in labels}
    _check_size(name, drawing, strings)
    if lists:
        note(
            f"A label with commas, such as {_quoted(lists)}, is read as a list of transitions. "
            "JFLAP itself reads the comma as a symbol, and needs a transition for each."
        )
    _note_oddities(written, drawing.kind, note)
    edges = [edge._replace(input=string) for edge in drawing.edges for string in sorted(strings[edge.input])]
    if not drawing.kind.accepts:
        return drawing._replace(edges=edges)
    steps = [step for edge in edges for step in _letter_by_letter(edge)]
    states = list(dict.fromkeys([*drawing.states, *(step.target for step in steps)]))
    outputs = {state: drawing.outputs.get(state, REJECT) for state in states}  # half of a word is not accepted
    return drawing._replace(states=states, edges=steps, outputs=outputs, implied=len(states) - len(drawing.states))


def _strings(name: str, label: str, kind: MachineKind) -> list[str]:
    """What a label that is no list can read."""
    if span := _RANGE.fullmatch(label):
        first, last = map(ord, span.groups())
        if 0 <= last - first < limits.ALPHABET:
            return list(map(chr, range(first, last + 1)))
    if kind.accepts and "[" in label and label != "[":
        raise InputError(
            f"{name}: JFLAP takes the label {_quoted([label])} for a range. Write a range alone and from low to high, "
            f"as in [0-9], with up to {limits.ALPHABET} symbols."
        )
    return [EPSILON if label in _EMPTY else label]


def _check_size(name: str, drawing: Drawing, strings: dict[str, set[str]]) -> None:
    """Before ranges and words are written out."""
    if sum(len(strings[edge.input]) for edge in drawing.edges) > limits.TRANSITIONS:
        raise InputError(f"{name} is over the limit of {limits.TRANSITIONS:,} transitions, once its ranges are listed.")
    words = {(edge.source, string) for edge in drawing.edges for string in strings[edge.input] if len(string) > 1}
    if drawing.kind.accepts and sum(len(word) - 1 for _, word in words) > limits.MACHINE_STATES:
        raise InputError(f"{name} is over the limit of {limits.MACHINE_STATES} states, once its words are spelled out.")


def _note_oddities(labels: Collection[str], kind: MachineKind, note: Note) -> None:
    if marks := _quoted([label for label in labels if label in _EMPTY]):
        note(f"The label {marks} is read as the empty string. JFLAP itself wants an empty label for that.")
    if "[" in labels:
        note(f"The label '[' is read as a symbol. JFLAP itself fails on it, and needs {BRACKET}.")
    if padded := sorted(label for label in labels if label.strip() not in (label, "")):
        both = f"{_quoted([padded[0].strip()])} and {_quoted(padded[:1])}"
        note(f"{both} look alike, but differ: as in JFLAP, a space in a label has to be read too.")
    words = [label for label in labels if len(label) > 1 and not _RANGE.fullmatch(label)]
    if words and not kind.accepts:
        note(f"A label such as {_quoted(words)} is read as one symbol. JFLAP itself reads it letter by letter.")


def _quoted(labels: Collection[str]) -> str:
    return first_few(repr(shortened(label, 20)) for label in sorted(labels))


def _letter_by_letter(edge: Transition) -> Iterator[Transition]:
    source = edge.source
    for length in range(1, len(edge.input)):
        between = f"{edge.source} after {edge.input[:length]}"
        yield Transition(source, edge.input[length - 1], None, between)
        source = between
    yield Transition(source, edge.input[-1:], None, edge.target)
