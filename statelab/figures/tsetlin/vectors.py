"""Panels for dense word vectors."""

from collections.abc import Iterable
from itertools import starmap
from typing import TYPE_CHECKING

import numpy as np

from engines.tsetlin.embedding.vectors import Vectors
from engines.wording import shortened
from statelab.figures.labels import LONGEST_NAME, NamedPoint, point_names
from statelab.figures.palette import ACCENT, MUTED, WRONG, faded
from statelab.figures.panel import (
    Panel,
    PlotTrace,
    axis,
    explained,
    label,
    markers,
    message,
    on_canvas,
    plot,
    text_panel,
)
from statelab.figures.tsetlin.words import example, judged, listed, word_bars

if TYPE_CHECKING:
    from engines.tsetlin.embedding.company import Company

_OTHERS_NAMED = 10
_MARGIN = 0.08  # of the map's extent, to leave room for names


def _around(values: np.ndarray) -> list[float]:
    room = _MARGIN * float(np.ptp(values) or 1)
    return [float(values.min()) - room, float(values.max()) + room]


def word_map(vectors: Vectors, word: str) -> Panel:
    """The chosen word and its neighbours are named first, in bold. A page names more where there is room."""
    row_of = {each: row for row, each in enumerate(vectors.words)}
    near = [other for other, _ in vectors.neighbours(word)]
    others = [other for other in vectors.words if other != word and other not in near]

    def group(name: str, members: Iterable[str], **marker: object) -> PlotTrace:
        rows = sorted(row_of[member] for member in members)
        words = [label(vectors.words[row]) for row in rows]
        x, y = vectors.plane[rows].T
        return markers(x, y, marker, name=name, text=words, hovertemplate="%{text}<extra></extra>", meta="named")

    def named(name: str, colour: str) -> NamedPoint:
        x, y = vectors.plane[row_of[name]].tolist()
        text = label(shortened(name, LONGEST_NAME))
        return NamedPoint(x, y, text if colour == MUTED else f"<b>{text}</b>", colour)

    traces = [
        group("other words", others, color=faded(MUTED, 0.45), symbol="circle", size=6),
        group("nearest", near, color=ACCENT, symbol="diamond", size=8),
        group("chosen", [word], color=WRONG, symbol="circle", size=11),
    ]
    across, up = map(_around, vectors.plane.T)
    colours = {word: WRONG} | dict.fromkeys(near, ACCENT) | dict.fromkeys(others[:_OTHERS_NAMED], MUTED)
    names = point_names(list(starmap(named, colours.items())), across, up)
    x, y = (axis("", [], range=extent, showgrid=False) for extent in (across, up))
    return explained(
        on_canvas(plot("Map of the words", traces, x, y, annotations=names)),
        f"Words that keep the same company lie close together. The large dot is “{word}”, and the diamonds are the "
        f"words most like it. The map flattens {len(vectors.terms):,} numbers a word into two, so some lie far off.",
    )


def neighbours(vectors: Vectors, word: str) -> Panel:
    if len(vectors.words) == 1:
        return message("One word has no neighbours. Add more under Words.")
    bars = word_bars("Nearest neighbours", vectors.neighbours(word), "likeness")
    return explained(bars, "Likeness is the cosine of two vectors: 1 for the very same company, 0 for none in common.")


def shared(vectors: Vectors, first: str, second: str) -> Panel:
    """Compared with itself, a word shows its own strongest context."""
    title = "Strongest context" if first == second else f"Shared context; likeness {vectors.cosine(first, second):.2f}"
    bars = word_bars(title, vectors.shared_context(first, second, 10), "share of the likeness")
    both = f"“{first}”" if first == second else f"both “{first}” and “{second}”"
    return explained(bars, f"The words that come with {both}.")


def result(vectors: Vectors, company: "Company", sentence: str, is_done: bool) -> Panel:
    """A sentence with the chosen word, the words most like it, and whether its vector holds its true company."""
    word = company.word
    guesses = [other for other, _ in vectors.shared_context(word, word, company.checked + 1) if other != word]
    near = [other for other, _ in vectors.neighbours(word, 3)]
    alike = f"Of these {len(vectors.words):,} words, “{word}” is used most like {listed(near)}." if near else ""
    return text_panel(example(sentence, word, guesses), judged(company, guesses, is_done, alike))
