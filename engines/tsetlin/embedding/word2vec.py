"""word2vec's two formats, which gensim reads. Each is a line with the two sizes, and then a line for each word."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from jaxtyping import Float

TEXT_BYTES = 11  # of a component, at most: " -0.0123456"

# A component's text is three pieces of four bytes, which are looked up: " -0." "012" "3456". Zero bytes pad them.
_UNITS = np.array([b" 0.", b" 1.", b" -0.", b" -1."], "S4")
_DIGITS = (np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10 + ord("0")).astype(np.uint8)
_THREE_DIGITS = _DIGITS[:1000, 1:].copy().view("S3").astype("S4").ravel()
_FOUR_DIGITS = _DIGITS.view("S4").ravel()


def _as_text(vector: Float[np.ndarray, " feature"]) -> bytes:
    """`" %.7f"` of each component, which lies in -1..1. Formatting them one by one takes as long as learning them."""
    digits = np.rint(np.abs(vector, dtype=np.float64) * 1e7).astype(np.int32)
    leading = digits // 10_000
    units = leading // 1000
    pieces = (
        _UNITS.take(units + 2 * (vector < 0)),
        _THREE_DIGITS.take(leading - 1000 * units),
        _FOUR_DIGITS.take(digits - 10_000 * leading),
    )
    return np.stack([piece.view(np.uint32) for piece in pieces], axis=1).tobytes().translate(None, b"\0")


def _as_binary(vector: Float[np.ndarray, " feature"]) -> bytes:
    return b" " + vector.astype("<f4").tobytes()


def lines(
    words: Sequence[str], components: int, blocks: Iterable[Float[np.ndarray, "word feature"]], binary: bool = False
) -> Iterator[bytes]:
    """As text: "2 3", then "cow 0.6000000 -0.8000000 0.0000000" and another word. The vectors come in `blocks`."""
    spelled = _as_binary if binary else _as_text
    yield f"{len(words)} {components}\n".encode()
    for word, vector in zip(words, chain.from_iterable(blocks), strict=True):
        yield "_".join(word.split()).encode() + spelled(vector) + b"\n"
