"""A piece of a corpus as word numbers. Pieces need nothing from each other, so they are read side by side."""

import io
import json
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from engines.files.formats.archive import DAMAGE
from engines.files.report import Report, Role, in_words
from engines.stream import Progress, Stream
from engines.text.index.config import IndexConfig
from engines.text.index.streaming import CorpusPiece
from engines.text.lists import Lists
from engines.text.tokens import presence_matrix, tokenise
from engines.text.vocabulary import left_out


class Counts(NamedTuple):
    """A piece's words, in the order in which they first come in it. Word 0 is the end of a sentence."""

    words: list[str]
    occurrences: np.ndarray  # of each word
    units: np.ndarray  # that hold each word
    notes: Counter[str]  # on rows that were skipped or mended
    choices: str  # how the piece was read

    @classmethod
    def in_part(cls, path: Path) -> Self:
        with np.load(path) as part:
            words, notes, choices = json.loads(part["text"].tobytes())
            return cls(words, part["occurrences"], part["units"], Counter(notes), choices)


def is_intact(path: Path) -> bool:
    """Whether an earlier run has left this part, and its checksums hold."""
    try:
        with zipfile.ZipFile(path) as part:
            return part.testzip() is None
    except DAMAGE:
        return False


def make_part(config: IndexConfig, piece: CorpusPiece) -> Stream[bytes]:
    """An .npz file with the piece's `Counts`, and the `starts` and `items` of the lists of each unit's words."""
    yield Progress("Reading")
    report = Report()
    tokens = tokenise([text for section in piece.sections for text in section.texts(report)])
    columns = np.where(left_out(tokens.words, config.keep_stop_words), -1, np.arange(len(tokens.words), dtype=np.int32))
    matrix = presence_matrix(columns[tokens.ids], tokens.unit_starts(config.unit), len(columns))
    columns_read = f" Text: {in_words(report.having(Role.TEXT))}." if report.has_header else ""
    encoding = "utf-8" if report.encoding == "ascii" else report.encoding  # or like files would be listed apart
    choices = replace(report, encoding=encoding).choices + columns_read
    file = io.BytesIO()
    np.savez(
        file,
        text=np.frombuffer(json.dumps([tokens.words, report.notes, choices]).encode(), np.uint8),
        occurrences=np.bincount(tokens.ids, minlength=len(columns)),
        units=np.bincount(matrix.indices, minlength=len(columns)),
        starts=Lists.of(matrix).without_empty().starts,
        items=matrix.indices.astype(np.min_scalar_type(len(columns))),
    )
    yield file.getvalue()
