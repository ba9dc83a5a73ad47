"""The files to index. A folder gives the same ones, in the same order, as when it is read whole."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from engines.errors import InputError
from engines.files.formats.archive import is_about_the_data, is_hidden
from engines.text.index.layout import is_index


class Sources(NamedTuple):
    paths: list[Path]
    names: list[str]  # within the folder that was named, such as "pos/1.txt"
    from_folder: bool  # so that a file which does not belong is left out, as one in an archive is


def _files_in(folder: Path) -> Iterator[Path]:
    """Without hidden files, READMEs and indexes."""
    for path in folder.iterdir():
        if path.is_file() and not (is_hidden(path.name) or is_about_the_data(path.name)):
            yield path
        elif path.is_dir() and not (is_hidden(path.name) or path.is_symlink() or is_index(path)):
            yield from _files_in(path)


def find_sources(named: Sequence[Path]) -> Sources:
    """`named` are files, or folders of them."""
    found: list[tuple[str, Path]] = []
    for path in named:
        if is_index(path):
            raise InputError(f"{path.name} is an index already. Give the files that it was made from.")
        if path.is_dir():
            found += sorted((file.relative_to(path).as_posix(), file) for file in _files_in(path))
        elif path.exists() and not path.is_file():
            raise InputError(f"{path.name} is a pipe or a device, which cannot be read twice. Save it as a file.")
        else:
            found.append((path.name, path))
    if not found:
        raise InputError("There are no files to index. Name some, or a folder that holds some.")
    return Sources([path for _, path in found], [name for name, _ in found], len(found) > len(named))
