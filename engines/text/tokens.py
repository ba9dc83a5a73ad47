"""A whole corpus as word numbers."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from engines.text.words import SENTENCE_END, clean, normal, spans


class Tokens(NamedTuple):
    """`ids` index `words`. Id 0 ends a sentence, and every document ends with one."""

    words: list[str]
    ids: np.ndarray
    starts: np.ndarray  # where each document starts in `ids`, and the end of the last

    @property
    def sentence_starts(self) -> np.ndarray:
        return np.concatenate([[0], np.flatnonzero(self.ids == 0) + 1])


def tokenise(texts: Sequence[str]) -> Tokens:
    """Equals `spans` on each text, but runs it once per distinct whitespace-separated chunk."""
    split = pc.utf8_split_whitespace(pa.array((clean(text) + " ." for text in texts), pa.large_string()))
    chunks = split.values.dictionary_encode()

    numbers, flat, ends = {SENTENCE_END: 0}, array("i"), array("q", [0])
    for chunk in chunks.dictionary.to_pylist():
        plain = chunk.isascii() and chunk.isalnum()
        for word in (normal(chunk),) if plain else [span.word for span in spans(chunk)]:
            flat.append(numbers.setdefault(word, len(numbers)))
        ends.append(len(flat))

    per_chunk = pa.LargeListArray.from_arrays(np.asarray(ends), np.asarray(flat, np.int32)).take(chunks.indices)
    starts = per_chunk.offsets.to_numpy()[split.offsets.to_numpy()]
    return Tokens(list(numbers), per_chunk.values.to_numpy(), starts)


def presence(columns: np.ndarray, starts: np.ndarray, width: int) -> sparse.csr_array:
    """A binary matrix whose row i has the entries `columns[starts[i]:starts[i+1]]`, less those below 0."""
    kept = np.flatnonzero(columns >= 0)
    rows = np.searchsorted(kept, starts).astype(np.int32)
    entries = (np.ones(len(kept), bool), columns[kept].astype(np.int32, copy=False), rows)
    # A round trip through columns sorts each row in linear time, which makes repeats cheap to drop.
    matrix = sparse.csr_array(entries, shape=(len(starts) - 1, width)).tocsc()
    matrix.sum_duplicates()
    return matrix.tocsr()
