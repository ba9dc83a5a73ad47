"""What a reader raises in place of a guess, where a file has two plausible readings."""

import shlex
from collections.abc import Iterable
from typing import NamedTuple

from engines.errors import InputError


class PossibleAnswer(NamedTuple):
    """One answer to a question: the reading option that gives it, and what it would mean."""

    option: str  # "label_column"
    value: str  # "survived"
    meaning: str  # "2 values: 0, 1"

    @property
    def flag(self) -> str:
        return f"--{self.option.replace('_', '-')} {shlex.quote(self.value)}"


class Question(InputError):
    """The data can be read in several ways. Read it again with the `option` and `value` of one of `candidates`.

    >>> try:
    ...     statelab.train_classifier([{"size": n % 7, "shape": "ab"[n % 2], "hue": "xyz"[n % 3]} for n in range(30)])
    ... except statelab.Question as question:
    ...     print(question.candidates[0].option)
    label_column
    """

    def __init__(self, asked: str, candidates: Iterable[PossibleAnswer]) -> None:
        self.asked, self.candidates = asked, tuple(candidates)  # likeliest first
        super().__init__(self.asked, self.candidates)

    def __str__(self) -> str:
        lines = [f"  {candidate.flag:32}  {candidate.meaning}" for candidate in self.candidates[:40]]
        return "\n".join([self.asked, *lines, "Answer by adding the flag or, in Python, the keyword of that name."])
