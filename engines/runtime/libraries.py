"""The versions that a result depends on, besides its data, its settings and the kind of processor."""

import importlib.metadata
import platform
from collections.abc import Mapping
from functools import cache

_COMPUTING = ("jax", "jaxlib", "numba", "numpy", "optax", "scikit-learn", "scipy")


@cache
def library_versions() -> Mapping[str, str]:
    """Such as {"python": "3.11.9", "jax": "0.10.2", ...}. No library is imported to find out."""
    return {"python": platform.python_version()} | {name: importlib.metadata.version(name) for name in _COMPUTING}
