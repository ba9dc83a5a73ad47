"""What the system says about memory: how much there is, how much this process holds, and handing some back."""

import ctypes
import os
import platform
from contextlib import suppress
from pathlib import Path

import psutil

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8  # from malloc.h
_this_process = psutil.Process()


def resident() -> int:
    return int(_this_process.memory_info().rss)


def available(root: Path = Path("/")) -> int:
    """The machine's memory, or the lowest limit of the control groups around this process, such as a container."""
    found = [int(psutil.virtual_memory().total)]
    for path in _limit_files(root):
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            found.append(int(path.read_text(encoding="ascii")))
    return min(found)


def _limit_files(root: Path) -> list[Path]:
    """Of control groups version 2, which name no controller, and of version 1."""
    places = {"": ("sys/fs/cgroup", "memory.max"), "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes")}
    listing, files = root / "proc/self/cgroup", []
    for line in listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []:
        _, controller, name = line.split(":", 2)
        if controller in places:
            (mount, file), group = places[controller], Path(name.lstrip("/"))
            files += [root / mount / folder / file for folder in (group, *group.parents)]
    return files


def use_one_allocator() -> None:
    """Call before Arrow is imported. It, and glibc for each thread, would keep pools that `hand_back` cannot empty."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def hand_back() -> None:
    """glibc keeps freed memory for itself until it is told otherwise."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
