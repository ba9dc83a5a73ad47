"""Writing files so that a crash leaves the old one or the new one, and so that spreadsheets read text as text."""

import csv
import io
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from engines.errors import InputError


def check_writable(path: Path, *inputs: str | Path) -> None:
    """Asked before long work, so that its result is not lost to a mistyped path."""
    if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(f"Cannot write {path}. Name a file in a folder that exists and that you may write to.")
    if any(path.resolve() == Path(name).resolve() for name in inputs):
        raise InputError(f"Writing {path} would overwrite the input. Choose another name.")


@contextmanager
def atomically(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, data: bytes) -> None:
    with atomically(path) as file:
        file.write(data)


def to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+@-]|[\t\r]", cell) else cell

    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    return text.getvalue().encode()
