"""A square window that slides over pictures of bits. What it shows at one place is a patch.

A patch's features are its bits, by plane, row and column. Then come "row > k" and "column > k", which say where its
top left corner is. Rows and columns count from 0 here, and from 1 in the features' names.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from jaxtyping import Bool, Int, UInt64
from numpy.lib.stride_tricks import sliding_window_view

from engines.errors import InputError

LONGEST_SIDE = 64  # of a picture, so that a row of its bits is one word


@dataclass(frozen=True)
class Window:
    """Of `side` × `side` pixels, on pictures of `rows` × `columns` pixels that have a bit in each of the `planes`."""

    side: int
    planes: int
    rows: int
    columns: int

    def __post_init__(self) -> None:
        if not 0 < self.side <= min(self.rows, self.columns):
            raise InputError(
                f"A patch of {self.side} × {self.side} pixels does not fit in pictures of {self.rows} × "
                f"{self.columns}. Choose a patch size of {min(self.rows, self.columns)} or less."
            )

    @property
    def places(self) -> tuple[int, int]:
        """In how many rows and columns it can stand: 19 and 19, for a side of 10 on 28 × 28 pixels."""
        return self.rows - self.side + 1, self.columns - self.side + 1

    @property
    def pixel_features(self) -> int:
        """How many of the features are bits of the picture."""
        return self.planes * self.side**2

    @property
    def features(self) -> int:
        """How many a patch has: 100 + 18 + 18, for a side of 10 on one plane of 28 × 28 pixels."""
        return self.pixel_features + sum(self.places) - 2

    def names(self, planes: Sequence[str]) -> tuple[str, ...]:
        """Each feature in words, given what each plane says of a pixel: "pixel (2, 3) > 127", or "row > 4"."""
        cells = range(1, self.side + 1)
        pixels = [f"pixel ({row}, {column}) {plane}" for plane, row, column in product(planes, cells, cells)]
        axes = zip(("row", "column"), self.places, strict=True)
        return (*pixels, *(f"{axis} > {k}" for axis, count in axes for k in range(1, count)))

    def position_features(self) -> Bool[np.ndarray, "place feature"]:
        """For each place, in reading order, its "row > k" and then its "column > k"."""
        rows, columns = self.places
        row, column = np.indices(self.places).reshape(2, -1, 1)
        return np.hstack([row > np.arange(rows - 1), column > np.arange(columns - 1)])

    def simplified(
        self, required: Int[np.ndarray, " required"], forbidden: Int[np.ndarray, " forbidden"]
    ) -> tuple[np.ndarray, np.ndarray]:
        """A clause's features without those that follow from others, as "row > 3" does from "row > 4"."""
        first_row = self.pixel_features
        first_column = first_row + self.places[0] - 1
        for begin, end in ((first_row, first_column), (first_column, self.features)):
            highest = required[required < end].max(initial=0)
            lowest = forbidden[forbidden >= begin].min(initial=end)
            required = required[(required < begin) | (required >= highest)]
            forbidden = forbidden[(forbidden <= lowest) | (forbidden >= end)]
        return required, forbidden

    def patches(self, picture: Bool[np.ndarray, "plane row column"]) -> Bool[np.ndarray, "place feature"]:
        """The features at every place, in reading order."""
        views = sliding_window_view(picture, (self.planes, self.side, self.side))
        return np.hstack([views.reshape(-1, self.pixel_features), self.position_features()])


@dataclass(frozen=True, eq=False)
class Bitmaps:
    """Pictures as a window sees them. They stand where other data has its sparse matrix of features."""

    window: Window
    words: UInt64[np.ndarray, "picture plane row"]  # column c is bit c

    @classmethod
    def of(cls, window: Window, bits: Bool[np.ndarray, "picture plane row column"]) -> Self:
        """Pack each row into a word."""
        packed = np.packbits(bits, axis=-1, bitorder="little")
        words = np.zeros(bits.shape[:-1], np.uint64)
        words[..., None].view(np.uint8)[..., : packed.shape[-1]] = packed
        return cls(window, words)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of pictures, and that of a patch's features."""
        return len(self.words), self.window.features

    def __getitem__(self, pictures: slice | np.ndarray) -> "Bitmaps":
        return Bitmaps(self.window, np.ascontiguousarray(self.words[pictures]))

    def bits(self, picture: int) -> Bool[np.ndarray, "plane row column"]:
        """One picture, unpacked."""
        return self.words[picture, ..., None] >> np.arange(self.window.columns, dtype=np.uint64) & 1 == 1
