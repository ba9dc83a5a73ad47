"""Arrow, imported when it is first used, so that a command which reads no file does not wait for it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from engines.runtime.libraries import show_pandas


class _ImportedOnUse:
    """`importlib.util.LazyLoader` does the same, but is not safe between threads before Python 3.12."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self._module), name)


if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.compute as pc
else:
    pa, pc = _ImportedOnUse("pyarrow"), _ImportedOnUse("pyarrow.compute")


def give_arrow_pandas() -> None:
    """It needs pandas for times in nanoseconds. If that was hidden, it looks again only when asked for a series."""
    show_pandas()
    pa.nulls(0).to_pandas()
