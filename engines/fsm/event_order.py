"""Putting a session's events in order, by a column of steps or times."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from engines.errors import InputError
from engines.files.cells import tidy
from engines.files.column import Column
from engines.files.label_choice import column_question
from engines.files.options import NO_COLUMN
from engines.files.table import Table, listed

Rows = list[int]

_CLOCK = re.compile(r"\d\d?:\d")
_REMEDY = f"Write numbers, or times like 2026-01-31 09:30:00, or choose {NO_COLUMN} as the order column."


def in_order(sessions: Sequence[Rows], table: Table, columns: Sequence[Column]) -> list[Rows]:
    """Each session's rows, earliest first. Events at the same time keep the order of the file.

    A date and a time of day form one time. Other columns of times must agree, or we ask.
    """
    clocks = [column for column in columns if _CLOCK.match(column.sample[0])]
    dates = [column for column in columns if ":" not in column.sample[0] and not column.holds_numbers]
    if len(columns) == 1 or (len(columns) == 2 and len(clocks) == len(dates) == 1):
        return _ordered_by(sessions, table, dates + clocks if len(columns) == 2 else columns)
    if all(column.holds_numbers for column in columns):
        return [[rows[at] for at in np.lexsort([each.numbers[rows] for each in columns[::-1]])] for rows in sessions]
    whole = [column for column in columns if all(column.sample)] or columns
    first, *others = (_ordered_by(sessions, table, [column]) for column in whole)
    if any(other != first for other in others):
        raise column_question(table, "which column puts the events in order?", "order_column", whole)
    return first


def _ordered_by(sessions: Sequence[Rows], table: Table, columns: Sequence[Column]) -> list[Rows]:
    """A date such as 01/02/2026 is read both ways, and is refused only if that changes the order."""
    stamps = [tidy(" ".join(parts)) for parts in zip(*(column.texts() for column in columns), strict=True)]
    if "" in stamps:
        raise InputError(f"{table.where(stamps.index(''))} has nothing in {listed(columns)}. {_REMEDY}")
    if all(stamp.isdecimal() and len(stamp) < 30 for stamp in stamps):
        readings = [np.array(list(map(int, stamps)), object)]  # exact, since nanoseconds are too fine for a float
    else:
        readings = [columns[0].numbers] if np.isfinite(columns[0].numbers[0]) else _as_times(stamps)
    complete = [keys for keys in readings if (keys == keys).all()]  # only NaN differs from itself
    if not complete:
        row = max(int(np.isnan(keys).argmax()) for keys in readings)
        raise InputError(f"{table.where(row)}: cannot tell when {stamps[row][:40]!r} was. {_REMEDY}")
    orders = [[sorted(rows, key=keys.__getitem__) for rows in sessions] for keys in complete]
    if any(order != orders[0] for order in orders):
        raise InputError(f"{table.where(0)}: in {stamps[0]!r}, either the day or the month may come first. {_REMEDY}")
    return orders[0]


def _as_times(stamps: Sequence[str]) -> list[np.ndarray]:
    """The stamps' ranks under each format that the first may have, with NaN where one does not fit it."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    stamps = [re.sub(r"(?<=:\d\d),(?=\d)", ".", stamp) for stamp in stamps]  # a decimal comma in the seconds
    if _CLOCK.match(stamps[0]):
        stamps = [f"2000-01-01 {stamp}" for stamp in stamps]  # times of one day

    def ranks(format_: str | None, day_first: bool = False) -> np.ndarray:
        times = pd.to_datetime(stamps, format=format_ or "mixed", dayfirst=day_first, utc=True, errors="coerce")
        return pd.Series(times).rank(method="dense").to_numpy()

    with warnings.catch_warnings(action="ignore"):
        if re.match(r"\d{4}\D", stamps[0]):
            return [ranks("ISO8601"), ranks(guess_datetime_format(stamps[0]))]
        return [ranks(guess_datetime_format(stamps[0], dayfirst=first), first) for first in (False, True)]
