"""JAX's cache of compiled code, made to survive a full disk and a damaged file.

JAX writes an entry in place and never replaces one, so an entry that was cut short would stay broken for ever.
It has no public way to name another store. Should its private one change, JAX uses its own store in the same folder.
"""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import jax
from jax.experimental.compilation_cache.compilation_cache import reset_cache
from jax.experimental.serialize_executable import deserialize_and_load, serialize
from llvmlite import binding

from engines.runtime.cache import cache_folder, read_entry, short_digest, source_digest, write_entry
from engines.runtime.libraries import library_versions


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


def compiled_once(key: object, source: Path, compile_: Callable[[], jax.stages.Compiled]) -> jax.stages.Compiled:
    """`compile_()`, or what it gave for this `key` in an earlier process with the same code in the folder `source`.

    JAX's own cache knows a function by its traced form, and tracing takes longer than a short run.
    """
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(), jax.devices()[0].device_kind
    settings = sorted((name, value) for name, value in os.environ.items() if name.startswith(("JAX_", "XLA_")))
    identity = repr((key, processor, settings, jax.config.values["jax_enable_x64"]))
    path = cache_folder("executables") / short_digest(identity)
    stamp = repr((identity, source_digest(source), library_versions()))
    if content := read_entry(path, stamp):
        code, takes, gives = pickle.loads(content)
        return deserialize_and_load(code, takes, gives, execution_devices=jax.devices()[:1])
    compiled = compile_()
    if not jax.config.values["jax_compilation_cache_dir"]:  # code that came from there would be kept incomplete
        write_entry(path, pickle.dumps(serialize(compiled)), stamp)
    return compiled
