"""Compiling a function with Numba, with a disk cache that never serves stale code."""

import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from numba import njit
from numba.core.caching import FunctionCache

from engines.cache import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])


class _FolderCache(FunctionCache):
    """Numba's own cache watches only the function's file, and has no public way to name others."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = source_digest(Path(inspect.getfile(function)).parent)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (EOFError, pickle.UnpicklingError):  # cut short: forget it, and compile again
            self._forget()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:  # a full disk; the index is written first, so it may now name a file of older code
            self._forget()

    def _forget(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`@kernel(nogil=True)` is `@njit(cache=True, nogil=True)`, compiled anew when any file in its folder changes.

    Compiled code holds a copy of the functions and constants that it uses, so keep those in that folder.
    """

    def compile_on_first_call(function: Function) -> Function:
        compiled = njit(no_cfunc_wrapper=True, **options)(function)  # no C code calls it, and the wrapper takes time
        compiled._cache = _FolderCache(function)
        return compiled

    return compile_on_first_call


def kernel_part(function: Function) -> Function:
    """A function that only kernels call, and that allocates nothing. LLVM inlines it, and they are cached with it.

    It compiles sooner than a kernel, since it gets no wrapper for Python.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False, "error_model": "numpy"}
    return njit(forceinline=True, **options)(function)
