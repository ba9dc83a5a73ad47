"""Keeping what JAX compiles, so that the next process starts sooner."""

import jax

from engines.runtime import jax_cache
from engines.runtime.cache import cache_folder


def keep_compilations_on_disk() -> None:
    """JAX has one such cache for the whole process, so a folder that the user has set is left alone."""
    if not jax.config.values["jax_compilation_cache_dir"]:
        jax_cache.keep_in(cache_folder("jax"))
