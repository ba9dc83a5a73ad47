"""The changes that repair tries. Each takes `cells` with so many `states`, and changes them in place.

Most rules need several changes before any pair comes out better. To turn a last y into ies, a new state has to hold the
y back, and its ending has to change. So `mend` makes a few changes in a row, along the way of one wrong pair.
"""

import numpy as np
from numpy.random import randint, random

from engines.fsm.rewriting.cells import LONGEST_TEMPLATE, TARGET, WRITES, TemplatePool, Walk, as_int, drafted, walk
from engines.fsm.rewriting.pairs import Pairs
from engines.runtime.compiling import kernel, kernel_part


@kernel(nogil=True)
def _scope(state: int, read: int, states: int, end: int) -> tuple[int, int, int, int]:
    """The states and the inputs that a change reaches: one cell, its symbol's, its state's, or seldom all."""
    chance = random()
    all_states, all_inputs = 0.35 < chance < 0.7 or chance > 0.96, chance >= 0.7 and read != end
    low, high = (0, states) if all_states else (state, state + 1)
    first, last = (0, end) if all_inputs else (read, read + 1)
    return low, high, first, last


@kernel(nogil=True)
def _assign(cells: np.ndarray, states: int, layer: int, state: int, read: int, value: int) -> None:
    """Give a cell the value, and others in some scope too: mostly just those that were like it."""
    low, high, first, last = _scope(state, read, states, cells.shape[2] - 1)
    old, only_alike = cells[layer, state, read], random() < 0.7
    for s in range(low, high):
        for x in range(first, last):
            if cells[layer, s, x] == old or not only_alike:
                cells[layer, s, x] = value


@kernel(nogil=True)
def _spliced(pool: TemplatePool, front: int, template: int, start: int, stop: int, back: int) -> int:
    """The number of the template `front`, a part of another, and `back`."""
    length = 0
    for piece, first, last in ((front, 0, LONGEST_TEMPLATE), (template, start, stop), (back, 0, LONGEST_TEMPLATE)):
        for at in range(first, min(last, pool.lengths[piece])):
            pool.draft[min(length, LONGEST_TEMPLATE)] = pool.symbols[piece, at]
            length += 1
    return drafted(pool, length)


@kernel(nogil=True)
def _part(pool: TemplatePool, template: int, start: int, count: int, read: int, copy: int) -> int:
    """The number of `count` symbols that a template writes on reading `read`; -1 if it has too few."""
    if start < 0 or start + count > pool.lengths[template]:
        return -1
    for at in range(count):
        symbol = pool.symbols[template, start + at]
        pool.draft[at] = read if symbol == copy else symbol
    return drafted(pool, count)


@kernel(nogil=True)
def _copy_state(cells: np.ndarray, source: int, copy: int) -> None:
    for layer in range(2):
        for x in range(cells.shape[2]):
            cells[layer, copy, x] = cells[layer, source, x]


@kernel(nogil=True)
def _redirect(cells: np.ndarray, states: int, old: int, new: int) -> None:
    for s in range(states):
        for x in range(cells.shape[2] - 1):
            if cells[TARGET, s, x] == old:
                cells[TARGET, s, x] = new


@kernel(nogil=True)
def _split(cells: np.ndarray, states: int, pool: TemplatePool, copy: int, state: int, read: int, holds: bool) -> None:
    """Send a cell, and some like it, to a new copy of its target. No answer changes.

    If it `holds`, the cell keeps back what it wrote, or the last symbol of that, and the new state writes it first.
    """
    end, old, new, nothing = cells.shape[2] - 1, cells[TARGET, state, read], states, as_int(0)
    template = cells[WRITES, state, read]
    length = as_int(pool.lengths[template])
    count = 0 if not holds else length if random() < 0.7 else min(length, 1)
    held = _part(pool, template, length - count, count, read, copy)
    _copy_state(cells, old, new)
    for x in range(end + 1):
        cells[WRITES, new, x] = _spliced(pool, held, nothing, nothing, nothing, cells[WRITES, new, x])
    low, high, first, last = _scope(state, read, states + 1, end)
    stays = count == 0 and random() < 0.2
    for s in range(states + 1):
        for x in range(end):
            is_reached = (low <= s < high and first <= x < last) or (stays and s == new)
            if is_reached and cells[TARGET, s, x] == old:
                template = cells[WRITES, s, x]
                kept = pool.lengths[template] - count
                if _part(pool, template, kept, count, x, copy) == held:
                    cells[TARGET, s, x] = new
                    cells[WRITES, s, x] = _spliced(pool, nothing, template, nothing, kept, nothing)


@kernel(nogil=True)
def _write_sooner(cells: np.ndarray, states: int, pool: TemplatePool, copy: int, state: int) -> None:
    """Move a state's first symbol, that of its ending, onto the transitions that lead to it."""
    end, nothing, one = cells.shape[2] - 1, as_int(0), as_int(1)
    moved = _part(pool, cells[WRITES, state, end], nothing, one, end, copy)
    if moved < 0:
        return
    symbol = pool.symbols[moved, 0]
    pool.draft[0] = copy
    copied = drafted(pool, one)
    for s in range(states):
        for x in range(end):
            if cells[TARGET, s, x] == state:
                back = copied if x == symbol else moved
                cells[WRITES, s, x] = _spliced(pool, cells[WRITES, s, x], nothing, nothing, nothing, back)
    for x in range(end + 1):
        template = cells[WRITES, state, x]
        cells[WRITES, state, x] = _spliced(pool, nothing, template, one, as_int(LONGEST_TEMPLATE), nothing)


