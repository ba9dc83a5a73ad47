"""Parquet as rows."""

import io
import json
from collections.abc import Iterator, Sequence
from typing import Any

from engines import limits
from engines.errors import InputError
from engines.files.cells import Row, to_cell
from engines.files.table import Grid
from engines.files.upload import Upload

_BATCH_ROWS = 256  # few, since a value that is stored once may be long and stand in every row


def read_parquet(upload: Upload) -> Grid:
    """Nested fields become columns such as `meta.label`, and class numbers become the names in the file's metadata."""
    names: list[str] = []
    return Grid(upload.name, _rows(upload, names), names)


def _rows(upload: Upload, names: list[str]) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(upload.data))
        metadata = file.metadata
        stored = sum(metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        limits.check_reading(upload.name, stored, metadata.num_rows * metadata.num_columns, metadata.num_rows)
        names += _flat(file.schema_arrow.empty_table()).column_names
        classes = _class_names(file.schema_arrow.metadata or {})
        size, line = 0, 0
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            columns = [_decoded(column) for column in _flat(pa.Table.from_batches([batch])).columns]
            size += sum(column.nbytes for column in columns)
            limits.check_reading(upload.name, size)
            values = [
                _named(column.to_pylist(), classes.get(name)) for name, column in zip(names, columns, strict=True)
            ]
            for cells in zip(*values, strict=True):
                line += 1
                yield Row(line, [to_cell(cell) for cell in cells])
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError(f"{upload.name} is a damaged Parquet file. Save it again.") from error


def _flat(table: Any) -> Any:
    import pyarrow as pa

    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _decoded(column: Any) -> Any:
    """A dictionary column as plain values. Otherwise every batch would count the whole dictionary as its size."""
    import pyarrow as pa

    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """Each column's class names, as Hugging Face's `datasets` records them."""
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        described = {name: feature.get("feature", feature) for name, feature in features.items() if "_type" in feature}
        return {name: list(map(str, feature["names"])) for name, feature in described.items() if "names" in feature}
    except (KeyError, ValueError, TypeError, AttributeError, RecursionError):
        return {}


def _named(values: list[Any], classes: Sequence[str] | None) -> list[Any]:
    """Class numbers as their names. −1 stands for no class."""
    if classes is None:
        return values
    names: dict[Any, str | None] = {-1: None, **dict(enumerate(classes))}
    return [_named(value, classes) if isinstance(value, list) else names.get(value, value) for value in values]
