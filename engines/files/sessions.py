"""A log is a table in which each row is one event. Here its rows are sorted into sessions, and put in order."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import tidy
from engines.files.column import Column
from engines.files.label_choice import column_question
from engines.files.options import NO_COLUMN
from engines.files.questions import PossibleAnswer
from engines.files.report import Role
from engines.files.table import Table, listed
from engines.files.values import is_number
from engines.runtime.arrow import pa, pc
from engines.runtime.libraries import show_pandas

_CLOCK = re.compile(r"\d\d?:\d")
_WHICH_ORDER = "which column puts the events in order?"
_REMEDY = f"Write numbers, or times like 2026-01-31 09:30:00, or choose {NO_COLUMN} as the order column."


def numbered(columns: Sequence[Column]) -> tuple[np.ndarray, list[str]]:
    """For each row, the number of its value, counted in order of first appearance; and the values, tidied.

    Several columns form one value, such as `review+start`.
    """
    cells = [pc.utf8_trim_whitespace(column.cells.cast(pa.string())) for column in columns]
    encoded = pc.dictionary_encode(pc.binary_join_element_wise(*cells, "+"))
    numbers: dict[str, int] = {}
    tidied = [numbers.setdefault(tidy(text), len(numbers)) for text in encoded.dictionary.to_pylist()]
    return np.array(tidied, int)[encoded.indices.to_numpy()], list(numbers)


def order_columns(table: Table, free: Sequence[Column]) -> list[Column]:
    """Steps, or else every column of times, or else numbers that are named as times."""
    steps = [column for column in table.named(names.STEP) if column in free and column.holds_numbers]
    times = [column for column in free if column.role == Role.TIME]
    ticks = [column for column in free if column.holds_numbers and set(column.plain_name.split()) & set(names.TIME)]
    return steps[:1] or times or ticks[:1] or [column for column in table.named(names.TIME) if column in free][:1]


def is_named_as_session(column: Column) -> bool:
    """As `case` is, or `ga_session_id`, or `context.sessionId`."""
    last_words = " ".join(re.split("[ .]", column.plain_name)[-2:])
    return column.plain_name in names.SESSION or last_words in names.SESSION


def session_columns(table: Table, named: Sequence[Column], free: Sequence[Column]) -> list[Column]:
    """Those of the `named` that repeat. We ask unless the name leaves no doubt, or no `free` one could be it."""
    named = [column for column in named if len(pc.utf8_trim_whitespace(column.cells).unique()) < len(table)]
    if any(map(is_named_as_session, named)):
        return named
    others = [each for each in free if each.role != Role.TIME and not each.holds_fractions]
    if others := [each for each in others if 1 < each.distinct < len(table)]:
        others.sort(key=lambda each: -min(each.distinct, len(table) / each.distinct))  # many sessions, and long ones
        asked = "each row is one event. Which column says what session it is part of?"
        none = PossibleAnswer("session_column", NO_COLUMN, "It is all one session")
        raise column_question(table, asked, "session_column", named + others, none)
    return named


def session_numbers(table: Table, session: Sequence[Column], order: Sequence[Column], is_chosen: bool) -> np.ndarray:
    """Each row's session, from 0. Where no column says and none was chosen, steps that start again begin one."""
    if session:
        return numbered(session)[0]
    if not is_chosen and order and order[0].plain_name in names.STEP:
        return np.cumsum(order[0].numbers == order[0].numbers[0]) - 1
    return np.zeros(len(table), int)


def check_order_of_file(table: Table, sessions: np.ndarray, unused: Sequence[Column]) -> None:
    """Numbers that never repeat within a session may be steps or times. If they give another order, we ask."""
    in_file = np.argsort(sessions, kind="stable")
    goes_on = np.diff(sessions[in_file]) == 0

    def could_reorder(numbers: np.ndarray) -> bool:
        in_order = np.lexsort((numbers, sessions))
        has_ties = (np.diff(numbers[in_order])[goes_on] == 0).any()
        return bool(np.isfinite(numbers).all() and not has_ties and (in_order != in_file).any())

    if found := [column for column in unused if column.holds_numbers and could_reorder(column.numbers)]:
        none = PossibleAnswer("order_column", NO_COLUMN, "The file has them in order")
        raise column_question(table, _WHICH_ORDER, "order_column", found, none)