@kernel(nogil=True)
def _walked(cells: np.ndarray, pool: TemplatePool, pairs: Pairs, p: int, way: Walk) -> int:
    return walk(cells, pool, pairs, p, way)[0]


@kernel(nogil=True)
def _rewrite(cells: np.ndarray, states: int, pool: TemplatePool, pairs: Pairs, p: int, t: int, way: Walk) -> None:
    """Let step t of pair p write a piece of the wanted output: the piece that is due, from the left or the right."""
    written = _walked(cells, pool, pairs, p, way)
    first, read = pairs.y_starts[p], as_int(pairs.x[pairs.x_starts[p] + t])
    wanted, before, after = pairs.y_starts[p + 1] - first, way.starts[t], written - way.starts[t + 1]
    chance, length = random(), wanted - before - after
    if chance < 0.6 or not 0 <= length <= LONGEST_TEMPLATE:
        length = randint(0, min(way.starts[t + 1] - before + 3, LONGEST_TEMPLATE) if chance > 0.05 else 8)
    length = min(length, wanted)
    is_from_left = read != pairs.end and random() < 0.75
    start = max(min(before if is_from_left else wanted - after - length, wanted - length), 0)
    for at in range(length):
        symbol = pairs.y[first + start + at]
        pool.draft[at] = pairs.copy if symbol == read and read != pairs.end and random() < 0.8 else symbol
    _assign(cells, states, as_int(WRITES), way.states[t], read, drafted(pool, length))


@kernel_part
def _first_wrong_step(pairs: Pairs, p: int, way: Walk, written: int) -> int:
    first, steps = pairs.y_starts[p], pairs.x_starts[p + 1] - pairs.x_starts[p]
    right, t = 0, 0
    while right < min(written, pairs.y_starts[p + 1] - first) and way.written[right] == pairs.y[first + right]:
        right += 1
    while t < steps - 1 and way.starts[t + 1] <= right:
        t += 1
    return t


@kernel(nogil=True)
def mend(cells: np.ndarray, states: int, pool: TemplatePool, pairs: Pairs, p: int, way: Walk) -> int:
    """Near where pair p goes wrong, lead up to four steps to new or other states, and rewrite the next.

    Returns how many states there are then.
    """
    first, room = pairs.x_starts[p], cells.shape[1]
    last = pairs.x_starts[p + 1] - first - 1
    wrong = _first_wrong_step(pairs, p, way, _walked(cells, pool, pairs, p, way))
    depth, chance, holds = int(4.3 * random() ** 2), random(), random() < 0.5
    t = wrong if chance < 0.65 else last if chance < 0.8 else randint(0, last + 1)
    t = max(t - randint(0, depth + 1) - (1 if random() < 0.2 else 0), 0)
    if t == 0 and states < room and random() < 0.2:  # the start becomes a state that nothing leads back to
        _copy_state(cells, t, states)
        _redirect(cells, states + 1, t, states)
        states += 1
    for _ in range(min(depth, last - t)):
        _walked(cells, pool, pairs, p, way)
        state, read = way.states[t], as_int(pairs.x[first + t])
        if states < room and random() < 0.7:
            _split(cells, states, pool, pairs.copy, state, read, holds)
            states += 1
        else:
            _assign(cells, states, as_int(TARGET), state, read, randint(0, states))
            if random() < 0.4:
                _rewrite(cells, states, pool, pairs, p, t, way)
            if random() < 0.5:
                return states
        t += 1
    _rewrite(cells, states, pool, pairs, p, t, way)
    return states


@kernel(nogil=True)
def tidy(cells: np.ndarray, states: int, pool: TemplatePool, copy: int) -> None:
    """Make one part of the machine like another, which tends to shorten its description."""
    end, chance = cells.shape[2] - 1, random()
    state, other, read, like = randint(0, states), randint(0, states), randint(0, end + 1), randint(0, max(end, 1))
    if chance < 0.12:
        _redirect(cells, states, state, other)
    elif chance < 0.15:
        _copy_state(cells, other, state)
    elif chance < 0.2:
        _write_sooner(cells, states, pool, copy, state)
    elif chance < 0.3 and read != end:  # one symbol does as another
        for s in range(states):
            cells[TARGET, s, read], cells[WRITES, s, read] = cells[TARGET, s, like], cells[WRITES, s, like]
    elif chance < 0.36 and read != end:
        pool.draft[0] = copy
        _assign(cells, states, as_int(WRITES), state, read, drafted(pool, as_int(1)))
    elif chance < 0.46 and read != end:
        _assign(cells, states, as_int(TARGET), state, read, other)
    else:  # a cell does as another of its state or of its symbol, in its target, its template or both
        source, x = (other, read) if read == end or random() < 0.5 else (state, like)
        first = randint(0, 2)
        for layer in range(first, randint(first, 2) + 1):
            _assign(cells, states, layer, state, read, cells[layer, source, x])
