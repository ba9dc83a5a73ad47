"""Compiling a function with Numba, with a disk cache that never serves stale or damaged code."""

import inspect
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba import njit
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from engines.runtime.cache import cache_folder, read_entry, short_digest, source_digest, write_entry
from engines.runtime.libraries import library_versions

Function = TypeVar("Function", bound=Callable[..., Any])


class _CheckedCache(NullCache):
    """One checked file for each signature of a function.

    No setting makes `cache=True` do this. It runs whatever its files hold, watches only the function's own file, and
    raises an error where no folder is writable. On Windows, its test of such a folder retries for hours.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._source = Path(inspect.getfile(function))
        self._source_digest = [source_digest(folder, "*.py") for folder in self._source.parents[:2]]

    def _entry(self, signature: Any, codegen: Any) -> tuple[Path, str]:
        """Its path and its stamp. Only the stamp has the versions, so that new code takes the place of old."""
        closure = serialize.dumps([cell.cell_contents for cell in self._function.__closure__ or ()])
        processor = codegen.magic_tuple()
        identity = repr((self._source, self._function.__qualname__, closure, signature, processor))
        name = f"{self._source.stem}.{self._function.__name__}-{short_digest(identity)}.nbc"
        folder = cache_folder("numba", numba.config.CACHE_DIR)  # that is NUMBA_CACHE_DIR, if the user has set it
        return folder / name, repr((identity, self._source_digest, library_versions()))

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()  # sets up the runtime that the code calls
        content = read_entry(*self._entry(signature, context.codegen()))
        return CompileResult._rebuild(context, *pickle.loads(content)) if content else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses, which hold only in this process
            return
        path, stamp = self._entry(signature, compiled.codegen)
        write_entry(path, serialize.dumps(compiled._reduce()), stamp)


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`@kernel(nogil=True)` is `@njit(cache=True, nogil=True)`, compiled anew when the source around it changes.

    Compiled code holds a copy of the functions and constants that it uses. So keep those in the files that are
    watched: those of its own folder, and of the folder above it.
    """

    def compile_on_first_call(function: Function) -> Function:
        compiled = njit(no_cfunc_wrapper=True, **options)(function)  # no C code calls it, and the wrapper takes time
        compiled._cache = _CheckedCache(function)
        return compiled

    return compile_on_first_call


def kernel_part(function: Function) -> Function:
    """A function that only kernels call, and that allocates nothing. LLVM inlines it, and they are cached with it.

    It compiles sooner than a kernel, since it gets no wrapper for Python.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False, "error_model": "numpy"}
    return njit(forceinline=True, **options)(function)
