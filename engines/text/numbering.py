"""A hash table that numbers 64-bit hashes from 0, in the order in which they first come.

It is kept between calls, unlike Arrow's, and looks a hash up several times as fast.
"""

import numpy as np
from jaxtyping import Int, UInt64
from numba import int64, uint64

from engines.runtime.compiling import kernel
from engines.runtime.parallel import thread_map

NO_HASH = 0  # stands for nothing, and gets the number -1
MIX = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio; a product's high bits depend on all of the other's
_AT_ONCE = 1 << 15  # hashes, all of which may be new
_PER_JOB = 1 << 20  # hashes that a thread finds at a time


@kernel(nogil=True, _nrt=False)
def _look_up(slots: np.ndarray, count: int, hashes: np.ndarray, adds: bool, numbers: np.ndarray) -> int:
    """A hash stands in the slot that it points to, or in the next free one. Returns the new `count`."""
    last = uint64(len(slots) - 1)
    for at in range(len(hashes)):
        wanted = hashes[at]
        slot = (wanted * MIX >> uint64(32)) & last
        while (slots[slot, 0] != wanted) & (slots[slot, 0] != NO_HASH):
            slot = (slot + uint64(1)) & last
        if adds and slots[slot, 0] != wanted:
            count += 1
            slots[slot, 0], slots[slot, 1] = wanted, count
        numbers[at] = int64(slots[slot, 1]) - 1 if wanted != NO_HASH else -1
    return count


class HashNumbers:
    """After `add` has turned the hashes [7 5 7] into [0 1 0], `find` turns [5 9] into [1 -1]."""

    def __init__(self) -> None:
        self._slots = np.zeros((1, 2), np.uint64)  # a hash, and its number + 1; at most half are taken
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def _make_room(self, more: int) -> None:
        needed = 2 * (self._count + more)
        if needed > len(self._slots):
            known = np.zeros(self._count + 1, np.uint64)
            known[self._slots[:, 1]] = self._slots[:, 0]
            del self._slots
            self._slots = np.zeros((1 << needed.bit_length(), 2), np.uint64)
            _look_up(self._slots, 0, known, True, np.empty(len(known), np.int32))

    def add(self, hashes: UInt64[np.ndarray, " item"]) -> Int[np.ndarray, " item"]:
        """Each hash's number, which is the next free one if the hash is new."""
        numbers = np.empty(len(hashes), np.int32)
        for first in range(0, len(hashes), _AT_ONCE):
            some = hashes[first : first + _AT_ONCE]
            self._make_room(len(some))
            self._count = _look_up(self._slots, self._count, some, True, numbers[first:])
        return numbers

    def find(self, hashes: UInt64[np.ndarray, " item"]) -> Int[np.ndarray, " item"]:
        """Each hash's number, or -1 if it was never added."""
        numbers = np.empty(len(hashes), np.int32)

        def find_some(first: int) -> None:
            _look_up(self._slots, self._count, hashes[first : first + _PER_JOB], False, numbers[first:])

        thread_map(find_some, range(0, len(hashes), _PER_JOB))
        return numbers
