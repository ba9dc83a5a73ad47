"""Indexing a large corpus from Python."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from engines.stream import last
from engines.text.index.config import IndexConfig
from engines.text.reading.reader import CorpusOptions
from statelab.api.keywords import given_for, with_keywords
from statelab.experiments.indexing import build_index

Place = str | os.PathLike[str]


@dataclass(frozen=True)
class Index:
    """What `index_corpus` made. It stands for its folder, so `embed_word` and `embed_words` take it as their data."""

    folder: Path
    units: int  # sentences or documents
    words: int

    def __fspath__(self) -> str:
        return os.fspath(self.folder)


@with_keywords(IndexConfig, CorpusOptions)
def index_corpus(files: Place | Iterable[Place], out: Place, scheduler: str | None = None, **settings: object) -> Index:
    """Index files of any size, or folders of them, in the folder `out`. Call it again to carry on after a kill.

    >>> from pathlib import Path
    >>> _ = Path("farm.txt").write_text("Cows eat hay. Goats eat hay. Ships cross seas.")
    >>> index = statelab.index_corpus("farm.txt", "farm-index")
    >>> index.units, index.words
    (3, 7)
    >>> run = statelab.embed_word(index, "cows", window=1)

    Args:
        files: A path, or several, which are read as one corpus.
        out: The folder to make.
        scheduler: The address of a Dask cluster to run on.
    """
    named = [Path(files)] if isinstance(files, str | os.PathLike) else list(map(Path, files))
    config, options = (each.from_settings(given_for(each, settings)) for each in (IndexConfig, CorpusOptions))
    made = last(build_index(named, Path(out), config, options, scheduler))  # type: ignore[arg-type]
    for note in made.notes:
        warnings.warn(note, stacklevel=3)
    return Index(made.corpus.folder, made.corpus.manifest.units, made.corpus.manifest.words)
