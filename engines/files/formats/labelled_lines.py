"""Text with a labelled string on each line, in the ways that people write it."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from engines.files.cells import as_list_if_written_so, looks_categorical, most

# Labels that mean accepted and rejected, in that order.
YES_AND_NO = (
    *(("1", "0"), ("1", "-1"), ("+1", "-1"), ("1.0", "0.0"), ("+", "-")),
    *(("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("accept", "reject"), ("accepted", "rejected")),
    *(("positive", "negative"), ("pos", "neg"), ("valid", "invalid"), ("pass", "fail")),
)

# Before an input or an output that has a line of its own. The post prints "outout".
PREFIX = re.compile(r"(?i)\s*(?:(?P<input>(?:training )?in(?:put)?)|(?P<output>(?:expected )?out(?:[po]ut)?))\s*:")

_SIGNED = re.compile(r"(?i)([-+−–])(?:\s+(.*)|(\w*))|(accept|reject)(?:ed)?\s*:\s*(.*)")
_HEADING = re.compile(r"(?i)(?:(?P<yes>accept(?:ed|s)?|positives?|valid)|reject(?:ed|s)?|negatives?|invalid)\s*:?")
_BETWEEN_WORDS = re.compile(r"[ ;|]+")
_ARROW = re.compile(r"->|→")
_ABBADINGO_COUNTS = re.compile(r"\d+\s+\d+")
_ABBADINGO_STRING = re.compile(r"(-?\d+)\s+(\d{1,9})(?:\s+(.*))?")


class Labelled(NamedTuple):
    """A string and its label, as they are written."""

    string: str
    label: str


LineForm = Callable[[str], Labelled | None]  # None for a line that is not of this form


def yes_and_no(labels: Collection[str]) -> tuple[str, str] | None:
    """The words for accepted and rejected, if these labels are nothing else."""
    said = {label.casefold() for label in labels}
    return next((pair for pair in YES_AND_NO if said <= set(pair)), None)


def signed(line: str) -> Labelled | None:
    """`+ 0110`, `-01` or `accept: 0110`."""
    if not (match := _SIGNED.fullmatch(line)):
        return None
    sign, after_space, after_sign, word, after_word = match.groups()
    label = word.lower() if word else "accept" if sign == "+" else "reject"
    return Labelled(after_space or after_sign or after_word or "", label)


def with_arrow(line: str) -> Labelled | None:
    """`0110 -> even`."""
    if isinstance(as_list_if_written_so(line), tuple):
        return None
    *before, label = _ARROW.split(line)
    return Labelled(before[0].strip(), label.strip()) if len(before) == 1 else None


def with_label(line: str) -> Labelled | None:
    """`0110 even` or `0110,1`. A label alone is that of the empty string."""
    *before, label = re.split(r"\s*[,;]\s*|\s+", line, maxsplit=2)
    return Labelled("".join(before), label) if len(before) <= 1 else None


def abbadingo(line: str) -> Labelled | None:
    """A label, a length, and that many symbols: `1 3 0 1 1`. The label -1 stands for none."""
    match = _ABBADINGO_STRING.fullmatch(line)
    if not match or int(match[2]) != len((match[3] or "").split()):
        return None
    return Labelled(match[3] or "", "" if match[1] == "-1" else match[1])


def form_of(lines: Sequence[str]) -> LineForm | None:
    """The form that most of these lines have; None if they are no labelled strings. No line may be blank."""
    if len(lines) > 2 and _ABBADINGO_COUNTS.fullmatch(lines[0]) and most(map(abbadingo, lines[1:])):
        return abbadingo
    lengths = list(map(len, lines))
    are_pairs_of_signs = lengths[::2] == lengths[1::2] and set("".join(lines)) <= set("+- ")  # `+ - +` above `- - +`
    if most(map(signed, lines)) and not are_pairs_of_signs:
        return signed
    if most(map(with_arrow, lines)):
        return with_arrow
    found = [labelled for labelled in map(with_label, lines) if labelled]
    return with_label if len(found) == len(lines) > 2 and _are_strings_and_labels(found) else None


def with_signs(text: str) -> str:
    """Strings under headings such as `Accepted:` and `Rejected:` as signed lines. Other text stays as it is."""
    if not _HEADING.fullmatch(text[:200].lstrip().partition("\n")[0].strip()):
        return text
    lines = [line.strip() for line in text.split("\n")]
    headings = {bool(heading["yes"]) for heading in map(_HEADING.fullmatch, lines) if heading}
    if len(headings) < 2 or most(signed(line) for line in lines if line and not _HEADING.fullmatch(line)):
        return text
    sign, signed_lines = "", []
    for line in lines:
        if heading := _HEADING.fullmatch(line):
            sign = "+" if heading["yes"] else "-"
        signed_lines.append(f"{sign} {line}" if line and not heading else "")
    return "\n".join(signed_lines)


def repeat_few_symbols(strings: Sequence[str]) -> bool:
    """Whether texts are strings over a small alphabet, of characters or of words, and so no documents."""
    has_words = any(_BETWEEN_WORDS.search(string) for string in strings)
    cut = (_BETWEEN_WORDS.split(string[:200]) if has_words else string[:200] for string in strings)
    symbols = [symbol for symbols in cut for symbol in symbols if symbol]
    return 0 < len(set(symbols)) <= min(12, len(symbols) / 3)


def _are_strings_and_labels(found: Sequence[Labelled]) -> bool:
    """Lines of two parts could be inputs and outputs too, but then both parts would repeat."""
    strings, labels = [string for string, _ in found], [label for _, label in found]
    if len({string for string in strings if len(string) > 1}) < 2:
        return False
    are_classes = looks_categorical(labels) and not looks_categorical(strings) and repeat_few_symbols(strings)
    return bool(yes_and_no(labels)) or (are_classes and most(strings))
