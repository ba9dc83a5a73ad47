"""What a folder holds: its files, its indexes, and the sub-folders that are one data set each."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from engines import limits
from engines.errors import InputError
from engines.files.cells import most
from engines.files.formats.archive import decoded_names, is_about_the_data, is_hidden, unpack
from engines.files.formats.picture_files import is_picture
from engines.files.kinds import Kind, glance
from engines.files.options import FileOptions
from engines.files.report import Report
from engines.files.upload import Upload, check_size
from engines.fsm.formats.machine_files import MACHINE_SUFFIXES
from engines.text.index.layout import is_index
from engines.text.reading.layout import is_named_for_testing
from statelab.data.files import DiskFile, zipped
from statelab.data.registry import MOST_SORTED

WHOLE = "."  # the name of the folder itself, if it is one data set
_LONGEST_DOCUMENT = 64 * 1024  # bytes; a longer text is a corpus of its own
_GLANCED = 3  # files that stand for their folder
_TEXT_SUFFIXES = ("", ".txt", ".log", ".dat", ".data", ".train", ".test")
_DATA_SET_SUFFIXES = (  # of files that are more than one example
    *(".csv", ".tsv", ".tab", ".psv", ".jsonl", ".ndjson", ".arff", ".parquet", ".xlsx", ".xes", ".npy", ".npz"),
    *(".gz", ".tgz", ".bz2", ".xz", ".tar", ".zip"),
    *MACHINE_SUFFIXES,
)


class Stamp(NamedTuple):
    """It changes when a file is written to, replaced, or given other permissions."""

    size: int
    version: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_size, hash((status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)))


@dataclass(frozen=True)
class ListedFile(DiskFile):
    """A file as it was when it was listed. Its `name` is its place in the folder, and no message says more."""

    stamp: Stamp

    @property
    def size(self) -> int:
        return self.stamp.size

    def read(self) -> Upload:
        """Never what has taken its place since, which might be a link that leads out."""
        check_size(self.name, self.size)
        limits.claim(self.size)
        try:
            with open(self.path, "rb", opener=_without_waiting) as file:
                if Stamp.of(os.fstat(file.fileno())) == self.stamp:
                    return Upload(PurePosixPath(self.name).name, file.read(self.size))
        except OSError as error:
            raise InputError(f"The server cannot read {self.name}: {error.strerror}.") from None
        raise InputError(f"{self.name} has just changed on the server. Reload the page in a moment.")


def _without_waiting(path: str, flags: int) -> int:
    """Opening a named pipe would wait for ever."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


@dataclass(frozen=True)
class ListedFolder(ListedFile):
    """Files that are read together, as their zip would be."""

    members: Sequence[ListedFile] = field(compare=False, repr=False)

    @classmethod
    def of(cls, name: str, path: Path, members: Sequence[ListedFile]) -> Self:
        return cls(name, path, Stamp(sum(member.size for member in members), hash(tuple(members))), members)

    def read(self) -> Upload:
        check_size(self.name, self.size)
        limits.claim(2 * self.size)
        inside = (Upload(each.name.removeprefix(f"{self.name}/"), each.read().data) for each in self.members)
        return zipped(PurePosixPath(self.name).name, inside)


@dataclass(frozen=True)
class ListedIndex(ListedFolder):
    """It is mapped where it lies, and never read whole."""

    def read(self) -> Upload:
        raise InputError(f"{self.name} is an index, with no labels. Pick it on the Word explorer or Word vectors page.")


@dataclass
class _Tree:
    name: str
    path: Path
    files: list[ListedFile] = field(default_factory=list)
    folders: "list[_Tree]" = field(default_factory=list)  # none is empty
    is_index: bool = False

    @property
    def below(self) -> list[ListedFile]:
        """All the files in its sub-folders."""
        return [file for folder in self.folders for file in folder.files + folder.below]


