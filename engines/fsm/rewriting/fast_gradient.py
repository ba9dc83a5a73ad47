"""The derivative of `loss.py` with respect to the probabilities, by a forward and a backward pass.

Numba compiles it once for all lengths and alphabets. Here the state is W's last axis: W[x, slot, written, state].
"""

import math

import numpy as np

from engines.fsm.rewriting.pairs import Pairs
from engines.runtime.compiling import kernel

_LEAST = 1e-280  # a pair that is less likely cannot be written at all, and is passed over


@kernel(nogil=True, fastmath=True)
def _forward(T: np.ndarray, W: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """a[t, k, j, s]: in state s, with t symbols read, k slots of the next one filled, and j symbols written."""
    slots, states, copy, nothing = W.shape[1], W.shape[3], W.shape[2] - 2, W.shape[2] - 1
    a = np.zeros((len(x), slots + 1, len(y) + 1, states))
    a[0, 0, 0, 0] = 1
    for t, read in enumerate(x):
        is_end = t == len(x) - 1
        for k in range(slots):
            for j in range(len(y) + 1):
                for s in range(states):
                    a[t, k + 1, j, s] = a[t, k, j, s] * W[read, k, nothing, s]
            for j, wanted in enumerate(y):
                can_copy = 1.0 if wanted == read and not is_end else 0.0
                for s in range(states):
                    a[t, k + 1, j + 1, s] += a[t, k, j, s] * (W[read, k, wanted, s] + can_copy * W[read, k, copy, s])
        for j in range(0 if is_end else len(y) + 1):
            for s in range(states):
                for target in range(states):
                    a[t + 1, 0, j, target] += a[t, slots, j, s] * T[read, s, target]
    return a


@kernel(nogil=True, fastmath=True)
def _backward(
    T: np.ndarray,
    W: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    a: np.ndarray,
    d_P: float,
    d_T: np.ndarray,
    d_W: np.ndarray,
) -> None:
    """Undo `_forward` line by line. b is the derivative with respect to the `a` at hand."""
    slots, states, copy, nothing = W.shape[1], W.shape[3], W.shape[2] - 2, W.shape[2] - 1
    b, moved = np.zeros((len(y) + 1, states)), np.zeros(states)
    for s in range(states):
        b[len(y), s] = d_P
    for t in range(len(x) - 1, -1, -1):
        read, is_end = x[t], t == len(x) - 1
        for j in range(0 if is_end else len(y) + 1):
            for s in range(states):
                moved[s] = b[j, s]
            for s in range(states):
                total, here = 0.0, a[t, slots, j, s]
                for target in range(states):
                    d_T[read, s, target] += here * moved[target]
                    total += T[read, s, target] * moved[target]
                b[j, s] = total
        for k in range(slots - 1, -1, -1):
            for j in range(len(y) + 1):
                for s in range(states):
                    d_W[read, k, nothing, s] += a[t, k, j, s] * b[j, s]
                    b[j, s] *= W[read, k, nothing, s]
                if j == len(y):
                    break
                wanted = y[j]
                can_copy = 1.0 if wanted == read and not is_end else 0.0
                for s in range(states):
                    through = a[t, k, j, s] * b[j + 1, s]
                    d_W[read, k, wanted, s] += through
                    d_W[read, k, copy, s] += can_copy * through
                    b[j, s] += b[j + 1, s] * (W[read, k, wanted, s] + can_copy * W[read, k, copy, s])


@kernel(nogil=True, fastmath=True)
def _entropy(T: np.ndarray, pairs: Pairs, weight: float, d_T: np.ndarray) -> float:
    """Returns it, and adds its weighted derivative to `d_T`."""
    x, states = pairs.x, T.shape[1]
    visits, shares = np.zeros((len(x), states)), np.zeros(states)
    for t in range(len(x)):
        if t == 0 or x[t - 1] == pairs.end:
            visits[t, 0] = 1
        for s in range(states):
            shares[s] += visits[t, s] / len(x)
            for target in range(0 if x[t] == pairs.end else states):
                visits[t + 1, target] += visits[t, s] * T[x[t], s, target]
    entropy, d_visits = 0.0, np.zeros((len(x), states))
    for s in range(states):
        entropy -= shares[s] * math.log(shares[s] + 1e-12)
        shares[s] = -weight * (math.log(shares[s] + 1e-12) + 1) / len(x)  # now the derivative for any one visit
    for t in range(len(x) - 1, -1, -1):
        for s in range(states):
            d_visits[t, s] = shares[s]
            for target in range(0 if x[t] == pairs.end else states):
                d_T[x[t], s, target] += visits[t, s] * d_visits[t + 1, target]
                d_visits[t, s] += T[x[t], s, target] * d_visits[t + 1, target]
    return entropy


@kernel(nogil=True)
def gradient(
    T: np.ndarray, W: np.ndarray, pairs: Pairs, entropy_weight: float, d_T: np.ndarray, d_W: np.ndarray
) -> tuple[float, float]:
    """Add the derivatives to `d_T` and `d_W`. Returns the error and the entropy."""
    count, error = len(pairs.x_starts) - 1, 0.0
    for p in range(count):
        x = pairs.x[pairs.x_starts[p] : pairs.x_starts[p + 1]]
        y = pairs.y[pairs.y_starts[p] : pairs.y_starts[p + 1]]
        a = _forward(T, W, x, y)
        P = 0.0
        for s in range(T.shape[1]):
            P += a[-1, -1, -1, s]
        if P > _LEAST:
            error -= math.log(P) / count
            _backward(T, W, x, y, a, -1 / (P * count), d_T, d_W)
    return error, _entropy(T, pairs, entropy_weight, d_T)
