"""The files to index. A folder gives the same ones, in the same order, as when it is read whole."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from engines.errors import InputError
from engines.files.formats.archive import ABOUT_THE_DATA, is_about_the_data, is_hidden, unzipped_name
from engines.files.report import Report
from engines.text.index.layout import is_index
from engines.text.reading.layout import Placement, place_files
from engines.text.reading.reader import STRAY


class SourceFile(NamedTuple):
    path: Path
    is_one_document: bool
    is_named: bool  # by itself, and not by way of its folder


def files_in(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """At any depth, without hidden files and indexes. A link is followed, unless it leads back to a folder `above`."""
    above |= {folder.resolve()}
    try:
        inside = [] if is_index(folder) else list(folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}. Check who may read it.") from error
    for path in inside:
        if is_hidden(path.name):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above:
            yield from files_in(path, above)


def _by_name(path: Path, report: Report) -> list[tuple[str, Path]]:
    """A file alone, or a folder's files, each with its name within the folder, such as "pos/1.txt"."""
    if is_index(path):
        raise InputError(f"{path.name} is an index already. Give the files that it was made from.")
    if not path.is_dir():
        if path.exists() and not path.is_file():
            raise InputError(f"{path.name} is a pipe or a device, which cannot be read twice. Save it as a file.")
        return [(path.name, path)]
    found = []
    for name, file in sorted((file.relative_to(path).as_posix(), file) for file in files_in(path)):
        if is_about_the_data(name):
            report.skip(str(file), None, ABOUT_THE_DATA)
        else:
            found.append((name, file))
    return found


def _places(files: Sequence[tuple[str, Path]], from_folder: bool) -> list[Placement]:
    return place_files([unzipped_name(name) for name, _ in files], from_folder)


def find_sources(named: Sequence[Path], report: Report) -> list[SourceFile]:
    """`named` are files, or folders of them. A folder's files that do not belong in it go in the `report`."""
    groups, named_paths = [_by_name(path, report) for path in named], set(named)
    files = [file for group in groups for file in group]
    among_all = _places(files, from_folder=len(files) > len(named))
    in_own_folder = [place for group in groups for place in _places(group, from_folder=True)]
    sources = []
    for (_, path), overall, own in zip(files, among_all, in_own_folder, strict=True):
        if own.is_stray:
            report.skip(str(path), None, STRAY)
        else:
            sources.append(SourceFile(path, overall.is_one_document, path in named_paths))
    if not sources:
        raise InputError("There are no files to index. Name some, or a folder that holds some.")
    return sources
