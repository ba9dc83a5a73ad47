"""The encoder: a small neural network that turns a picture into a score for each symbol."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from jaxtyping import Float

from engines.tables.pixels import PIXELS

SYMBOLS = ("x", "y")  # the names mean nothing: learning decides which pictures each one stands for
HIDDEN = 32  # neurons


@dataclass(frozen=True, eq=False)
class PictureEncoder:
    """Its weights are JAX's arrays during descent, and NumPy's in a snapshot."""

    first: Float[np.ndarray, "pixel hidden"]
    bias: Float[np.ndarray, " hidden"]
    second: Float[np.ndarray, "hidden symbol"]

    @classmethod
    def at_random(cls, random: np.random.Generator) -> Self:
        """The second weights are small, so that every picture starts about halfway between the symbols."""
        first = 0.15 * random.standard_normal((len(PIXELS), HIDDEN), np.float32)
        second = 0.03 * random.standard_normal((HIDDEN, len(SYMBOLS)), np.float32)
        return cls(first, np.zeros(HIDDEN, np.float32), second)

    def logits(self, centred: Any) -> Any:
        """max(0, centred · first + bias) · second, for pictures from which the average picture was subtracted."""
        hidden = centred @ self.first + self.bias
        return (hidden * (hidden > 0)) @ self.second
