"""The one way that Statelab writes a file: checked before the work starts, and whole or not at all."""

import csv
import io
import itertools
import os
import re
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from engines.errors import InputError
from engines.limits import MB
from engines.runtime.drafts import check_writable, drafting

_OPENING_BYTES = 4096
_LONGEST_STEM = 50  # characters, of up to four bytes each: with its additions, a name stays under 255 bytes
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_SIGNED_NUMBER = re.compile(r" *[-+][0-9.,]*[0-9](?:[eE][-+]?[0-9]+)?%? *")


class FileKind(NamedTuple):
    """A kind of file that Statelab writes. A file is only ever replaced by another of its kind."""

    title: str  # completes "It is not ..."
    opening: bytes  # a regular expression for how such a file begins
    suffixes: tuple[str, ...] = ()  # if any are given, a name with another suffix is refused

    def holds(self, path: Path) -> bool:
        with path.open("rb") as file:
            return bool(re.match(self.opening, file.read(_OPENING_BYTES), re.DOTALL))


def format_named(path: Path, formats: Collection[str]) -> str:
    """The suffix of a file to write, such as "csv", which must be one of `formats`."""
    suffix = path.suffix.removeprefix(".").lower()
    if suffix not in formats:
        *others, final = (f".{each}" for each in formats)
        choices = f"{', '.join(others)} or {final}" if others else final
        raise InputError(f"Cannot write {path.name} in the format that its name asks for. End the name in {choices}.")
    return suffix


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Inside, a failure of the disk becomes an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another name or folder.") from error


@contextmanager
def atomically(path: Path) -> Iterator[BinaryIO]:
    """A crash leaves the old file or the new one. A symbolic link is followed, and a file keeps its mode."""
    with writing(path):
        target = Path(os.path.realpath(path))
        with drafting(target) as file:
            if target.exists():
                shutil.copymode(target, file.name)
            yield file


@dataclass(frozen=True)
class Output:
    """A file that a user asked for. Making one checks it, so make it before the work starts."""

    path: Path
    kind: FileKind
    inputs: tuple[Path, ...] = ()  # what the work reads

    def __post_init__(self) -> None:
        with writing(self.path):
            check_writable(Path(os.path.realpath(self.path)).parent)
            if reason := self._objection():
                raise InputError(f"Cannot write {self.path}: {reason}. Choose another name.")
        if self.kind.suffixes and self.path.suffix:
            format_named(self.path, self.kind.suffixes)

    def _objection(self) -> str | None:
        try:
            found = self.path.stat()
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(found.st_mode):
            return "it is a folder or a device, not a file"
        if any(source.exists() and source.samefile(self.path) for source in self.inputs):
            return "that would overwrite the input"
        if not (found.st_mode & 0o222 and os.access(self.path, os.W_OK)):  # the system lets an administrator write
            return "it is read-only"
        if found.st_size and not self.kind.holds(self.path):
            return f"that would overwrite a file that is not {self.kind.title}"
        return None

    def write(self, content: bytes) -> None:
        with atomically(self.path) as file:
            file.write(content)

    def beside(self, remark: str, suffix: str) -> Path:
        """A free name in the same folder, such as `model.interrupted.statelab`, then `model.interrupted-2.statelab`."""
        stem = self.path.stem[:_LONGEST_STEM]
        remarks = itertools.chain([remark], (f"{remark}-{number}" for number in itertools.count(2)))
        paths = (self.path.with_name(f"{stem}.{each}{suffix}") for each in remarks)
        return next(path for path in paths if not os.path.lexists(path))


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create {path}: {error.strerror}. Choose another folder.") from error


def check_room(folder: Path, needed: float) -> None:
    """Refuse work that would write more bytes than the folder's disk has free."""
    if needed > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"This needs about {needed / MB:,.0f} MB on the disk of {folder}, which has {free // MB:,} MB free. "
            "Make room, or choose a folder on another disk."
        )


@contextmanager
def reserved(folder: Path, work: str) -> Iterator[None]:
    """Make a folder for some `work`, such as a "sweep", and refuse a second one there until the block ends.

    The system holds the lock, and drops it with the process, however that ends.
    """
    import filelock  # slow to load

    make_folder(folder)
    lock = filelock.FileLock(folder / f".{work}.lock")
    with writing(folder):
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout as error:
            raise InputError(
                f"Another {work} is running in {folder}. Wait for it to end, or choose another folder."
            ) from error
    try:
        yield
    finally:
        lock.release()


def csv_lines(rows: Iterable[Iterable[object]], keep_numbers: bool = False) -> str:
    """Text that would run as a formula gets a leading apostrophe. `keep_numbers` spares such text as `-1.5`."""

    def inert(cell: object) -> object:
        is_formula = isinstance(cell, str) and _FORMULA.match(cell)
        return f"'{cell}" if is_formula and not (keep_numbers and _SIGNED_NUMBER.fullmatch(str(cell))) else cell

    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    return text.getvalue()


def to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """CSV that a spreadsheet reads as it was meant. A byte-order mark tells Excel that it is UTF-8."""
    return csv_lines(rows).encode("utf-8-sig")
