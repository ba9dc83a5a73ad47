"""Panels for dense word vectors."""

from collections.abc import Iterable

from engines.tsetlin.embedding.vectors import Vectors
from statelab.figures.palette import ACCENT, MUTED, WRONG, faded
from statelab.figures.panel import Panel, PlotTrace, axis, label, markers, message, plot
from statelab.figures.tsetlin.words import word_bars

_NAMED = 50
_ROOM_FOR_NAMES = (44, 22)  # letters across, on a phone, and lines down


def word_map(vectors: Vectors, word: str) -> Panel:
    """Names go to the chosen word, then its neighbours, then others, wherever they do not collide."""
    near = [other for other, _ in vectors.neighbours(word)]
    from_corner = vectors.plane - vectors.plane.min(axis=0)
    cells = from_corner / (from_corner.max(axis=0) + 1e-9) * _ROOM_FOR_NAMES
    named: list[int] = []

    def collide(one: int, other: int) -> bool:
        across, down = abs(cells[one] - cells[other])
        return down <= 1 and across <= (len(vectors.words[one]) + len(vectors.words[other])) / 2 + 1

    for at in [*map(vectors.words.index, (word, *near)), *range(len(vectors.words))]:
        if len(named) < _NAMED and not any(collide(at, other) for other in named):
            named.append(at)

    def group(name: str, members: Iterable[str], **marker: object) -> PlotTrace:
        rows = sorted(map(vectors.words.index, members))
        words = [label(vectors.words[row]) for row in rows]
        x, y = vectors.plane[rows].T
        return markers(x, y, marker, name=name, hovertext=words, hoverinfo="text")

    traces = [
        group("other words", set(vectors.words) - {word, *near}, color=faded(MUTED, 0.45), symbol="circle", size=6),
        group("nearest", near, color=ACCENT, symbol="diamond", size=11),
        group("chosen", [word], color=WRONG, symbol="star", size=11),
        markers(
            vectors.plane[named, 0],
            vectors.plane[named, 1],
            {"size": 11, "opacity": 0},  # lifts each name clear of its point
            mode="markers+text",
            text=[label(vectors.words[row]) for row in named],
            textposition="top center",
            hoverinfo="skip",
            showlegend=False,
        ),
    ]
    return plot("Map of the words", traces, axis("first principal component"), axis("second principal component"))


def neighbours(vectors: Vectors, word: str) -> Panel:
    if len(vectors.words) == 1:
        return message("One word has no neighbours. Add more under Words.")
    return word_bars("Nearest neighbours", vectors.neighbours(word), "cosine")


def shared(vectors: Vectors, first: str, second: str) -> Panel:
    """Compared with itself, a word shows its own strongest context."""
    title = "Strongest context" if first == second else f"Shared context; cosine {vectors.cosine(first, second):.2f}"
    return word_bars(title, vectors.shared_context(first, second, 10), "share of the cosine")
