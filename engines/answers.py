"""Examples' answers to yes-or-no features, as a sparse matrix that is made and used in pieces.

A stored entry is 1 for yes, or UNKNOWN. Neither a feature whose answer is unknown, nor its negation, is true.
Training rows have no unknown answers.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from engines import limits

UNKNOWN = -1

_ANSWERS_AT_ONCE = 1_000_000  # while they are dense
_BYTES_PER_ENTRY = 10  # its value and its feature, in a piece and in the whole
_PIECE_SIZE = 8_000_000  # answers, or an equal burden


def slices(rows: int, at_once: int) -> list[slice]:
    """`slices(5, 2)` takes the rows 0 to 4 in three pieces. A piece has at least one row."""
    step = max(at_once, 1)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def dense_pieces(shape: tuple[int, ...]) -> list[slice]:
    """The rows of a matrix of this shape, in pieces that are small enough to be dense."""
    rows, features = shape
    return slices(rows, _ANSWERS_AT_ONCE // max(features, 1))


def _sparse(answers: np.ndarray) -> sparse.csr_array:
    """`sparse.csr_array(answers)`, several times as fast, since it makes no list of each entry's row."""
    stored = answers != 0
    features = np.broadcast_to(np.arange(answers.shape[1], dtype=np.int32), answers.shape)
    starts = np.append(0, np.count_nonzero(stored, axis=1).cumsum()).astype(np.int32)
    return sparse.csr_array((answers[stored], features[stored], starts), shape=answers.shape)


def sparse_answers(answers_of: Callable[[slice], np.ndarray], shape: tuple[int, int]) -> sparse.csr_array:
    """The matrix of all rows, given the dense answers of any few. It is of booleans, unless an answer is unknown.

    Its size shows only as it is made, so it is guarded piece by piece, like a file that is being read.
    """
    pieces, entries = [sparse.csr_array((0, shape[1]), dtype=bool)], 0
    for piece in dense_pieces(shape):
        answers = answers_of(piece)
        pieces.append(_sparse(answers if answers.min() == UNKNOWN else answers.astype(bool)))
        entries += pieces[-1].nnz
        limits.check_memory(entries * _BYTES_PER_ENTRY, "the thresholds or the number of rows")
    return sparse.vstack(pieces, format="csr")


class LazyAnswers(NamedTuple):
    """Examples whose answers are worked out a piece at a time, so that any number of them take little memory."""

    of: Callable[[slice], sparse.csr_array]  # some rows' answers
    sizes: Sequence[int] | np.ndarray  # for each row, about as many as the answers that it may have

    def pieces(self, classes: int) -> list[slice]:
        """The rows in pieces of about one size, their votes for so many classes included."""
        sizes = np.asarray(self.sizes) + 20 * classes  # as they are counted, weighed and written out
        piece_of_row = (sizes.cumsum() - sizes) // _PIECE_SIZE
        starts = np.unique(piece_of_row, return_index=True)[1].tolist()
        return [slice(start, end) for start, end in pairwise([*starts, len(sizes)])]
