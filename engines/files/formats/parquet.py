"""Parquet as a table."""

from __future__ import annotations

import io
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.files.cells import to_text
from engines.files.column import Column
from engines.files.report import Role
from engines.files.table import Table, check_shape
from engines.files.upload import Upload
from engines.runtime.arrow import give_arrow_pandas, pa, pc

_BATCH_ROWS = 256  # few, since a value that is stored once may be long and stand in every row
_ODD_METADATA = (KeyError, ValueError, TypeError, AttributeError, RecursionError)


def read_parquet(upload: Upload, most_rows: int) -> Table:
    """Nested fields become columns such as `meta.label`, and class numbers become the names in the file's metadata."""
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(upload.data))
        metadata, (classes, index) = file.metadata, _described(file.schema_arrow.metadata or {})
        stored = sum(metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        check_shape(upload.name, metadata.num_rows, metadata.num_columns)
        limits.check_reading(upload.name, stored, metadata.num_rows * metadata.num_columns, metadata.num_rows)
        parts, size = [_plain(file.schema_arrow.empty_table())], 0
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            parts.append(_plain(pa.Table.from_batches([batch])))
            size += parts[-1].nbytes
            limits.check_reading(upload.name, size)
            if len(parts) * _BATCH_ROWS > most_rows:
                break
        rows = pa.concat_tables(parts)
        named = zip(rows.column_names, rows.columns, strict=True)
        columns = [_column(name, values.combine_chunks(), classes.get(name), name in index) for name, values in named]
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError(f"{upload.name} is a damaged Parquet file. Save it again.") from error
    return Table(upload.name, columns, np.arange(len(rows)) + 1, has_header=True)


def _plain(rows: pa.Table) -> pa.Table:
    """With no nested field, and no dictionary, which every batch would count whole as its size."""
    while any(map(pa.types.is_struct, rows.schema.types)):
        rows = rows.flatten()
    columns = [each.cast(each.type.value_type) if pa.types.is_dictionary(each.type) else each for each in rows.columns]
    return pa.table(columns, rows.column_names)


def _column(name: str, values: pa.Array, classes: Sequence[str] | None, is_index: bool) -> Column:
    is_number = (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)) and not classes
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values.cast(pa.float64()))
    if is_number or values.type in (pa.string(), pa.large_string()):
        cells = values.cast(pa.string()).fill_null("")
    else:
        if "[ns" in str(values.type):  # such as timestamp[ns], also inside a list
            give_arrow_pandas()
        cells = pa.array(map(to_text, _named(values.to_pylist(), classes)), pa.string())
    return Column(name, cells, Role.ID if is_index else None, is_number, pa.types.is_nested(values.type))


def _described(metadata: dict[bytes, bytes]) -> tuple[dict[str, list[str]], list[Any]]:
    """Each column's class names, as Hugging Face records them, and the columns in which pandas stored an index."""
    classes, index = {}, []
    with suppress(*_ODD_METADATA):
        index = list(json.loads(metadata[b"pandas"])["index_columns"])
    with suppress(*_ODD_METADATA):
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        described = {name: feature.get("feature", feature) for name, feature in features.items() if "_type" in feature}
        classes = {name: list(map(str, each["names"])) for name, each in described.items() if "names" in each}
    return classes, index


def _named(values: list[Any], classes: Sequence[str] | None) -> list[Any]:
    """Class numbers as their names. −1 stands for no class."""
    if classes is None:
        return values
    names: dict[Any, str | None] = {-1: None, **dict(enumerate(classes))}
    return [_named(value, classes) if isinstance(value, list) else names.get(value, value) for value in values]
