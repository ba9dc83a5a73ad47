"""Where the automata stand at one moment."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from engines.text.words import typed_terms
from engines.tsetlin.state_statistics import binned_states
from engines.wording import counted, shortened, with_near_matches
from statelab.figures.labels import LONGEST_NAME, NamedPoint, point_names, signs
from statelab.figures.palette import ACCENT, HALVES, NEGATED, ORIGINAL, faded
from statelab.figures.panel import (
    Panel,
    axis,
    explained,
    guide,
    label,
    markers,
    message,
    on_canvas,
    outlines,
    plot,
    with_numbers,
)
from statelab.figures.tsetlin import literal_states

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import TsetlinSnapshot

_COLUMNS, _ROWS = 120, 40
_NOTABLE = 25  # at each end of each half, drawn as points over the density
_NAMED = 4  # of those
_MOST_FOUND = 6
_ALL_AS_POINTS = 300
_SYMBOLS = ("circle", "diamond")
_WHAT_TO_SEE = (
    "Each dot is a condition, or literal. Learning moves its state up or down. "
    "Those above the line make up a clause: a rule that votes."
)


def chosen_clauses(snapshot: "TsetlinSnapshot", of_class: int, clause: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The class's states, and the clauses to look at: the positive ones, or one, which is the last at most."""
    states, weights = snapshot.states_and_weights(of_class)
    return states, np.flatnonzero(weights >= 0) if clause is None else np.array([min(clause, len(states) - 1)])


def literal_name(half: int, term: str) -> str:
    return f"NOT {label(term)}" if half else label(term)


def find_terms(snapshot: "TsetlinSnapshot", typed: str) -> tuple[list[int], str]:
    """The features that are typed, and a note on any words that are none.

    Commas separate words or phrases. A phrase that is no feature is taken as its words.
    """
    parts = ([term] if term in snapshot.terms else term.split() for term in typed_terms(typed))
    terms = list(dict.fromkeys(term for part in parts for term in part))
    found = [snapshot.terms.index(term) for term in terms if term in snapshot.terms][:_MOST_FOUND]
    if not (unknown := [term for term in terms if term not in snapshot.terms][:_MOST_FOUND]):
        return found, ""
    searched = snapshot.terms if snapshot.done else ()  # looking for near matches takes too long for every frame
    note = f"The {len(snapshot.terms):,} features do not include {with_near_matches(unknown, searched)}."
    return found, note if found else f"{note} Try another, such as {snapshot.terms[0]!r}."


