"""Counting a corpus's n-grams, and how unevenly they fall among its classes.

An n-gram is known by a 64-bit hash of its words, so only the chosen ones are ever spelled out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, UInt64
from numba import uint64
from scipy import sparse

from engines.dataset import Indices, Labels
from engines.runtime.compiling import kernel
from engines.text.numbering import MIX, NO_HASH, HashNumbers

_KEY = np.frombuffer(b"0123456789123456", "<u8")
_START = np.frombuffer(b"somepseudorandomlygeneratedbytes", ">u8") ^ np.tile(_KEY, 2)
_BLOCK = 8  # bytes


class Counted(NamedTuple):
    chi2: Float[np.ndarray, " feature"]
    documents: Int[np.ndarray, " feature"]  # that hold it


@kernel(nogil=True, _nrt=False)
def _sip_hash(text: np.ndarray, starts: np.ndarray, hashes: np.ndarray) -> None:
    """SipHash-2-4 (Aumasson and Bernstein, 2012) of each word's bytes.

    Each block is mixed in by two rounds, and four more finish. The last block ends with the word's length.
    """
    for word in range(len(hashes)):
        a, b, c, d = _START[0], _START[1], _START[2], _START[3]
        start, end = starts[word], starts[word + 1]
        for first in range(start, end + _BLOCK + 1, _BLOCK):
            is_finishing = first > end
            block = uint64(end - start) << uint64(56) if first <= end < first + _BLOCK else uint64(0)
            for at in range(first, min(first + _BLOCK, end)):
                block |= uint64(text[at]) << uint64(8 * (at - first))
            c ^= uint64(0xFF if is_finishing else 0)
            d ^= block
            for _ in range(4 if is_finishing else 2):
                a, c = a + b, c + d
                b, d = (b << uint64(13) | b >> uint64(51)) ^ a, (d << uint64(16) | d >> uint64(48)) ^ c
                a, c = (a << uint64(32) | a >> uint64(32)) + d, c + b
                b, d = (b << uint64(17) | b >> uint64(47)) ^ c, (d << uint64(21) | d >> uint64(43)) ^ a
                c = c << uint64(32) | c >> uint64(32)
            a ^= block
        hashes[word] = a ^ b ^ c ^ d


def word_hashes(words: Sequence[str]) -> UInt64[np.ndarray, " word"]:
    """The same for a word in any corpus. Features that tie are chosen by it, so another hash would change results.

    `pandas.util.hash_array` gives the same numbers, but loading pandas takes longer than labelling a thousand texts.
    """
    encoded = [word.encode() for word in words]
    starts, hashes = np.cumsum([0, *map(len, encoded)], dtype=np.int64), np.empty(len(words), np.uint64)
    _sip_hash(np.frombuffer(b"".join(encoded), np.uint8), starts, hashes)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):  # as SplitMix64 ends
        hashes = (hashes ^ hashes >> np.uint64(shift)) * np.uint64(factor)
    return hashes


@kernel(nogil=True, _nrt=False)
def _hash_ngrams(ids: np.ndarray, of_words: np.ndarray, shortest: int, hashes: np.ndarray) -> None:
    longest, last = shortest + hashes.shape[1] - 1, len(ids) - 1
    for first in range(len(ids)):
        so_far, is_whole = uint64(0), True
        for n in range(1, longest + 1):
            word = uint64(ids[uint64(min(first + n - 1, last))])
            so_far = (so_far ^ (so_far >> uint64(29))) * MIX + of_words[word]
            is_whole &= word != 0
            hashes[first, uint64(max(n - shortest, 0))] = so_far if is_whole else uint64(NO_HASH)


def ngram_hashes(
    ids: Int[np.ndarray, " token"], of_words: UInt64[np.ndarray, " word"], shortest: int, longest: int
) -> UInt64[np.ndarray, "token length"]:
    """The n-grams that start at each token. One that would cross the end of a sentence, id 0, is NO_HASH."""
    hashes = np.empty((len(ids), longest - shortest + 1), np.uint64)
    _hash_ngrams(ids, of_words, shortest, hashes)
    return hashes


def _repeated(hashes: UInt64[np.ndarray, " token"], fewest: int) -> UInt64[np.ndarray, " ngram"]:
    """In sorted order, a hash that occurs `fewest` times is still there `fewest - 1` places on."""
    hashes = np.sort(hashes)
    hashes = hashes[np.searchsorted(hashes, np.uint64(NO_HASH), side="right") :]
    later = hashes[fewest - 1 :]
    is_first = np.ones(len(later), bool)
    is_first[1:] = hashes[1 : len(later)] != hashes[: len(later)][:-1]
    return later[is_first & (later == hashes[: len(later)])]


def frequent(
    hashes: UInt64[np.ndarray, " token"], fewest: int
) -> tuple[UInt64[np.ndarray, " ngram"], Int[np.ndarray, " token"]]:
    """The hashes that occur `fewest` times, and each token's place among those or else -1."""
    kept, numbering = _repeated(hashes, fewest), HashNumbers()
    numbering.add(kept)
    return kept, numbering.find(hashes)


@kernel(nogil=True, _nrt=False)
def _add_squares(
    columns: np.ndarray, class_starts: np.ndarray, shares: np.ndarray, observed: np.ndarray, squares: np.ndarray
) -> None:
    """Add observed² / share for each class, whose entries are counted and then cleared from `observed`."""
    for label in range(len(shares)):
        own, scale = columns[class_starts[label] : class_starts[label + 1]], 1 / shares[label]
        for at in range(len(own)):
            observed[uint64(own[at])] += 1
        for at in range(len(own)):
            column = uint64(own[at])
            squares[column] += float(observed[column]) ** 2 * scale
            observed[column] = 0


def chi2(matrix: sparse.csr_array, rows: Indices, labels: Labels) -> Counted:
    """Each feature's chi² in these rows, and how many of them hold it.

    Σ (observed - expected)² / expected over the classes equals Σ observed² / expected - total.
    This is scikit-learn's `chi2`, without its dense classes × features table.
    """
    by_class, features = matrix[rows[np.argsort(labels, kind="stable")]], matrix.shape[1]
    sizes = np.unique(labels, return_counts=True)[1]
    columns = by_class.indices.astype(np.int32, copy=False)
    class_starts = by_class.indptr[np.append(0, sizes.cumsum())].astype(np.int64)
    squares, totals = np.zeros(features), np.bincount(columns, minlength=features)
    _add_squares(columns, class_starts, sizes / len(rows), np.zeros(features, np.int32), squares)
    return Counted(squares / np.maximum(totals, 1) - totals, totals)
