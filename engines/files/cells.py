"""Single cells and lines, whatever the format."""

import ast
import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

CellValue = str | tuple[str, ...]  # text, or a list of texts

FIRST_LINES = 200  # enough to tell a text's form

_WRITTEN_LIST = re.compile(r"""\[\s*((["']|null|None).*|\d+(\s*,\s*(\d+|null|None))+\s*)\]""")
_LONGEST_CATEGORY = 50  # characters, on average


class Null(str):
    """An item of a list that the file left without a value. As text it is empty."""

    __slots__ = ()


class Row(NamedTuple):
    """A row's values, and the line or row of the file on which it starts, from 1."""

    line: int
    cells: Sequence[Any]


def to_text(value: Any) -> str:
    """A value from JSON, Parquet or Excel as text. A missing value is empty, 1.0 is `1`, and a list is JSON."""
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which no text file can hold.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list):
        return json.dumps([None if item is None else to_text(item) for item in value], ensure_ascii=False)
    if value is None or value != value:  # only NaN differs from itself
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def cell_text(cell: CellValue) -> str:
    """A cell as one text, without the spaces at its ends."""
    return cell.strip() if isinstance(cell, str) else " ".join(cell)


def tidy(text: str) -> str:
    """Any run of spaces, no-break ones included, is one space, and accents are joined to their letters."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def as_list_if_written_so(cell: CellValue) -> CellValue:
    """A list written out in text, as JSON or Python prints it, becomes a list. Other cells stay as they are."""
    if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(cell):
        for parse in (json.loads, ast.literal_eval):
            try:
                return tuple(Null() if item is None else str(item) for item in parse(cell))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return cell


def plain_name(name: str) -> str:
    """A header without case or punctuation: `Session_ID` and `sessionId` both give `session id`."""
    spaced = re.sub(r"[\s_-]+|(?<=[a-z]{2})(?=I[Dd]$)", " ", name.strip()[:200])
    return spaced.strip(" \"'#:*?").casefold()


def count_familiar(cells: Sequence[str], familiar: Collection[str]) -> int:
    """How many different familiar column names a row starts with."""
    return len({name for name in map(plain_name, cells[:50]) if name in familiar})


def lines_of(text: str) -> Iterator[str]:
    """The lines without their ends. The text is split a megabyte at a time, so that a reader can stop early."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 2**20) + 1 or len(text)
        yield from text[start:end].removesuffix("\n").split("\n")
        start = end


def first_lines(text: str) -> list[str]:
    """The first lines that hold something, without the spaces at their ends."""
    return list(islice((line.strip(" \xa0") for line in lines_of(text) if line.strip()), FIRST_LINES))


def most(conditions: Iterable[object]) -> bool:
    """Whether more than half hold."""
    held = [bool(condition) for condition in conditions]
    return 2 * sum(held) > len(held)


def looks_categorical(values: Iterable[str]) -> bool:
    """Whether the values that are filled in are short, and repeat."""
    filled = list(filter(None, values))
    distinct = {value.casefold() for value in set(filled)}
    most_distinct = len(filled) * (0.75 if len(filled) < 40 else 0.5)
    return 0 < len(distinct) <= most_distinct and sum(map(len, distinct)) <= _LONGEST_CATEGORY * len(distinct)
