"""JAX's cache of compiled code, made to survive a full disk and a damaged file.

JAX writes an entry in place and never replaces one, so an entry that was cut short would stay broken for ever.
It has no public way to name another store. Should its private one change, JAX uses its own store in the same folder.
"""

from contextlib import suppress
from pathlib import Path

import jax
from jax.experimental.compilation_cache.compilation_cache import reset_cache

from engines.runtime.cache import read_entry, write_entry


class _WholeEntries:
    def __init__(self, folder: Path) -> None:
        self._path = folder  # JAX logs it by this name

    def get(self, key: str) -> bytes | None:
        return read_entry(self._path / f"{key}-cache", key)

    def put(self, key: str, value: bytes) -> None:
        """JAX calls this only if it could not read the entry, so whatever is there is replaced."""
        write_entry(self._path / f"{key}-cache", value, key)


def keep_in(folder: Path) -> None:
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
    reset_cache()  # JAX may already have found that there was none
    with suppress(ImportError):
        from jax._src import compilation_cache

        compilation_cache._cache = _WholeEntries(folder)  # type: ignore[assignment]
