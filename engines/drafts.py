"""Writing a file whole or not at all: it is a hidden draft until its last byte is on the disk."""

import os
import secrets
import socket
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import psutil

# A draft is named for the computer and the process that write it. Several computers may share a folder.
_PREFIX = f".statelab-{zlib.crc32(socket.gethostname().encode()):08x}-"


def _remove_abandoned(folder: Path) -> None:
    """A process that is killed cannot remove its draft, so the next one that writes in the folder does."""
    for draft in folder.glob(f"{_PREFIX}*.part"):
        writer, _, _ = draft.name.removeprefix(_PREFIX).partition("-")
        with suppress(OSError, ValueError):  # another user's, or only named like a draft
            if not psutil.pid_exists(int(writer)):
                draft.unlink()


@contextmanager
def drafting(path: Path) -> Iterator[BinaryIO]:
    """A file to write. It takes the place of `path` if the block ends without an error."""
    _remove_abandoned(path.parent)
    draft = path.with_name(f"{_PREFIX}{os.getpid()}-{secrets.token_hex(4)}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
