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


class Counted(NamedTuple):
    chi2: Float[np.ndarray, " feature"]
    documents: Int[np.ndarray, " feature"]  # that hold it


def word_hashes(words: Sequence[str]) -> UInt64[np.ndarray, " word"]:
    """The same for a word in any corpus."""
    import pandas as pd  # slow to load, and not needed when the features come from the cache

    return pd.util.hash_array(np.array(words, object), categorize=False)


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
