"""Whether pictures are drawings, and how to make another like them from the strokes of a pen."""

import math
from typing import NamedTuple

import numpy as np

from engines.pictures.album import WHITE, Album, Pixels
from engines.tables.pixels import DOTS_PER_PIXEL, FULL_INK, Pen

_MOST_SAMPLED = 200
_THICKEST = 1 / 4  # of a drawing's strokes, as a share of its height


class Handwriting(NamedTuple):
    pen: Pen
    is_on_white: bool = False

    def picture(self, ink: np.ndarray) -> Pixels:
        """One picture, from what `rasterise` gives for the `pen`."""
        light = (ink.reshape(1, self.pen.rows, self.pen.columns, 1) * WHITE / FULL_INK).round().astype(np.uint8)
        return WHITE - light if self.is_on_white else light


def handwriting_in(album: Album) -> Handwriting | None:
    """The usual size and thickness of the strokes; or None, unless these are thin strokes on a plain ground.

    A stroke of width w and length l has the area w l. Its outline is 2 l long, or 4/π times that along a grid.
    """
    rows, columns, channels = album.size
    light = album.pixels[:: math.ceil(len(album) / _MOST_SAMPLED), ..., 0] / WHITE
    is_on_white = bool(np.median(light) > 0.5)
    ink = 1 - light if is_on_white else light
    inked = ink > 0.5
    corners = inked[:, [0, -1]][..., [0, -1]]
    if channels > 1 or corners.mean() > 0.05 or not inked.any():
        return None
    outline = sum(np.diff(inked, axis=axis, prepend=False, append=False).sum() for axis in (1, 2))
    width = 2 * inked.sum() / (outline * math.pi / 4)
    height, widest = np.median(inked.any(axis=2).sum(axis=1)), np.quantile(inked.any(axis=1).sum(axis=1), 0.9)
    if width > _THICKEST * min(height, widest):
        return None
    radius, path_height, path_width = DOTS_PER_PIXEL * np.array([width / 2, height - width, widest - width])
    return Handwriting(Pen(rows, columns, radius, path_height, path_width), is_on_white)
