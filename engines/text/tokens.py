"""A whole corpus as word numbers."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from engines import limits
from engines.text.words import SENTENCE_END, strip_markup, words_in

_BYTES_PER_CHARACTER = 6  # at the peak
_TEXTS_AT_ONCE = 2000  # their chunks take little memory, and stay in the cache


class Tokens(NamedTuple):
    """`ids` index `words`. Id 0 ends a sentence, and every document ends with one."""

    words: list[str]
    ids: np.ndarray
    starts: np.ndarray  # where each document starts in `ids`, and the end of the last

    @property
    def sentence_starts(self) -> np.ndarray:
        """Like `starts`, for sentences."""
        return np.concatenate([[0], np.flatnonzero(self.ids == 0) + 1])

    def spell(self, place: slice) -> str:
        """The words at `ids[place]`, as in "not good"."""
        return " ".join(self.words[number] for number in self.ids[place].tolist())


def _chunks_in(texts: Sequence[str]) -> tuple[pa.DictionaryArray, np.ndarray]:
    """The texts' whitespace-separated chunks, and where each text's chunks end."""
    ended = pa.array((strip_markup(text) + " ." for text in texts), pa.large_string())
    chunks_by_text = pc.utf8_split_whitespace(ended)
    return chunks_by_text.values.dictionary_encode(), chunks_by_text.offsets.to_numpy()[1:]


def tokenise(texts: Sequence[str]) -> Tokens:
    """["Go on. Go", "On"] gives the words ["", "go", "on"], the ids [1 2 0 1 0 2 0] and the starts [0 5 7].

    This equals `word_spans` on each text, but reads each distinct whitespace-separated chunk only once.
    """
    limits.claim(_BYTES_PER_CHARACTER * sum(map(len, texts)))
    firsts = range(0, max(len(texts), 1), _TEXTS_AT_ONCE)
    batches, text_ends = zip(*(_chunks_in(texts[first : first + _TEXTS_AT_ONCE]) for first in firsts), strict=True)
    chunks = pa.chunked_array(batches).unify_dictionaries()

    numbers = {SENTENCE_END: 0}
    ids, ends = array("i"), array("q", [0])
    for chunk in chunks.chunk(0).dictionary.to_pylist():
        for word in words_in(chunk):
            ids.append(numbers.setdefault(word, len(numbers)))
        ends.append(len(ids))
    ids_by_distinct_chunk = pa.LargeListArray.from_arrays(np.asarray(ends), np.asarray(ids, np.int32))

    all_ids, starts = [], [np.zeros(1, np.int64)]
    for batch, last_chunks in zip(chunks.chunks, text_ends, strict=True):
        ids_by_chunk = ids_by_distinct_chunk.take(batch.indices)
        all_ids.append(ids_by_chunk.values.to_numpy())
        starts.append(starts[-1][-1] + ids_by_chunk.offsets.to_numpy()[last_chunks])
    return Tokens(list(numbers), np.concatenate(all_ids), np.concatenate(starts))


def presence_matrix(columns: np.ndarray, starts: np.ndarray, width: int) -> sparse.csr_array:
    """A binary matrix whose row i has the entries `columns[starts[i]:starts[i+1]]`, less those below 0.

    The columns [2 2 -1 0] with the starts [0 3 4] give the rows [0 0 1] and [1 0 0].
    """
    kept = np.flatnonzero(columns >= 0)
    row_starts = np.searchsorted(kept, starts).astype(np.int32)
    entries = (np.ones(len(kept), bool), columns[kept].astype(np.int32, copy=False), row_starts)
    # A round trip through columns sorts each row in linear time, which makes repeats cheap to drop.
    matrix = sparse.csr_array(entries, shape=(len(starts) - 1, width)).tocsc()
    matrix.sum_duplicates()
    return matrix.tocsr()
