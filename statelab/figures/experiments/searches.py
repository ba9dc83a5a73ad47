"""Panels for a search, which fill in as trials end. Each point carries its trial's number, which a click sends back."""

import math
from collections.abc import Callable
from typing import Any

from statelab.experiments.search.plan import Searched
from statelab.experiments.search.report import in_words, settings_in_words
from statelab.experiments.search.space import Interval, Range
from statelab.experiments.search.trial import FINISHED, STOPPED, Trial, best_of
from statelab.figures.palette import ACCENT, MUTED, ORIGINAL, WRONG
from statelab.figures.panel import Panel, axis, label, line, message, notice, plot, tag, text_panel

_ACCURACY = "Validation accuracy"
_COLUMNS = 2
_MOST_FAILURES = 3


def verdict(found: Searched) -> Panel:
    headline, remarks = in_words(found) or ("The first trials are running.", "")
    errors = {trial.error: trial.number for trial in reversed(found.trials) if trial.error}
    failures = [notice(f"Trial {number} failed. {error}", "error") for error, number in errors.items()]
    return text_panel(
        tag("p", tag("strong", "★ " * bool(found.best), headline), " ", remarks), failures[:_MOST_FAILURES]
    )


def _points(found: Searched, place: Callable[[Trial], object]) -> list[dict[str, Any]]:
    """The trials, at `place` and their accuracy."""

    def markers(name: str, trials: list[Trial], **style: object) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "legendgroup": name,
            "x": list(map(place, trials)),
            "y": [trial.accuracy for trial in trials],
            "text": [label(f"Trial {trial.number}: {settings_in_words(trial)}") for trial in trials],
            "customdata": [trial.number for trial in trials],
            "marker": style,
            "hovertemplate": "%{text}<br>%{y:.1%}. Click to open this run<extra></extra>",
            "meta": "pick",
        }

    def those(state: str) -> list[Trial]:
        return [trial for trial in found.trials if trial.state == state]

    return [
        markers(STOPPED, those(STOPPED), color=MUTED, symbol="circle-open", size=7),
        markers(FINISHED, those(FINISHED), color=ACCENT, size=8),
        markers("best", [found.best] if found.best else [], color=WRONG, symbol="star", size=15),
    ]


def history(found: Searched) -> Panel:
    leader, numbers, records = None, [], []
    for trial in found.trials:
        if leader := best_of([leader, trial] if leader else [trial]):
            numbers.append(trial.number)
            records.append(leader.accuracy)
    record = line("best so far", numbers, records, ACCENT, hoverinfo="skip", showlegend=False)
    record["line"] |= {"shape": "hv", "width": 1}
    return plot(
        "Trials",
        [record, *_points(found, lambda trial: trial.number)],
        axis("trial", range=[0, found.planned + 1], tickformat="d"),
        axis(_ACCURACY, tickformat=".1~%"),
    )


def importance(found: Searched) -> Panel:
    if not found.importance:
        return message("The settings' importance appears once several trials have ended with different scores.")
    declared, names = found.start.settings(), list(reversed(found.importance))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [found.importance[name] for name in names],
        "y": list(range(len(names))),
        "marker": {"color": ORIGINAL},
        "hovertemplate": "%{x:.0%}<extra></extra>",
    }
    return plot(
        "Importance",
        [bars],
        axis("share", range=[0, 1], tickformat=".0%"),
        axis("", [declared[name].label for name in names]),
        "to the accuracy, within the ranges",
    )


def _setting_axis(title: str, allowed: Range) -> dict[str, Any]:
    if not isinstance(allowed, Interval):
        return axis(title, allowed.values, range=[-0.5, len(allowed.values) - 0.5])
    scale = math.log10 if allowed.is_logarithmic else float
    low, high = scale(allowed.low), scale(allowed.high)
    middle = 10 ** ((low + high) / 2) if allowed.is_logarithmic else (low + high) / 2
    ticks = [allowed.low, type(allowed.low)(float(f"{middle:.2g}")), allowed.high]
    return axis(
        title,
        type="log" if allowed.is_logarithmic else "linear",
        range=[low - 0.06 * (high - low), high + 0.06 * (high - low)],
        tickvals=ticks,
        ticktext=[f"{tick:,.7g}" for tick in ticks],
    )


def by_setting(found: Searched) -> Panel:
    """A small plot for each setting, over the whole of its range."""
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {}
    for at, (name, allowed) in enumerate(found.space.items()):
        suffix = str(at + 1) if at else ""
        layout[f"xaxis{suffix}"] = _setting_axis(found.start.settings()[name].label, allowed)
        layout[f"yaxis{suffix}"] = axis(
            "", showticklabels=at % _COLUMNS == 0, tickformat=".1~%", **({"matches": "y"} if at else {})
        )

        def place(trial: Trial, name: str = name, allowed: Range = allowed) -> object:
            value = trial.settings[name]
            return value if isinstance(allowed, Interval) else allowed.values.index(value)

        subplot = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": False}
        traces += [trace | subplot for trace in _points(found, place)]
    rows, columns = _shape(len(found.space))
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.08, "ygap": 0.35}
    return plot(f"{_ACCURACY} by setting", traces, layout.pop("xaxis"), layout.pop("yaxis"), grid=grid, **layout)


def _shape(settings: int) -> tuple[int, int]:
    return math.ceil(settings / _COLUMNS), min(settings, _COLUMNS)


def by_setting_height(settings: int) -> int:
    return 40 + 190 * _shape(settings)[0]
