"""Keeping JAX's compiled code: in its own cache, made to survive a full disk and a damaged file, or by a key of ours.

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

from engines.runtime.cache import cache_folder, read_entry, short_digest, watched_source, write_entry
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


def _circumstances(device: jax.Device) -> tuple[object, ...]:
    """All that compiled code depends on, besides its source and its arguments."""
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    hardware = processor, device.device_kind, device.id, jax.device_count(), device.client.platform_version
    settings = {name: value for name, value in jax.config.values.items() if "cache" not in name}
    return hardware, sorted(settings.items()), os.environ.get("XLA_FLAGS")


def compiled_once(key: object, source: Path, compile_: Callable[[], jax.stages.Compiled]) -> jax.stages.Compiled:
    """`compile_()`, or what it gave for this `key` in an earlier process with the same `watched_source(source)`.

    JAX's own cache knows a function by its traced form, and tracing takes longer than a short run.
    """
    device = jax.device_put(0).device  # the default one, which the user may have chosen
    identity = repr((source, key, _circumstances(device)))
    path = cache_folder("executables") / short_digest(identity)
    stamp = repr((identity, watched_source(source), library_versions()))
    if content := read_entry(path, stamp):
        code, takes, gives = pickle.loads(content)
        return deserialize_and_load(code, takes, gives, device.client, [device])
    compiled = compile_()
    if not jax.config.values["jax_compilation_cache_dir"]:  # code that came from there would be kept incomplete
        write_entry(path, pickle.dumps(serialize(compiled)), stamp)
    return compiled
