"""The libraries underneath: their versions, and keeping one from being loaded for nothing."""

import importlib.metadata
import platform
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache

_COMPUTING = ("jax", "jaxlib", "numba", "numpy", "optax", "scikit-learn", "scipy")


@cache
def library_versions() -> Mapping[str, str]:
    """Those that a result depends on, such as {"python": "3.11.9", "jax": "0.10.2", ...}. None is imported."""
    return {"python": platform.python_version()} | {name: importlib.metadata.version(name) for name in _COMPUTING}


class _NoPandas:
    """A finder of modules, by which pandas is not installed."""

    @staticmethod
    def find_spec(name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("pandas is hidden. Call show_pandas() before importing it.", name=name)


@contextmanager
def pandas_hidden() -> Iterator[None]:
    """Arrow, DuckDB and scikit-learn load pandas only to ask whether a value is a data frame. In a command none is."""
    sys.meta_path.insert(0, _NoPandas)
    try:
        yield
    finally:
        show_pandas()


def show_pandas() -> None:
    """For code that does use it."""
    with suppress(ValueError):
        sys.meta_path.remove(_NoPandas)
