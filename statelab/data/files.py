"""The files that a data spec names: on disk, in memory, or known only by name."""

import io
import os
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from engines.errors import InputError
from engines.files.formats.archive import decoded_names
from engines.files.upload import Upload, check_size
from engines.text.index.layout import is_index


@dataclass(frozen=True)
class File:
    """A file's name alone, which is all that links, commands and saved runs ever hold."""

    name: str

    def read(self) -> Upload:
        raise InputError(f"This run needs the file {self.name}, and holds only its name. Give the file again.")

    @property
    def paths(self) -> tuple[Path, ...]:
        return ()

    @property
    def size(self) -> int:
        """In bytes, or 0 if that is not known without opening it."""
        return 0


@dataclass(frozen=True)
class DiskFile(File):
    """Only commands, sweep specs, Python and a folder's listing make these: a visitor cannot name a path."""

    path: Path

    @classmethod
    def at(cls, path: str | Path) -> Self:
        return cls(Path(path).name, Path(path))

    def read(self) -> Upload:
        if is_index(self.path):
            raise InputError(f"{self.name} is an index, which serves only to learn words. Give the files themselves.")
        if self.path.is_dir():
            return self._read_folder()
        return Upload.from_path(self.path) if self.path.is_file() else self._piped

    @cached_property
    def _piped(self) -> Upload:
        """A pipe gives its content only once."""
        return Upload.from_path(self.path)

    def _read_folder(self) -> Upload:
        from engines.text.index.sources import files_in  # it loads the reader of corpora, which few commands need

        inside = {path.relative_to(self.path).as_posix(): path for path in files_in(self.path)}
        check_size(str(self.path), sum(path.stat().st_size for path in inside.values()))
        names = decoded_names([os.fsencode(name) for name in inside])
        contents = (Upload.from_path(path).data for path in inside.values())
        return zipped(self.name, map(Upload, names, contents))

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.path,)


@dataclass(frozen=True)
class MemoryFile(File):
    upload: Upload

    @classmethod
    def holding(cls, upload: Upload) -> Self:
        return cls(upload.name, upload)

    def read(self) -> Upload:
        return self.upload

    @property
    def size(self) -> int:
        return len(self.upload.data)


def zipped(name: str, members: Iterable[Upload]) -> Upload:
    """A folder's files as one, since the readers know a folder for each class from archives."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for member in members:
            archive.writestr(zipfile.ZipInfo(member.name), member.data)
    return Upload(name or "The folder", packed.getvalue())


Find = Callable[[str], File]  # from a name that a user gave to its file
