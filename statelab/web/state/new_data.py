"""What a visitor has pasted or dropped for a model to answer, and how they are looking at the answers.

It is no setting, so none of it can enter a link.
"""

from dataclasses import dataclass, field
from typing import Any

from engines.files.upload import Upload
from engines.runtime.memo import Memo
from engines.settings import Value
from statelab.learners.learner import Result

PASTED = "the pasted text"  # in place of a file's name


@dataclass(eq=False)
class NewData:
    upload: Upload
    options: dict[str, Value] = field(default_factory=dict)  # how it is read
    data_set: str = ""  # its key, if it was dropped where training data goes
    result: Result[Any] | None = None  # the moment of the run whose answers are shown
    answers: Memo = field(default_factory=lambda: Memo(1))
    sorted_by: int | None = None  # a column of the answers
    descending: bool = False
    first: int = 0  # of the rows on show, in that order
    opened: int | None = None  # the row that is explained

    def read_with(self, **options: Value) -> None:
        """Other options may give other rows and columns."""
        self.options |= options
        self.sorted_by, self.descending, self.first, self.opened = None, False, 0, None

    def hear(self, click: object) -> None:
        """A click in the table. A second click on a column's name turns the order round."""
        match click:
            case {"sort": int(column)}:
                self.descending = column == self.sorted_by and not self.descending
                self.sorted_by, self.first = column, 0
            case {"first": int(first)}:
                self.first = first
            case {"open": int(row)}:
                self.opened = row
