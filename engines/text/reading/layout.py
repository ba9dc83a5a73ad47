"""What the places of files say about them: their class, and whether they are for testing."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

_MOST_CLASS_FILES = 50
_TRAINING = {"train", "training"}
_TESTING = {"test", "testing"}
_SPLITS = _TRAINING | _TESTING | {"dev", "val", "valid", "validation"}
_UNLABELLED = {"unsup", "unsupervised", "unlabeled", "unlabelled"}


class Placement(NamedTuple):
    """`label` is for the file's documents if the data has no labels of its own."""

    label: str = ""
    is_test: bool = False
    is_stray: bool = False  # outside the class folders, or neither for training nor for testing
    is_one_document: bool = False


def place_files(names: Sequence[str], from_archive: bool) -> list[Placement]:
    """A file takes its folder's name as its class or, among a few files side by side, its own.

    An archive that has both `train` and `test`, as folders or as files, is split that way.
    """
    paths = [PurePosixPath(name) for name in names]
    splits = [_split_of(path) for path in paths]
    is_split = from_archive and bool(_TRAINING & set(splits)) and bool(_TESTING & set(splits))
    folders = [[part for part in path.parts[:-1] if not (is_split and _split_named(part))] for path in paths]

    depths = Counter(map(len, folders))
    depth = max(depths, key=lambda depth: (len(_folders_at(folders, depth)) > 1, depths[depth], depth), default=0)
    in_class_folders = len(_folders_at(folders, depth)) > 1
    most_class_files = len({path.parent for path in paths}) if in_class_folders else _MOST_CLASS_FILES
    one_each = len(paths) > most_class_files  # one document in each file
    stems_differ = len({path.stem for path in paths}) > 1  # or else the endings do: `reviews.pos`, `reviews.neg`

    placements = []
    for path, split, folder in zip(paths, splits, folders, strict=True):
        is_stray = len(folder) < depth if in_class_folders else is_split and not split
        if in_class_folders:
            label = "" if is_stray else folder[depth - 1]
        else:
            label = (path.stem if stems_differ else path.suffix[1:]) if len(paths) > 1 and not one_each else ""
        if label.lower() in _UNLABELLED or (is_split and _split_named(label)):
            label = ""
        placements.append(Placement(label, is_split and split in _TESTING, is_stray, one_each))
    return placements


def is_named_for_testing(name: str) -> bool:
    """As `test.csv` and `reviews_test.csv.gz` are."""
    return _split_named(name.partition(".")[0]) in _TESTING


def _folders_at(folders: Sequence[Sequence[str]], depth: int) -> set[str]:
    return {folder[depth - 1] for folder in folders if len(folder) >= depth > 0}


def _split_named(name: str) -> str:
    """The split that a folder or file is named for, as in `train` or `20news-bydate-test`; else empty."""
    words = name.lower().replace("_", "-").split("-")
    return next((word for word in (words[-1], words[0]) if word in _SPLITS), "")


def _split_of(path: PurePosixPath) -> str:
    """The innermost folder that names a split decides, and otherwise the file's own name."""
    names = (*reversed(path.parts[:-1]), path.stem)
    return next(filter(None, map(_split_named, names)), "")