class FolderListing:
    """One look at a folder. Hidden files, READMEs and licences are passed over in silence."""

    def __init__(self, root: Path) -> None:
        self._root, self.seen = root, 0  # how many files and folders there are
        self.left_out: dict[str, str] = {}  # name → why
        self.files = list(_data_in(self._walk(WHOLE, root)))

    def _walk(self, name: str, path: Path) -> _Tree:
        tree = _Tree(name, path)
        try:
            tree.is_index = is_index(path)
            own_names = sorted(inner.name for inner in path.iterdir())
        except OSError as error:
            own_names, self.left_out[name] = [], f"{error.strerror}."
        if tree.is_index and any((path / own_name).is_symlink() for own_name in own_names):
            self.left_out[name] = "It is an index that holds links, which could lead out. Use a copy."
            return _Tree(name, path)
        for own_name in own_names:
            if is_hidden(own_name) or is_about_the_data(own_name):
                continue
            self.seen += 1
            if self.seen > limits.ARCHIVE_FILES:
                self.left_out[WHOLE] = f"It holds over {limits.ARCHIVE_FILES:,} files, and the rest are not looked at."
                break
            inner_name = f"{name}/{decoded_names([os.fsencode(own_name)])[0]}".removeprefix(f"{WHOLE}/")
            try:
                self._add(tree, inner_name, path / own_name)
            except OSError as error:
                self.left_out[inner_name] = f"{error.strerror}."
        return tree

    def _add(self, tree: _Tree, name: str, path: Path) -> None:
        status = path.lstat()
        if stat.S_ISDIR(status.st_mode):
            folder = self._walk(name, path)
            tree.folders += [folder] if folder.files or folder.folders else []
            return
        if stat.S_ISLNK(status.st_mode):
            path = Path(os.path.realpath(path, strict=True))
            if not path.is_relative_to(self._root) or is_hidden(path.relative_to(self._root).as_posix()):
                self.left_out[name] = "It is a link that leads out of the folder, or to a hidden file. Use a copy."
                return
            status = path.lstat()
        if not stat.S_ISREG(status.st_mode):
            self.left_out[name] = "It is neither a file nor a real folder."
        elif _is_named_as_data(name):
            tree.files.append(ListedFile(name, path, Stamp.of(status)))
        else:
            alike = PurePosixPath(name).with_stem("*")
            self.left_out[str(alike)] = "Data files have other endings. If these are data, add .txt or zip them."


def _is_named_as_data(name: str) -> bool:
    """Any text reads as a corpus or as sequences, so only its name tells data from a program or a notebook."""
    unread = Upload(name, b"")
    return unread.suffix in (*_TEXT_SUFFIXES, *_DATA_SET_SUFFIXES) or is_picture(unread)


def _data_in(tree: _Tree) -> Iterator[ListedFile]:
    """Each file stands alone, unless it is one document or picture among those of a data set."""
    if tree.is_index:
        yield ListedIndex.of(tree.name, tree.path, tree.files)
        return
    if _has_class_folders(tree):
        yield from (*_together(tree, tree.below), *tree.files)
        return
    for folder in tree.folders:
        yield from _data_in(folder)
    if len(tree.files) > MOST_SORTED and _kind_of_examples(tree):
        yield from _together(tree, tree.files)
    else:
        yield from tree.files


def _together(tree: _Tree, files: Sequence[ListedFile]) -> Iterator[ListedFile]:
    """The examples as one data set. A table, an archive or a machine among them stands alone."""
    examples, alone = list[ListedFile](), list[ListedFile]()
    for file in files:
        (alone if _is_named_as_data_set(file) else examples).append(file)
    yield from (ListedFolder.of(tree.name, tree.path, examples), *alone)


def _is_named_as_data_set(file: ListedFile) -> bool:
    return Upload(file.name, b"").suffix in _DATA_SET_SUFFIXES


def _has_class_folders(tree: _Tree) -> bool:
    """Whether its sub-folders all hold documents or all hold pictures, perhaps under `train` and `test`."""
    classes = tree.folders
    if any(is_named_for_testing(folder.path.name) for folder in classes):
        classes = [inner for folder in classes for inner in folder.folders or [folder]]
    if len(classes) < 2 or any(each.folders or each.is_index for each in classes) or len(tree.below) <= len(classes):
        return False
    return set(map(_kind_of_examples, classes)) in ({Kind.CORPUS}, {Kind.PICTURES})


def _kind_of_examples(tree: _Tree) -> Kind | None:
    """None unless most of its files are one document each, or one picture each."""
    kinds = [_kind_of_example(file) for file in tree.files[:: max(len(tree.files) // _GLANCED, 1)]]
    return next((kind for kind in kinds if most(other == kind for other in kinds)), None)


@lru_cache(4096)
def _kind_of_example(file: ListedFile) -> Kind | None:
    if is_picture(Upload(file.name, b"")):
        return Kind.PICTURES
    if file.size <= _LONGEST_DOCUMENT and not _is_named_as_data_set(file):
        with suppress(InputError):
            upload = file.read()
            if unpack([upload], Report()) == [upload] and glance(upload, FileOptions()) == (Kind.CORPUS, None):
                return Kind.CORPUS
    return None
