"""A model and a file that it is to answer. The answers come a piece at a time, so they take little memory."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engines.files.options import FileOptions
from engines.files.table import Table
from engines.files.upload import Upload
from statelab.figures.panel import Panel

Lists = Mapping[str, Sequence[object]]


_AT_ONCE = 20_000


def in_pieces(total: int) -> list[slice]:
    """For work that Python does one item at a time."""
    return [slice(start, min(start + _AT_ONCE, total)) for start in range(0, total, _AT_ONCE)]


class Piece(NamedTuple):
    """The model's answers to a part of the file. Each form of them is made only if it is asked for."""

    rows: Sequence[int] | np.ndarray  # of the file's table
    columns: Callable[[], Mapping[str, Sequence[str]]]  # to add to those rows
    fields: Callable[[], Lists]  # the lists of a command's JSON
    lines: Callable[[bool], Iterable[Iterable[object]]]  # what a command prints, with details or without
    tally: np.ndarray  # counts that add up over the pieces, and give the score


class Score(NamedTuple):
    """How the answers compare with the file's own."""

    fields: dict[str, object]  # for programs
    line: str  # for a command to print
    in_brief: str  # for a page, with no technical word


class Job(ABC):
    """A file that has been read for one model."""

    NOUN: ClassVar[str]  # what is answered
    DONE: ClassVar[str]  # as in "Labelled 5 of 9 rows"
    KEY: ClassVar[str]  # what the added columns mean

    table: Table  # the file's rows, as they are written
    notes: Counter[str]  # what happened → to how many rows
    has_answers: bool  # whether the file has any of its own that the model could be scored on
    is_recognised = True  # whether its columns or its symbols show that it is meant for this model

    @abstractmethod
    def pieces(self) -> list[slice]:
        """The work, in parts of about one size."""

    @abstractmethod
    def answer(self, piece: slice) -> Piece: ...

    @abstractmethod
    def score(self, tally: np.ndarray) -> Score | None:
        """From the sum of all pieces' tallies. None unless the file `has_answers`."""

    @abstractmethod
    def explanation(self, row: int) -> list[Panel]:
        """Why a row of the table got its answer."""


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """Something trained, with what it remembers of how its training data was read."""

    OPTIONS: ClassVar[type[FileOptions]]  # how a file may be read for it
    COLUMN_OPTIONS: ClassVar[tuple[str, ...]]  # those of them that say what its columns are
    TAKES_TEXT: ClassVar[bool] = True  # or else there is nothing to paste, and no way of reading to choose

    columns: Mapping[str, Sequence[str]]  # role → its columns in the training file, if that had a header
    flags: Mapping[str, object]  # the options with which that file was read

    @abstractmethod
    def read(self, upload: Upload, options: Mapping[str, object]) -> Job:
        """`options` are settings of `OPTIONS`."""

    @property
    @abstractmethod
    def wanted(self) -> str:
        """What to give it, in a sentence."""

    @property
    @abstractmethod
    def sides(self) -> tuple[Sequence[str], Sequence[str]]:
        """The names of the columns that it reads, and of those that it learned to give. Either may be unknown."""

    @abstractmethod
    def record(self, example: Any) -> dict[str, object]:
        """One of Python's examples as a row of a table that it reads."""

    @property
    def answer_column(self) -> str:
        """Where such a row has its right answer."""
        return "label"

    @property
    def caveat(self) -> str:
        """What whoever reads its probabilities should know."""
        return ""
