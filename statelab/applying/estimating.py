"""A regressor's values for a file of rows."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from engines.files.table import Table
from engines.tables.measurements import Measurements, decimals_for, in_digits, in_round_figures
from engines.wording import counted
from statelab.applying.job import Job, Lists, Piece, Score
from statelab.figures.panel import Panel, message
from statelab.figures.regression import rules

if TYPE_CHECKING:
    from engines.tsetlin.regression.snapshot import RegressorSnapshot


class Estimating(Job):
    """An empty row gets no value."""

    NOUN, DONE = "row", "Answered"
    KEY = "The predicted value is the sum of the base and of the rules that fit the row."

    def __init__(self, snapshot: "RegressorSnapshot", table: Table, rows: Measurements, notes: Counter[str]) -> None:
        self.table, self.notes, self.rows = table, notes, rows
        self._snapshot, self._answers, self._is_empty = snapshot, snapshot.thresholds.lazy_answers(rows), rows.is_empty
        self._true = np.where(self._is_empty, np.nan, np.nan if rows.amounts is None else rows.amounts)
        self.has_answers = bool(np.isfinite(self._true).any())

    def pieces(self) -> list[slice]:
        return self._answers.pieces(classes=1)

    def _written(self, amounts: np.ndarray) -> list[str]:
        """To a hundred-thousandth of the target's spread."""
        decimals = decimals_for(self._snapshot.scale.spread) + 3
        return ["" if math.isnan(each) else in_digits(round(each, decimals) + 0.0) for each in amounts.tolist()]

    def answer(self, piece: slice) -> Piece:
        values = np.where(self._is_empty[piece], np.nan, self._snapshot.sum.predict(self._answers.of(piece)))
        lines, misses = self.table.lines[piece].tolist(), values - self._true[piece]

        def columns() -> dict[str, list[str]]:
            return {"predicted_value": self._written(values)} | (
                {"missed_by": self._written(misses)} if self.has_answers else {}
            )

        def fields() -> Lists:
            return {"values": [None if math.isnan(value) else value for value in values.tolist()], "rows": lines}

        def printed(details: bool) -> Iterable[Iterable[object]]:
            """The details are the misses, if the file has true values."""
            return zip(lines, *list(columns().values())[: 2 if details else 1], strict=True)

        scored = misses[np.isfinite(misses)]
        tally = np.array([len(scored), np.square(scored).sum(), np.abs(scored).sum()])
        return Piece(np.arange(piece.start, piece.stop), columns, fields, printed, tally)

    def score(self, tally: np.ndarray) -> Score | None:
        if not self.has_answers:
            return None
        count, squared, absolute = tally.tolist()
        rmse, mae, scored = math.sqrt(squared / count), absolute / count, counted(int(count), "row")
        line = (
            f"RMSE on {scored} with a true value: {in_round_figures(rmse)}. The mean miss is {in_round_figures(mae)}."
        )
        return Score({"rmse": rmse, "mae": mae}, line, f"It typically misses by {in_round_figures(rmse)} on {scored}.")

    def explanation(self, row: int) -> list[Panel]:
        if self._is_empty[row]:
            return [message("This row is empty, so it has no value.")]
        return [rules.of_row(self._snapshot, self.rows, row, self._true[row])]
