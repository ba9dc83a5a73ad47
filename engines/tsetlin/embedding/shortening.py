"""Short vectors from long ones, by a truncated SVD that holds only a block of the long ones at a time."""

from collections.abc import Callable, Generator, Iterable
from numbers import Integral

import numpy as np
from jaxtyping import Float

from engines.errors import InputError
from engines.stream import Progress
from engines.tsetlin.embedding.vectors import Vectors

_PASSES = 3  # that improve the directions
_SPARE = 20  # directions beyond those wanted, which make the last of those converge sooner


def shortening_bytes(words: int, terms: int, dimensions: int) -> int:
    """The memory that `shorten` takes. 0 `dimensions` stands for no shortening."""
    if not isinstance(dimensions, Integral) or dimensions < 0:
        raise InputError(f"Dimensions: {dimensions!r} is not a count. Give a whole number, such as 300.")
    return 16 * (min(dimensions, words) + _SPARE) * (words + terms) if dimensions else 0


def shorten(
    words: tuple[str, ...], terms: int, blocks: Callable[[], Iterable[Float[np.ndarray, "row term"]]], dimensions: int
) -> Generator[Progress, None, Vectors]:
    """Project the rows of M onto the directions along which they are longest, and bring them back to length 1.

    Those are the leading eigenvectors of MᵀM. Random directions turn towards them when they are multiplied by it.
    scikit-learn's `randomized_svd` does the same, but needs M whole, and cannot report progress or be stopped.
    """
    from scipy.linalg import qr

    dimensions, done = min(dimensions, len(words)), 0  # n vectors span no more than n directions

    def progress(block: np.ndarray) -> Progress:
        nonlocal done
        done += len(block)
        return Progress(f"Shortening to {dimensions:,} components", done / (len(words) * (_PASSES + 1)))

    directions = np.random.default_rng(0).standard_normal((terms, dimensions + _SPARE), np.float32)
    for _ in range(_PASSES):
        turned = np.zeros_like(directions)
        for block in blocks():
            turned += block.T @ (block @ directions)
            yield progress(block)
        directions = qr(turned, mode="economic", overwrite_a=True)[0]
    parts = []
    for block in blocks():
        parts.append(block @ directions)
        yield progress(block)
    projected = np.concatenate(parts)
    _, shortest_first = np.linalg.eigh(projected.T @ projected)
    short = projected @ shortest_first[:, ::-1][:, :dimensions]
    lengths = np.linalg.norm(short, axis=1, keepdims=True)
    short /= np.where(lengths > 0, lengths, 1)
    return Vectors(words, tuple(f"component {number + 1}" for number in range(dimensions)), short)
