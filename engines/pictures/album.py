"""Pictures of one size, perhaps labelled."""

import hashlib
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from jaxtyping import UInt8

from engines.runtime.memo import Built, Memo

Pixels: TypeAlias = UInt8[np.ndarray, "picture row column channel"]  # one channel for grey, or red, green and blue

WHITE = 255


class PictureSize(NamedTuple):
    rows: int
    columns: int
    channels: int

    def __str__(self) -> str:
        return f"{self.rows} × {self.columns} pixels"


class Shades(NamedTuple):
    """The numbers that stand for black and white in an array."""

    black: float
    white: float


@dataclass(frozen=True, eq=False)
class Album:
    """`test` is an optional second album that a classifier is scored on and never trained on."""

    pixels: Pixels = field(repr=False)
    labels: tuple[str, ...] | None = field(default=None, repr=False)
    test: "Album | None" = None
    shades: Shades | None = None  # if it came from an array; other arrays are read by them, so that they mean the same
    _derived: Memo = field(default_factory=lambda: Memo(4), init=False, repr=False)

    def __len__(self) -> int:
        return len(self.pixels)

    @property
    def size(self) -> PictureSize:
        """That of each picture."""
        return PictureSize(*self.pixels.shape[1:])

    def derived(self, key: Hashable, build: Callable[[], Built]) -> Built:
        """Bits or a score made from these pictures. The last few are kept, and are freed with them."""
        return self._derived.get(key, build)

    @cached_property
    def balance(self) -> dict[str, int]:
        """Pictures per label, by label."""
        return dict(sorted(Counter(self.labels or ()).items()))

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the content, whatever file it came from."""
        digest = hashlib.sha256(repr((self.test and self.test.fingerprint, self.labels, self.size)).encode())
        digest.update(np.ascontiguousarray(self.pixels).data)
        return digest.hexdigest()[:16]
