"""Panels for a search, which fill in as trials end. Each point carries its trial's number, which a click sends back."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from statelab.experiments.search.plan import Searched
from statelab.experiments.search.report import in_words, settings_in_words
from statelab.experiments.search.space import Interval, Range
from statelab.experiments.search.trial import FINISHED, STOPPED, Trial, best_of
from statelab.figures.experiments.batches import ON_VALIDATION
from statelab.figures.palette import ACCENT, MUTED, WRONG
from statelab.figures.panel import (
    Panel,
    PlotTrace,
    axis,
    bars_across,
    explained,
    label,
    line,
    markers,
    message,
    notice,
    plot,
    small_plots,
    tag,
    text_panel,
)

_COLUMNS = 2
_MOST_FAILURES = 3


def verdict(found: Searched) -> Panel:
    headline, remarks = in_words(found) or ("The first trials are running.", "")
    errors = {trial.error: trial.number for trial in reversed(found.trials) if trial.error}
    failures = [notice(f"Trial {number} failed. {error}", "error") for error, number in errors.items()]
    star = "★ " if found.best else ""
    sentence = tag("p", tag("strong", star, headline), " ", remarks)
    return text_panel(sentence, tag("p.lab-small", ON_VALIDATION), failures[:_MOST_FAILURES])


def _points(found: Searched, place: Callable[[Trial], object]) -> list[PlotTrace]:
    """The trials, at `place` and their accuracy."""

    def group(name: str, trials: list[Trial], **marker: object) -> PlotTrace:
        return markers(
            list(map(place, trials)),
            [trial.accuracy for trial in trials],
            marker,
            name=name,
            legendgroup=name,
            text=[label(f"Trial {trial.number}: {settings_in_words(trial)}") for trial in trials],
            customdata=[trial.number for trial in trials],
            hovertemplate="%{text}<br>%{y:.1%}. Click to open this run<extra></extra>",
            meta="pick",
        )

    stopped, finished = ([trial for trial in found.trials if trial.state == state] for state in (STOPPED, FINISHED))
    return [
        group(STOPPED, stopped, color=MUTED, symbol="circle-open", size=7),
        group(FINISHED, finished, color=ACCENT, size=8),
        group("best", [found.best] if found.best else [], color=WRONG, symbol="star", size=15),
    ]


def history(found: Searched) -> Panel:
    leader, numbers, records = None, [], []
    for trial in found.trials:
        if leader := best_of([leader, trial] if leader else [trial]):
            numbers.append(trial.number)
            records.append(leader.accuracy)
    record = line("best so far", numbers, records, ACCENT, hoverinfo="skip", showlegend=False)
    record["line"] |= {"shape": "hv", "width": 1}
    x, y = axis("trial", range=[0, found.planned + 1], tickformat="d"), axis(found.measure, tickformat=".1~%")
    figure = plot("Trials", [record, *_points(found, lambda trial: trial.number)], x, y)
    return explained(figure, "A trial is one run with its own settings. The line is the best so far. Click to open it.")


def importance(found: Searched) -> Panel:
    if not found.importance:
        return message("The settings' importance appears once several trials have ended with different scores.")
    declared, names = found.start.settings(), list(reversed(found.importance))
    bars = bars_across([found.importance[name] for name in names], hovertemplate="%{x:.0%}<extra></extra>")
    x, y = axis("share", range=[0, 1], tickformat=".0%"), axis("", [declared[name].label for name in names])
    figure = plot("Importance", [bars], x, y)
    return explained(figure, "The longer its bar, the more a setting changed the accuracy in these trials.")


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

    def place(name: str, trial: Trial) -> object:
        allowed, value = found.space[name], trial.settings[name]
        return value if isinstance(allowed, Interval) else allowed.values.index(value)

    parts = []
    for name, allowed in found.space.items():
        traces = [trace | {"showlegend": False} for trace in _points(found, partial(place, name))]
        parts.append((traces, _setting_axis(found.start.settings()[name].label, allowed), axis("", tickformat=".1~%")))
    return small_plots(f"{found.measure} by setting", parts, min(len(parts), _COLUMNS), (0.08, 0.35))


def by_setting_height(settings: int) -> int:
    return 40 + 190 * math.ceil(settings / _COLUMNS)
