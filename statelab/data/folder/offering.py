"""The data sets that a server offers from its folder, kept up to date with it."""

import logging
import math
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from engines.errors import InputError
from engines.files.kinds import WrongKind
from engines.files.questions import Question
from engines.text.reading.layout import is_named_for_testing
from statelab.data.corpora import CORPUS
from statelab.data.folder.listing import WHOLE, FolderListing, ListedFile, ListedIndex
from statelab.data.kind import DataKind
from statelab.data.registry import kind_for, sort_files
from statelab.data.sequences import SEQUENCES, may_lack_outputs
from statelab.data.sets import OFFERED, DataSet, Offerings

MOST_OFFERED = 200
_SHORTEST_PAUSE = 2.0  # seconds between two looks at the folder
_WATCHED, _ASKED = 1000, 10_000  # the files a second that may be looked at: unasked, and for names that are not found
_SPLIT = re.compile(r"(?i)[-_]?(train|test)(ing)?[-_]?")


@dataclass(eq=False)
class _Candidate:
    """A file, perhaps with its test file. It is read once to see what it is, by whoever needs that first."""

    files: tuple[ListedFile, ...]
    data_sets: list[DataSet] | None = None
    reading: threading.Lock = field(default_factory=threading.Lock)


class DataFolder(Offerings):
    """Empty until it is opened. `tell` gets a line for each thing that is offered, left out or gone."""

    def __init__(self) -> None:
        self._root: Path | None = None
        self._say: Callable[[str], None] = print
        self._told: dict[str, str] = {}  # the last line about each name
        self._entries: dict[tuple[ListedFile, ...], _Candidate] = {}
        self._looking = threading.Lock()
        self._looked, self._seen = -math.inf, 0  # when the last look ended, and at how many files

    def open(self, root: Path, tell: Callable[[str], None]) -> None:
        self._root, self._say = root, tell

    def _tell(self, verdict: str, name: str, details: str = "") -> None:
        """Only news, since a file that is being copied changes again and again."""
        line = f"{verdict}: {_title(name)}. {details}".rstrip()
        if self._told.get(name) != line:
            self._told[name] = line
            self._say(line)

    def ready(self) -> dict[str, DataSet]:
        return {each.key: each for entry in self._entries.values() for each in entry.data_sets or ()}

    def expect(self, key: str) -> None:
        if not key.startswith(OFFERED) or key in self.ready():
            return
        self._look(unless_within=self._seen / _ASKED)
        for entry in self._entries.values():
            if key in (OFFERED + file.name for file in entry.files):
                self._read(entry)

    def refresh(self) -> None:
        """Read what is new or changed, the smallest first."""
        self._look()
        for entry in sorted(self._entries.values(), key=lambda entry: entry.files[0].size):
            self._read(entry)

    @property
    def pause(self) -> float:
        """The seconds until the next `refresh` is due."""
        return max(_SHORTEST_PAUSE, self._seen / _WATCHED)

    def _look(self, unless_within: float = 0) -> None:
        with self._looking:
            if self._root and time.monotonic() - self._looked >= unless_within:
                self._take(listing := FolderListing(self._root))
                self._looked, self._seen = time.monotonic(), listing.seen

    def _take(self, listing: FolderListing) -> None:
        found, left_out, before = list(_with_test_files(listing.files)), listing.left_out, self.ready()
        if not (found or left_out):
            left_out[WHOLE] = "It holds no data yet."
        if over := found[MOST_OFFERED:]:
            left_out[f"{over[0][0].name} and all after it"] = f"A server offers at most {MOST_OFFERED} data sets."
        self._entries = {files: self._entries.get(files) or _Candidate(files) for files in found[:MOST_OFFERED]}
        for key in sorted(before.keys() - {OFFERED + file.name for files in self._entries for file in files}):
            self._tell("No longer offered", key.removeprefix(OFFERED))
        for name, why in left_out.items():
            self._tell("Not offered", name, why)

    def _read(self, entry: _Candidate) -> None:
        with entry.reading:
            if entry.data_sets is None:
                entry.data_sets = self._data_sets(entry.files)

    def _data_sets(self, files: tuple[ListedFile, ...]) -> list[DataSet]:
        """A test file that does not fit its training file stands alone."""
        try:
            data_set, account = _understood(files[0], files[1:])
        except Exception as problem:
            if not isinstance(problem, InputError):
                logging.getLogger(__name__).exception("Reading a data set failed")
            if len(files) > 1:
                return [data_set for file in files for data_set in self._data_sets((file,))]
            self._tell("Not offered", files[0].name, str(problem))
            return []
        self._tell("Offered", files[0].name, f"{data_set.kind.title}: {account}")
        return [data_set]


FOLDER = DataFolder()


def _title(name: str) -> str:
    return "the whole folder" if name == WHOLE else name


def _with_test_files(files: Sequence[ListedFile]) -> Iterator[tuple[ListedFile, ...]]:
    """`test.csv` goes with the `train.csv` beside it, and `iris_test.csv` with `iris.csv` or `iris_train.csv`."""

    def without_split(file: ListedFile) -> tuple[PurePosixPath, str]:
        place = PurePosixPath(file.name)
        return place.parent, _SPLIT.sub("", place.name)

    alike: dict[tuple[PurePosixPath, str], list[ListedFile]] = {}
    for file in sorted(files, key=lambda file: file.name.casefold()):
        alike.setdefault(without_split(file), []).append(file)
    for group in alike.values():
        tests = [file for file in group if is_named_for_testing(PurePosixPath(file.name).name)]
        if len(group) == 2 and len(tests) == 1:
            yield tuple(sorted(group, key=tests.__contains__))
        else:
            yield from ((file,) for file in group)


def _understood(file: ListedFile, test: tuple[ListedFile, ...]) -> tuple[DataSet, str]:
    """As the kind that it looks like, or else as the one that it proves to be. With it comes what it holds."""
    if isinstance(file, ListedIndex):
        index, account = _read_as(CORPUS, file, test)
        return replace(index, is_index=True), account
    upload = file.read()
    kind = sort_files([upload])[0].kind
    try:
        return _read_as(kind, file, test)
    except InputError as problem:
        proved = kind_for(upload, problem.found) if isinstance(problem, WrongKind) else None
        if not proved and may_lack_outputs([upload]):
            proved = SEQUENCES
        if proved in (None, kind):
            raise
    assert proved
    return _read_as(proved, file, test)


def _read_as(kind: DataKind[Any], file: ListedFile, test: tuple[ListedFile, ...]) -> tuple[DataSet, str]:
    """One that raises a question is offered, since a visitor can answer it."""
    if test and not kind.takes_test_set:
        raise InputError(f"{kind.title} take no test set.")
    data_set = DataSet(_title(file.name), kind.kept_as, (file,), kind.options(), test, OFFERED + file.name)
    spec = kind.of_files(data_set.files, data_set.options, test)
    try:
        contents = kind.contents(spec)
        if contents.question:
            raise contents.question
        tested = f", tested on {test[0].name} ({kind.test_contents(spec).summary})" if test else ""
    except Question as question:
        return data_set, f"each visitor is asked, unless their link holds the answer: {question.asked}"
    return replace(data_set, lacks_labels=bool(contents.unfit_for)), f"{contents.summary}{tested}."
