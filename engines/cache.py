"""Where compiled code, downloads and sweep cells are kept between runs."""

import hashlib
import os
import pickle
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import platformdirs

Built = TypeVar("Built")
_MOST_KEPT = 12


def cache_folder(name: str) -> Path:
    """A folder that only this user can write. The variable `STATELAB_CACHE` moves it."""
    folder = Path(os.environ.get("STATELAB_CACHE") or platformdirs.user_cache_dir("statelab")) / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def on_disk(key: Hashable, build: Callable[[], Built]) -> Built:
    """Keep what is derived from built-in data between runs. Uploads never come here."""
    code = sorted((path.name, path.stat().st_mtime_ns) for path in (Path(__file__).parent / "text").glob("*.py"))
    folder = cache_folder("corpora")
    path = folder / hashlib.sha256(repr((key, code)).encode()).hexdigest()[:24]
    with suppress(Exception):  # missing, cut short, or written by other versions of the libraries
        return pickle.loads(path.read_bytes())
    value = build()
    with suppress(OSError):
        path.write_bytes(pickle.dumps(value))
        for old in sorted(folder.iterdir(), key=lambda entry: entry.stat().st_mtime)[:-_MOST_KEPT]:
            old.unlink()
    return value
