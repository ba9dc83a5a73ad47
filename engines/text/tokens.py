"""A whole corpus as word numbers.

`words.py` says what a word is, and takes a microsecond for each. So a text is first cut into *chunks*, at places that
no word or sentence end can span: at spaces, and between an ASCII letter or digit and a mark that cannot be in a word.
"Good, (don't)" has the chunks Good , (don't and ). Each is known by a 64-bit hash, and read only when it first comes.
"""

import string
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int
from numba import uint64
from scipy import sparse

from engines import limits
from engines.runtime.compiling import kernel
from engines.text.numbering import MIX, HashNumbers
from engines.text.words import SENTENCE_END, strip_markup, words_in

_BYTES_PER_CHARACTER = 6  # at the peak
_AT_ONCE = 1 << 18  # characters or tokens, whose workings then stay in the cache
_CHARACTERS = [chr(byte) if byte < 128 else "\N{REPLACEMENT CHARACTER}" for byte in range(256)]  # by a byte of UTF-8
_IS_SPACE = np.array([each.isspace() for each in _CHARACTERS])
_IS_LETTER = np.array([each.isalnum() for each in _CHARACTERS])
_IS_MARK = np.array([each in string.punctuation and each not in "'_" for each in _CHARACTERS])
_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8)


def _batches(starts: Int[np.ndarray, " item_and_1"]) -> Iterator[tuple[int, int]]:
    """Ranges of items that hold about `_AT_ONCE` each, given where each item starts. There is at least one."""
    firsts = [0, *(np.flatnonzero(np.diff(starts[:-1] // _AT_ONCE)) + 1).tolist()]
    return zip(firsts, [*firsts[1:], len(starts) - 1], strict=True)


class Tokens(NamedTuple):
    """`ids` index `words`. Id 0 ends a sentence, and every document ends with one."""

    words: list[str]
    ids: np.ndarray
    starts: np.ndarray  # where each document starts in `ids`, and the end of the last

    def unit_starts(self, unit: str) -> np.ndarray:
        """Like `starts`, for each "sentence" or "document"."""
        return np.concatenate([[0], np.flatnonzero(self.ids == 0) + 1]) if unit == "sentence" else self.starts

    def in_batches(self) -> Iterator["Tokens"]:
        """The documents in order, a few at a time."""
        for first, end in _batches(self.starts):
            starts = self.starts[first : end + 1]
            yield Tokens(self.words, self.ids[starts[0] : starts[-1]], starts - starts[0])


@kernel(nogil=True, _nrt=False)
def _cut_into_chunks(text: np.ndarray, hashes: np.ndarray, ends: np.ndarray) -> int:
    """Fill in each chunk's hash and end, and return how many there are. The text must end with a space.

    Every byte writes to the entry of the chunk under way: a branch at each cut could not be predicted.
    """
    count, so_far, in_chunk, after_letter = uint64(0), MIX, False, False
    for at in range(len(text)):
        byte = text[at]
        is_space, is_cut = _IS_SPACE[byte], _IS_MARK[byte] & after_letter
        hashes[count], ends[count] = so_far, at
        count += uint64((is_space & in_chunk) | is_cut)
        mixed = ((MIX if is_cut | (not in_chunk) else so_far) ^ uint64(_LOWER[byte])) * MIX
        so_far, in_chunk, after_letter = mixed ^ (mixed >> uint64(32)), not is_space, _IS_LETTER[byte]
    return count


@kernel(nogil=True, _nrt=False)
def _copy_ids(chunks: np.ndarray, chunk_starts: np.ndarray, chunk_ids: np.ndarray, ids: np.ndarray) -> None:
    filled = uint64(0)
    for at in range(len(chunks)):
        chunk = uint64(chunks[at])
        for source in range(chunk_starts[chunk], chunk_starts[chunk + uint64(1)]):
            ids[filled] = chunk_ids[uint64(source)]
            filled += uint64(1)


class Tokeniser:
    """`word_spans` for many texts. They may come in any number of calls, and a word keeps its id through all."""

    def __init__(self) -> None:
        self._words = [SENTENCE_END]
        self._word_ids = {SENTENCE_END: 0}
        self._chunks = HashNumbers()
        self._chunk_ids, self._chunk_starts = array("i"), array("q", [0])  # the words of each known chunk

    def _read_chunk(self, chunk: str) -> None:
        for word in words_in(chunk):
            if word not in self._word_ids:
                self._word_ids[word] = len(self._words)
                self._words.append(word)
            self._chunk_ids.append(self._word_ids[word])
        self._chunk_starts.append(len(self._chunk_ids))

    def _batch(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The texts' ids, and how many each has."""
        ended = [f"{strip_markup(text)} . ".encode() for text in texts]
        joined = b"".join(ended)
        hashes, ends = np.empty(len(joined), np.uint64), np.empty(len(joined), np.int64)
        count = _cut_into_chunks(np.frombuffer(joined, np.uint8), hashes, ends)
        bounds, known = np.append(0, ends[:count]), len(self._chunks)
        chunks = self._chunks.add(hashes[:count])

        new = np.flatnonzero(chunks >= known)
        firsts = new[np.unique(chunks[new], return_index=True)[1]]
        for begin, end in zip(bounds[firsts].tolist(), bounds[firsts + 1].tolist(), strict=True):
            self._read_chunk(joined[begin:end].decode().lstrip())

        chunk_starts = np.frombuffer(self._chunk_starts, np.int64)
        ids_before = np.append(0, np.cumsum(chunk_starts[chunks + 1] - chunk_starts[chunks]))
        ids = np.empty(ids_before[-1], np.int32)
        _copy_ids(chunks, chunk_starts, np.frombuffer(self._chunk_ids, np.int32), ids)
        last_chunks = np.searchsorted(bounds, np.cumsum([len(text) for text in ended]) - 1)
        return ids, np.diff(ids_before[last_chunks], prepend=0)

    def tokens(self, texts: Sequence[str]) -> Tokens:
        """Their `words` are all that it has met, in a list that later calls add to."""
        sizes = np.cumsum([0, *map(len, texts)])
        limits.claim(_BYTES_PER_CHARACTER * int(sizes[-1]))
        ids, lengths = zip(*(self._batch(texts[first:end]) for first, end in _batches(sizes)), strict=True)
        return Tokens(self._words, np.concatenate(ids), np.cumsum(np.concatenate([[0], *lengths])))


def tokenise(texts: Sequence[str]) -> Tokens:
    """["Go on. Go", "On"] gives the words ["", "go", "on"], the ids [1 2 0 1 0 2 0] and the starts [0 5 7]."""
    return Tokeniser().tokens(texts)


@kernel(nogil=True, _nrt=False)
def _drop_repeats(
    columns: np.ndarray, starts: np.ndarray, last_row: np.ndarray, kept: np.ndarray, kept_starts: np.ndarray
) -> None:
    """`last_row[column + 1]` is the last row that had the column. A column of -1 is taken for a repeat."""
    count = uint64(0)
    for row in range(len(starts) - 1):
        last_row[0] = row
        for at in range(starts[row], starts[row + 1]):
            column = kept[count] = columns[uint64(at)]
            count += uint64(last_row[uint64(column + 1)] != row)
            last_row[uint64(column + 1)] = row
        kept_starts[row + 1] = count


def presence_matrix(columns: np.ndarray, starts: np.ndarray, width: int) -> sparse.csr_array:
    """A binary matrix whose row i has the entries `columns[starts[i]:starts[i+1]]`, less those that are -1.

    The columns [2 2 -1 0] with the starts [0 3 4] give the rows [0 0 1] and [1 0 0]. A row's entries are not sorted.
    """
    kept, kept_starts = np.empty(len(columns), np.int32), np.zeros(len(starts), np.int32)
    _drop_repeats(
        np.require(columns, np.int32, ["C", "W"]),  # one kind of array, and so one compilation
        np.require(starts, np.int64, ["C", "W"]),
        np.full(width + 1, -1, np.int32),
        kept,
        kept_starts,
    )
    entries = (np.ones(kept_starts[-1], bool), kept[: kept_starts[-1]].copy(), kept_starts)
    return sparse.csr_array(entries, shape=(len(starts) - 1, width))
