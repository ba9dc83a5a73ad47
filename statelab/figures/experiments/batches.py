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
    guide,
    label,
    line,
    message,
    notice,
    outlines,
    plot,
    tag,
    text_panel,
)

_MOST_MULTIPLES = 49


def point_name(sweep: Sweep, point: Point) -> str:
    return ", ".join(f"{name} = {_short(value)}" for name, value in zip(sweep.names, point.values, strict=True))


def _short(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _mean_and_spread(point: Point, measure: str) -> tuple[float, float]:
    values = point.measured(measure)
    return (
        (statistics.fmean(values), statistics.stdev(values) if len(values) > 1 else 0) if values else (np.nan, np.nan)
    )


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
        return (
            "★ " * (best is not None and best.values == point.values)
            + f"{mean:.4g}"
            + f" ± {spread:.2g}" * (sweep.seeds > 1)
        )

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
    return plot(
        sweep.learner.measures[measure],
        [cells],
        _axis(sweep, 0, showgrid=False, range=[-0.5, columns - 0.5]),
        _axis(sweep, 1, showgrid=False, range=[-0.5, rows - 0.5]) if sweep.axes[1:] else axis("", visible=False),
        annotations=words if len(words) <= 100 else [],
    )


def curves(sweep: Sweep, batch: Batch, measure: str) -> Panel:
    """Bars span one standard deviation over the seeds."""
    points, lines = sweep.points(batch), []
    series = len(points) // len(sweep.axes[0][1])
    for at in range(series):
        means, spreads = np.array([_mean_and_spread(point, measure) for point in points[at::series]]).T
        name = label(f"{sweep.names[1]} = {_short(points[at].values[1])}") if sweep.axes[1:] else "mean"
        more = {
            "mode": "lines+markers",
            "error_y": {"array": spreads},
            "meta": "pick",
            "customdata": list(range(at, len(points), series)),
        }
        lines.append(
            line(name, np.arange(len(means)), means, SERIES[at % len(SERIES)], DASHES[at % len(DASHES)]) | more
        )
    return plot("Mean ± standard deviation over seeds", lines, _axis(sweep, 0), axis(sweep.learner.measures[measure]))


def verdict(sweep: Sweep, batch: Batch) -> Panel:
    failures = [
        notice(f"{point_name(sweep, point)} failed. {point.error}", "error")
        for point in sweep.points(batch)
        if point.error
    ]
    if best := sweep.best(batch):
        words = (
            f"★ Best on validation data: {point_name(sweep, best)}, with "
            f"{statistics.fmean(best.measured(CRITERION)):.1%}."
        )
    else:
        words = (
            "No cell is named best, since none has a validation score. That takes a validation "
            "share, and five traces or more." * batch.done
        )
    return text_panel(tag("p", words), failures[:20])


def multiples(names: Sequence[str], outcomes: Sequence[Outcome | None], columns: int) -> Panel:
    """Each run's distribution of states, on shared axes."""
    if len(names) > _MOST_MULTIPLES:
        return message(f"Distributions are drawn for up to {_MOST_MULTIPLES} cells.")
    traces: list[dict[str, Any]] = []
    shapes: list[dict[str, Any]] = []
    layout: dict[str, Any] = {}
    rows, titles = math.ceil(len(names) / columns), []
    for at, (name, outcome) in enumerate(zip(names, outcomes, strict=True)):
        suffix = str(at + 1) if at else ""
        bottom = at >= len(names) - columns
        layout[f"xaxis{suffix}"] = axis(
            "state" * bottom,
            showticklabels=bottom,
            nticks=3,
            tickangle=0,
            tickfont={"size": 10},
            **({"matches": "x"} if at else {}),
        )
        layout[f"yaxis{suffix}"] = axis(
            "share" * (at % columns == 0),
            showticklabels=at % columns == 0,
            tickformat=".0%",
            **({"matches": "y"} if at else {}),
        )
        titles.append(caption(label(name), 0, suffix) | {"font": {"size": 11}})
        found = outcome.distribution if outcome else {}
        # Plotly lays out only the subplots that hold a trace.
        drawn = outlines(found["states"], found["shares"]) if found else [line("", [], [], MUTED)]
        place = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": bool(found) and not shapes}
        traces += [trace | place | {"legendgroup": trace["name"]} for trace in drawn]
        shapes += [guide("x", found["N"], dash="dot", subplot=suffix)] if found else []
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.28, "ygap": 0.3}
    return plot(
        "States in positive clauses (dotted: N)",
        traces,
        layout.pop("xaxis"),
        layout.pop("yaxis"),
        grid=grid,
        annotations=titles,
        shapes=shapes,
        margin={"t": 24, "r": 8, "b": 40, "l": 50},
        **layout,
    )


def _columns(sweep: Sweep) -> int:
    return min(len(sweep.axes[-1][1]), 7)


def sweep_multiples(sweep: Sweep, batch: Batch) -> Panel:
    points = sweep.points(batch)
    return multiples(
        [point_name(sweep, point) for point in points],
        [point.outcomes[0] for point in points],
        _columns(sweep),
    )


def multiples_height(sweep: Sweep) -> int:
    cells = len(sweep.cells) // sweep.seeds
    return 120 + 130 * math.ceil(cells / _columns(sweep)) * (cells <= _MOST_MULTIPLES)
