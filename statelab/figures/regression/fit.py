"""What a regressor predicts: its curve over one column, or else its predictions against the truth."""

from typing import TYPE_CHECKING

import numpy as np

from engines.tables.measurements import Layout, Measurements, decimals_for
from engines.wording import counted, shortened
from statelab.figures.palette import ACCENT, MUTED, ORIGINAL, SERIES, WRONG, faded
from statelab.figures.panel import Panel, PlotTrace, axis, explained, label, line, markers, on_canvas, plot
from statelab.figures.regression.rules import literal_truth, most_telling

if TYPE_CHECKING:
    from engines.tables.amounts import AmountData, AmountRows
    from engines.tsetlin.regression.snapshot import RegressorSnapshot

MOST_POINTS = 400
_LONGEST_NAME = 40
_BINS = 30


def has_a_curve(layout: Layout) -> bool:
    """Whether it learns from one column of numbers alone."""
    return len(layout.numbers) == len(layout.features) == 1


def shown_rows(rows: "AmountRows") -> np.ndarray:
    """The rows that are drawn, in the order in which they are taken for examples. It is the same on every visit."""
    return np.random.default_rng(0).permutation(len(rows))[:MOST_POINTS]


def _short(values: np.ndarray) -> list[float]:
    """With the digits that a plot can show, whatever the unit."""
    spread = float(np.ptp(values)) if len(values) else 0
    return [round(value, decimals_for(spread) + 2) if spread else value for value in values.tolist()]


def _name(column: str) -> str:
    return label(shortened(column, _LONGEST_NAME))


def _ring(x: float, y: float) -> PlotTrace:
    marker = {"color": WRONG, "size": 15, "symbol": "circle-open", "line": {"width": 3}}
    return markers([float(x)], [float(y)], marker, showlegend=False, hoverinfo="skip")


def _ends(cuts: np.ndarray, numbers: np.ndarray) -> tuple[float, float]:
    """A little beyond the outermost cut or number."""
    places = np.concatenate([cuts, numbers]) if len(cuts) + len(numbers) else np.zeros(1)
    margin = np.ptp(places) / 50 or 1
    return places.min() - margin, places.max() + margin


def curve(snapshot: "RegressorSnapshot", data: "AmountData | None" = None, example: int | None = None) -> Panel:
    """The base, and the steps of ever more rules on top of it. With `data`, over its rows, and a test row ringed."""
    (column,), rule_sum = snapshot.thresholds.columns, snapshot.sum
    cuts, points, numbers = np.array(column.cuts), [], np.zeros(0)
    if data:
        rows = shown_rows(data.train)
        rows = rows[np.isfinite(data.train.table.columns[column.name][rows])]
        numbers = data.train.table.columns[column.name][rows]
        dot = {"color": faded(MUTED, 0.55), "size": 5}
        points.append(markers(_short(numbers), _short(data.train.amounts[rows]), dot, showlegend=False, hoverinfo="y"))
        if example is not None and np.isfinite(at := data.test.table.columns[column.name][example]):
            points.append(_ring(at, data.test.amounts[example]))
    left, right = _ends(cuts, numbers)
    edges = _short(np.repeat([left, *cuts, right], 2)[1:-1])
    one_in_each_step = Measurements(snapshot.layout, {column.name: np.append(cuts, np.inf)})
    truth, leading = literal_truth(snapshot.thresholds.answers(one_in_each_step.columns)), most_telling(snapshot, data)

    def first(count: int) -> np.ndarray:
        steps = [rule_sum.amounts[literals] * truth[list(literals)].all(axis=0) for literals in leading[:count]]
        return rule_sum.base + np.sum(steps, axis=0)

    def staircase(name: str, levels: np.ndarray, colour: str, width: float) -> PlotTrace:
        return line(name, edges, _short(np.repeat(levels, 2)), colour) | {"line": {"color": colour, "width": width}}

    lines = [line("start", edges[:1] + edges[-1:], [rule_sum.base] * 2, MUTED, "dot")]
    total = len(rule_sum.amounts)
    for count, colour in zip(sorted({1, min(round(total**0.5), len(leading))}), (SERIES[1], ORIGINAL), strict=False):
        if 0 < count < total:
            lines.append(staircase(f"+ {counted(count, 'rule')}", first(count), colour, 1.5))
    lines.append(staircase(f"+ all {total:,}", snapshot.predict(one_in_each_step), ACCENT, 3))
    what_to_see = "Each rule lifts or lowers the line over a stretch, and their steps add up to the thick curve."
    what_to_see += " Dots are rows that it learned from." if data else ""
    what_to_see += " The ring is the row beside this plot." if points[1:] else ""
    figure = plot(
        "The curve that it learned", [*points, *lines], axis(_name(column.name)), axis(_name(snapshot.layout.label))
    )
    return explained(on_canvas(figure), what_to_see)


def predicted_against_true(snapshot: "RegressorSnapshot", data: "AmountData", example: int | None = None) -> Panel:
    """Some test rows, with the `example` among them ringed."""
    rows = shown_rows(data.test)
    true, predicted = (
        data.test.amounts[rows],
        snapshot.sum.predict(data.derived.get("shown", lambda: data.test.matrix[rows])),
    )
    ends = [float(true.min()), float(true.max())]
    hover = "true %{x}<br>predicted %{y}<extra></extra>"
    traces = [
        line("exactly right", ends, ends, MUTED, "dash", hoverinfo="skip"),
        markers(
            _short(true),
            _short(predicted),
            {"color": faded(ACCENT, 0.6), "size": 6},
            showlegend=False,
            hovertemplate=hover,
        ),
        *(_ring(true[at], predicted[at]) for at in np.flatnonzero(rows == example)),
    ]
    what_to_see = "Each dot is a row that it never trained on. The closer to the dashed line, the better."
    what_to_see += " The ring is the row beside this plot." if traces[2:] else ""
    note = f"{len(rows)} of {len(data.test):,} rows" if len(rows) < len(data.test) else ""
    name = _name(snapshot.layout.label)
    figure = plot("Predicted against true", traces, axis(f"true {name}"), axis(f"predicted {name}"), note)
    return explained(on_canvas(figure), what_to_see)


def target_histogram(target: str, amounts: np.ndarray) -> Panel:
    """How a data set's amounts are spread."""
    counts, edges = np.histogram(amounts, _BINS if np.ptp(amounts) else 1)
    centres, width = (edges[1:] + edges[:-1]) / 2, float(edges[1] - edges[0])
    bars = {"type": "bar", "x": _short(centres), "y": counts, "width": 0.9 * width, "marker": {"color": ACCENT}}
    return plot("Target", [bars], axis(_name(target)), axis("rows"), showlegend=False)
