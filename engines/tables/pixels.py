"""Pictures of 8 × 8 pixels, and making a picture from the strokes of a pen, as the digits were made."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

SIDE = 8
DOTS_PER_PIXEL = 4  # each way
FULL_INK = DOTS_PER_PIXEL**2  # a pixel counts its inked dots
PIXELS = tuple(f"row {row + 1} column {column + 1}" for row in range(SIDE) for column in range(SIDE))


class Pen(NamedTuple):
    """How strokes are put on a picture of so many pixels. The other lengths are in dots."""

    rows: int
    columns: int
    radius: float
    height: float  # of the pen's path
    most_width: float


DIGIT_PEN = Pen(SIDE, SIDE, radius=2.8, height=27, most_width=16)  # as is usual among the digits


def _path(strokes: Sequence[Sequence[Sequence[float]]]) -> Float[np.ndarray, "point 2"]:
    """Points along the strokes, close enough together to leave no gap."""
    points = []
    for stroke in map(np.array, strokes):
        travelled = np.append(0, np.hypot(*np.diff(stroke, axis=0).T).cumsum())
        evenly = np.linspace(0, travelled[-1], 100)
        points.append(np.column_stack([np.interp(evenly, travelled, along) for along in stroke.T]))
    return np.concatenate(points)


def rasterise(strokes: Sequence[Sequence[Sequence[float]]], pen: Pen = DIGIT_PEN) -> Int[np.ndarray, " pixel"]:
    """Strokes of (x, y) points at any scale, with y downwards: centred, stretched to full height, and counted."""
    path = _path(strokes)
    low, high = path.min(axis=0), path.max(axis=0)
    width, height = np.maximum(high - low, 1e-9)
    scale, down, across = pen.height / max(width, height), DOTS_PER_PIXEL * pen.rows, DOTS_PER_PIXEL * pen.columns
    path = (path - (low + high) / 2) * [min(scale, pen.most_width / width), scale] + [across / 2, down / 2]
    y, x = np.ogrid[0.5:down, 0.5:across]  # the dots' centres
    inked = np.zeros((down, across), bool)
    for pen_x, pen_y in path:
        inked |= (x - pen_x) ** 2 + (y - pen_y) ** 2 <= pen.radius**2
    return inked.reshape(pen.rows, DOTS_PER_PIXEL, pen.columns, DOTS_PER_PIXEL).sum(axis=(1, 3)).ravel()
