"""Many lists of numbers, kept end to end: each sentence's words, or each word's sentences."""

from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Integer
from numba import uint64
from scipy import sparse

from engines.runtime.compiling import kernel

_NO_LIMIT = 1 << 62


@kernel(nogil=True, _nrt=False)
def _copy_runs(
    items: np.ndarray, begins: np.ndarray, ends: np.ndarray, below: int, taken: np.ndarray, starts: np.ndarray
) -> None:
    for run in range(len(begins)):
        if begins[run] < ends[run]:  # a first look at all runs lets the processor wait for many at once
            starts[run + 1] = items[uint64(begins[run])] + items[uint64(ends[run] - 1)]
    count = uint64(0)
    for run in range(len(begins)):
        for at in range(begins[run], ends[run]):
            item = taken[count] = items[uint64(at)]
            count += uint64(item < below)  # keeps it, without a branch that could be mispredicted
        starts[run + 1] = count


class Lists(NamedTuple):
    """List i is `items[starts[i]:starts[i+1]]`, as in a sparse matrix. The arrays may be files that are mapped."""

    starts: Integer[np.ndarray, " list_and_1"]
    items: Integer[np.ndarray, " item"]

    @classmethod
    def of(cls, matrix: sparse.csr_array | sparse.csc_array) -> Self:
        """The rows of a CSR matrix, or the columns of a CSC matrix."""
        return cls(matrix.indptr, matrix.indices)

    @property
    def size(self) -> int:
        """How many lists there are."""
        return len(self.starts) - 1

    def at(self, number: int) -> Integer[np.ndarray, " item"]:
        return self.items[self.starts[number] : self.starts[number + 1]]

    def take(self, numbers: Integer[np.ndarray, " list"], below: int = _NO_LIMIT) -> "Lists":
        """A copy of these lists, with only their items that are `below` a limit. No other list is touched."""
        begins, ends = self.starts[numbers].astype(np.int64), self.starts[1:][numbers].astype(np.int64)
        taken, starts = np.empty((ends - begins).sum(), np.int32), np.zeros(len(numbers) + 1, np.int64)
        _copy_runs(self.items, begins, ends, below, taken, starts)
        return Lists(starts, taken[: starts[-1]])

    def without_empty(self) -> "Lists":
        return Lists(self.starts[np.append(True, self.starts[1:] > self.starts[:-1])], self.items)

    def transposed(self, width: int) -> "Lists":
        """For each number below `width`, the lists that hold it, in order."""
        return Lists.of(self.as_matrix(width).tocsc())

    def as_matrix(self, width: int) -> sparse.csr_array:
        """A row for each list, which is true in the columns that it names."""
        starts = self.starts.astype(np.int32)  # or SciPy would widen the items to match
        return sparse.csr_array((np.ones(len(self.items), bool), self.items, starts), shape=(self.size, width))
