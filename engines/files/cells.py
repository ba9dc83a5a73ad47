"""Cells and rows, whatever the format, and what a column of cells looks like."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

Cell = str | tuple[str, ...]  # text, or a list of texts

_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_WRITTEN_LIST = re.compile(r"""\[\s*((["']|null|None).*|\d+(\s*,\s*(\d+|null|None))+\s*)\]""")


class Number(str):
    """A cell that the file stored as a number, so that leading zeros may be gone."""

    __slots__ = ()


class Null(str):
    """An item of a list that the file left without a value. As text it is empty."""

    __slots__ = ()


class Row(NamedTuple):
    """A row's cells, and the line or row of the file on which it starts, from 1."""

    line: int
    cells: Sequence[Cell]


def to_cell(value: Any) -> Cell:
    """A value from JSON, Parquet or Excel as a cell. A missing value is empty, and 1.0 is `1`."""
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which no text file can hold.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list):
        return tuple(Null() if item is None else str(to_cell(item)) for item in value)
    if value is None or value != value:  # only NaN differs from itself
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return Number(int(value))
    if isinstance(value, int | float):
        return Number(value)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def cell_text(cell: Cell) -> str:
    """A cell as one text, without the spaces at its ends."""
    return cell.strip() if isinstance(cell, str) else " ".join(cell)


def as_list_if_written_so(cell: Cell) -> Cell:
    """A list written out in text, as JSON or Python prints it, becomes a list. Other cells stay as they are."""
    if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(cell):
        for parse in (json.loads, ast.literal_eval):
            try:
                return tuple(Null() if item is None else str(item) for item in parse(cell))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return cell


def plain_name(cell: Cell) -> str:
    """A header without case or punctuation: `Session_ID` and `sessionId` both give `session id`."""
    spaced = re.sub(r"[\s_-]+|(?<=[a-z]{2})(?=I[Dd]$)", " ", cell_text(cell)[:200])
    return spaced.strip(" \"'#:*").casefold()


def filled_width(cells: Sequence[Cell]) -> int:
    """How many cells there are, up to the last that holds something."""
    width = len(cells)
    while width and not cell_text(cells[width - 1]):
        width -= 1
    return width


def most(conditions: Iterable[object]) -> bool:
    """Whether more than half hold."""
    held = [bool(condition) for condition in conditions]
    return 2 * sum(held) > len(held)


def is_number(text: str) -> bool:
    """Whether the text is a number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(text) is not None


def looks_numeric(values: Sequence[str]) -> bool:
    """Numbers, perhaps with gaps."""
    return any(values) and all(is_number(value) for value in values if value)


def looks_categorical(values: Sequence[str]) -> bool:
    """Few, short values, which repeat."""
    filled = [value.casefold() for value in values if value]
    if not filled or 2 * len(filled) < len(values):
        return False
    distinct = set(filled)
    most_distinct = len(filled) * (0.75 if len(filled) < 40 else 0.5)
    mean_length = sum(map(len, distinct)) / len(distinct)
    return len(distinct) <= most_distinct and mean_length <= 50
