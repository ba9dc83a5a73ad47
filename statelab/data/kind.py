"""A kind of data: how commands and links name it, which files it takes, and what is shown of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic

from engines.errors import InputError
from engines.files.kinds import Kind
from engines.files.questions import Question
from engines.files.report import Report, Role
from engines.files.upload import Upload
from engines.settings import Config
from statelab.data.files import DiskFile, File, Find
from statelab.data.spec import BUILT_IN, D, DataSpec, FilesSpec, Link, config_in
from statelab.figures.panel import Panel


@dataclass(frozen=True)
class Contents:
    """What was read, for people. Figures are drawn only when shown, so a training page does not pay for them."""

    summary: str  # "300 documents in 3 classes"
    report: Report = field(default_factory=Report)
    figures: Sequence[Callable[[], Panel]] = ()  # small ones, beside the table
    views: Mapping[str, Callable[[], Panel]] = field(default_factory=dict)  # by title: what the rows became
    warnings: Sequence[str] = ()
    unfit_for: Sequence[str] = ()  # those of its kind's pages that could not learn from it
    question: Question | None = None  # which only those pages need answered


class DataKind(ABC, Generic[D]):
    """What a learner learns from. A kind that is only ever read from files needs just the members with no default."""

    title: str
    noun: str  # completes "This file looks like"
    help: str  # for a command's arguments
    formats: str  # help for its upload
    specs: Sequence[type[DataSpec[D]]]  # all that can name it; the first reads its files
    options: type[Config] = Config  # how the files are read

    # For commands and Python.
    example = ""  # ends "No data is named. Give a file"
    item: tuple[str, ...] = ("text", "label")  # the parts of one example, where Python gives the data itself

    # For pages.
    built_in: Mapping[str, DataSpec[D]] = {}  # by the `data` in their links
    label, upload_label = "Data", "Upload or pick files"  # of the box that chooses, and of its last choice
    picker = ""  # "module:function", if it needs other widgets than `pick_data` draws
    pages: ClassVar[Mapping[str, str]] = {}  # page → the words on the button that opens a data set there

    # For data sets.
    looks: tuple[Kind, ...] = ()  # see `recognises`
    roles: ClassVar[Mapping[Role, str]] = {}  # → the option that names its columns
    optional_roles: tuple[Role, ...] = ()  # which `NO_COLUMN` turns off
    column_roles: tuple[Role, ...] = ()  # too many columns have these for a box each, so they are set by column
    joins_files = True  # or else each file is a data set
    takes_test_set = False

    @abstractmethod
    def contents(self, spec: Any) -> Contents:
        """Read a spec that `of_files` made, or raise `InputError`."""

    def test_contents(self, spec: Any) -> Contents:
        """The same for its test set, if it `takes_test_set`."""
        raise NotImplementedError

    def recognises(self, upload: Upload, look: Kind) -> bool:
        """Whether a file is of this kind, when nobody says. `look` is what the engines' readers take it for."""
        return look in self.looks

    @property
    def kept_as(self) -> "DataKind[D]":
        """The kind whose data sets it reads."""
        return self

    @property
    def files_spec(self) -> type[FilesSpec[D]]:
        assert issubclass(self.specs[0], FilesSpec)
        return self.specs[0]

    def of_files(self, files: tuple[File, ...], options: Any, test: tuple[File, ...]) -> DataSpec[D]:
        """The spec of a command's files, or of a data set's."""
        fields = (files, options) if options.settings() else (files,)
        return self.files_spec(*fields)

    @property
    def flags(self) -> type[Config]:
        """The settings that a command takes to name and read it."""
        return self.options

    def parse(self, names: Sequence[str], flags: Mapping[str, object], find: Find = DiskFile.at) -> DataSpec[D]:
        """The way back from a spec's `names` and `flags`. No file is opened yet.

        It turns names into paths, so pages never call it.
        """
        given = self.flags.from_settings(flags).values()
        test_name = str(given.get("test", ""))
        options, test = config_in(given, self.options), (find(test_name),) if test_name else ()
        if not names:
            raise InputError(f"No data is named. Give a file{self.example}.")
        if name := built_in_name(names, BUILT_IN):
            return self._named(name, options, test)
        return self.of_files(tuple(map(find, names)), options, test)

    def _named(self, name: str, options: Any, test: tuple[File, ...]) -> DataSpec[D]:
        """The spec of a command's built-in data."""
        if name not in self.built_in:
            raise InputError(f"There is no {name[:60]}. Choose from: {', '.join([*self.built_in, 'files'])}.")
        return self.built_in[name]

    @property
    def choices(self) -> dict[str, str]:
        """What the `data` in a link can be, with a title for each."""
        titles = {name: spec.label for name, spec in self.built_in.items()}
        return titles | {self.files_spec.LINK_DATA: self.upload_label}

    def from_link(self, link: Link, uploaded: DataSpec[D] | None = None) -> DataSpec[D]:
        """The way back from a spec's `link`. Files that it names are found by a `Request`, and are `uploaded`."""
        return (uploaded or self.built_in[str(link["data"])]).as_in(link)


def built_in_name(names: Sequence[str], prefix: str) -> str | None:
    """The name that starts with `prefix`, if one does. It has to stand alone."""
    found = next((name for name in names if name.startswith(prefix)), None)
    if found and len(names) > 1:
        raise InputError(f"{found} cannot be combined with other data. Name it alone, or name only files.")
    return found
