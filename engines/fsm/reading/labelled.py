"""Strings with one label each: cutting them into symbols, and telling an acceptor's labels from a Moore machine's."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from engines.errors import InputError
from engines.files.cells import most
from engines.files.formats.labelled_lines import yes_and_no
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, MOORE, REJECT, MachineKind
from engines.fsm.model.symbols import (
    EMPTY_LIST,
    EMPTY_STRING,
    Cutter,
    WrittenPair,
    between_commas,
    characters,
    checked,
    telling_sample,
    words,
)
from engines.fsm.model.traces import Trace, Traces


def to_labelled_traces(pairs: Sequence[WrittenPair], symbols: str, beside: Traces | None = None) -> Traces:
    """Each pair's output is its label. All strings are cut in one way, which `symbols` names unless it is "auto"."""
    cut = _cutter([pair.input for pair in pairs if isinstance(pair.input, str)], symbols, beside)
    kind, labels = _kind_and_labels(pairs, beside)
    has_lists = any(isinstance(pair.input, tuple) for pair in pairs)
    empty = (*EMPTY_STRING, EMPTY_LIST) if has_lists else EMPTY_STRING
    strings = (text if isinstance(text, tuple) else () if text in empty else cut(text) for text, *_ in pairs)
    traces = (Trace(string, (label,)) for string, label in zip(strings, labels, strict=True))
    return Traces(tuple(checked(pairs, traces, kind)), tuple(pair.place for pair in pairs), kind)


def _kind_and_labels(pairs: Sequence[WrittenPair], beside: Traces | None) -> tuple[MachineKind, list[str]]:
    """Labels such as yes and no are an acceptor's. One that is written as a list, `["no"]`, is taken exactly."""
    for pair in pairs:
        if isinstance(pair.output, tuple) and len(pair.output) != 1:
            raise InputError(f"{pair.where} needs exactly one label.")
    labels = [str(pair.output if isinstance(pair.output, str) else pair.output[0]) for pair in pairs]
    verdicts = yes_and_no(set(labels) - {ACCEPT, REJECT})
    is_exact = any(isinstance(pair.output, tuple) for pair in pairs)
    if beside and beside.kind.labels_states:
        return beside.kind, labels
    if not verdicts or is_exact:
        return MOORE, labels
    return ACCEPTOR, [ACCEPT if label.casefold() in (ACCEPT, verdicts[0]) else REJECT for label in labels]


def _parts_words(mark: str, strings: Sequence[str]) -> bool:
    """As in `open;read;read`, where a few words come again and again."""
    parts = [part for string in strings for part in between_commas(string, mark)]
    return all(parts) and most(len(part) > 1 for part in set(parts)) and 2 * len(set(parts)) <= len(parts)


def _cutter(strings: Sequence[str], symbols: str, beside: Traces | None) -> Cutter:
    """Commas, semicolons, bars or spaces part the symbols if any string has them. Otherwise each character is one."""
    if symbols != "auto":
        return words if symbols == "word" else characters
    known = beside.inputs if beside else ()
    if " " in known or "," in known:
        return characters
    sample = telling_sample(list(filter(None, strings)))
    if any("," in string for string in sample) and _parts_symbols(between_commas, sample):
        return between_commas
    for mark in ";|":
        if any(mark in string for string in sample) and _parts_words(mark, sample):
            return partial(between_commas, mark=mark)
    if any(len(symbol) > 1 for symbol in known):
        return words
    spaced = {word for string in sample if len(words(string)) > 1 for word in words(string)}
    if not spaced:
        return characters
    letters = spaced | set(known)
    unspaced = {word for string in sample for word in words(string) if len(word) > 1 and word not in EMPTY_STRING}
    if all(len(word) == 1 for word in spaced) and all(set(word) <= letters for word in unspaced):
        return lambda text: characters("".join(text.split()))  # in `0 1 1` beside `01`, the spaces are for the eye
    return words if _parts_symbols(words, sample) else characters


def _parts_symbols(cut: Cutter, strings: Sequence[str]) -> bool:
    """Symbols are few and come again. Parts that outnumber their own characters, and seldom repeat, are not symbols."""
    counts = Counter(part for string in strings for part in cut(string))
    are_many = len(counts) > len(set("".join(strings)))
    return "" not in counts and not (are_many and most(count == 1 for count in counts.values()))
