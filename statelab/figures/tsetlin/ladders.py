"""An automaton as a token on a ladder, whose upper half is remembered."""

from collections.abc import Iterable, Sequence

import numpy as np

from statelab.figures.palette import ACCENT, HALVES, MUTED, faded
from statelab.figures.panel import Html, tag

TOP, HEIGHT, COLUMN = 30, 144, 34


def literal_truths(features: np.ndarray) -> list[bool]:
    """Whether each word is there, and then whether each is not."""
    return [*features.tolist(), *(~features).tolist()]


def held(words: Sequence[str], features: np.ndarray) -> str:
    """The words that an example holds: "good and plot"."""
    return " and ".join(word for word, there in zip(words, features, strict=True) if there) or "none of the words"


def _literals(words: Sequence[str]) -> list[str]:
    return [*words, *(f"NOT {word}" for word in words)]


def in_words(words: Sequence[str], included: np.ndarray) -> str:
    """A clause, as "good AND NOT bad". An empty one is ""."""
    return " AND ".join(name for name, there in zip(_literals(words), included, strict=True) if there)


def written(x: float, y: float, words: str, size: int = 13, **more: object) -> Html:
    return tag("text", words, x=x, y=y, fill="currentColor", font_size=size, text_anchor="middle", **more)


def token_rows(words: Sequence[str], before: Iterable[int], after: Iterable[int]) -> list[tuple[object, ...]]:
    """A header, and a row for each ladder."""
    return [("literal", "state before", "state after"), *zip(_literals(words), before, after, strict=False)]


def band(width: float) -> Html:
    return tag("rect", x=0, y=TOP, width=width, height=HEIGHT / 2, fill=faded(ACCENT, 0.15))


def ladder(
    x: float,
    n: int,
    words: Sequence[str],
    literal: int,
    before: int,
    after: int,
    is_true: bool | None = None,
    is_ringed: bool = False,
) -> list[Html]:
    """A literal's token, which has moved from one of the 2n rungs to another, over its name and its truth."""
    half, word = divmod(literal, len(words))
    bottom, rung = TOP + HEIGHT, HEIGHT / (2 * n)
    y0, y1 = (bottom - rung * (state + 0.5) for state in (before, after))
    radius = min(rung / 2 - 1, 8)
    rungs = "".join(f"M{x - 6} {TOP + rung * (at + 0.5):.1f}h12" for at in range(2 * n))
    parts = [tag("path", d=f"M{x} {TOP}v{HEIGHT}{rungs}", stroke=faded(MUTED, 0.6))]
    if after != before:
        parts += [
            tag("circle", cx=x, cy=y0, r=radius, fill="none", stroke=MUTED),
            written(x + 12, y1 + 5, "↑" if after > before else "↓", 15),
        ]
    look: dict[str, object] = {"fill": HALVES[half][1], "data_rung": after}
    if is_ringed:
        look |= {"stroke": "currentColor", "stroke_width": 3}
    tip = radius + 1
    diamond = tag("path", **look, d=f"M{x} {y1 - tip}l{tip} {tip}l{-tip} {tip}l{-tip} {-tip}z")
    parts.append(diamond if half else tag("circle", **look, cx=x, cy=y1, r=radius))
    return [
        *parts,
        written(x, bottom + 13, "NOT" if half else "", 10),
        written(x, bottom + 26, words[word], 12),
        written(x, bottom + 43, {True: "✓", False: "✗", None: ""}[is_true], 14),
    ]
