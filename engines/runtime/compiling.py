"""Compiling a function with Numba, with a disk cache that never serves stale or damaged code."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

from engines.runtime.numba_internals import if_known, keep_on_disk, optimised_by_callers

Function = TypeVar("Function", bound=Callable[..., Any])

_NO_C_WRAPPER = if_known(no_cfunc_wrapper=True)  # no C code calls a kernel, and the wrapper takes time to compile
_AS_A_PART = {**if_known(no_cpython_wrapper=True, _nrt=False), **optimised_by_callers()}


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`@kernel(nogil=True)` is `@njit(cache=True, nogil=True)`, compiled anew when the source around it changes.

    Compiled code holds a copy of the functions and constants that it uses. So keep those in the files that are
    watched: those of its own folder, and of the folder above it.
    """

    def compile_on_first_call(function: Function) -> Function:
        compiled = njit(**_NO_C_WRAPPER, **options)(function)
        keep_on_disk(compiled)
        return compiled

    return compile_on_first_call


def kernel_part(function: Function) -> Function:
    """A function that only kernels call, and that allocates nothing. LLVM inlines it, and they are cached with it.

    It compiles sooner than a kernel, since it gets no wrapper for Python and no machine code of its own, and it
    counts no references to arrays.
    """
    return njit(forceinline=True, error_model="numpy", **_NO_C_WRAPPER, **_AS_A_PART)(function)