def _highest_in_cell(depth: np.ndarray, cells: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` cells, the literal in it whose state is highest."""
    tops, highest = np.zeros(count, depth.dtype), np.zeros(count, int)
    np.maximum.at(tops, cells, depth)
    literals = np.flatnonzero(depth == tops[cells])
    highest[cells[literals]] = literals
    return highest


def _strength(counts: np.ndarray, most: int) -> np.ndarray:
    """How strongly cells with so many literals are shaded."""
    return 0.25 + 0.7 * np.log2(counts) / max(np.log2(most), 1)


def _scale(most: int) -> dict[str, Any]:
    """What the shades mean, for a figure on paper."""
    counts = np.array(sorted({1, round(most**0.5), most}))
    strengths, names = _strength(counts, most), [f"{count:,}" for count in counts.tolist()]
    return {"title": {"text": "literals in a cell"}, "tickvals": [*-strengths, *strengths], "ticktext": names * 2}


def _density(depths: np.ndarray, terms: Sequence[str], low: float, height: float) -> dict[str, Any]:
    """Shaded by the logarithm of the count, with originals below zero. A cell's hover names its highest literal."""
    depth, size = depths.ravel(), len(terms)
    row = ((depth - low) / height).astype(int)
    rows, cells = row.max() + 1, row * _COLUMNS + np.arange(len(depth)) * _COLUMNS // len(depth)
    counts, example = np.bincount(cells, minlength=rows * _COLUMNS), _highest_in_cell(depth, cells, rows * _COLUMNS)
    used, shade, text = np.flatnonzero(counts), np.full(len(counts), None), np.full(len(counts), "", object)
    strength = _strength(counts[used], counts.max())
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
        "colorbar": _scale(int(counts.max())),
        "hoverongaps": False,
        "hovertemplate": "%{text}<br>state about %{y:.0f}<extra></extra>",
    }


def _points(depth: np.ndarray, half: int, terms: Sequence[str], features: np.ndarray) -> dict[str, Any]:
    names = [literal_name(half, terms[feature]) for feature in features.tolist()]
    marker = {"color": HALVES[half][1], "size": 6, "symbol": _SYMBOLS[half]}
    hover = "%{text}<br>state %{y:.1f}<extra></extra>"
    return markers(features + half * len(depth), depth[features].round(2), marker, text=names, hovertemplate=hover)


def _extremes(depth: np.ndarray, fixed: int | None) -> np.ndarray:
    """The highest feature, the lowest, the second highest and so on: all of a few, and the notable ones of many.

    A `fixed` one, which learning never moves, is left out.
    """
    features = np.delete(np.arange(len(depth)), [] if fixed is None else fixed)
    if len(depth) > _ALL_AS_POINTS:
        parted = features[np.argpartition(depth[features], (_NOTABLE, -_NOTABLE))]
        features = np.sort(np.concatenate([parted[:_NOTABLE], parted[-_NOTABLE:]]))
    falling = features[np.argsort(-depth[features], kind="stable")]
    return np.column_stack([falling, falling[::-1]]).ravel()[: len(falling)]


def _ringed(depth: np.ndarray, half: int, terms: Sequence[str], found: list[int]) -> dict[str, Any]:
    ring = {"color": "INK", "size": 11, "symbol": f"{_SYMBOLS[half]}-open", "line": {"width": 2}}
    return _points(depth, half, terms, np.array(found)) | {"marker": ring}


def _names(
    depths: np.ndarray, terms: Sequence[str], found: list[int], extremes: dict[int, np.ndarray]
) -> list[NamedPoint]:
    """The literals that were asked for, in bold, and then the most extreme of each half in turn."""
    literals = [(half, feature) for feature in found for half in (0, 1)]
    ranks = range(min(2 * _NAMED, *map(len, extremes.values()))) if extremes else ()
    literals += [(half, int(features[rank])) for rank in ranks for half, features in extremes.items()]

    def named(half: int, feature: int) -> NamedPoint:
        name = literal_name(half, shortened(terms[feature], LONGEST_NAME))
        x, y = feature + half * len(terms), float(depths[half, feature].round(2))
        return NamedPoint(x, y, f"<b>{name}</b>" if feature in found else name, HALVES[half][1])

    return [named(half, feature) for half, feature in dict.fromkeys(literals)]


def remembered_band(line: float, top: float) -> list[dict[str, Any]]:
    """A dashed line across a plot, and the shading from there up."""
    band = {"type": "rect", "y1": top, "fillcolor": faded(ACCENT, 0.12), "line": {"width": 0}, "layer": "below"}
    return [guide("y", line) | band, guide("y", line, "INK", "dash")]


def _title(snapshot: "TsetlinSnapshot", of_class: int, clause: int | None, clauses: np.ndarray) -> str:
    """Which clauses are drawn and, in a classifier, whose they are. A single one may vote for its class or against."""
    if clause is None:
        title, side = f"Mean memory of {counted(len(clauses), 'clause')}", "for"
    else:
        weight = snapshot.states_and_weights(of_class)[1][clauses[0]]
        title, side = f"Memory of clause {clauses[0] + 1}", "for" if weight >= 0 else "against"
    classes = getattr(snapshot, "classes", ())
    return f"{title} {side} “{shortened(classes[of_class], LONGEST_NAME)}”" if classes else title


def state_space(snapshot: "TsetlinSnapshot", of_class: int = 0, clause: int | None = None, search: str = "") -> Panel:
    """Literal against state, as in Kadhim et al. (2024): a density, with the highest and lowest literals named."""
    states, clauses = chosen_clauses(snapshot, of_class, clause)
    if not len(clauses):
        return message("No clause has a positive weight at the moment. Pick a single clause.")
    depths = states[clauses].mean(axis=0, dtype=np.float32).astype(float)
    n, terms, size = snapshot.config.N, snapshot.terms, len(snapshot.terms)
    low, high = float(np.floor(min(depths.min(), n - 2))) - 0.5, max(float(depths.max()), n + 2)
    span = high - low
    traces = [_density(depths, terms, low, float(np.ceil(span / _ROWS)))] if size > _ALL_AS_POINTS else []

    extremes = {}  # of each half whose literals do not look level
    for half, depth in enumerate(depths):
        features = _extremes(depth, getattr(snapshot, "target", None))
        traces.append(_points(depth, half, terms, features if size > _ALL_AS_POINTS else np.arange(size)))
        if np.ptp(depth[features]) > span / _ROWS:
            extremes[half] = features
            traces[-1]["meta"] = "named"
    found, note = find_terms(snapshot, search)
    if found:
        traces += [_ringed(depth, half, terms, found) for half, depth in enumerate(depths)]

    across, up = [-0.04 * size - 1, 2.04 * size], [low - 0.12 * span, high + 0.2 * span]
    halves: dict[str, Any] = {"tickvals": [size / 2, 1.5 * size], "ticktext": ["● is there", "◆ is NOT there"]}
    x, y = axis("", range=across, showgrid=False, **halves), axis("state", range=up, showgrid=False)
    line = n - 0.5  # between the highest state that is forgotten and the lowest that is remembered
    shapes = [*remembered_band(line, 4 * n + span), guide("x", size - 0.5)]
    names = point_names(_names(depths, terms, found, extremes), across, up, signs_at=line)
    words = [*signs("remembered ↑", "forgotten ↓", line), *names]
    title = _title(snapshot, of_class, clause, clauses)
    figure = plot(title, traces, x, y, note, shapes=shapes, annotations=words, showlegend=False)
    figure = with_numbers(figure, partial(literal_states.rows, terms, depths))
    return explained(on_canvas(figure), _WHAT_TO_SEE) | {"arrays": partial(literal_states.arrays, snapshot)}


def histograms(snapshot: "TsetlinSnapshot", of_class: int = 0, clause: int | None = None) -> Panel:
    states, clauses = chosen_clauses(snapshot, of_class, clause)
    n = snapshot.config.N
    centres, shares = binned_states((states[row] for row in clauses), n)
    x, y = axis("state"), axis("share of literals", tickformat=".0%")
    figure = plot("Histogram", outlines(centres, shares), x, y, shapes=[guide("x", n, "INK", "dash")])
    return explained(on_canvas(figure), "How many literals stand at each state. From the line on, they are remembered.")


def heaviest_clause(snapshot: "TsetlinSnapshot", of_class: int = 0) -> int:
    """The clause with the most votes for a class, or for the word."""
    return int(snapshot.states_and_weights(of_class)[1].argmax())
