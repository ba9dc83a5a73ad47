"""Writing a file whole or not at all: it is a hidden draft until its last byte is on the disk."""

import os
import secrets
import socket
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# A draft is named for the computer and the process that write it. Several computers may share a folder.
_PREFIX = f".statelab-{zlib.crc32(socket.gethostname().encode()):08x}-"
_in_hand: set[Path] = set()  # the drafts that this process is writing


def _remove_abandoned(folder: Path) -> None:
    """A process that is killed cannot remove its draft, so the next one that writes in the folder does."""
    import psutil

    for draft in folder.glob(f"{_PREFIX}*.part"):
        writer, _, _ = draft.name.removeprefix(_PREFIX).partition("-")
        with suppress(OSError, ValueError):  # another user's, or only named like a draft
            if not psutil.pid_exists(int(writer)):
                draft.unlink()


def _new_draft(folder: Path) -> Path:
    return folder / f"{_PREFIX}{os.getpid()}-{secrets.token_hex(4)}.part"


def check_writable(folder: Path) -> None:
    """Raises OSError unless a file can be made there.

    This is not left to `tempfile`, which on Windows takes a refusal for a name in use, and tries two billion others.
    """
    draft = _new_draft(folder)
    draft.open("xb").close()
    draft.unlink()


@contextmanager
def drafting(path: Path) -> Iterator[BinaryIO]:
    """A file to write. It takes the place of `path` if the block ends without an error."""
    _remove_abandoned(path.parent)
    draft = _new_draft(path.parent)
    _in_hand.add(draft)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
        _in_hand.discard(draft)


def discard_drafts() -> None:
    """For a process that is about to end without unwinding."""
    for draft in _in_hand.copy():
        with suppress(OSError):  # Windows keeps a file that is open
            draft.unlink()
