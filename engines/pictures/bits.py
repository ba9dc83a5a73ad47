"""Yes-or-no questions about every pixel, chosen on training pictures. Each question's answers are a plane of bits.

Pictures in two shades need one question. Others are asked whether a pixel is lighter than a few levels, in each of
its channels; and whether it is clearly lighter or darker than its neighbour, which finds edges in any light.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from jaxtyping import Bool, Int16

from engines.errors import InputError
from engines.pictures.album import WHITE, Album, PictureSize, Pixels
from engines.pictures.patches import Bitmaps, Window

EDGES = ("lighter than above", "lighter than left", "darker than above", "darker than left")

_CHANNELS = {1: ("",), 3: ("red ", "green ", "blue ")}
_MOST_SAMPLED = 2000  # pictures
_SHADES = 16  # between the darkest and the lightest; a level lies between two, clear of a flat background's noise
_NO_EDGE = 2 / 3  # the share of neighbours whose difference is too small to be an edge


def _differences(pixels: Pixels) -> Int16[np.ndarray, "picture direction row column"]:
    """How much lighter each pixel is than the one above it, and than the one on its left. 0 at the border."""
    grey = pixels.sum(axis=-1, dtype=np.int16) // pixels.shape[-1]
    down, across = np.diff(grey, axis=1, prepend=grey[:, :1]), np.diff(grey, axis=2, prepend=grey[:, :, :1])
    return np.stack([down, across], axis=1)


def _best_split(counts: np.ndarray) -> int:
    """The last shade of the darker group, for the two groups that lie furthest apart (Otsu, 1979).

    With a share w of the pixels in that group, it maximises w (1 - w) × (the difference of their means)².
    """
    shares, shades = counts / counts.sum(), np.arange(len(counts))
    darker, moment = shares.cumsum()[:-1], (shares * shades).cumsum()[:-1]
    spread = (shares @ shades * darker - moment) ** 2 / (darker * (1 - darker))
    return int(np.median(np.flatnonzero(np.isclose(spread, spread.max()))))


def _levels(values: np.ndarray, most: int) -> list[int]:
    """Where dark parts best from light, and then quantiles, the first of which sets a plain background apart."""
    low, span = int(values.min()), int(np.ptp(values)) + 1
    if span == 1:
        return []
    shades = min(_SHADES, span)
    counts = np.bincount((values.ravel().astype(np.int32) - low) * shades // span, minlength=shades)
    quantiles = np.searchsorted(counts.cumsum(), np.arange(1, most) / most * counts.sum())
    splits = {_best_split(counts), *np.minimum(quantiles, shades - 2).tolist()}
    return [low + math.ceil((split + 1) * span / shades) - 1 for split in sorted(splits)]


@dataclass(frozen=True)
class PixelQuestions:
    """The featuriser of pictures."""

    size: PictureSize
    side: int  # of a patch
    levels: tuple[tuple[int, int], ...]  # a channel, and the value that a pixel must exceed there
    edge: int | None  # the difference that neighbours must exceed; None where edges are not asked about

    @classmethod
    def of(cls, pixels: Pixels, side: int, most_levels: int) -> Self:
        """Suited to these pictures, with up to `most_levels` in each channel. With only one, edges are left out."""
        sample = pixels[:: math.ceil(len(pixels) / _MOST_SAMPLED)]
        is_in_two_shades = np.count_nonzero(np.bincount(sample.ravel())) <= 2
        channels, most = range(sample.shape[-1]), 1 if is_in_two_shades else most_levels
        levels = tuple((channel, level) for channel in channels for level in _levels(sample[..., channel], most))
        if not levels:
            raise InputError("The training pictures are all of one colour, so there is nothing to learn. Check them.")
        usual = np.quantile(np.abs(_differences(sample)), _NO_EDGE)
        edge = None if most == 1 else int(max(usual, np.ptp(sample) / (2 * _SHADES)))
        return cls(PictureSize(*pixels.shape[1:]), side, levels, edge)

    @property
    def planes(self) -> tuple[str, ...]:
        """Each question in words."""
        levels = (f"{_CHANNELS[self.size.channels][channel]}> {level}" for channel, level in self.levels)
        return (*levels, *(() if self.edge is None else EDGES))

    @property
    def window(self) -> Window:
        """The window on the planes."""
        return Window(self.side, len(self.planes), self.size.rows, self.size.columns)

    @property
    def names(self) -> tuple[str, ...]:
        """Each feature of a patch in words."""
        return self.window.names(self.planes)

    def bits(self, pixels: Pixels) -> Bool[np.ndarray, "picture plane row column"]:
        """The answers, for pictures of the right `size`."""
        lighter = np.stack([pixels[..., channel] > level for channel, level in self.levels], axis=1)
        if self.edge is None:
            return lighter
        differences = _differences(pixels)
        return np.concatenate([lighter, differences > self.edge, differences < -self.edge], axis=1)

    def bitmaps(self, pixels: Pixels) -> Bitmaps:
        """`bits`, packed a piece at a time."""
        from engines.answers import dense_pieces  # SciPy comes with it, and a page is drawn before that has loaded

        window = self.window
        words = np.empty((len(pixels), window.planes, window.rows), np.uint64)
        for piece in dense_pieces((len(pixels), math.prod(self.size))):
            words[piece] = Bitmaps.of(window, self.bits(pixels[piece])).words
        return Bitmaps(window, words)

    def transform(self, examples: Album) -> Bitmaps:
        """`bitmaps`, as a `Dataset` asks for them."""
        return self.bitmaps(examples.pixels)

    def is_possible(self) -> bool:
        """Whether the parts fit together, as those from a damaged file may not."""
        channels = range(len(_CHANNELS.get(self.size.channels, ())))
        return bool(self.levels) and all(at in channels and 0 <= level < WHITE for at, level in self.levels)
