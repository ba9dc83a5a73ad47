"""The three compiled loops. Edges are sorted by label, source and target."""

import numpy as np
from numba import uint64 as unsigned  # an unsigned index needs no test for counting from the end

from engines.runtime.compiling import kernel

_NEGLIGIBLE = np.float32(1e-20)  # and anything much smaller is slow to multiply
_WIDE = 8  # a row of at least so many edges, to the states 0, 1, 2 and so on, is done with vector instructions
_ANY_ORDER = {"reassoc", "contract", "nsz"}


@kernel(nogil=True, fastmath=_ANY_ORDER, error_model="numpy")
def forward_backward(
    codes: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    chances: np.ndarray,
    beam: float,
    alive: np.ndarray,
    alphas: np.ndarray,
    firsts: np.ndarray,
    scales: np.ndarray,
    vectors: np.ndarray,
    slopes: np.ndarray,
) -> tuple[float, int]:
    """The log-likelihood, and the work done. Its derivative by each edge's chance is added to `slopes`.

        forward    α[t + 1] = α[t] · M[xₜ] / scale[t], where scale[t] makes it add up to 1
        backward   β[t] = M[xₜ] · β[t + 1] / scale[t]
        ∂ log P / ∂ M[x][i, j] = Σ over the t with xₜ = x of α[t][i] β[t + 1][j] / scale[t]

    The edges of label x from state i are `rows[x · size + i]` up to the next row. A piece starts in the last state.
    A state whose α is below `beam` is dropped. Those left at step t are `alive[firsts[t]:firsts[t + 1]]`.
    `vectors` is two rows of zeros, a place for each state.
    """
    size = vectors.shape[1]
    sums, betas = vectors[0], vectors[1]
    one = unsigned(1)
    likelihood, work = 0.0, 0
    for piece in range(len(weights)):
        begin, length = offsets[piece], offsets[piece + 1] - offsets[piece]
        alive[0], alphas[0], firsts[0], firsts[1] = size - 1, 1, 0, 1
        for t in range(length):
            block = unsigned(codes[begin + t] * size)
            first = last = firsts[t + 1]
            width = unsigned(0)
            for k in range(firsts[t], first):
                row, alpha = block + alive[k], alphas[k]
                low, high = unsigned(rows[row]), unsigned(rows[row + one])
                if high - low >= _WIDE and targets[high - one] == high - low - one:
                    width = high - low
                    for j in range(width):
                        sums[j] += alpha * chances[low + j]
                    work += 10 + int(np.int64(width)) // 8
                else:
                    for edge in range(low, high):
                        target = targets[edge]
                        alive[last] = target
                        last += one * unsigned(sums[target] == 0)
                        sums[target] += alpha * chances[edge]
                    work += 4 + int(np.int64(high - low))
            if width:
                last = first + unsigned(size)
                for j in range(unsigned(size)):
                    alive[first + j] = j
            total = np.float32(0)
            for k in range(first, last):
                total += sums[alive[k]]
            kept, scale = first, np.float32(1) / total
            for k in range(first, last):
                state = alive[k]
                alpha = sums[state] * scale
                sums[state] = 0
                alive[kept], alphas[kept] = state, alpha
                kept += one * unsigned(alpha > beam)
            firsts[t + 2], scales[t] = kept, scale
            likelihood += weights[piece] * np.log(total)
            work += 10 + int(np.int64(last - first))

        for k in range(firsts[length], firsts[length + 1]):
            betas[alive[k]] = weights[piece]
        for t in range(length - 1, -1, -1):
            block = unsigned(codes[begin + t] * size)
            for k in range(firsts[t], firsts[t + 1]):
                row, alpha = block + alive[k], alphas[k] * scales[t]
                low, high = unsigned(rows[row]), unsigned(rows[row + one])
                beta = np.float32(0)
                if high - low >= _WIDE and targets[high - one] == high - low - one:
                    for j in range(high - low):
                        beta += chances[low + j] * betas[j]
                        slopes[low + j] += alpha * betas[j]
                else:
                    for edge in range(low, high):
                        beta += chances[edge] * betas[targets[edge]]
                        slopes[edge] += alpha * betas[targets[edge]]
                sums[alive[k]] = beta * scales[t] if beta > _NEGLIGIBLE else np.float32(0)
            for k in range(firsts[t + 1], firsts[t + 2]):
                betas[alive[k]] = 0
            sums, betas = betas, sums
        betas[size - 1] = 0
    return likelihood, work


@kernel(nogil=True, fastmath=_ANY_ORDER, error_model="numpy")
def step_chances(
    codes: np.ndarray,
    blocks: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    usual: np.ndarray,
    escape: np.ndarray,
    background: np.ndarray,
    landing: np.ndarray,
    openings: np.ndarray,
    vectors: np.ndarray,
    chances: np.ndarray,
) -> None:
    """`SequenceModel.follow` for many pieces: the probability of each code, given those before it in its piece.

    The edges of label x are `blocks[x]` up to the next block, and `usual` is their chance times 1 − escape.
    A code past the end of `background` opens a piece, in its row of `openings`.
    """
    states, arriving = vectors[0], vectors[1]
    for t in range(len(codes)):
        code = codes[t]
        if code >= len(background):
            for i in range(len(states)):
                states[i] = openings[code - len(background), i]
            chances[t] = 1
            continue
        escaping = 0.0
        for i in range(len(states)):
            escaping += states[i] * escape[i]
        for i in range(len(states)):
            arriving[i] = background[code] / 2 * (states[i] * escape[i] + escaping * landing[code, i])
        for edge in range(unsigned(blocks[code]), unsigned(blocks[code + 1])):
            arriving[targets[edge]] += states[sources[edge]] * usual[edge]
        total = 0.0
        for i in range(len(states)):
            total += arriving[i]
        for i in range(len(states)):
            states[i] = arriving[i] / total if arriving[i] > 1e-150 else 0.0
        chances[t] = total


@kernel(nogil=True, error_model="numpy")
def look_further(
    blocks: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    chances: np.ndarray,
    alike: np.ndarray,
    vectors: np.ndarray,
    further: np.ndarray,
) -> None:
    """From the likeness of states over n symbols, that over n + 1: further += Σₓ U[x] · alike · U[x]ᵀ.

    Row i of U[x] is that of M[x], scaled so that its product with itself is the chance that state i writes x.
    """
    factors, blend = vectors[0], vectors[1]
    for block in range(len(blocks) - 1):
        low, high = blocks[block], blocks[block + 1]
        first = low
        while first < high:
            source, last, writes = sources[first], first, 0.0
            for state in range(len(blend)):
                blend[state] = 0
            while last < high and sources[last] == source:
                for state in range(len(blend)):
                    blend[state] += chances[last] * alike[targets[last], state]
                writes += chances[last]
                last += 1
            square = 1e-300
            for edge in range(first, last):
                square += chances[edge] * blend[targets[edge]]
            factors[source] = np.sqrt(writes / square)
            for edge in range(low, last):  # so only the lower triangle is filled
                other = sources[edge]
                further[source, other] += factors[source] * factors[other] * chances[edge] * blend[targets[edge]]
            first = last
