"""The ways to name a corpus: a built-in set, the artificial one, or files; any of them with a test file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from engines import limits
from engines.errors import InputError
from engines.runtime.memo import Memo
from engines.settings import Value, setting
from engines.stream import Progress, Report
from engines.text import builtin
from engines.text.artificial import ArtificialConfig, artificial
from engines.text.corpus import Corpus
from engines.text.reading.reader import CorpusOptions, Reading, read_corpus
from engines.wording import first_few
from statelab.data.files import DiskFile, Find
from statelab.data.spec import (
    DataKind,
    DataSpec,
    FilesSpec,
    Loaded,
    built_in_name,
    describe,
    name_with_settings,
    settings_in_name,
)

_PREFIX = "builtin:"
_shared = Memo(4)  # built-in corpora, for all visitors
_LOADING_BYTES = 192 * limits.MB  # the largest of them, as its file, a table and text


class _ListedCorpus(NamedTuple):
    title: str
    load: Callable[[Report], Corpus]
    is_download: bool


_CATALOGUE = {
    "reviews": _ListedCorpus("Movie reviews", lambda _: builtin.reviews(), is_download=False),
    "imdb": _ListedCorpus("IMDb", lambda report: builtin.imdb(report), is_download=True),
    "newsgroups": _ListedCorpus("20 Newsgroups", lambda report: builtin.newsgroups(report), is_download=True),
}


@dataclass(frozen=True)
class BuiltInCorpus(DataSpec[Corpus]):
    TAG = "built in"
    SLOW = True

    key: str

    def __post_init__(self) -> None:
        if self.key not in _CATALOGUE:
            choices = ", ".join(_PREFIX + key for key in (*_CATALOGUE, "artificial"))
            raise InputError(f"There is no corpus {self.name!r}. Choose from: {choices}.")

    def _read(self, report: Report) -> Loaded[Corpus]:
        report(Progress("Loading the corpus"))
        return Loaded(_shared.get(self.name, lambda: self._load(report)))

    def _load(self, report: Report) -> Corpus:
        limits.claim(_LOADING_BYTES)
        return _CATALOGUE[self.key].load(report)

    @property
    def name(self) -> str:
        return _PREFIX + self.key

    @property
    def title(self) -> str:
        return _CATALOGUE[self.key].title

    @property
    def needs_download(self) -> bool:
        return _CATALOGUE[self.key].is_download and not builtin.is_downloaded(self.key)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def link(self) -> dict[str, Value]:
        return {"data": self.name}

    @property
    def label(self) -> str:
        return f"{self.title} ({'download' if _CATALOGUE[self.key].is_download else 'built in'})"


REVIEWS, IMDB, NEWSGROUPS = map(BuiltInCorpus, ("reviews", "imdb", "newsgroups"))


@dataclass(frozen=True)
class ArtificialCorpus(DataSpec[Corpus]):
    """Named with its settings, as in `builtin:artificial:noise=0.2,planted=5`."""

    TAG = "artificial"
    SLOW = True
    NAME = _PREFIX + "artificial"

    config: ArtificialConfig = field(default_factory=ArtificialConfig)

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(ArtificialConfig.from_settings(settings_in_name(name, cls.NAME)))

    def _read(self, report: Report) -> Loaded[Corpus]:
        report(Progress("Loading the corpus"))
        return Loaded(_shared.get(self.config, lambda: artificial(self.config)))

    @property
    def names(self) -> tuple[str, ...]:
        return (name_with_settings(self.NAME, self.config),)

    @property
    def link(self) -> dict[str, Value]:
        return {"data": self.NAME, **self.config.changed()}

    @property
    def label(self) -> str:
        return self.names[0] if self.config.changed() else "Artificial set"


@dataclass(frozen=True)
class CorpusFiles(FilesSpec[Corpus]):
    """`labelled` says whether the documents need labels, which decides whether rows without one are skipped."""

    TAG = "corpus files"

    options: CorpusOptions = field(default_factory=CorpusOptions)
    labelled: bool = True

    def reading(self) -> Reading:
        """How the files were understood. That can be shown even where they lack the labels that are needed."""
        options = self.options.for_use(self.labelled)
        return self._memo.get("reading", lambda: read_corpus([file.read() for file in self.files], options))

    def for_testing(self) -> Self:
        """The same files as a test set, which may have columns of its own."""
        return replace(self, options=self.options.for_testing()) if self.options.test_columns else self

    def _read(self, report: Report) -> Loaded[Corpus]:
        reading = self.reading()
        return Loaded(reading.labelled() if self.labelled else reading.corpus, describe(reading.notes), reading)

    @property
    def flags(self) -> dict[str, Value]:
        return self.options.changed()

    @property
    def link(self) -> dict[str, Value]:
        return {"data": "upload", "corpus_file": first_few(self.names), "test_file": "", **self.flags}


@dataclass(frozen=True)
class WithTestSet(DataSpec[Corpus]):
    """A corpus, and the file that a classifier is scored on. A command reads both with the same options."""

    TAG = "with test set"

    base: BuiltInCorpus | ArtificialCorpus | CorpusFiles
    test: CorpusFiles

    def _read(self, report: Report) -> Loaded[Corpus]:
        base, test = self.base.read(report), self.test.for_testing().read(report)
        notes = [*base.notes, *(f"Test file, {note}" for note in test.notes)]
        return Loaded(replace(base.data, test=test.data), notes, base.how_read)

    @property
    def names(self) -> tuple[str, ...]:
        return self.base.names

    @property
    def flags(self) -> dict[str, Value]:
        return self.test.flags | {"test": self.test.label}

    @property
    def link(self) -> dict[str, Value]:
        return self.base.link | {"test_file": self.test.label}

    @property
    def label(self) -> str:
        return self.base.label

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.base.paths + self.test.paths

    def by_name(self) -> Self:
        return replace(self, base=self.base.by_name(), test=self.test.by_name())


@dataclass(frozen=True, kw_only=True)
class LabelledCorpusFlags(CorpusOptions):
    test: str = setting("", "Test file", "Score on this file; without it, on a fifth held out.")


class CorpusKind(DataKind[Corpus]):
    help = "Corpus files, or builtin:reviews, builtin:imdb, builtin:newsgroups or builtin:artificial."
    specs = (BuiltInCorpus, ArtificialCorpus, CorpusFiles, WithTestSet)

    def __init__(self, labelled: bool) -> None:
        self.labelled = labelled
        self.flags = LabelledCorpusFlags if labelled else CorpusOptions

    def parse(self, names: Sequence[str], flags: Mapping[str, object], find: Find = DiskFile.at) -> DataSpec[Corpus]:
        given = self.flags.from_settings(flags).values()
        test = str(given.pop("test", ""))
        options = CorpusOptions.from_settings(given)

        def files(*paths: str) -> CorpusFiles:
            return CorpusFiles(tuple(map(find, paths)), options, self.labelled)

        if not names:
            raise InputError("No data is named. Give a file, or a built-in corpus such as builtin:reviews.")
        name = built_in_name(names, _PREFIX)
        base = _built_in(name) if name else files(*names)
        return WithTestSet(base, files(test)) if test else base


def _built_in(name: str) -> BuiltInCorpus | ArtificialCorpus:
    key = name.removeprefix(_PREFIX)
    return ArtificialCorpus.named(name) if key.partition(":")[0] == "artificial" else BuiltInCorpus(key)


CORPUS, LABELLED_CORPUS = CorpusKind(labelled=False), CorpusKind(labelled=True)
