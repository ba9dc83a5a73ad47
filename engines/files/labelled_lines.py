"""Text with a labelled string on each line, in the ways that people write it."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from engines.files.cells import as_list_if_written_so, most

# Labels that mean accepted and rejected, in that order.
YES_AND_NO = (
    *(("1", "0"), ("1", "-1"), ("+1", "-1"), ("1.0", "0.0"), ("+", "-")),
    *(("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("accept", "reject"), ("accepted", "rejected")),
    *(("positive", "negative"), ("pos", "neg"), ("valid", "invalid"), ("pass", "fail")),
)

_SIGNED = re.compile(r"(?i)([-+−–])(?:\s+(.*)|(\w*))|(accept|reject)(?:ed)?\s*:\s*(.*)")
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


def with_verdict(line: str) -> Labelled | None:
    """`0110 yes` or `0110,1`. A verdict alone is that of the empty string."""
    *before, label = re.split(r"\s*[,;]\s*|\s+", line, maxsplit=2)
    return Labelled("".join(before), label) if len(before) <= 1 and yes_and_no([label]) else None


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
    if most(map(signed, lines)) and not _are_pairs_of_signs(lines):
        return signed
    if most(map(with_arrow, lines)):
        return with_arrow
    found = [labelled for labelled in map(with_verdict, lines) if labelled]
    has_strings = len({string for string, _ in found if len(string) > 1}) > 1
    if len(found) == len(lines) > 2 and has_strings and yes_and_no({label for _, label in found}):
        return with_verdict
    return None


def _are_pairs_of_signs(lines: Sequence[str]) -> bool:
    """As in `+ - +` above `- - +`: inputs and outputs whose symbols happen to be signs."""
    lengths = [len(line) for line in lines]
    return lengths[::2] == lengths[1::2] and set("".join(lines)) <= set("+- ")
