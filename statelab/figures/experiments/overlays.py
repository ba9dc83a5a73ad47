"""Other runs behind a plot: the previous one as a ghost, and several seeds as a band.

A trace whose `meta` is "reference", such as a baseline, gets neither.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statelab.figures.palette import MUTED, faded
from statelab.figures.panel import Panel, PlotTrace

_GHOST = faded(MUTED, 0.75)
_GHOST_SHADES = [[0, faded(MUTED, 0.6)], [0.5, faded(MUTED, 0)], [1, faded(MUTED, 0.6)]]  # for a scale around 0
_NOT_OF_A_GHOST = ("text", "hovertemplate", "fill", "fillcolor", "colorbar")
_SILENT = {"hoverinfo": "skip", "showlegend": False}


def _greyed(trace: PlotTrace) -> PlotTrace:
    kept = {key: value for key, value in trace.items() if key not in _NOT_OF_A_GHOST}
    ghost = kept | _SILENT | {"meta": "ghost"}
    if trace["type"] == "heatmap":
        return ghost | {"colorscale": _GHOST_SHADES}
    if "line" in trace:
        return ghost | {"line": trace["line"] | {"color": _GHOST, "width": 1.5}}
    return ghost | {"mode": "markers", "marker": trace["marker"] | {"color": faded(MUTED, 0.45)}}


def _guides(panel: Panel) -> list[dict[str, Any]]:
    return [shape for shape in panel["layout"].get("shapes", ()) if shape["type"] == "line"]


def _spanning(axis: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    if "range" not in axis or "range" not in other:
        return axis
    ends = [*axis["range"], *other["range"]]
    return axis | {"range": [min(ends), max(ends)]}


def with_ghost(panel: Panel, before: Panel) -> Panel:
    """The same figure of the previous run lies behind it in grey, and the axes hold both.

    Where their guide lines differ, as with another N, a place would not mean the same in both, and there is no ghost.
    """
    if not panel["kind"] == before["kind"] == "plot" or _guides(panel) != _guides(before):
        return panel
    axes = {name: _spanning(panel["layout"][name], before["layout"][name]) for name in ("xaxis", "yaxis")}
    ghosts = [_greyed(trace) for trace in before["data"] if trace.get("meta") != "reference"]
    return panel | {"data": [*ghosts, *panel["data"]], "layout": panel["layout"] | axes}


def _band(curves: Sequence[PlotTrace], colour: str) -> PlotTrace:
    """From the lowest of the curves to the highest, wherever the first has a point."""
    x = np.asarray(curves[0]["x"], float)
    heights = np.array([np.interp(x, curve["x"], curve["y"]) for curve in curves])
    known = np.isfinite(heights).all(axis=0)
    x, low, high = x[known], heights.min(axis=0)[known], heights.max(axis=0)[known]
    return {
        "type": "scatter",
        "mode": "none",
        "x": np.concatenate([x, x[::-1]]),
        "y": np.concatenate([high, low[::-1]]),
        "yaxis": curves[0].get("yaxis", "y"),
        "fill": "toself",
        "fillcolor": faded(colour, 0.25),
        "meta": "band",
        **_SILENT,
    }


def with_band(panel: Panel, repeats: Sequence[Panel], colour: str | None = None) -> Panel:
    """Behind each curve, the range that it takes in the same figure of other seeds: in its colour, or in `colour`."""
    by_name: dict[str, list[PlotTrace]] = {}
    for trace in (trace for repeat in repeats for trace in repeat["data"]):
        if len(trace["x"]) and trace.get("meta") != "reference":
            by_name.setdefault(trace["name"], []).append(trace)
    bands = [_band(curves, colour or curves[0]["line"]["color"]) for curves in by_name.values() if len(curves) > 1]
    return panel | {"data": [*bands, *panel["data"]]}
