"""A transducer while it is being repaired, and what it writes for a pair.

`cells[TARGET, state, input]` is the next state, and `cells[WRITES, state, input]` a number in a `TemplatePool`.
The last input is the end, whose target is not used. State 0 is the start.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from engines.fsm.rewriting.pairs import Pairs
from engines.runtime.compiling import kernel, kernel_part

TARGET, WRITES = 0, 1
LONGEST_TEMPLATE = 24
POOL_SIZE = 1 << 15
_PROBES = 50

# Numba would compile a kernel anew for each constant, and each width of integer, that it is called with.
as_int = cast(Callable[[int], int], np.int64)


class TemplatePool(NamedTuple):
    """A hash table of templates, so that equal ones have equal numbers. Number 0 writes nothing."""

    symbols: np.ndarray  # [number, position]
    lengths: np.ndarray  # 0 where a number is free
    draft: np.ndarray  # the template that is being put together


class Walk(NamedTuple):
    """Room for one pair's way through a machine."""

    states: np.ndarray  # before each input
    starts: np.ndarray  # where in `written` each input's symbols begin, and then where the last one's end
    written: np.ndarray
    reach: np.ndarray  # for `edits`


def empty_pool() -> TemplatePool:
    """With no template but the empty one."""
    symbols = np.empty((POOL_SIZE, LONGEST_TEMPLATE), np.int16)
    return TemplatePool(symbols, np.zeros(POOL_SIZE, np.int16), np.zeros(2 * LONGEST_TEMPLATE, np.int16))


def room_to_walk(pairs: Pairs) -> Walk:
    """Enough for any of the pairs, whatever the machine writes."""
    read, wanted = np.diff(pairs.x_starts).max(), np.diff(pairs.y_starts).max()
    sizes = read, read + 1, read * LONGEST_TEMPLATE, 2 * (read * LONGEST_TEMPLATE + wanted) + 8
    return Walk(*(np.zeros(size, np.int64) for size in sizes))


@kernel(nogil=True)
def drafted(pool: TemplatePool, length: int) -> int:
    """The number of the draft's first symbols. A pool that is too full gives 0, which only spoils one trial."""
    length = min(length, LONGEST_TEMPLATE)
    if length == 0:
        return 0
    number = length
    for at in range(length):
        number = (number * 7919 + pool.draft[at] * 613 + 1) % (POOL_SIZE - 1)
    for _ in range(_PROBES):
        number = number % (POOL_SIZE - 1) + 1
        if pool.lengths[number] == 0:
            pool.lengths[number] = length
            for at in range(length):
                pool.symbols[number, at] = pool.draft[at]
        is_same = pool.lengths[number] == length
        for at in range(length):
            is_same = is_same and pool.symbols[number, at] == pool.draft[at]
        if is_same:
            return number
    return 0


@kernel_part
def mark_of(state: int, read: int) -> int:
    """One bit of 63 for a cell. A pair whose marks lack it does not pass through that cell."""
    return 1 << ((state * 29 + read) % 63)


@kernel_part
def walk(cells: np.ndarray, pool: TemplatePool, pairs: Pairs, p: int, way: Walk) -> tuple[int, int]:
    """Fill in the way of pair p. Returns how many symbols were written, and the marks of the cells on the way."""
    state, length, marks, first = 0, 0, 0, pairs.x_starts[p]
    steps = pairs.x_starts[p + 1] - first
    for t in range(steps):
        read = pairs.x[first + t]
        way.states[t], way.starts[t] = state, length
        marks |= mark_of(state, read)
        template = cells[WRITES, state, read]
        for at in range(pool.lengths[template]):
            symbol = pool.symbols[template, at]
            way.written[length] = read if symbol == pairs.copy else symbol
            length += 1
        state = cells[TARGET, state, read]
    way.starts[steps] = length
    return length, marks


@kernel_part
def edits(pairs: Pairs, p: int, way: Walk, length: int) -> int:
    """How many symbols must be added, dropped or changed to turn what was written into the output of pair p.

    For each diagonal, `reach` is how far into the written symbols that many edits get (Ukkonen, 1985).
    So a pair that is nearly right takes little time.
    """
    first = pairs.y_starts[p]
    wanted, reach, middle = pairs.y_starts[p + 1] - first, way.reach, len(way.reach) // 2
    count = 0
    while True:
        below = -2  # the diagonal before this one, with one edit fewer
        reach[middle - count] = reach[middle + count] = reach[middle + count + 1] = -2 if count else -1
        for diagonal in range(max(-count, -length), min(count, wanted) + 1):
            here = reach[middle + diagonal]
            i = min(max(here + 1, below, reach[middle + diagonal + 1] + 1 if count else 0), length, wanted - diagonal)
            while i < length and i + diagonal < wanted and way.written[i] == pairs.y[first + i + diagonal]:
                i += 1
            below, reach[middle + diagonal] = here, i
        if abs(wanted - length) <= count and reach[middle + wanted - length] == length:
            return count
        count += 1
