"""Corpora, and the ways to name one: a built-in set, the artificial one, or files; any of them with a test file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, cast

from engines import limits
from engines.errors import InputError, TooLarge
from engines.files.kinds import Kind
from engines.files.questions import Question
from engines.files.report import Role
from engines.runtime.memo import Memo
from engines.settings import Value, setting
from engines.stream import Progress, Report
from engines.text import builtin
from engines.text.artificial import ArtificialConfig, artificial
from engines.text.corpus import Corpus, label_key
from engines.text.index.corpus import IndexedCorpus, open_index
from engines.text.index.layout import is_index
from engines.text.reading.reader import CorpusOptions, Reading, read_corpus
from engines.wording import counted, quoted
from statelab.data.files import File
from statelab.data.kind import Contents, DataKind
from statelab.data.spec import BUILT_IN, TEST_FIELD, DataSpec, FilesSpec, Generated, Loaded, describe
from statelab.figures import data_sets as figures

_MOST_NAMED = 5  # classes in a warning
_shared = Memo(4)  # built-in corpora, for all visitors
_LOADING_BYTES = 192 * limits.MB  # the largest of them, as its file, a table and text


class _ListedCorpus(NamedTuple):
    title: str
    description: str
    load: Callable[[Report], Corpus]
    is_download: bool


_SENTIMENTS = "Their classes are pos, for positive, and neg, for negative."
_CATALOGUE = {
    "reviews": _ListedCorpus(
        "Movie reviews", f"Reviews of films. {_SENTIMENTS}", lambda _: builtin.reviews(), is_download=False
    ),
    "imdb": _ListedCorpus(
        "IMDb", f"50,000 reviews of films. {_SENTIMENTS}", lambda report: builtin.imdb(report), is_download=True
    ),
    "newsgroups": _ListedCorpus(
        "20 Newsgroups",
        "Messages from 20 discussion groups. Each group is a class.",
        lambda report: builtin.newsgroups(report),
        is_download=True,
    ),
}


@dataclass(frozen=True)
class BuiltInCorpus(DataSpec[Corpus]):
    TAG = "built in"
    SLOW = True

    key: str

    def __post_init__(self) -> None:
        if self.key not in _CATALOGUE:
            choices = ", ".join(BUILT_IN + key for key in (*_CATALOGUE, "artificial"))
            raise InputError(f"There is no corpus {self.names[0]!r}. Choose from: {choices}.")

    def _read(self, report: Report) -> Loaded[Corpus]:
        report(Progress("Loading the corpus"))
        return Loaded(_shared.get(self.key, lambda: self._load(report)))

    def _load(self, report: Report) -> Corpus:
        limits.claim(_LOADING_BYTES)
        return _CATALOGUE[self.key].load(report)

    @property
    def title(self) -> str:
        return _CATALOGUE[self.key].title

    @property
    def description(self) -> str:
        return _CATALOGUE[self.key].description

    @property
    def needs_download(self) -> bool:
        return _CATALOGUE[self.key].is_download and not builtin.is_downloaded(self.key)

    @property
    def names(self) -> tuple[str, ...]:
        return (BUILT_IN + self.key,)

    @property
    def label(self) -> str:
        return f"{self.title} ({'download' if _CATALOGUE[self.key].is_download else 'built in'})"


REVIEWS, IMDB, NEWSGROUPS = map(BuiltInCorpus, ("reviews", "imdb", "newsgroups"))


@dataclass(frozen=True)
class ArtificialCorpus(Generated[Corpus]):
    TAG = "artificial"
    SLOW = True
    NAME = BUILT_IN + "artificial"

    config: ArtificialConfig = field(default_factory=ArtificialConfig)

    def _read(self, report: Report) -> Loaded[Corpus]:
        report(Progress("Loading the corpus"))
        return Loaded(_shared.get(self.config, lambda: artificial(self.config)))

    @property
    def label(self) -> str:
        return self.names[0] if self.config.changed() else "Artificial set"

    @property
    def description(self) -> str:
        return "Random words. Each document also has one that was planted to mark its class, a or b."


@contextmanager
def naming_the_index() -> Iterator[None]:
    """Around the reading of a corpus: one that is too large need not be given up."""
    try:
        yield
    except TooLarge as error:
        raise TooLarge(f"{error} To learn words from all of it, run: statelab corpus index FILES --out DIR") from error


@dataclass(frozen=True)
class CorpusFiles(FilesSpec[Corpus]):
    """`labelled` says whether the documents need labels, which decides whether rows without one are skipped."""

    TAG = "corpus files"
    LINK_FIELD = "corpus_file"

    options: CorpusOptions = field(default_factory=CorpusOptions)
    labelled: bool = True

    def reading(self) -> Reading:
        """How the files were understood. That can be shown even where they lack the labels that are needed."""
        options = self.options.for_use(self.labelled)
        with naming_the_index():
            return self._memo.get("reading", lambda: read_corpus([file.read() for file in self.files], options))

    def _read(self, report: Report) -> Loaded[Corpus]:
        reading = self.reading()
        return Loaded(reading.labelled() if self.labelled else reading.corpus, describe(reading.notes), reading)


@dataclass(frozen=True)
class CorpusIndex(FilesSpec[Corpus]):
    """The folder that `corpus index` has made."""

    TAG = "corpus index"
    LINK_FIELD = CorpusFiles.LINK_FIELD

    def _read(self, report: Report) -> Loaded[IndexedCorpus]:
        [folder] = self.files
        if not folder.paths:
            raise InputError(f"This run needs the index {folder.name}, and holds only its name. Give the index again.")
        report(Progress("Checking the index"))
        return Loaded(open_index(folder.paths[0]))


@dataclass(frozen=True)
class WithTestSet(DataSpec[Corpus]):
    """A corpus, and the file that a classifier is scored on. A command reads both with the same options."""

    TAG = "with test set"

    base: BuiltInCorpus | ArtificialCorpus | CorpusFiles
    test: CorpusFiles

    def for_testing(self) -> CorpusFiles:
        """The test files, with any columns of their own."""
        return self._memo.get("test", lambda: replace(self.test, options=self.test.options.for_testing()))

    def _read(self, report: Report) -> Loaded[Corpus]:
        base, test = self.base.read(report), self.for_testing().read(report)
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
        return self.base.link | {TEST_FIELD: self.test.label}

    @property
    def label(self) -> str:
        return self.base.label


@dataclass(frozen=True, kw_only=True)
class LabelledCorpusFlags(CorpusOptions):
    test: str = setting("", "Test file", "Score on this file; without it, on a fifth held out.")


class CorpusKind(DataKind[Corpus]):
    """Documents with labels."""

    title, noun = "Corpus", Kind.CORPUS
    help = "Corpus files, or builtin:reviews, builtin:imdb, builtin:newsgroups or builtin:artificial."
    formats = (
        "Text, CSV, TSV, Excel, JSON, JSON Lines, Parquet or fastText; gzip; a zip or tar with a folder per class."
    )
    specs = (CorpusFiles, BuiltInCorpus, ArtificialCorpus, WithTestSet, CorpusIndex)
    options = CorpusOptions
    flags: type[CorpusOptions] = LabelledCorpusFlags
    example = ", or a built-in corpus such as builtin:reviews"
    labelled = True

    built_in = {spec.names[0]: spec for spec in (REVIEWS, IMDB, NEWSGROUPS, ArtificialCorpus())}
    label, upload_label = "Corpus", "Upload or pick a corpus"
    pages = {"classifier": "Train a classifier", "vectors": "Map its words"}

    looks = (Kind.CORPUS,)
    roles = {Role.TEXT: "text_column", Role.LABEL: "label_column"}
    optional_roles = (Role.LABEL,)
    takes_test_set = True

    def of_files(self, files: tuple[File, ...], options: CorpusOptions, test: tuple[File, ...]) -> DataSpec[Corpus]:
        base = CorpusFiles(files, options, self.labelled)
        return WithTestSet(base, CorpusFiles(test, options)) if test and self.labelled else base

    def _named(self, name: str, options: CorpusOptions, test: tuple[File, ...]) -> DataSpec[Corpus]:
        key = name.removeprefix(BUILT_IN)
        base = ArtificialCorpus().as_named(name) if key.partition(":")[0] == "artificial" else BuiltInCorpus(key)
        return WithTestSet(base, CorpusFiles(test, options)) if test else base

    def contents(self, spec: CorpusFiles | WithTestSet | CorpusIndex) -> Contents:
        if isinstance(spec, CorpusIndex):
            return Contents(cast(IndexedCorpus, spec.load()).summary, unfit_for=["classifier"])
        files = spec.base if isinstance(spec, WithTestSet) else spec
        assert isinstance(files, CorpusFiles)
        reading = files.reading()
        corpus = reading.corpus
        summary = counted(len(corpus), "document")
        drawn = [partial(figures.lengths, corpus.texts, "characters", "documents")]
        if corpus.labels:
            summary += f" {figures.in_classes(corpus.balance)}"
            drawn.insert(0, partial(figures.balance, "Classes", corpus.balance, "documents"))
        if corpus.test and files is spec:
            summary += f", and {len(corpus.test):,} for testing"
        views = {"Documents": partial(figures.documents, corpus)}
        if isinstance(reading.label_problem, Question):
            return Contents(summary, reading, drawn, views, unfit_for=["classifier"], question=reading.label_problem)
        warnings = _label_warnings(reading) if self.labelled else []
        return Contents(summary, reading, drawn, views, warnings, unfit_for=["classifier"] if warnings else [])

    def test_contents(self, spec: WithTestSet) -> Contents:
        assert isinstance(spec.base, CorpusFiles)
        contents = self.contents(spec.for_testing())
        known = set(map(label_key, spec.base.reading().corpus.balance))
        unknown = [label for label in spec.for_testing().load().balance if label_key(label) not in known]
        warning = f"The test set has classes that the training set lacks: {quoted(unknown[:_MOST_NAMED])}."
        return replace(contents, warnings=[warning] if unknown else [])


def _label_warnings(reading: Reading) -> list[str]:
    if reading.label_problem:
        return [str(reading.label_problem)]
    if len(reading.corpus.balance) < 2:
        return ["A classifier needs labels of two classes or more. The word pages need none."]
    return []


class UnlabelledCorpusKind(CorpusKind):
    """The same files and data sets, for learners that need no labels."""

    help = "Corpus files, the folder of an index, or builtin:reviews, builtin:imdb or builtin:newsgroups."
    flags = CorpusOptions
    item = ("text",)
    labelled = takes_test_set = False
    built_in = {spec.names[0]: spec for spec in (REVIEWS, IMDB, NEWSGROUPS)}

    def of_files(self, files: tuple[File, ...], options: CorpusOptions, test: tuple[File, ...]) -> DataSpec[Corpus]:
        indexes = [file for file in files if any(map(is_index, file.paths))]
        if indexes and len(files) > 1:
            raise InputError(f"The index {indexes[0].name} cannot be combined with other data. Index them together.")
        if indexes and options.changed():
            raise InputError(f"{indexes[0].name} is an index. Say how files are read when you index them, not now.")
        return CorpusIndex(files) if indexes else super().of_files(files, options, test)

    @property
    def kept_as(self) -> CorpusKind:
        return LABELLED_CORPUS


LABELLED_CORPUS, CORPUS = CorpusKind(), UnlabelledCorpusKind()