def rows_in_order(table: Table, sessions: np.ndarray, columns: Sequence[Column]) -> list[list[int]]:
    """Each session's rows. A date and a time of day form one time. Other columns of times must agree, or we ask."""
    clocks = [column for column in columns if _CLOCK.match(column.sample[0])]
    dates = [column for column in columns if column.role == Role.TIME and ":" not in column.sample[0]]
    ways = [dates + clocks] if len(clocks) == len(dates) == 1 else [[each] for each in columns if all(each.sample)]
    orders = [_ordered_by(table, sessions, way) for way in ways] or [np.argsort(sessions, kind="stable")]
    if any((order != orders[0]).any() for order in orders):
        raise column_question(table, _WHICH_ORDER, "order_column", columns)
    rows, starts = orders[0].tolist(), np.flatnonzero(np.diff(sessions[orders[0]], prepend=-2)).tolist()
    return [rows[start:end] for start, end in pairwise([*starts, len(rows)])]


def _ordered_by(table: Table, sessions: np.ndarray, columns: Sequence[Column]) -> np.ndarray:
    """Ties keep the file's order. A date such as 01/02/2026 is read both ways, and is refused if that matters."""
    joined = pc.binary_join_element_wise(*(column.cells.cast(pa.string()) for column in columns), " ")
    stamps = pc.binary_join(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(joined)), " ")
    if pc.all(pc.match_substring_regex(stamps, "^[0-9]{1,29}$")).as_py():
        exact = pc.utf8_lpad(stamps, 29, "0")  # as text, since nanoseconds are too fine for a float
        readings = [pc.rank(exact, tiebreaker="dense").to_numpy()]
    else:
        starts_with_a_number = is_number(columns[0].cells[0].as_py().strip())
        readings = [columns[0].numbers] if starts_with_a_number else _as_times(stamps)
    complete = [keys for keys in readings if not np.isnan(keys).any()]
    if not complete:
        row = max(int(np.isnan(keys).argmax()) for keys in readings)
        raise InputError(f"{table.where(row)}: cannot tell when {stamps[row].as_py()[:40]!r} was. {_REMEDY}")
    orders = [np.lexsort((keys, sessions)) for keys in complete]
    if (orders[0] != orders[-1]).any():
        raise InputError(f"{table.file}: in {listed(columns)}, either the day or the month may come first. {_REMEDY}")
    return orders[0]


def _as_times(stamps: pa.Array) -> list[np.ndarray]:
    """The stamps' ranks under each format that the first may have, with NaN where one does not fit it."""
    show_pandas()
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    if _CLOCK.match(stamps[0].as_py()):
        stamps = pc.binary_join_element_wise("2000-01-01", stamps, " ")
    stamps = pc.replace_substring_regex(stamps, r"(:\d\d),(\d)", r"\1.\2")  # a decimal comma in the seconds
    stamps = pc.replace_substring_regex(stamps, r"(/\d{4}):", r"\1 ")  # a web server's colon before the hour
    texts = stamps.to_pylist()

    def ranks(format_: str | None, day_first: bool = False) -> np.ndarray:
        times = pd.to_datetime(texts, format=format_ or "mixed", dayfirst=day_first, utc=True, errors="coerce")
        return pd.Series(times).rank(method="dense").to_numpy()

    with warnings.catch_warnings(action="ignore"):
        if not re.match(r"\d{4}\D", texts[0]):
            return [ranks(guess_datetime_format(texts[0], dayfirst=first), first) for first in (False, True)]
        standard = ranks("ISO8601")
        return [standard, ranks(guess_datetime_format(texts[0]))] if np.isnan(standard).any() else [standard]
