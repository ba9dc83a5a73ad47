"""Panels for sweeps, which fill in as cells finish."""

import math
import statistics
from collections.abc import Sequence
from typing import Any

import numpy as np

from statelab.experiments.batch.cells import Batch, Outcome
from statelab.experiments.grid import CRITERION, Point, Sweep
from statelab.figures.palette import ACCENT, DASHES, MUTED, SERIES, faded
from statelab.figures.panel import (
    Panel,
    axis,
    caption,
    explained,
    guide,
    label,
    line,
    message,
    notice,
    outlines,
    plot,
    small_plots,
    subplot_suffix,
    tag,
    text_panel,
)

ON_VALIDATION = "Validation data is a part of the examples that no run trains on, so that it tests them fairly."
_MOST_MULTIPLES = 49


def point_name(sweep: Sweep, point: Point) -> str:
    return ", ".join(f"{name} = {_short(value)}" for name, value in zip(sweep.names, point.values, strict=True))


def _short(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _mean_and_spread(point: Point, measure: str) -> tuple[float, float]:
    values = point.measured(measure)
    if not values:
        return np.nan, np.nan
    return statistics.fmean(values), statistics.stdev(values) if len(values) > 1 else 0


def _axis(sweep: Sweep, at: int, **more: Any) -> dict[str, Any]:
    name, values = sweep.axes[at]
    return axis(sweep.learner.config.settings()[name].label, [_short(value) for value in values], **more)


def heatmap(sweep: Sweep, batch: Batch, measure: str) -> Panel:
    """Each cell carries its point's number, which a click sends back."""
    points, best, shape = sweep.points(batch), sweep.best(batch), (len(sweep.axes[0][1]), -1)

    def text(point: Point) -> str:
        mean, spread = _mean_and_spread(point, measure)
        if np.isnan(mean):
            return "failed" if point.error else "–" if all(point.outcomes) else "…"
        star = "★ " if best and best.values == point.values else ""
        return f"{star}{mean:.4g} ± {spread:.2g}" if sweep.seeds > 1 else f"{star}{mean:.4g}"

    texts = np.array([text(point) for point in points]).reshape(shape).T
    cells = {
        "type": "heatmap",
        "z": np.array([_mean_and_spread(point, measure)[0] for point in points]).reshape(shape).T,
        "text": texts,
        "customdata": np.arange(len(points)).reshape(shape).T,
        "colorscale": [[0, faded(ACCENT, 0.08)], [1, faded(ACCENT, 0.8)]],
        "xgap": 3,
        "ygap": 3,
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "hovertemplate": "%{text}<br>Click to open this run<extra></extra>",
        "meta": "pick",
    }
    rows, columns = texts.shape
    words = [{"x": x, "y": y, "text": str(texts[y, x]), "showarrow": False} for y, x in np.ndindex(rows, columns)]
    figure = plot(
        sweep.learner.measures[measure],
        [cells],
        _axis(sweep, 0, showgrid=False, range=[-0.5, columns - 0.5]),
        _axis(sweep, 1, showgrid=False, range=[-0.5, rows - 0.5]) if sweep.axes[1:] else axis("", visible=False),
        annotations=words if len(words) <= 100 else [],
    )
    return explained(figure, "Each cell is one choice of settings. More colour is a higher value. Click to open it.")


def curves(sweep: Sweep, batch: Batch, measure: str) -> Panel:
    """Bars span one standard deviation over the seeds."""
    points, lines = sweep.points(batch), []
    series = len(points) // len(sweep.axes[0][1])
    for at in range(series):
        means, spreads = np.array([_mean_and_spread(point, measure) for point in points[at::series]]).T
        name = label(f"{sweep.names[1]} = {_short(points[at].values[1])}") if sweep.axes[1:] else "mean"
        curve = line(name, np.arange(len(means)), means, SERIES[at % len(SERIES)], DASHES[at % len(DASHES)])
        picks = {"meta": "pick", "customdata": list(range(at, len(points), series))}
        lines.append(curve | picks | {"mode": "lines+markers", "error_y": {"array": spreads}})
    title = sweep.learner.measures[measure]
    figure = plot(f"{title} by setting", lines, _axis(sweep, 0), axis(title))
    if sweep.seeds == 1:
        return explained(figure, "Each point is one run. With more seeds, each is repeated with other random choices.")
    return explained(figure, "Each point is the mean of its repeats, and its bar is one standard deviation each way.")


def verdict(sweep: Sweep, batch: Batch) -> Panel:
    failures = [
        notice(f"{point_name(sweep, point)} failed. {point.error}", "error")
        for point in sweep.points(batch)
        if point.error
    ]
    if CRITERION not in sweep.learner.measures:
        return text_panel(
            tag("p.lab-small", "No cell is named best, since this learner has no validation score."), failures[:20]
        )
    words = ""
    if best := sweep.best(batch):
        accuracy = statistics.fmean(best.measured(CRITERION))
        words = f"★ Best on validation data: {point_name(sweep, best)}, with {accuracy:.1%}."
    elif batch.done:
        words = (
            "No cell is named best, since none has a validation score. That takes a validation "
            "share, and five traces or more."
        )
    return text_panel(tag("p.lab-title", words), tag("p.lab-small", ON_VALIDATION), failures[:20])


def multiples(names: Sequence[str], outcomes: Sequence[Outcome | None], columns: int) -> Panel:
    """Each run's distribution of states, on shared axes."""
    if len(names) > _MOST_MULTIPLES:
        return message(f"Distributions are drawn for up to {_MOST_MULTIPLES} cells.")
    parts, titles, guides = [], [], list[dict[str, Any]]()
    for at, (name, outcome) in enumerate(zip(names, outcomes, strict=True)):
        found, is_lowest = outcome.distribution if outcome else {}, at >= len(names) - columns
        x = axis("state" if is_lowest else "", showticklabels=is_lowest, nticks=3, tickangle=0, tickfont={"size": 10})
        y = axis("share" if at % columns == 0 else "", tickformat=".0%")
        # Plotly lays out only the subplots that hold a trace.
        drawn = outlines(found["states"], found["shares"]) if found else [line("", [], [], MUTED)]
        traces = [trace | {"legendgroup": trace["name"], "showlegend": bool(found) and not guides} for trace in drawn]
        parts.append((traces, x | {"matches": "x"} if at else x, y))
        titles.append(caption(label(name), 0, subplot_suffix(at)) | {"font": {"size": 11}})
        if found:
            guides.append(guide("x", found["N"], dash="dot", subplot=subplot_suffix(at)))
    title, margin = "What each run remembers", {"t": 24, "r": 8, "b": 40, "l": 50}
    figure = small_plots(title, parts, columns, (0.28, 0.3), annotations=titles, shapes=guides, margin=margin)
    return explained(
        figure,
        "How firmly each run's rules hold their conditions, without NOT (original) and with it (negated). "
        "Those to the right of the dotted line are remembered.",
    )


def _columns(sweep: Sweep) -> int:
    return min(len(sweep.axes[-1][1]), 7)


def sweep_multiples(sweep: Sweep, batch: Batch) -> Panel:
    points = sweep.points(batch)
    names, first_seeds = [point_name(sweep, point) for point in points], [point.outcomes[0] for point in points]
    return multiples(names, first_seeds, _columns(sweep))


def multiples_height(sweep: Sweep) -> int:
    cells = len(sweep.cells) // sweep.seeds
    rows = math.ceil(cells / _columns(sweep)) if cells <= _MOST_MULTIPLES else 0
    return 145 + 130 * rows
