"""The files that a class handed in, from folders and zips.

Each is read only when its turn comes, so one that is damaged or huge spoils no other.
A name from a zip is only ever a label, never a path.
"""

import io
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, NoReturn

from engines import limits
from engines.errors import InputError
from engines.files.formats.archive import DAMAGE, DEEPEST, decoded_names, is_hidden, zip_entries
from engines.files.upload import Upload

_LARGEST_OWN_ZIP = 20 * limits.MB  # one student's, within the class's folder or zip
_MOST_IN_OWN_ZIP = 500  # files
_DAMAGE = (*DAMAGE, ValueError)  # which a zip with a wrong offset raises


class HandIn(NamedTuple):
    """A file, named by its path within what was given."""

    name: str
    open: Callable[[], IO[bytes]]

    @classmethod
    def holding(cls, upload: Upload) -> "HandIn":
        return cls(upload.name, partial(io.BytesIO, upload.data))

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    def read(self, most_bytes: int) -> bytes:
        """Its content, unless there is more than that."""
        try:
            with self.open() as file:
                data = file.read(most_bytes + 1)
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"It cannot be opened: {error.strerror or 'it is damaged'}.") from error
        except _DAMAGE as error:
            raise InputError("It is damaged or encrypted. Ask for it again.") from error
        if len(data) > most_bytes:
            raise InputError(f"It is over the limit of {most_bytes // limits.MB} MB.")
        return data


def on_disk(paths: Sequence[Path]) -> Iterator[HandIn]:
    """Files, zips and folders. Each goes by its last name, unless two would share one."""
    if missing := [path for path in paths if not os.path.lexists(path)]:
        raise InputError(f"There is no file or folder {missing[0]}. Check the path.")
    last_names = [path.name or path.resolve().name for path in paths]
    all_differ = len(set(last_names)) == len(paths)
    names = decoded_names([os.fsencode(name) for name in (last_names if all_differ else paths)])
    for name, path in zip(names, paths, strict=True):
        if path.is_dir():
            yield from _within(name if len(paths) > 1 else "", _in_folder(path), depth=1)
        else:
            yield from _unzipped(HandIn(name, partial(_open_file, path)), is_alone=len(paths) == 1)


def in_memory(uploads: Sequence[Upload]) -> Iterator[HandIn]:
    """Files and zips."""
    for upload in uploads:
        yield from _unzipped(HandIn.holding(upload), is_alone=len(uploads) == 1)


def _unzipped(file: HandIn, is_alone: bool = False, depth: int = 0) -> Iterator[HandIn]:
    """A zip's files, or else the file itself. A zip that `is_alone` adds nothing to their names."""
    if not file.is_zip or depth >= DEEPEST:
        yield file
        return
    try:
        members = _in_zip(file, is_own=depth > 0)
    except InputError as problem:
        yield HandIn(file.name, partial(_refuse, str(problem)))
        return
    yield from _within("" if is_alone else file.name, members, depth + 1)


def _within(folder: str, files: Iterable[HandIn], depth: int) -> Iterator[HandIn]:
    for file in sorted(files, key=lambda file: _in_natural_order(file.name)):
        yield from _unzipped(file._replace(name=f"{folder}/{file.name}" if folder else file.name), depth=depth)


def _in_natural_order(name: str) -> list[str]:
    """So that student 2 comes before student 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def _refuse(problem: str) -> NoReturn:
    raise InputError(problem)


def _open_file(path: Path) -> IO[bytes]:
    if not path.is_file():  # a pipe would wait for ever
        raise InputError("It is not a file that can be opened.")
    return path.open("rb")


def _in_folder(folder: Path) -> list[HandIn]:
    """A folder within that cannot be entered is listed as a file, so that it gets a row."""
    paths: list[Path] = []
    failures: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=failures.append):
        folders[:] = [name for name in folders if not is_hidden(name)]
        paths += [Path(parent, name) for name in files if not is_hidden(name)]
        paths += [Path(parent, name) for name in folders if Path(parent, name).is_symlink()]
    paths += [Path(failure.filename) for failure in failures]
    names = decoded_names([os.fsencode(path.relative_to(folder)) for path in paths])
    return [HandIn(name, partial(_open_file, path)) for name, path in zip(names, paths, strict=True)]


def _in_zip(file: HandIn, is_own: bool) -> list[HandIn]:
    """`is_own` says that it is one student's."""
    data = file.read(_LARGEST_OWN_ZIP if is_own else limits.UPLOAD_BYTES)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE as error:
        raise InputError("It is a damaged zip. Ask for it again.") from error
    files = [HandIn(name, partial(archive.open, entry)) for name, entry in zip_entries(archive)]
    if not files:
        raise InputError("It is a zip with no files in it.")
    if is_own and len(files) > _MOST_IN_OWN_ZIP:
        raise InputError(f"It holds {len(files):,} files. Unpack it, and give only the answers.")
    return files
