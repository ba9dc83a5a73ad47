"""Plotly's traces and shapes, drawn with matplotlib.

Choices are looked up in dicts, even where there are two, so that an unknown one fails and is not drawn as another.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, Normalize, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.transforms import Transform, blended_transform_factory

from statelab.figures.palette import ORIGINAL
from statelab.figures.panel import PlotTrace, unlabelled
from statelab.paper.numbers import cell_centres

Spec = Mapping[str, Any]  # a part of a plot, in Plotly's language

GUIDE = "guide"  # marks a line right across a plot
PIXEL = 0.5  # points on paper for a pixel on a page
_DASHES: dict[str, Any] = {
    "solid": "-",
    "dash": (0, (4, 2)),
    "dot": (0, (1, 1.5)),
    "dashdot": (0, (4, 1.5, 1, 1.5)),
    "longdash": (0, (7, 2.5)),
    "longdashdot": (0, (7, 2, 1, 2)),
}
_STEPS = {"linear": "default", "hv": "steps-post"}
_SYMBOLS = {"circle": ("o", 1), "diamond": ("D", 0.85), "square": ("s", 1), "star": ("*", 1.4)}  # and their sizes
_HATCHES = {"": None, "x": "xxxx"}
_MODES = {"none": "", "lines": "l", "markers": "m", "lines+markers": "lm"}
_INSIDE = "inside"  # marks the words that stand inside a bar
_SHADES = 64  # of a colour scale's bar


def colour(written: str) -> tuple[float, float, float, float]:
    if written.startswith("rgba("):
        red, green, blue, opacity = map(float, written[5:-1].split(","))
        return red / 255, green / 255, blue / 255, opacity
    return to_rgba("black" if written == "INK" else written)


def _colours(written: str | list[str]) -> list[tuple[float, float, float, float]]:
    return [colour(each) for each in ([written] if isinstance(written, str) else written)]


def _pen(line: Spec) -> dict[str, Any]:
    return {
        "color": colour(line.get("color", "INK")),
        "linewidth": PIXEL * line.get("width", 2),
        "linestyle": _DASHES[line.get("dash", "solid")],
        "drawstyle": _STEPS[line.get("shape", "linear")],
    }


def _markers(axes: Axes, x: np.ndarray, y: np.ndarray, marker: Spec, usual_colour: str, crowding: float) -> Artist:
    symbol = marker.get("symbol", "circle")
    shape, scale = _SYMBOLS[symbol.removesuffix("-open")]
    colours = [(*rgb, alpha * marker.get("opacity", 1)) for *rgb, alpha in _colours(marker.get("color", usual_colour))]
    border = marker.get("line", {}).get("width", 1)
    look: dict[str, Any] = {"facecolors": colours, "linewidths": 0}
    if symbol.endswith("-open"):
        look = {"facecolors": "none", "edgecolors": colours, "linewidths": PIXEL * border}
    areas = (PIXEL * crowding * scale * np.array(marker.get("size", 6), float)) ** 2
    return axes.scatter(x, y, areas, marker=shape, zorder=2, **look)


def scatter(axes: Axes, trace: PlotTrace, crowding: float) -> tuple[Artist, ...]:
    """Returns its key for a legend. `crowding` shrinks the markers of a narrow plot."""
    x, y = np.array(trace["x"], float), np.array(trace["y"], float)
    line, mode, key = trace.get("line", {}), _MODES[trace["mode"]], list[Artist]()
    pen = _pen(line)
    if "fill" in trace:
        outline = {"toself": (x, y), "tozeroy": (np.r_[x[:1], x, x[-1:]], np.pad(y, 1) if len(y) else y)}
        axes.fill(*outline[trace["fill"]], color=colour(trace["fillcolor"]), linewidth=0, zorder=2)
    if "error_y" in trace:
        spreads = np.array(trace["error_y"]["array"], float)
        axes.errorbar(x, y, spreads, fmt="none", ecolor=pen["color"], elinewidth=0.6, capsize=1.5, capthick=0.6)
    if "l" in mode:
        key += axes.plot(x, y, **pen)
    if "m" in mode and len(x):
        key.append(_markers(axes, x, y, trace.get("marker", {}), line.get("color", ORIGINAL), crowding))
    return tuple(key)


def bar(axes: Axes, trace: PlotTrace, stacked: dict[float, float]) -> tuple[Artist, ...]:
    """Each starts where `stacked` says that the bars at its place have reached, and moves that on."""
    is_across = trace.get("orientation") == "h"
    places, lengths = (trace["y"], trace["x"]) if is_across else (trace["x"], trace["y"])
    if not places:
        return ()
    starts = [stacked.get(place, 0) for place in places]
    stacked.update(zip(places, np.add(starts, lengths), strict=True))
    marker = trace["marker"]
    colours, hatch = _colours(marker["color"]), _HATCHES[marker.get("pattern", {}).get("shape", "")]
    look: dict[str, Any] = {"hatch": hatch, "hatch_linewidth": 0.3, "linewidth": 0}
    bars = (axes.barh if is_across else axes.bar)(
        places, lengths, trace.get("width", 0.8), starts, color=colours, **look
    )
    texts = [trace["texttemplate"]] * len(places) if "texttemplate" in trace else trace.get("text", ())
    if texts and trace.get("textposition") == "inside":
        for words in axes.bar_label(bars, [unlabelled(text) for text in texts], label_type="center"):
            words.set_gid(_INSIDE)
    elif texts:
        axes.bar_label(bars, [unlabelled(text) for text in texts], padding=1.5)
        (axes.set_xmargin if is_across else axes.set_ymargin)(0.12)
    return (Patch(facecolor=colours[0], **look),)


def drop_what_overflows(axes: Axes) -> None:
    """Once the plot has its size: the words that are wider than the bar that they stand in. The legend has them."""
    bars = [part.get_window_extent() for bars in axes.containers for part in getattr(bars, "patches", ())]
    for words in [words for words in axes.texts if words.get_gid() == _INSIDE]:
        box = words.get_window_extent()
        words.set_gid("")
        if not any(bar.containsx(box.x0) and bar.containsx(box.x1) and bar.overlaps(box) for bar in bars):
            words.remove()


def heatmap(axes: Axes, trace: PlotTrace) -> tuple[Artist, ...]:
    """Each cell is a rectangle, and the colours get a scale, even where a page leaves it out."""
    z = np.array(trace["z"], float)
    rows, columns = np.nonzero(np.isfinite(z))
    values, (x, y) = z[rows, columns], cell_centres(trace)
    half_cell = np.array([trace.get("dx", 1), trace.get("dy", 1)]) / 2
    corners = np.column_stack([x[columns], y[rows]])[:, None] + half_cell * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    low, high = trace.get("zmin", low), trace.get("zmax", high)
    norm = Normalize(low, high if high > low else low + 1)
    shades = LinearSegmentedColormap.from_list("", [(at, colour(shade)) for at, shade in trace["colorscale"]])
    gap = PIXEL * max(trace.get("xgap", 0), trace.get("ygap", 0))
    cells = PolyCollection(list(corners), facecolors=shades(norm(values)), edgecolors="white", linewidths=gap, zorder=2)
    cells.sticky_edges.x[:] = x[0] - half_cell[0], x[-1] + half_cell[0]
    cells.sticky_edges.y[:] = y[0] - half_cell[1], y[-1] + half_cell[1]
    axes.add_collection(cells)
    if {"": False, "%{z}": True}[trace.get("texttemplate", "")]:
        for row, column, value in zip(rows, columns, values, strict=True):
            axes.text(x[column], y[row], f"{value:,.10g}", ha="center", va="center", clip_on=True)
    if trace.get("meta") != "ghost":
        _colour_scale(axes, shades, norm, trace.get("colorbar", {}))
    return ()


def _colour_scale(axes: Axes, shades: LinearSegmentedColormap, norm: Normalize, spec: Spec) -> None:
    """Of opaque strips that overlap a little, so that no reader of PDF shows seams between them."""
    rgba = shades(np.linspace(0, 1, _SHADES))
    on_white = ListedColormap(1 - rgba[:, 3:] * (1 - rgba[:, :3]))
    scale = axes.figure.colorbar(ScalarMappable(norm, on_white), ax=axes, aspect=30, pad=0.02, format="{x:,.10g}")
    assert scale.solids
    scale.solids.set(rasterized=False, edgecolor="face", linewidth=0.3)
    scale.set_label(unlabelled(spec.get("title", {}).get("text", "")))
    if "tickvals" in spec:
        scale.set_ticks(spec["tickvals"], labels=[unlabelled(text) for text in spec["ticktext"]])


def coordinates(axes: Axes, spec: Spec) -> Transform:
    """What the x and y of a shape or of words mean: values on an axis, or shares of the plot's width and height."""
    x, y = (axes.transAxes if spec.get(ref, "").endswith("domain") else axes.transData for ref in ("xref", "yref"))
    return blended_transform_factory(x, y)


def shape(axes: Axes, spec: Spec) -> None:
    """An upright line stays in view, as on a page."""
    (x0, x1), (y0, y1), pen = (spec["x0"], spec["x1"]), (spec["y0"], spec["y1"]), _pen(spec["line"])
    look: dict[str, Any] = {"transform": coordinates(axes, spec), "zorder": 1 if spec.get("layer") == "below" else 3}
    if {"line": False, "rect": True}[spec["type"]]:
        band = Rectangle((x0, y0), x1 - x0, y1 - y0, facecolor=colour(spec["fillcolor"]), **look)
        band.set(edgecolor=pen["color"], linewidth=pen["linewidth"], in_layout=False)
        axes.add_artist(band)
    else:
        axes.add_artist(Line2D((x0, x1), (y0, y1), gid=GUIDE, in_layout=False, **pen, **look))
        if not spec["xref"].endswith("domain"):
            axes.update_datalim([(x0, 0)], updatey=False)
