"""Corpora as data sets."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import ClassVar

from engines.files.kinds import Kind
from engines.files.questions import Question
from engines.files.report import Role
from engines.text.corpus import label_key
from engines.text.reading.reader import CorpusOptions, Reading
from engines.wording import counted, quoted
from statelab.data.corpora import CorpusFiles
from statelab.data.files import MemoryFile
from statelab.figures import data_sets as figures
from statelab.web.state.data_sets import Contents, DataSet, SetKind, Shelf

_MOST_NAMED = 5


class CorpusSets(SetKind):
    title = "Corpus"
    formats = (
        "Text, CSV, TSV, Excel, JSON, JSON Lines, Parquet or fastText; gzip; a zip or tar with a folder per class."
    )
    looks = (Kind.CORPUS,)
    pages: ClassVar[Mapping[str, str]] = {"classifier": "Train a classifier", "vectors": "Map its words"}
    link_data, link_field = "upload", "corpus_file"
    options = CorpusOptions
    roles: ClassVar[Mapping[Role, str]] = {Role.TEXT: "text_column", Role.LABEL: "label_column"}
    optional_roles = (Role.LABEL,)
    takes_test_set = True

    def spec(self, data_set: DataSet, files: tuple[MemoryFile, ...], shelf: Shelf, labelled: bool) -> CorpusFiles:
        """For a data set's own files, or for its test files."""
        assert isinstance(data_set.options, CorpusOptions)
        return shelf.remembered(CorpusFiles(files, data_set.options, labelled))

    def contents(self, data_set: DataSet, shelf: Shelf, labelled: bool = True) -> Contents:
        reading = self.spec(data_set, data_set.files, shelf, labelled).reading()
        corpus = reading.corpus
        summary = counted(len(corpus), "document")
        drawn = [partial(figures.lengths, corpus.texts, "characters", "documents")]
        if corpus.labels:
            classes = len(corpus.balance)
            summary += f" in {classes:,} {'class' if classes == 1 else 'classes'}"
            drawn.insert(0, partial(figures.balance, "Classes", corpus.balance, "documents"))
        if corpus.test and not data_set.test:
            summary += f", and {len(corpus.test):,} for testing"
        views = {"Documents": partial(figures.documents, corpus)}
        if isinstance(reading.label_problem, Question):
            return Contents(summary, reading, drawn, views, unfit_for=["classifier"], question=reading.label_problem)
        warnings = _label_warnings(reading) if labelled else []
        return Contents(summary, reading, drawn, views, warnings, unfit_for=["classifier"] if warnings else [])

    def test_contents(self, data_set: DataSet, shelf: Shelf) -> Contents:
        assert isinstance(data_set.options, CorpusOptions)
        as_test = replace(data_set, options=data_set.options.for_testing())
        contents = super().test_contents(as_test, shelf)
        training = self.spec(data_set, data_set.files, shelf, labelled=True).reading().corpus
        test = self.spec(as_test, data_set.test, shelf, labelled=True).load()
        known = set(map(label_key, training.balance))
        unknown = [label for label in test.balance if label_key(label) not in known]
        if not unknown:
            return replace(contents, warnings=())
        warning = f"The test set has classes that the training set lacks: {quoted(unknown[:_MOST_NAMED])}."
        return replace(contents, warnings=[warning])


def _label_warnings(reading: Reading) -> list[str]:
    if reading.label_problem:
        return [str(reading.label_problem)]
    if len(reading.corpus.balance) < 2:
        return ["A classifier needs labels of two classes or more. The word pages need none."]
    return []


CORPUS_SETS = CorpusSets()
