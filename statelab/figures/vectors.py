"""Panels for dense word vectors."""

from engines.tsetlin.vectors import Vectors
from statelab.figures.clauses import word_bars
from statelab.figures.palette import ACCENT, MUTED, WRONG, faded
from statelab.figures.panel import Panel, axis, label, plot

_NAMED = 50


def word_map(vectors: Vectors, word: str) -> Panel:
    """Names go to the chosen word, then its neighbours, then others, wherever they do not collide."""
    near = [other for other, _ in vectors.neighbours(word)]
    cells = (
        (vectors.plane - vectors.plane.min(axis=0)) / (vectors.plane.max(axis=0) - vectors.plane.min(axis=0) + 1e-9)
    ) * (10, 20)
    named: list[int] = []
    for at in [*map(vectors.words.index, (word, *near)), *range(len(vectors.words))]:
        if len(named) < _NAMED and all((abs(cells[at] - cells[other]) > 1).any() for other in named):
            named.append(at)
    groups = (
        ("other words", faded(MUTED, 0.45), "circle", set(vectors.words) - {word, *near}),
        ("nearest", ACCENT, "diamond", near),
        ("chosen", WRONG, "star", [word]),
    )
    traces = []
    for name, colour, symbol, members in groups:
        rows = sorted(map(vectors.words.index, members))
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "x": vectors.plane[rows, 0],
                "y": vectors.plane[rows, 1],
                "hovertext": [label(vectors.words[row]) for row in rows],
                "hoverinfo": "text",
                "marker": {"color": colour, "symbol": symbol, "size": 6 if symbol == "circle" else 11},
            }
        )
    names = {
        "type": "scatter",
        "mode": "markers+text",
        "marker": {"size": 11, "opacity": 0},  # lifts each name clear of its point
        "x": vectors.plane[named, 0],
        "y": vectors.plane[named, 1],
        "text": [label(vectors.words[row]) for row in named],
        "textposition": "top center",
        "hoverinfo": "skip",
        "showlegend": False,
    }
    return plot(
        "Map of the words", [*traces, names], axis("first principal component"), axis("second principal component")
    )


def neighbours(vectors: Vectors, word: str) -> Panel:
    return word_bars("Nearest neighbours", vectors.neighbours(word), "cosine")


def shared(vectors: Vectors, first: str, second: str) -> Panel:
    cosine = float(vectors.of(first) @ vectors.of(second))
    return word_bars(
        f"Shared context; cosine {cosine:.2f}",
        vectors.shared_context(first, second, 10),
        "share of the cosine",
    )
