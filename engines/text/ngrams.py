"""Binary n-gram features, chosen by chi² on training rows only.

An n-gram is known by a 64-bit hash of its words, so only the chosen ones are ever spelled out.
N-grams do not cross the end of a sentence.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from engines import limits
from engines.errors import InputError
from engines.text.tokens import Tokens, presence

_MIX = np.uint64(0x9E3779B97F4A7C15)
_BYTES_PER_TOKEN = 64
SMALL_CORPUS = 1000


def _word_hashes(words: Sequence[str]) -> np.ndarray:
    import pandas as pd  # slow to load, and not needed when the features come from the cache

    return pd.util.hash_array(np.array(words, object), categorize=False)


def _extend(hashes: np.ndarray, following: np.ndarray) -> np.ndarray:
    return (hashes ^ (hashes >> np.uint64(29))) * _MIX + following


def _grams(tokens: Tokens, longest: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """For each n: the hash of the n words at each position, and whether they lie in one sentence."""
    single, is_word = _word_hashes(tokens.words)[tokens.ids], tokens.ids != 0
    hashes, whole = single, is_word
    for n in range(1, longest + 1):
        if n > 1:
            hashes = _extend(hashes, np.roll(single, 1 - n))
            whole = whole & np.roll(is_word, 1 - n)
        yield n, hashes, whole


def _chi2(matrix: sparse.csr_array, classes: np.ndarray) -> np.ndarray:
    """The statistic of scikit-learn's `chi2`, without its dense classes × features table."""
    membership = sparse.csr_array((np.ones(len(classes), np.float32), (classes, np.arange(len(classes)))))
    observed = (membership @ matrix).tocoo()
    totals = np.bincount(matrix.indices, minlength=matrix.shape[1])
    expected = (np.bincount(classes) / len(classes))[observed.row] * totals[observed.col]
    return np.bincount(observed.col, observed.data.astype(float) ** 2 / expected, matrix.shape[1]) - totals


def select(
    tokens: Tokens, rows: np.ndarray, classes: np.ndarray, longest: int, size: int
) -> tuple[tuple[str, ...], sparse.csr_array]:
    """Choose up to `size` n-grams from `rows`, whose labels are `classes`; most telling first.

    Returns them with the matrix of all documents. A candidate must be in three of the rows, or in
    one if the corpus is small.
    """
    limits.check_memory(len(tokens.ids) * _BYTES_PER_TOKEN, "the number of documents")
    fewest = 3 if len(rows) >= SMALL_CORPUS else 1
    blocks, scores, places = [], [], []
    for n, hashes, whole in _grams(tokens, longest):
        columns = pa.array(hashes).dictionary_encode().indices.to_numpy() if n > 1 else tokens.ids
        frequent = np.bincount(columns[whole], minlength=columns.max() + 1) >= fewest
        columns = np.where(whole & frequent[columns], np.cumsum(frequent, dtype=np.int32)[columns] - 1, -1)
        position = np.zeros(frequent.sum() + 1, np.int64)
        position[columns] = np.arange(len(columns))
        block = presence(columns, tokens.starts, len(position) - 1)
        training = block[rows]
        seen = np.bincount(training.indices, minlength=block.shape[1])
        score = _chi2(training, classes)
        # Ties go by hash, since column order depends on rows that are not for training.
        best = np.lexsort((hashes[position[:-1]], -score.round(9), seen < fewest))
        best = best[: min(size, np.count_nonzero(seen >= fewest))]
        blocks.append(block[:, best])
        scores.append(score[best].round(9))
        places += [(start, n) for start in position[best].tolist()]
    if not places:
        raise InputError("The vocabulary is empty: the training documents hold no words. Check the text column.")
    chosen = np.argsort(-np.concatenate(scores), kind="stable")[:size]
    terms = tuple(
        " ".join(tokens.words[word] for word in tokens.ids[start : start + n].tolist())
        for start, n in (places[column] for column in chosen)
    )
    return terms, sparse.hstack(blocks, format="csr")[:, chosen]


def transform(tokens: Tokens, terms: Sequence[str]) -> sparse.csr_array:
    """Which of `terms` each document holds."""
    parts = [term.split(" ") for term in terms]
    lengths = np.array([len(words) for words in parts])
    known = _word_hashes([words[0] for words in parts])
    for n in range(1, lengths.max()):
        longer = lengths > n
        known[longer] = _extend(known[longer], _word_hashes([words[n] for words in parts if len(words) > n]))
    return sum(
        presence(np.where(whole, pc.index_in(hashes, pa.array(known)).fill_null(-1), -1), tokens.starts, len(terms))
        for _, hashes, whole in _grams(tokens, lengths.max())
    ).astype(bool)  # type: ignore[union-attr]
