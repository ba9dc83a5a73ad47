"""Where compiled code, downloads, features and sweep cells are kept between runs."""

import hashlib
import os
import pickle
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import platformdirs

from engines.drafts import drafting

Built = TypeVar("Built")
_MOST_KEPT = 12


def cache_folder(name: str) -> Path:
    """A folder that only this user can write, such as `~/.cache/statelab/NAME`. `STATELAB_CACHE` moves it."""
    root = os.environ.get("STATELAB_CACHE") or platformdirs.user_cache_dir("statelab")
    folder = Path(root) / name
    with suppress(OSError):  # on a full or read-only disk, the cache is empty and writing to it fails
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@cache
def source_digest(folder: Path) -> str:
    """A SHA-256 of the Python files under `folder`. A cache key that holds it changes whenever that code does."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


# Not joblib.Memory, which would save a few lines: it reads a vocabulary nine times slower, while a page waits for
# its first frame, and it prints a traceback when an entry is damaged.
def on_disk(key: Hashable, build: Callable[[], Built]) -> Built:
    """`build()`, or what it gave for this `key` in an earlier run of the same code. Uploads never come here."""
    identity = repr((key, source_digest(Path(__file__).parent)))
    path = cache_folder("corpora") / hashlib.sha256(identity.encode()).hexdigest()[:24]
    with suppress(Exception):  # missing, cut short, or written by other versions of the libraries
        return pickle.loads(path.read_bytes())
    value = build()
    with suppress(OSError):  # a full disk costs only the next run's time
        with drafting(path) as file:
            pickle.dump(value, file)
        oldest_first = sorted(path.parent.iterdir(), key=lambda entry: entry.stat().st_mtime)
        for old in oldest_first[:-_MOST_KEPT]:
            old.unlink()
    return value
