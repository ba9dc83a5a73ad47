"""The JSON files from which sweeps and searches resume. A changed digit is still JSON, so each holds a checksum."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engines.errors import InputError
from engines.runtime.cache import cache_folder, keep_newest, short_digest
from statelab import storage

_MOST_CACHED = 5000


def _cache() -> Path:
    return cache_folder("cells")


def cached_cells() -> Path:
    """The dashboard's folder of cells and searches, less the oldest if there are too many."""
    entries = list(_cache().glob("*.json"))
    if len(entries) > _MOST_CACHED:
        keep_newest(entries, _MOST_CACHED // 2)
    return _cache()


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    """A failure is an error in a folder that the user named. In the cache, it costs only the next run's time."""
    checked = {**record, "checksum": short_digest(json.dumps(record))}
    try:
        with storage.atomically(path) as file:
            file.write(json.dumps(checked).encode())
    except InputError:
        if path.parent != _cache():
            raise


def is_intact(record: Mapping[str, Any]) -> bool:
    """Whether a record that was read is as it was written. The checksum is optional."""
    content = {key: value for key, value in record.items() if key != "checksum"}
    return "checksum" not in record or record["checksum"] == short_digest(json.dumps(content))
