"""Where the automata stand at one moment."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engines.errors import InputError
from engines.text.words import normal
from engines.tsetlin.snapshot import TsetlinSnapshot, binned_states
from statelab.figures.palette import ACCENT, DASHES, HALVES, MUTED, faded
from statelab.figures.panel import Panel, axis, filled, label, line, message, plot

_COLUMNS, _ROWS = 70, 44
_NOTABLE = 60  # of each half, drawn as points over the density
_ALL_AS_POINTS = 300
_SYMBOLS = ("circle", "diamond")


def chosen_clauses(snapshot: TsetlinSnapshot, of_class: int, clause: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The class's states, and the clauses to look at: one, or the positive ones."""
    states, weights = snapshot.of_class(of_class)
    return states, np.flatnonzero(weights >= 0) if clause is None else np.array([clause])


def literal_name(half: int, term: str) -> str:
    return "NOT " * half + label(term)


def find_terms(snapshot: TsetlinSnapshot, typed: str) -> list[int]:
    """Words or phrases, separated by commas."""
    terms = [" ".join(normal(part).split()) for part in typed.split(",") if part.strip()][:6]
    for term in terms:
        if term not in snapshot.terms:
            raise InputError(
                f"Find: {term!r} is not among the {len(snapshot.terms):,} features. Try another, such "
                f"as {snapshot.terms[0]!r}."
            )
    return [snapshot.terms.index(term) for term in terms]


def _density(depth: np.ndarray, half: int, terms: Sequence[str], low: float, height: float) -> dict[str, Any]:
    """Shaded by the logarithm of the count. A cell's hover names its highest literal."""
    width, order = len(depth) / _COLUMNS, np.argsort(depth, kind="stable")
    rows = int((depth.max() - low) // height) + 1
    cells = ((depth - low) // height).astype(int) * _COLUMNS + np.arange(len(depth)) * _COLUMNS // len(depth)
    counts, example = np.bincount(cells, minlength=rows * _COLUMNS), np.zeros(rows * _COLUMNS, int)
    example[cells[order]] = order
    used, colour = np.flatnonzero(counts), HALVES[half][1]
    shade, text = np.full(len(counts), None), np.full(len(counts), "", object)
    shade[used] = np.log2(counts[used]).round(1)
    text[used] = [
        literal_name(half, terms[word]) + (f" and {count - 1:,} more" if count > 1 else "")
        for word, count in zip(example[used].tolist(), counts[used].tolist(), strict=True)
    ]
    return {
        "type": "heatmap",
        "z": shade.reshape(rows, -1),
        "text": text.reshape(rows, -1),
        "x0": half * len(depth) + width / 2 - 0.5,
        "dx": width,
        "y0": low + height / 2,
        "dy": height,
        "zmin": 0,
        "zmax": max(float(np.log2(counts.max())), 1),
        "colorscale": [[0, faded(colour, 0.25)], [1, faded(colour, 0.95)]],
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{text}<br>state about %{y:.0f}<extra></extra>",
    }


def _points(depth: np.ndarray, half: int, terms: Sequence[str], features: np.ndarray, **more: Any) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": HALVES[half][0],
        "x": features + half * len(depth),
        "y": depth[features],
        "text": [literal_name(half, terms[feature]) for feature in features.tolist()],
        "marker": {"color": HALVES[half][1], "size": 6, "symbol": _SYMBOLS[half]},
        "hovertemplate": "%{text}<br>state %{y:.1f}<extra></extra>",
        **more,
    }


def state_space(snapshot: TsetlinSnapshot, of_class: int = 0, clause: int | None = None, search: str = "") -> Panel:
    """Literal index against state, as in the paper's figures: a density, with the notable literals over it."""
    states, clauses = chosen_clauses(snapshot, of_class, clause)
    if not len(clauses):
        return message("No clause has a positive weight at the moment. Pick a single clause.")
    depths = states[clauses].mean(axis=0, dtype=np.float32)
    n, terms, size = snapshot.config.N, snapshot.terms, len(snapshot.terms)
    low, high = np.floor(min(depths.min(), n - 2)) - 0.5, max(float(depths.max()), n + 2)
    height, traces = float(np.ceil((high - low) / _ROWS)), []
    for half, depth in enumerate(depths):
        notable = np.arange(size)
        if size > _ALL_AS_POINTS:
            traces.append(_density(depth, half, terms, float(low), height))
            extremes = np.argpartition(depth, (_NOTABLE // 4, size - _NOTABLE))
            notable = np.concatenate([extremes[: _NOTABLE // 4], extremes[-_NOTABLE:]])
        traces.append(_points(depth, half, terms, notable))
    try:
        found, note = np.array(find_terms(snapshot, search), int), ""
    except InputError as problem:
        found, note = np.zeros(0, int), str(problem)
    for half, depth in enumerate(depths if len(found) else ()):
        ring = {"color": "INK", "size": 13, "symbol": f"{_SYMBOLS[half]}-open", "line": {"width": 2}}
        traces.append(
            _points(
                depth,
                half,
                terms,
                found,
                mode="markers+text",
                textposition="middle right",
                marker=ring,
                showlegend=False,
            )
        )
    top, across = high + 0.06 * (high - low), {"xref": "paper", "x0": 0, "x1": 1}
    shapes = [
        {
            "type": "rect",
            **across,
            "y0": n,
            "y1": top,
            "fillcolor": faded(ACCENT, 0.12),
            "line": {"width": 0},
            "layer": "below",
        },
        {"type": "line", **across, "y0": n, "y1": n, "line": {"color": "INK", "width": 1, "dash": "dash"}},
        {
            "type": "line",
            "yref": "paper",
            "x0": size - 0.5,
            "x1": size - 0.5,
            "y0": 0,
            "y1": 1,
            "line": {"color": MUTED, "width": 1},
        },
    ]
    marker = {
        "xref": "paper",
        "x": 0.25,
        "y": n,
        "text": f"included: N = {n} and above",
        "showarrow": False,
        "yanchor": "bottom",
    }
    which = f"mean of {len(clauses)} positive clauses" if clause is None else f"clause {clause + 1}"
    return plot(
        f"Literal states, {which}",
        traces,
        axis(
            "literal index: originals, then their negations",
            range=[-0.02 * size - 1, 2.02 * size],
            showgrid=False,
        ),
        axis("state", range=[float(low) - 0.03 * (high - float(low)), float(top)]),
        shapes=shapes,
        annotations=[marker],
    ) | {"note": note}


def histograms(snapshot: TsetlinSnapshot, of_class: int = 0, clause: int | None = None) -> Panel:
    states, clauses = chosen_clauses(snapshot, of_class, clause)
    n = snapshot.config.N
    centres, shares = binned_states((states[row] for row in clauses), n)
    edges = np.append(centres, 2 * centres[-1] - centres[-2] if len(centres) > 1 else centres[-1] + 1)
    edges -= (edges[1] - edges[0]) / 2
    outlines = [
        line(name, np.repeat(edges, 2), np.pad(np.repeat(share, 2), 1), colour, DASHES[half], **filled(colour))
        for half, ((name, colour), share) in enumerate(zip(HALVES, shares, strict=True))
    ]
    at_n = {
        "type": "line",
        "yref": "paper",
        "x0": n,
        "x1": n,
        "y0": 0,
        "y1": 1,
        "line": {"color": "INK", "width": 1, "dash": "dash"},
    }
    return plot(
        "Histogram",
        outlines,
        axis("state (dashed: N)"),
        axis("share of literals", tickformat=".0%"),
        shapes=[at_n],
    )
