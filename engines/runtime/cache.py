"""Where compiled code, downloads, features and sweep cells are kept between runs."""

import hashlib
import os
import pickle
import zlib
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import platformdirs

from engines.runtime.drafts import drafting
from engines.runtime.libraries import library_versions

Built = TypeVar("Built")
_MOST_KEPT = 12
_CHECKSUM_BYTES = 4
_COMPILING = ("compiling.py", "numba_internals.py", "jax_cache.py")


def cache_folder(name: str, root: str = "") -> Path:
    """A folder that only this user can write, such as `~/.cache/statelab/NAME`.

    `root` moves it, and otherwise `STATELAB_CACHE` does.
    """
    root = root or os.environ.get("STATELAB_CACHE") or platformdirs.user_cache_dir("statelab")
    folder = Path(root) / name
    with suppress(OSError):  # on a full or read-only disk, the cache is empty and writing to it fails
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@cache
def source_digest(folder: Path, pattern: str = "**/*.py") -> str:
    """A SHA-256 of the Python files under `folder`. A cache key that holds it changes whenever that code does."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob(pattern)):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def watched_source(folder: Path) -> list[str]:
    """The digests of what code in `folder` is compiled from: the files there and above, and those that compile it."""
    own = [source_digest(each, "*.py") for each in (folder, folder.parent)]
    return [*own, *(source_digest(Path(__file__).parent, name) for name in _COMPILING)]


def short_digest(text: str) -> str:
    """24 hexadecimal digits that stand for `text`, as in the name of a file."""
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _checksum(stamp: str, content: bytes) -> bytes:
    """A CRC-32, which is made to find accidental damage, and takes a millisecond for a few megabytes."""
    return zlib.crc32(content, zlib.crc32(stamp.encode())).to_bytes(_CHECKSUM_BYTES)


def write_entry(path: Path, content: bytes, stamp: str) -> None:
    """Keep `content` behind a checksum, which also covers `stamp`: a text that says what it was made from.

    A full or read-only disk costs only the next run's time.
    """
    with suppress(OSError), drafting(path) as file:
        file.write(_checksum(stamp, content))
        file.write(content)


def read_entry(path: Path, stamp: str) -> bytes | None:
    """What `write_entry` kept. None if it is missing or damaged, or was written with another stamp."""
    try:
        with path.open("rb", buffering=0) as file:  # a buffer would copy the content once more
            checksum, content = file.read(_CHECKSUM_BYTES), file.readall()
    except OSError:
        return None
    return content if checksum == _checksum(stamp, content) else None


def keep_newest(entries: Iterable[Path], count: int) -> None:
    """Remove the others, unless the disk is read-only or another process is doing the same."""
    with suppress(OSError):
        oldest_first = sorted(entries, key=lambda entry: entry.stat().st_mtime)
        for old in oldest_first[:-count]:
            old.unlink()


# Not joblib.Memory, which would save a few lines: it reads a vocabulary nine times slower, while a page waits for
# its first frame, and it keeps no checksum.
def on_disk(key: Hashable, build: Callable[[], Built], folder: str = "corpora") -> Built:
    """`build()`, or what it gave for this `key` in an earlier run of the same code. Uploads never come here."""
    identity = repr((key, source_digest(Path(__file__).parents[1]), library_versions()))
    path = cache_folder(folder) / short_digest(identity)
    if content := read_entry(path, identity):
        return pickle.loads(content)
    value = build()
    write_entry(path, pickle.dumps(value), identity)
    keep_newest(path.parent.glob("*"), _MOST_KEPT)
    return value
