"""Pictures of 8 × 8 pixels, and making one from the strokes of a pen as the digits were made."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int

SIDE = 8
FULL_INK = 16  # a pixel counts the inked dots in a block of 4 × 4
PIXELS = tuple(f"row {row + 1} column {column + 1}" for row in range(SIDE) for column in range(SIDE))

_DOTS = 32
_PEN_RADIUS = 2.8  # in dots, like the two below
_HEIGHT, _MOST_WIDTH = 27, 16  # of the pen's path, as is usual among the digits


def _path(strokes: Sequence[Sequence[Sequence[float]]]) -> Float[np.ndarray, "point 2"]:
    """Points along the strokes, close enough together to leave no gap."""
    points = []
    for stroke in map(np.array, strokes):
        travelled = np.append(0, np.hypot(*np.diff(stroke, axis=0).T).cumsum())
        evenly = np.linspace(0, travelled[-1], 100)
        points.append(np.column_stack([np.interp(evenly, travelled, along) for along in stroke.T]))
    return np.concatenate(points)


def rasterise(strokes: Sequence[Sequence[Sequence[float]]]) -> Int[np.ndarray, " pixel"]:
    """Strokes of (x, y) points at any scale, with y downwards: centred, stretched to full height, and counted."""
    path = _path(strokes)
    low, high = path.min(axis=0), path.max(axis=0)
    width, height = np.maximum(high - low, 1e-9)
    scale = _HEIGHT / max(width, height)
    path = (path - (low + high) / 2) * [min(scale, _MOST_WIDTH / width), scale] + _DOTS / 2
    y, x = np.indices((_DOTS, _DOTS))[..., None] + 0.5  # the dots' centres
    inked = (np.hypot(x - path[:, 0], y - path[:, 1]) <= _PEN_RADIUS).any(axis=-1)
    block = _DOTS // SIDE
    return inked.reshape(SIDE, block, SIDE, block).sum(axis=(1, 3)).ravel()
