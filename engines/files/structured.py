"""Files that carry their own structure: JSON, JSON Lines, Parquet and Excel."""

import io
import json
from collections.abc import Iterator
from typing import Any

from engines.errors import InputError
from engines.files.archive import check_unpacked
from engines.files.table import Cell, Grid, Number, Row
from engines.files.upload import Upload

_MOST_COLUMNS = 500


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which no text file can hold.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list):
        return tuple(str(_cell(item)) for item in value)
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return Number(int(value) if isinstance(value, float) and value.is_integer() else value)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key.strip().lower(), value


def _unwrapped(value: Any, familiar: frozenset[str]) -> list[Any]:
    """The records in one JSON value, however pandas or a web service chose to wrap them."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *value["data"]]
    lists = {key: item for key, item in value.items() if isinstance(item, list)}
    wrapped = [item for item in lists.values() if item and isinstance(item[0], dict)]
    if len(wrapped) == 1:
        return wrapped[0]
    by_column = any(key.strip().lower() in familiar for key in value)
    if value and all(isinstance(item, dict) for item in value.values()):
        if not by_column:
            return list(value.values())
        keys = dict.fromkeys(key for column in value.values() for key in column)
        return [{name: column.get(key) for name, column in value.items()} for key in keys]
    if len(lists) < len(value) or "input" in map(str.lower, value):
        return [value]
    if by_column:
        return [dict(zip(lists, cells, strict=True)) for cells in zip(*lists.values(), strict=True)]
    return [{"label": label, "text": text} for label, texts in lists.items() for text in texts]


def read_json(name: str, text: str, familiar: frozenset[str]) -> Grid:
    """One JSON value, or several in a row as in JSON Lines."""
    decoder, values, at, line = json.JSONDecoder(strict=False), [], 0, 1
    try:
        while (start := json.decoder.WHITESPACE.match(text, at).end()) < len(text):  # type: ignore[attr-defined]
            line += text.count("\n", at, start)
            value, at = decoder.raw_decode(text, start)
            values.append((line, value))
            line += text.count("\n", start, at)
        numbered = list(enumerate(_unwrapped(values[0][1], familiar), start=1)) if len(values) == 1 else values
        if not any(isinstance(value, dict) for _, value in numbered):
            lists = any(isinstance(value, list) for _, value in numbered)
            rows = [Row(at, [*map(_cell, value if isinstance(value, list) else [value])]) for at, value in numbered]
            return Grid(rows, None if lists else ["text"])
        records = [
            (at, dict(_flattened(value)) if isinstance(value, dict) else {"text": value}) for at, value in numbered
        ]
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}). Fix that line."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is JSON, but not a table. Give a list of records with the same keys.") from error
    names = list(dict.fromkeys(key for _, record in records for key in record))
    if len(names) > _MOST_COLUMNS:
        raise InputError(f"{name} has more than {_MOST_COLUMNS} different keys. Keep only those you need.")
    return Grid([Row(at, [_cell(record.get(key)) for key in names]) for at, record in records], names)


def read_parquet(upload: Upload) -> Grid:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(upload.data))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        size = sum(group.total_byte_size + 8 * group.num_rows * group.num_columns for group in groups)
        check_unpacked(upload.name, size)
        batches, size = [], 0
        for batch in file.iter_batches(256):  # repeated values grow past their recorded size when read
            check_unpacked(upload.name, size := size + batch.nbytes)
            batches.append(batch)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{upload.name} is a damaged Parquet file. Save it again.") from error
    records = (cells for batch in batches for cells in zip(*(c.to_pylist() for c in batch.columns), strict=True))
    return Grid([Row(at, [*map(_cell, cells)]) for at, cells in enumerate(records, start=1)], file.schema_arrow.names)


def read_excel(upload: Upload, sheet: str) -> Grid:
    """The named sheet, or else the one with the most rows."""
    import openpyxl

    try:
        book = openpyxl.load_workbook(io.BytesIO(upload.data), read_only=True, data_only=True)
        sheets, cells_read = dict[str, list[Row]](), 0
        for page in book.worksheets:
            page.reset_dimensions()
            rows = sheets[page.title] = []
            for at, cells in enumerate(page.iter_rows(values_only=True), start=1):
                check_unpacked(upload.name, 16 * (cells_read := cells_read + len(cells)))
                rows.append(Row(at, [*map(_cell, cells)]))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged book
        raise InputError(f"{upload.name} is a damaged Excel file. Save it again as .xlsx.") from error
    if sheet and sheet not in sheets:
        raise InputError(f"{upload.name} has no sheet {sheet!r}. Choose from: {', '.join(sheets)}.")
    filled = {title: sum(any(row.cells) for row in rows) for title, rows in sheets.items()}
    chosen = sheet or max(filled, key=filled.__getitem__)
    grid = Grid(sheets[chosen])
    for title in sheets.keys() - {chosen}:
        grid.notes[f"skipped: on sheet {title!r}, while {chosen!r} was read"] += filled[title]
    return grid
