"""Hill climbing on a transition table. Each transition emits whatever it most often should.

A table here is `targets[state, input]` with one more column for the reset, which holds the start
state in every row. A cell is one (state, input) pair, numbered as in the flattened table.
"""

import numpy as np
from numba import njit

_HOPELESS = 24  # net new errors after which a trial move is abandoned


@njit(cache=True, nogil=True)
def count(targets: np.ndarray, x: np.ndarray, y: np.ndarray, outputs: int) -> tuple[np.ndarray, np.ndarray]:
    """The cell that each symbol goes through, and how often each cell should emit each output."""
    flat, width = targets.reshape(-1), targets.shape[1]
    path, counts = np.empty(len(x), np.int32), np.zeros((len(flat), outputs), np.int32)
    state = 0
    for t in range(len(x)):
        path[t] = state * width + x[t]
        counts[path[t], y[t]] += x[t] != width - 1
        state = flat[path[t]]
    return path, counts


@njit(cache=True, inline="always")
def _total_and_most(counts: np.ndarray, cell: int) -> tuple[int, int]:
    total, most = 0, 0
    for output in range(counts.shape[1]):
        total += counts[cell, output]
        most = max(most, counts[cell, output])
    return total, most


@njit(cache=True, nogil=True)
def measure(targets: np.ndarray, x: np.ndarray, y: np.ndarray, outputs: int) -> tuple[int, int, int]:
    """States visited, transitions traversed and errors made."""
    _, counts = count(targets, x, y, outputs)
    flat, visited = targets.reshape(-1), np.zeros(len(targets), np.bool_)
    visited[targets[0, -1]] = True
    edges, errors = 0, 0
    for cell in range(len(flat)):
        total, most = _total_and_most(counts, cell)
        visited[flat[cell]] |= total > 0
        edges += total > 0
        errors += total - most
    return int(visited.sum()), edges, errors


@njit(cache=True, inline="always")
def _cell_bits(counts: np.ndarray, cell: int, edge_bits: float, error_bits: float) -> float:
    total, most = _total_and_most(counts, cell)
    return edge_bits * (total > 0) + error_bits * (total - most)


@njit(cache=True, nogil=True)
def _survey(targets: np.ndarray, x: np.ndarray, y: np.ndarray, outputs: int) -> tuple[np.ndarray, ...]:
    """`count`'s results, each cell's commonest output (-1 if unused), and the times it is taken."""
    path, counts = count(targets, x, y, outputs)
    emits, first = np.full(len(counts), -1, np.int32), np.full(len(counts), -1, np.int32)
    for cell in range(len(counts)):
        if _total_and_most(counts, cell)[0]:
            emits[cell] = np.argmax(counts[cell])
    following = np.empty(len(x), np.int32)  # the next time that the same cell is taken, or -1
    for t in range(len(x) - 1, -1, -1):
        following[t], first[path[t]] = first[path[t]], t
    return path, counts, emits, first, following


@njit(cache=True, nogil=True)
def _oddness(targets: np.ndarray, emits: np.ndarray, cell: int) -> np.ndarray:
    """Bits for each possible target: cheap where other states send the same input and output."""
    width = targets.shape[1]
    source, symbol = divmod(cell, width)
    weight = np.full(len(targets), 0.2)
    for other in range(len(targets)):
        output, target = emits[other * width + symbol], targets[other, symbol]
        if other != source and output >= 0:
            likeness = 1.0 if output == emits[cell] else 0.2
            weight[target] += likeness
            weight[source] += likeness * (target == other)
    return -np.log2(weight)


@njit(cache=True, nogil=True)
def sweep(
    targets: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    outputs: int,
    edge_bits: float,
    error_bits: float,
    taste: float,
) -> int:
    """Give each traversed transition in turn the target that saves most bits. Returns how many changed.

    A trial replays only the symbols from each use of the transition until the old path is met again.
    `taste` weighs `_oddness`, which settles the transitions that the data leaves open.
    """
    flat, width = targets.reshape(-1), targets.shape[1]
    path, counts, emits, first, following = _survey(targets, x, y, outputs)
    moved_at, moved_to = np.empty(len(x), np.int32), np.empty(len(x), np.int32)
    seen, touched, trial, changed = np.zeros(len(flat), np.int64), np.empty(len(flat), np.int32), 0, 0
    for cell in range(len(flat)):
        if emits[cell] < 0:
            continue
        current, best, best_change = flat[cell], flat[cell], -1e-6
        oddness = taste * _oddness(targets, emits, cell)
        for candidate in range(len(targets)):
            if candidate == current:
                continue
            flat[cell], trial = candidate, trial + 1
            moves, cells, worse, change = 0, 0, 0, oddness[candidate] - oddness[current]
            use, t = first[cell], 0
            while use >= 0 and worse < _HOPELESS:
                if use >= t:
                    t, state = use + 1, candidate
                    while t < len(x) and x[t] != width - 1 and worse < _HOPELESS:
                        old, new = path[t], state * width + x[t]
                        if new == old:
                            break
                        for affected in (old, np.int32(new)):
                            if seen[affected] != trial:
                                seen[affected], touched[cells], cells = trial, affected, cells + 1
                                change -= _cell_bits(counts, affected, edge_bits, error_bits)
                        counts[old, y[t]] -= 1
                        counts[new, y[t]] += 1
                        worse += (emits[new] != y[t] and emits[new] >= 0) - (emits[old] != y[t])
                        moved_at[moves], moved_to[moves], moves = t, new, moves + 1
                        t, state = t + 1, flat[new]
                use = following[use]
            for index in range(cells):
                change += _cell_bits(counts, touched[index], edge_bits, error_bits)
            for index in range(moves):
                counts[path[moved_at[index]], y[moved_at[index]]] += 1
                counts[moved_to[index], y[moved_at[index]]] -= 1
            if worse < _HOPELESS and change < best_change:
                best, best_change = candidate, change
        flat[cell] = best
        if best != current:
            changed += 1
            path, counts, emits, first, following = _survey(targets, x, y, outputs)
    return changed
