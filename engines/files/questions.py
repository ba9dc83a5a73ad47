"""What a reader raises in place of a guess, where a file has two plausible readings."""

import shlex
from collections.abc import Iterable
from typing import NamedTuple

from engines.errors import InputError

_MOST_LISTED = 30


class Candidate(NamedTuple):
    """One answer: the reading option that gives it, and what it would mean."""

    option: str  # "label_column"
    value: str  # "survived"
    meaning: str = ""  # "2 classes: 0, 1"

    @property
    def title(self) -> str:
        """As a button says it: "Label column: survived"."""
        return f"{self.option.replace('_', ' ').capitalize()}: {self.value}"

    @property
    def flag(self) -> str:
        """As it is typed after a command."""
        return f"--{self.option.replace('_', '-')} {shlex.quote(self.value)}"


class Question(InputError):
    """The data can be read in several ways. `candidates` has them, likeliest first.

    Each has an `option` and its `value`: read again with `**{candidate.option: candidate.value}`.
    """

    def __init__(self, asked: str, candidates: Iterable[Candidate]) -> None:
        self.asked, self.candidates = asked, tuple(candidates)
        super().__init__(self.asked, self.candidates)

    def __str__(self) -> str:
        listed = self.candidates[:_MOST_LISTED]
        width = max(len(candidate.flag) for candidate in listed)
        lines = [f"  {candidate.flag:{width}}  {candidate.meaning}".rstrip() for candidate in listed]
        if len(listed) < len(self.candidates):
            lines.append(f"  and {len(self.candidates) - len(listed):,} more")
        return "\n".join([self.asked, *lines, "Answer by adding the flag; in Python, as a keyword."])
