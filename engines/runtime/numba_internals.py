"""All that Statelab takes from inside Numba: a disk cache that never serves stale or damaged code, and four options.

Numba may change these without notice. Kernels then still run, but are compiled anew in every process.
"""

import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba

from engines.runtime import rehearsal
from engines.runtime.cache import cache_folder, read_entry, short_digest, watched_source, write_entry
from engines.runtime.libraries import library_versions

_CHANGED = (AttributeError, ImportError, TypeError)  # what a renamed or reshaped part raises


def _prepare_to_run(context: Any) -> None:
    """Set up what compiled code calls. `context.refresh()` would also load all that is needed only to compile."""
    import numba.cpython.hashing  # which tells LLVM where the key for hashing text is

    numba.core.runtime.rtsys.initialize(context)


def _without_module(environment: Any) -> Any:
    """The Python constants of a function that a kernel calls. Loading them as they are would import its module."""
    detached = numba.core.environment.Environment({"__name__": "builtins"})
    detached.env_name, detached.consts[:] = environment.env_name, environment.consts
    return detached


class _CheckedFiles:
    """One checked file for each signature of a function.

    No setting makes `cache=True` do this. It runs whatever its files hold, watches only the function's own file, and
    raises an error where no folder is writable. On Windows, its test of such a folder retries for hours.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._source = Path(inspect.getfile(function))
        self._source_digest = watched_source(self._source.parent)

    def _entry(self, signature: Any, codegen: Any) -> tuple[Path, str]:
        """Its path and its stamp. Only the stamp has the versions, so that new code takes the place of old."""
        closure = numba.core.serialize.dumps([cell.cell_contents for cell in self._function.__closure__ or ()])
        processor = codegen.magic_tuple()
        identity = repr((self._source, self._function.__qualname__, closure, signature, processor))
        name = f"{self._source.stem}.{self._function.__name__}-{short_digest(identity)}.nbc"
        folder = cache_folder("numba", numba.config.CACHE_DIR)  # that is NUMBA_CACHE_DIR, if the user has set it
        return folder / name, repr((identity, self._source_digest, library_versions()))

    def load(self, signature: Any, context: Any) -> Any:
        with suppress(*_CHANGED):
            if content := read_entry(*self._entry(signature, context.codegen())):
                _prepare_to_run(context)
                return numba.core.compiler.CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def load_when_ready(self, signature: Any, context: Any) -> Any:
        """Another process may be compiling it."""
        with suppress(*_CHANGED):
            rehearsal.wait_for(self._source, lambda: read_entry(*self._entry(signature, context.codegen())))
        return self.load(signature, context)

    def save(self, signature: Any, compiled: Any) -> None:
        with suppress(*_CHANGED):
            if not compiled.library.has_dynamic_globals:  # addresses, which hold only in this process
                path, stamp = self._entry(signature, compiled.codegen)
                *code, environments = compiled._reduce()
                detached = tuple(map(_without_module, environments))
                write_entry(path, numba.core.serialize.dumps((*code, detached)), stamp)


def keep_on_disk(compiled: Any) -> None:
    """Have the idle cache of an `njit` function use checked files."""
    with suppress(*_CHANGED):
        files = _CheckedFiles(compiled.py_func)
        compiled._cache.load_overload, compiled._cache.save_overload = files.load_when_ready, files.save


def optimised_by_callers() -> dict[str, type]:
    """An option of `njit` for a function that is always inlined. It saves about a quarter of compiling.

    Numba would optimise the function and make machine code of it, and then do both again in each kernel that calls it.
    """
    with suppress(*_CHANGED):

        class Library(numba.core.codegen.JITCodeLibrary):
            def _optimize_functions(self, module: Any) -> None:
                module.data_layout = self._final_module.data_layout

            def _optimize_final_module(self) -> None:
                """Its callers do that."""

            def _finalize_specific(self) -> None:
                self._finalized = True
                self._get_module_for_linking()  # keeps a copy for the callers
                for function in self.get_defined_functions():
                    function.linkage = "available_externally"  # for which LLVM makes no machine code
                super()._finalize_specific()

        class Compiler(numba.core.compiler.Compiler):
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options)
                with suppress(*_CHANGED):
                    self.state.library = Library(self.state.targetctx.codegen(), "part")

        return {"pipeline_class": Compiler}
    return {}


def if_known(**options: bool) -> dict[str, bool]:
    """Those of these undocumented options of `njit` that it still takes. They only save time."""
    with suppress(*_CHANGED):
        return {name: value for name, value in options.items() if hasattr(numba.core.cpu.CPUTargetOptions, name)}
    return {}
