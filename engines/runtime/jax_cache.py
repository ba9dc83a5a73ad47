"""JAX's cache of compiled code, made to survive a full disk and a damaged file.

JAX writes an entry in place and never replaces one, so an entry that was cut short would stay broken for ever.
It has no public way to name another store.
"""

from pathlib import Path

import jax
from jax._src import compilation_cache
from jax._src.compilation_cache_interface import CacheInterface

from engines.runtime.cache import read_entry, write_entry


class _WholeEntries(CacheInterface):
    def __init__(self, folder: Path) -> None:
        self._path = folder

    def get(self, key: str) -> bytes | None:
        return read_entry(self._path / f"{key}-cache", key)

    def put(self, key: str, value: bytes) -> None:
        """JAX calls this only if it could not read the entry, so whatever is there is replaced."""
        write_entry(self._path / f"{key}-cache", value, key)


def keep_in(folder: Path) -> None:
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
    compilation_cache.reset_cache()  # JAX may already have found that there was none
    compilation_cache._cache = _WholeEntries(folder)
