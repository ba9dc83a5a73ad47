"""Putting a session's events in order, by a column of steps or times."""

import re
import warnings
from collections.abc import Sequence

from engines.errors import InputError
from engines.files.cells import is_number
from engines.files.options import NO_COLUMN
from engines.files.table import Table

Rows = list[int]


def in_order(sessions: Sequence[Rows], table: Table, columns: Sequence[int]) -> list[Rows]:
    """Each session's rows, earliest first. Events at the same time keep the order of the file.

    A date such as 01/02/2026 is read both ways, and is refused only if that changes the order.
    """
    stamps = [" ".join(parts) for parts in zip(*map(table.texts, columns), strict=True)]
    remedy = f"Write numbers, or times like 2026-01-31 09:30:00, or choose {NO_COLUMN} as the order column."
    if "" in stamps:
        raise InputError(f"{table.where(stamps.index(''))} has nothing in {table.listed(columns)}. {remedy}")

    readings = _as_numbers(stamps) or _as_times(stamps)
    complete = [keys for keys in readings if None not in keys]
    if not complete:
        row = max(keys.index(None) for keys in readings)
        raise InputError(f"{table.where(row)}: cannot tell when {stamps[row][:40]!r} was. {remedy}")
    orders = [[sorted(rows, key=keys.__getitem__) for rows in sessions] for keys in complete]
    if orders[0] != orders[-1]:
        raise InputError(f"{table.where(0)}: in {stamps[0]!r}, either the day or the month may come first. {remedy}")
    return orders[0]


def _as_numbers(stamps: Sequence[str]) -> list[list]:
    """One reading, or none. Whole numbers stay exact, since nanoseconds are too fine for a float."""
    if not is_number(stamps[0]):
        return []

    def number(stamp: str) -> float | None:
        if not is_number(stamp):
            return None
        return int(stamp) if stamp.isdecimal() and len(stamp) < 30 else float(stamp.replace(",", ".").replace("−", "-"))

    return [[number(stamp) for stamp in stamps]]


def _as_times(stamps: Sequence[str]) -> list[list]:
    """One reading for each format that the first stamp may have, with None where a stamp does not fit it."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    stamps = [re.sub(r"(?<=:\d\d),(?=\d)", ".", stamp) for stamp in stamps]  # a decimal comma in the seconds
    if re.match(r"\d\d?:", stamps[0]):
        stamps = [f"2000-01-01 {stamp}" for stamp in stamps]  # times of one day
    formats: set[str | None]
    with warnings.catch_warnings(action="ignore"):
        if re.match(r"\d{4}\D", stamps[0]):
            formats = {"ISO8601", guess_datetime_format(stamps[0])}
        else:
            formats = {guess_datetime_format(stamps[0], dayfirst=day_first) for day_first in (False, True)}
    readings = []
    for format_ in sorted(format_ or "mixed" for format_ in formats):
        times = pd.to_datetime(pd.Series(stamps), format=format_, utc=True, errors="coerce")
        ranks = times.rank(method="dense").tolist()
        readings.append([None if pd.isna(rank) else rank for rank in ranks])
    return readings
