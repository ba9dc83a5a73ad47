"""What `tm predict` prints. It is gathered a piece at a time in temporary files, so it takes little memory."""

import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from engines import limits
from engines.errors import InputError
from engines.scores import macro_f1
from engines.wording import counted
from statelab.cli.common import note, printable
from statelab.learners.findings import score_fields

_KEPT_IN_MEMORY = 16 * limits.MB
_LEADING_CLASSES = 3


class Piece(NamedTuple):
    """Some rows of a file, with the model's opinion of them."""

    lines: Sequence[int]
    is_empty: Sequence[bool]
    votes: Int[np.ndarray, "row class"]
    chances: Float[np.ndarray, "row class"]

    def unless_empty(self, answers: Iterable[object], instead: object = None) -> list[object]:
        """An empty row gets no answer."""
        return [instead if is_empty else answer for answer, is_empty in zip(answers, self.is_empty, strict=True)]

    def winners(self, names: Sequence[str]) -> list[str]:
        """Of tied classes, the first."""
        return [names[winner] for winner in self.votes.argmax(axis=1).tolist()]


class _Held:
    """Text that waits to be printed."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_KEPT_IN_MEMORY, "w+", encoding="utf-8")  # noqa: SIM115

    def add(self, text: str, separator: str = "") -> None:
        try:
            self._file.write(separator + text if self._file.tell() else text)
        except OSError as error:
            raise InputError(f"Cannot keep the labels in the temporary folder: {error.strerror}. Make room.") from error

    def show(self) -> None:
        self._file.seek(0)
        shutil.copyfileobj(self._file, sys.stdout)

    def close(self) -> None:
        self._file.close()


class LinePredictions:
    """A line for each row: its number, its label and, with `details`, its probability and the leading votes."""

    def __init__(self, classes: Sequence[str], details: bool) -> None:
        self._names, self._details, self._lines = [printable(name) for name in classes], details, _Held()

    def _leading_votes(self, votes: np.ndarray) -> Iterable[str]:
        leading = np.argsort(-votes, axis=1, kind="stable")[:, :_LEADING_CLASSES]
        for classes, counts in zip(leading.tolist(), np.take_along_axis(votes, leading, axis=1).tolist(), strict=True):
            yield ", ".join(f"{self._names[at]} {count:+d}" for at, count in zip(classes, counts, strict=True))

    def add(self, piece: Piece) -> None:
        columns: list[Iterable[str]] = [piece.winners(self._names)]
        if self._details:
            columns.append(f"{chance:.1%}" for chance in piece.chances.max(axis=1).tolist())
            columns.append(self._leading_votes(piece.votes))
        rows = zip(piece.lines, *(piece.unless_empty(column, "") for column in columns), strict=True)
        self._lines.add("".join("\t".join(map(str, cells)) + "\n" for cells in rows))

    def show(self, confusion: np.ndarray | None) -> None:
        """`confusion` is of the rows that have labels of their own, if any do."""
        self._lines.show()
        if confusion is not None:
            right = f"{confusion.trace() / confusion.sum():.2%} of {counted(confusion.sum(), 'labelled row')}"
            note(f"Right on {right}, with a mean F1 of {macro_f1(confusion):.2%}.")

    def close(self) -> None:
        self._lines.close()


class JsonPredictions:
    """One object, with four lists that have an item for each row."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._lists = {key: _Held() for key in ("labels", "rows", "votes", "probabilities")}

    def add(self, piece: Piece) -> None:
        def by_class(values: np.ndarray) -> list[object]:
            return piece.unless_empty(dict(zip(self._classes, row, strict=True)) for row in values.tolist())

        def extend(key: str, items: Sequence[object]) -> None:
            without_brackets = json.dumps(items, allow_nan=False)[1:-1]
            self._lists[key].add(without_brackets, separator=", ")

        extend("labels", piece.unless_empty(piece.winners(self._classes)))
        extend("rows", [int(line) for line in piece.lines])
        extend("votes", by_class(piece.votes))
        extend("probabilities", by_class(piece.chances))

    def show(self, confusion: np.ndarray | None) -> None:
        """The scores follow the lists, if there is a `confusion`."""
        for at, (key, items) in enumerate(self._lists.items()):
            print(", " if at else "{", f'"{key}": [', sep="", end="")
            items.show()
            print("]", end="")
        scores = {} if confusion is None else score_fields(self._classes, confusion)
        for key, value in scores.items():
            print(f', "{key}": {json.dumps(value, allow_nan=False)}', end="")
        print("}")

    def close(self) -> None:
        for items in self._lists.values():
            items.close()
