"""JSON and JSON Lines as rows, however pandas or a web service chose to wrap the records."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from engines import limits
from engines.errors import InputError
from engines.files.cells import Row, plain_name, to_text
from engines.files.table import Table

_NEXT_VALUE = re.compile(r"\S")


def read_json(name: str, text: str, familiar: Collection[str], most_rows: int) -> Table:
    """One JSON value, whose records are numbered, or JSON Lines, whose records have their line numbers."""
    try:
        values = _values(name, text)
        first = list(islice((value for _, value in _values(name, text) if value is not None), 2))
        if len(first) == 1 and (records := _records_in(name, first[0], familiar)) is not None:
            limits.check_reading(name, 0, rows=len(records))
            values, first = enumerate(records, start=1), records[:1]
        if first and isinstance(first[0], list):
            rows = (Row(line, value if isinstance(value, list) else [value]) for line, value in values)
            return Table.of_rows(name, islice(rows, most_rows))
        names: list[str] = []
        return Table.of_rows(name, islice(_rows(values, names), most_rows), names)
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to be a table. Give a list of flat records.") from error


def _values(name: str, text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line. A blank line gives None."""
    decoder = json.JSONDecoder(strict=False)
    position, line = 0, 0  # where the last value ended
    while True:
        found = _NEXT_VALUE.search(text, position)
        start = found.start() if found else len(text)
        start_line = max(line, 1) + text.count("\n", position, start)
        yield from ((blank, None) for blank in range(line + 1, start_line))
        if not found:
            return
        try:
            value, position = decoder.raw_decode(text, start)
        except ValueError as error:
            where, why = getattr(error, "lineno", start_line), getattr(error, "msg", "a number is too long")
            raise InputError(f"{name}, line {where}: this is not valid JSON ({why}). Fix that line.") from error
        yield start_line, value
        line = start_line + text.count("\n", start, position)


def _records_in(name: str, value: Any, familiar: Collection[str]) -> list[Any] | None:
    """The records that a file's only value wraps; None if it is a record itself."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):  # pandas' "split"
        return [value["columns"], *value["data"]]
    lists = {key: item for key, item in value.items() if isinstance(item, list)}
    wrapped = [item for item in lists.values() if item and isinstance(item[0], dict)]
    if len(wrapped) == 1:  # {"data": [record, ...]}
        return wrapped[0]
    keys_are_columns = any(plain_name(key) in familiar for key in value)
    if value and all(isinstance(item, dict) for item in value.values()):
        if not keys_are_columns:  # {id: record}
            return list(value.values())
        ids = dict.fromkeys(chain.from_iterable(value.values()))  # {column: {id: cell}}
        limits.check_reading(name, 0, cells=len(ids) * len(value))
        return [{key: column.get(row) for key, column in value.items()} for row in ids]
    if len(lists) < len(value) or "input" in map(plain_name, value):
        return None
    if not keys_are_columns:  # {label: [text, ...]}
        return [{"label": label, "text": text} for label, texts in lists.items() for text in texts]
    if len({len(column) for column in lists.values()}) > 1:  # {column: [cell, ...]}
        raise InputError(f"{name} is JSON, but its columns differ in length. Give a list of records.")
    return [dict(zip(lists, cells, strict=True)) for cells in zip(*lists.values(), strict=True)]


def _rows(records: Iterable[tuple[int, Any]], names: list[str]) -> Iterator[Row]:
    """Each key is a column, whatever its case. New ones are added to `names` as they are met."""
    columns: dict[str, int] = {}
    for line, record in records:
        if not isinstance(record, dict):
            record = {} if record is None else {"text": record}
        cells: list[Any] = [None] * len(names)
        for key, value in flattened(record):
            column = columns.setdefault(key.strip().lower(), len(names))
            if column == len(names):
                names.append(key.strip())
                cells.append(None)
            cells[column] = value
        yield Row(line, cells)


def flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A record's fields, with nested ones named by their path: `{"a": {"b": 1}}` gives `a.b`.

    A list of objects gives a list for each key: `{"a": [{"b": 1}, {"b": 2}]}` gives `a.b` as `[1, 2]`.
    """
    for key, value in record.items():
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            gathered: dict[str, list[Any]] = {}
            for path, inner in chain.from_iterable(map(flattened, value)):
                gathered.setdefault(path, []).extend(inner if isinstance(inner, list) else [inner])
            value = gathered
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield to_text(prefix + key), value
