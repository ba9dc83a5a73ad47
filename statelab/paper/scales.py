"""Plotly's axes, set up in matplotlib."""

import math

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, MultipleLocator, NullLocator

from statelab.figures.panel import unlabelled
from statelab.paper import fonts
from statelab.paper.marks import Spec

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_ROUND_STEPS = [1, 2, 5, 10]


def _number(value: float, _: object = None) -> str:
    return f"{round(value, 12) + 0:,.10g}".replace("-", "−")


def _percentage(value: float, _: object) -> str:
    return f"{_number(100 * value)}%"


def _power(value: float, _: object) -> str:
    exponent = math.floor(math.log10(value) + 1e-9)
    if abs(exponent) <= 3:
        return _number(value)
    return f"{value / 10**exponent:.3g}×10{str(exponent).translate(_RAISED)}".removeprefix("1×")


_FORMATS = {"": _number, "d": _number, ".0%": _percentage, ".1~%": _percentage}


def tick_names(spec: Spec, room: float) -> list[str]:
    """The names along an axis, in lines of at most `room` points."""
    return ["\n".join(fonts.wrapped(unlabelled(text), room)) for text in spec.get("ticktext", ())]


def set_up(axes: Axes, along: str, spec: Spec, room: float) -> None:
    """Once the marks are drawn. `along` is "x" or "y", and a name on the axis may be `room` points long."""
    axis = axes.xaxis if along == "x" else axes.yaxis
    set_range, get_range = (axes.set_xlim, axes.get_xlim) if along == "x" else (axes.set_ylim, axes.get_ylim)
    is_log = {"linear": False, "log": True}[spec.get("type", "linear")]
    if is_log:
        axes.set(**{f"{along}scale": "log"})
    if "tickvals" in spec:
        axis.set_ticks(spec["tickvals"], tick_names(spec, room) if "ticktext" in spec else None)

    low, high = sorted(get_range())
    if {"normal": False, "tozero": True}[spec.get("rangemode", "normal")]:
        low, high = min(low, 0) if min(axis.get_data_interval()) < 0 else 0, max(high, 0)
    ends = (high, low) if spec.get("autorange") == "reversed" else (low, high)
    if "range" in spec:
        ends = tuple(10.0**end if is_log else end for end in spec["range"])
    set_range(*ends)

    tick_format = spec.get("tickformat", "")
    if "ticktext" not in spec:
        axis.set_major_formatter(FuncFormatter(_power if is_log else _FORMATS[tick_format]))
    if "tickvals" not in spec:
        span, most, step = max(ends) - min(ends), spec.get("nticks"), spec.get("dtick")
        if is_log and max(ends) > 100 * min(ends):
            axis.set_major_locator(LogLocator(numticks=6))
        elif is_log:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        elif step and span / step < 20:
            axis.set_major_locator(MultipleLocator(step))
        else:
            axis.set_major_locator(MaxNLocator(most or "auto", steps=_ROUND_STEPS, integer=tick_format == "d"))
    axis.set_minor_locator(NullLocator())
    axis.set_label_text(unlabelled(spec["title"]["text"]))
    axis.grid(spec.get("showgrid", True))
    axis.set_visible(spec.get("visible", True))
    if not spec.get("showticklabels", True):
        axis.set_tick_params(label1On=False)
