"""Where the automata stand at one moment."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from engines.errors import InputError
from engines.text.words import typed_terms
from engines.tsetlin.state_statistics import binned_states
from engines.wording import counted, with_near_matches
from statelab.figures.palette import ACCENT, HALVES, NEGATED, ORIGINAL, faded
from statelab.figures.panel import Panel, axis, caption, guide, label, markers, message, on_canvas, outlines, plot

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import TsetlinSnapshot

_COLUMNS, _ROWS = 120, 40
_NOTABLE = 40  # of each half, drawn as points over the density
_ALL_AS_POINTS = 300
_SYMBOLS = ("circle", "diamond")


def chosen_clauses(snapshot: "TsetlinSnapshot", of_class: int, clause: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The class's states, and the clauses to look at: the positive ones, or one, which is the last at most."""
    states, weights = snapshot.states_and_weights(of_class)
    return states, np.flatnonzero(weights >= 0) if clause is None else np.array([min(clause, len(states) - 1)])


def literal_name(half: int, term: str) -> str:
    return f"NOT {label(term)}" if half else label(term)


def find_terms(snapshot: "TsetlinSnapshot", typed: str) -> list[int]:
    """Words or phrases, separated by commas. A phrase that is no feature is taken as its words."""
    parts = ([term] if term in snapshot.terms else term.split() for term in typed_terms(typed))
    terms = [term for part in parts for term in part][:6]
    if unknown := [term for term in terms if term not in snapshot.terms]:
        raise InputError(
            f"Find: the {len(snapshot.terms):,} features do not include {with_near_matches(unknown, snapshot.terms)}. "
            f"Try another, such as {snapshot.terms[0]!r}."
        )
    return [snapshot.terms.index(term) for term in terms]


def _highest_in_cell(depth: np.ndarray, cells: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` cells, the literal in it whose state is highest."""
    tops, highest = np.zeros(count, depth.dtype), np.zeros(count, int)
    np.maximum.at(tops, cells, depth)
    literals = np.flatnonzero(depth == tops[cells])
    highest[cells[literals]] = literals
    return highest


def _density(depths: np.ndarray, terms: Sequence[str], low: float, height: float) -> dict[str, Any]:
    """Shaded by the logarithm of the count, with originals below zero. A cell's hover names its highest literal."""
    depth, size = depths.ravel(), len(terms)
    row = ((depth - low) / height).astype(int)
    rows, cells = row.max() + 1, row * _COLUMNS + np.arange(len(depth)) * _COLUMNS // len(depth)
    counts, example = np.bincount(cells, minlength=rows * _COLUMNS), _highest_in_cell(depth, cells, rows * _COLUMNS)
    used, shade, text = np.flatnonzero(counts), np.full(len(counts), None), np.full(len(counts), "", object)
    strength = 0.25 + 0.7 * np.log2(counts[used]) / max(np.log2(counts.max()), 1)
    shade[used] = np.where(example[used] < size, -strength, strength).round(2)
    text[used] = [
        literal_name(literal // size, terms[literal % size]) + (f" and {count - 1:,} more" if count > 1 else "")
        for literal, count in zip(example[used].tolist(), counts[used].tolist(), strict=True)
    ]
    return {
        "type": "heatmap",
        "z": shade.reshape(rows, -1),
        "text": text.reshape(rows, -1),
        "x0": size / _COLUMNS - 0.5,
        "dx": 2 * size / _COLUMNS,
        "y0": low + height / 2,
        "dy": height,
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, ORIGINAL], [0.499, faded(ORIGINAL, 0)], [0.501, faded(NEGATED, 0)], [1, NEGATED]],
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{text}<br>state about %{y:.0f}<extra></extra>",
    }


def _points(depth: np.ndarray, half: int, terms: Sequence[str], features: np.ndarray) -> dict[str, Any]:
    names = [literal_name(half, terms[feature]) for feature in features.tolist()]
    marker = {"color": HALVES[half][1], "size": 6, "symbol": _SYMBOLS[half]}
    hover = "%{text}<br>state %{y:.1f}<extra></extra>"
    return markers(features + half * len(depth), depth[features], marker, text=names, hovertemplate=hover)


def _notable(depth: np.ndarray) -> np.ndarray:
    if len(depth) <= _ALL_AS_POINTS:
        return np.arange(len(depth))
    extremes = np.argpartition(depth, (_NOTABLE // 4, len(depth) - _NOTABLE))
    return np.concatenate([extremes[: _NOTABLE // 4], extremes[-_NOTABLE:]])


def _ringed(depth: np.ndarray, half: int, terms: Sequence[str], found: list[int]) -> dict[str, Any]:
    ring = {"color": "INK", "size": 13, "symbol": f"{_SYMBOLS[half]}-open", "line": {"width": 2}}
    named = {"mode": "markers+text", "textposition": "middle right", "marker": ring}
    return _points(depth, half, terms, np.array(found)) | named


def state_space(snapshot: "TsetlinSnapshot", of_class: int = 0, clause: int | None = None, search: str = "") -> Panel:
    """Literal index against state, as in the paper's figures: a density, with the notable literals over it."""
    states, clauses = chosen_clauses(snapshot, of_class, clause)
    if not len(clauses):
        return message("No clause has a positive weight at the moment. Pick a single clause.")
    depths = states[clauses].mean(axis=0, dtype=np.float32)
    n, terms, size = snapshot.config.N, snapshot.terms, len(snapshot.terms)
    low, high = float(np.floor(min(depths.min(), n - 2))) - 0.5, max(float(depths.max()), n + 2)
    span, note = high - low, ""
    traces = [_density(depths, terms, low, float(np.ceil(span / _ROWS)))] if size > _ALL_AS_POINTS else []
    traces += [_points(depth, half, terms, _notable(depth)) for half, depth in enumerate(depths)]
    try:
        if found := find_terms(snapshot, search):
            traces += [_ringed(depth, half, terms, found) for half, depth in enumerate(depths)]
    except InputError as problem:
        note = str(problem)
    top = high + 0.06 * span
    band = {"type": "rect", "y1": top, "fillcolor": faded(ACCENT, 0.12), "line": {"width": 0}, "layer": "below"}
    # Words above the halves are quicker to draw than a legend.
    headings = [
        caption(f'<span style="color:{colour}">{sign}</span> {name}', side)
        for (name, colour), sign, side in zip(HALVES, "●◆", (0, 1), strict=True)
    ]
    which = f"mean of {counted(len(clauses), 'positive clause')}" if clause is None else f"clause {clauses[0] + 1}"
    x = axis("originals, then their negations", range=[-0.02 * size - 1, 2.02 * size], showgrid=False)
    y = axis("state", range=[low - 0.03 * span, top])
    shapes = [guide("y", n) | band, guide("y", n, "INK", "dash"), guide("x", size - 0.5)]
    words = [*headings, caption(f"included: ≥ {n}", 0.5)]
    title = f"Literal states, {which}"
    return on_canvas(plot(title, traces, x, y, note, shapes=shapes, annotations=words, showlegend=False))


def histograms(snapshot: "TsetlinSnapshot", of_class: int = 0, clause: int | None = None) -> Panel:
    states, clauses = chosen_clauses(snapshot, of_class, clause)
    n = snapshot.config.N
    centres, shares = binned_states((states[row] for row in clauses), n)
    x, y = axis("state (dashed: N)"), axis("share of literals", tickformat=".0%")
    return on_canvas(plot("Histogram", outlines(centres, shares), x, y, shapes=[guide("x", n, "INK", "dash")]))
