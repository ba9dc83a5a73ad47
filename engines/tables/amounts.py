"""A table whose target is an amount: its rows for training, validation and test, and its thresholds."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from jaxtyping import Float
from scipy import sparse

from engines.dataset import TEST_SHARE, Indices, hold_out
from engines.errors import InputError
from engines.runtime.memo import Memo
from engines.tables.amount_cuts import thresholds_for
from engines.tables.measurements import Measurements
from engines.tables.thresholds import Thresholds

LARGEST_AMOUNT = 1e100  # sums of squares must not overflow
_FEWEST_ROWS = 5


def check_amounts(amounts: Float[np.ndarray, " row"], target: str) -> None:
    """Refuse what floating point could not average."""
    if np.abs(amounts).max() > LARGEST_AMOUNT:
        raise InputError(f"{target!r} holds a number beyond ±{LARGEST_AMOUNT:g}. Correct it, or use a larger unit.")


@dataclass(frozen=True, eq=False)
class AmountRows:
    table: Measurements
    amounts: Float[np.ndarray, " row"]
    thresholds: Thresholds

    def __len__(self) -> int:
        return len(self.amounts)

    @cached_property
    def matrix(self) -> sparse.csr_array:
        return self.thresholds.transform(self.table)


@dataclass(frozen=True, eq=False)
class AmountData:
    """All that a regressor sees of a table."""

    thresholds: Thresholds
    train: AmountRows
    validation: AmountRows | None
    test: AmountRows
    derived: Memo = field(default_factory=lambda: Memo(4), repr=False)  # what is made from it, and freed with it


def held_out_share(table: Measurements, validation: float) -> float:
    """Of all rows, a test file's included, those that are not trained on."""
    untested = len(table) / (len(table) + len(table.test)) if table.test else 1 - TEST_SHARE
    return 1 - untested * (1 - validation)


def _split(table: Measurements, most_cuts: int, validation: float, fitted: Thresholds | None) -> AmountData:
    amounts, target = table.amounts, table.layout.label
    if amounts is None:
        raise InputError(f"{target!r} holds classes, and a regressor predicts numbers. Train a classifier on it.")
    if len(table) < _FEWEST_ROWS:
        raise InputError(f"Only {len(table)} rows have a number in {target!r}. Give at least {_FEWEST_ROWS}.")
    check_amounts(amounts, target)
    if np.ptp(amounts) == 0:
        raise InputError(f"{target!r} is the same in every row, so there is nothing to learn. Check the label column.")

    training, one_class = np.arange(len(table)), np.zeros(len(table), int)
    if not table.test:
        training, testing = hold_out(training, one_class, TEST_SHARE)
    if validation:
        training, validating = hold_out(training, one_class, validation)
    thresholds = fitted or thresholds_for(table.part(training).columns, amounts[training], most_cuts)
    if not thresholds.names:
        raise InputError("Every training row has the same values, so there is nothing to learn. Check the table.")

    def rows(which: Indices) -> AmountRows:
        return AmountRows(table.part(which), amounts[which], thresholds)

    if table.test:
        assert table.test.amounts is not None, "it was read by the same layout"
        check_amounts(table.test.amounts, target)
        test = AmountRows(table.test, table.test.amounts, thresholds)
    else:
        test = rows(testing)
    return AmountData(thresholds, rows(training), rows(validating) if validation else None, test)


def amount_data(table: Measurements, most_cuts: int, validation: float, fitted: Thresholds | None = None) -> AmountData:
    """Split the rows as `make_dataset` does, then choose the thresholds on the training rows alone. It is built once.

    A saved run brings the thresholds that it was `fitted` with.
    """

    def built(thresholds: Thresholds | None) -> AmountData:
        key = ("amounts", most_cuts, validation, thresholds)
        return table.derived(key, lambda: _split(table, most_cuts, validation, thresholds))

    usual = built(None)
    return usual if fitted in (None, usual.thresholds) else built(fitted)
