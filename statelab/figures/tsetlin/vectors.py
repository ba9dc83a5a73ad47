"""Panels for dense word vectors."""

from engines.tsetlin.embedding.vectors import Vectors
from statelab.figures.palette import ACCENT, MUTED, WRONG, faded
from statelab.figures.panel import Panel, axis, label, message, plot
from statelab.figures.tsetlin.clauses import word_bars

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
    if len(vectors.words) == 1:
        return message("One word has no neighbours. Add more under Words.")
    return word_bars("Nearest neighbours", vectors.neighbours(word), "cosine")


def shared(vectors: Vectors, first: str, second: str) -> Panel:
    """Compared with itself, a word shows its own strongest context."""
    title = "Strongest context" if first == second else f"Shared context; cosine {vectors.cosine(first, second):.2f}"
    return word_bars(title, vectors.shared_context(first, second, 10), "share of the cosine")
