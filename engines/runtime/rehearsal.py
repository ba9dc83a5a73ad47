"""Compiling kernels on another core, while this process prepares their data.

Numba compiles on one thread, mostly in Python. So a second process *rehearses* the work on tiny input, which fills the
disk cache. This one then finds the kernels there. Should the rehearsal fail, it compiles them itself.
"""

import atexit
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from engines.runtime.cache import cache_folder, read_entry, short_digest, watched_source, write_entry
from engines.runtime.libraries import library_versions
from engines.runtime.parallel import CORES

_PATIENCE = 30.0  # seconds for which one kernel is waited for
_LOOK_AGAIN = 0.01  # seconds
_processes: "dict[Rehearsal, subprocess.Popen[bytes]]" = {}
_beginning = threading.Lock()


def _can_start_python() -> bool:
    """Where Python is embedded or frozen, `sys.executable` is missing or would start the user's program again."""
    return bool(sys.executable) and not getattr(sys, "frozen", False)


def _statement(function: Callable[..., object], *arguments: object) -> str:
    return f"from {function.__module__} import {function.__name__} as rehearse; rehearse(*{arguments!r})"


@dataclass(frozen=True)
class Rehearsal:
    """`function(*arguments)` uses the kernels of some `files` in a `folder`. The arguments must be literals."""

    folder: Path
    files: tuple[str, ...]
    function: Callable[..., object]
    arguments: tuple[object, ...] = ()
    prelude: Callable[[], object] | None = field(default=None, compare=False)  # uses others, which nobody waits for

    @property
    def _marker(self) -> Path:
        """It lies among the kernels, and says that they have been seen to."""
        identity = repr((self.folder, _statement(self.function, *self.arguments)))
        return cache_folder("numba", os.environ.get("NUMBA_CACHE_DIR", "")) / f"rehearsal-{short_digest(identity)}"

    @property
    def was_needed(self) -> bool:
        """Whether this process has begun it."""
        return self in _processes

    def begin(self) -> None:
        """Unless some process has done so for this code, or there is no cache to write to."""
        if CORES == 1 or not _can_start_python():
            return
        marker, stamp = self._marker, repr((watched_source(self.folder), library_versions()))
        with _beginning:
            if not (self.was_needed or read_entry(marker, stamp)):
                write_entry(marker, b"begun", stamp)
                if read_entry(marker, stamp):
                    self._start_process()

    def _start_process(self) -> None:
        script = [
            f"import sys; sys.path[:] = {list(map(str, sys.path))!r}",
            "import gc; gc.disable()",  # its life is short
            _statement(self.prelude) if self.prelude else "",
            _statement(self.function, *self.arguments),
            "import os; os._exit(0)",  # taking Numba down would keep a core busy for a while
        ]
        command = [sys.executable, "-P", "-c", "\n".join(script)]  # -P: import nothing from the working directory
        nowhere = subprocess.DEVNULL
        with suppress(OSError):
            _processes[self] = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
            atexit.register(self.stop)

    def see_through(self) -> bool:
        """Begin it if need be, and wait for its end. False if it was stopped."""
        self.begin()
        process = _processes.get(self)
        if process:
            process.wait()
        return _processes.get(self) is process

    def stop(self) -> None:
        """If it is under way, or a signal such as Ctrl-C has ended it. Its kernels stay, and it can begin again."""
        with _beginning:
            process = _processes.get(self)
            if process and (process.poll() is None or process.returncode < 0):
                del _processes[self]  # first, so that whoever waits for it can tell
                process.kill()
                process.wait()
                with suppress(OSError):
                    self._marker.unlink()


def wait_for(source: Path, is_cached: Callable[[], object]) -> None:
    """For a kernel of that file, as long as a rehearsal may yet compile it."""
    deadline = time.monotonic() + _PATIENCE
    for rehearsal, process in list(_processes.items()):
        if source.parent == rehearsal.folder and source.name in rehearsal.files:
            while process.poll() is None and not is_cached() and time.monotonic() < deadline:
                time.sleep(_LOOK_AGAIN)
