"""A classifier's labels for a file of documents or rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from engines.classes import find_classes
from engines.files.table import Table
from engines.scores import confusion_matrix, macro_f1
from engines.wording import counted
from statelab.applying.job import Job, Lists, Piece, Score
from statelab.figures.panel import Panel, message
from statelab.learners.findings import score_fields

if TYPE_CHECKING:
    from engines.answers import LazyAnswers
    from engines.tsetlin.snapshot import ClassifierSnapshot

T = TypeVar("T")

_LEADING_CLASSES = 3


class Labelling(Job):
    """An empty row gets no label. `explain` takes a row and its true class, if that is known."""

    NOUN, DONE = "row", "Labelled"
    KEY = "The probability says how sure the model is of its label, up to 1."

    def __init__(
        self,
        snapshot: "ClassifierSnapshot",
        table: Table,
        answers: "LazyAnswers",
        is_empty: Sequence[bool] | np.ndarray,
        labels: Sequence[str] | None,
        explain: Callable[[int, int | None], Panel],
        notes: Counter[str],
    ) -> None:
        self.table, self.notes, self.answers = table, notes, answers
        self._snapshot, self._is_empty, self._explain = snapshot, np.asarray(is_empty, bool), explain
        self._true = find_classes(labels, snapshot.classes) if labels else np.full(len(table), -1)
        if strangers := sum(map(bool, labels or ())) - int((self._true >= 0).sum()):
            notes["not scored, since the model does not know the label"] += strangers
        self._true[self._is_empty] = -1
        self.has_answers = bool((self._true >= 0).any())

    def pieces(self) -> list[slice]:
        return self.answers.pieces(len(self._snapshot.classes))

    def answer(self, piece: slice) -> Piece:
        classes, votes = self._snapshot.classes, self._snapshot.votes(self.answers.of(piece))
        chances, winners = self._snapshot.probabilities(votes), votes.argmax(axis=1)  # of tied classes, the first
        labels, best = [classes[winner] for winner in winners.tolist()], chances.max(axis=1).tolist()
        lines, true = self.table.lines[piece].tolist(), self._true[piece]
        is_scored = true >= 0

        def unless_empty(answers: Iterable[T], instead: T) -> list[T]:
            return [
                instead if is_empty else each for each, is_empty in zip(answers, self._is_empty[piece], strict=True)
            ]

        def columns() -> dict[str, list[str]]:
            added = {"predicted_label": labels, "probability": [f"{chance:.4f}" for chance in best]}
            if self.has_answers:
                added["correct"] = np.where(is_scored, np.where(true == winners, "yes", "no"), "").tolist()
            return {name: unless_empty(cells, "") for name, cells in added.items()}

        def by_class(values: np.ndarray) -> list[object]:
            return unless_empty((dict(zip(classes, row, strict=True)) for row in values.tolist()), None)

        def fields() -> Lists:
            winning: list[object] = unless_empty(labels, None)
            return {"labels": winning, "rows": lines, "votes": by_class(votes), "probabilities": by_class(chances)}

        def printed(details: bool) -> Iterable[Iterable[object]]:
            more = [(f"{chance:.1%}" for chance in best), _leading_votes(votes, classes)] if details else []
            return zip(lines, *(unless_empty(column, "") for column in (labels, *more)), strict=True)

        tally = confusion_matrix(true[is_scored], winners[is_scored], len(classes))
        return Piece(np.arange(piece.start, piece.stop), columns, fields, printed, tally)

    def score(self, tally: np.ndarray) -> Score | None:
        if not self.has_answers:
            return None
        right = f"{tally.trace() / tally.sum():.2%} of {counted(tally.sum(), 'labelled row')}"
        line = f"Right on {right}, with a mean F1 of {macro_f1(tally):.2%}."
        return Score(score_fields(self._snapshot.classes, tally), line, f"Right on {right}.")

    def explanation(self, row: int) -> list[Panel]:
        if self._is_empty[row]:
            return [message("This row is empty, so it has no label.")]
        return [self._explain(row, int(self._true[row]) if self._true[row] >= 0 else None)]


def _leading_votes(votes: np.ndarray, classes: Sequence[str]) -> Iterable[str]:
    leading = np.argsort(-votes, axis=1, kind="stable")[:, :_LEADING_CLASSES]
    for places, counts in zip(leading.tolist(), np.take_along_axis(votes, leading, axis=1).tolist(), strict=True):
        yield ", ".join(f"{classes[at]} {count:+d}" for at, count in zip(places, counts, strict=True))
