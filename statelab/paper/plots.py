"""A plot at a size on paper. It is laid out afresh, so that its lettering has the same size in any figure.

The figure's dots are points. `tests/statelab/paper/test_every_figure.py` fails on whatever a plot asks for in vain.
"""

import io
import json
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any
from xml.etree import ElementTree

from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.text import Text

from statelab.figures.palette import MUTED
from statelab.figures.panel import Panel, encode, subplot_suffix, unlabelled
from statelab.paper import fonts, marks, names, scales
from statelab.paper.converting import SVG
from statelab.paper.marks import Spec
from statelab.paper.numbers import axis_of
from statelab.paper.size import LETTERS, PaperSize

_SHAPE, _NAMED_SHAPE = 0.64, 0.85  # a plot's height over its width; more if its points have names
_LINE = fonts.LINE * LETTERS
_NAMES_SHARE = 0.36  # of the width, for a name on an axis
_AROUND_CELLS = 7 * LETTERS  # of the width, for the title of the y axis and a colour scale
_KEY = 4.2 * LETTERS  # the width of a legend's entry, less its words
_ROOMY = 380  # points of width, below which the markers of a plot in rows shrink
_TOO_SMALL = "Some labels overlap or are left out at this size. Choose a larger one."


def as_sent(panel: Panel) -> Any:
    """Plain lists and numbers, as a browser gets them."""
    return json.loads(encode(panel))


def _subplots(figure: Figure, layout: Spec) -> dict[str, Axes]:
    """By the name of each y axis."""
    grid = layout.get("grid", {"rows": 1, "columns": 1})
    plots: dict[str, Axes] = {}
    for at in range(grid["rows"] * grid["columns"]):
        x, y = (f"{along}axis{subplot_suffix(at)}" for along in "xy")
        if y in layout:
            shared = {f"share{name[0]}": plots["yaxis"] for name in (x, y) if layout[name].get("matches")}
            plots[y] = figure.add_subplot(grid["rows"], grid["columns"], at + 1, **shared)
    if layout.get("yaxis2", {}).get("overlaying"):
        plots["yaxis2"] = plots["yaxis"].twinx()
        plots["yaxis2"].spines[layout["yaxis2"]["side"]].set_visible(True)
    return plots


def _draw_traces(content: Spec, plots: dict[str, Axes], width: float) -> dict[str, Any]:
    """Returns the legend's keys, by name. As on a page, named lines have one, and other marks if there are several."""
    layout, has_lines = content["layout"], False
    keys: dict[str, Any] = {}
    stacked: dict[float, float] = {}
    is_stacked = {"overlay": False, "stack": True}[layout.get("barmode", "overlay")]
    crowding = min(width / _ROOMY, 1) if layout["yaxis"].get("ticktext") else 1
    for trace in content["data"]:
        axes = plots[axis_of(trace, "y")]
        if trace["type"] == "bar":
            key = marks.bar(axes, trace, stacked if is_stacked else {})
        elif trace["type"] == "heatmap":
            key = marks.heatmap(axes, trace)
        else:
            key = {"scatter": marks.scatter}[trace["type"]](axes, trace, crowding)
        name, has_key = unlabelled(trace.get("name", "")), trace.get("showlegend", True)
        if trace.get("meta") == "ghost":
            keys["previous run"] = (*axes.plot([], [], color=MUTED, linewidth=1),)
        elif name and has_key and key:
            keys[name] = key
            has_lines |= "line" in trace
    return keys if (layout.get("showlegend", True) and len(keys) > 1) or has_lines else {}


def _add_legend(figure: Figure, keys: dict[str, Any], width: float) -> float:
    """In as many columns as fit. Returns its height."""
    if not keys:
        return 0
    texts = ["\n".join(fonts.wrapped(name, width - _KEY)) for name in keys]
    for columns in range(min(len(keys), int(width / _KEY)), 0, -1):
        legend = figure.legend(
            list(keys.values()),
            texts,
            loc="outside upper center",
            ncols=columns,
            frameon=False,
            borderpad=0,
            borderaxespad=0.1,
            columnspacing=1.2,
            labelspacing=0.25,
            handlelength=2.4,
            handletextpad=0.5,
        )
        if legend.get_window_extent().width <= width or columns == 1:
            break
        legend.remove()
    return legend.get_window_extent().height


def _annotate(axes: Axes, spec: Spec) -> None:
    """Words at a place of their own: above the plot, beside a line, or in a cell."""
    text, weight = unlabelled(spec["text"]), names.weight_of(spec["text"])
    is_in_shares = all(spec.get(ref, "").endswith("domain") for ref in ("xref", "yref"))
    if is_in_shares and (spec["y"], spec["yanchor"]) == (1, "bottom"):
        axes.set_title(text, loc=("left", "center", "right")[round(2 * spec["x"])])
        return
    across, down = spec.get("xanchor", "center"), spec.get("yanchor", "middle").replace("middle", "center")
    clear = {"left": 2, "center": 0, "right": -2}[across], {"bottom": 1.5, "center": 0, "top": -1.5}[down]
    place: dict[str, Any] = {"xycoords": marks.coordinates(axes, spec), "xytext": clear, "textcoords": "offset points"}
    look: dict[str, Any] = {"ha": across, "va": down, "weight": weight, "clip_on": True, "in_layout": False}
    backing = None if down == "center" else names.BACKING  # in a cell, words cover no marks
    words = axes.annotate(text, (spec["x"], spec["y"]), bbox=backing, zorder=4, **place, **look)
    if spec.get("xref", "").endswith("domain") and not is_in_shares:
        words.set_gid(names.SIGN)


def _tick_labels(axes: Axes) -> Iterator[list[Text]]:
    """Those in view, along x and then along y."""
    for axis in (axes.xaxis, axes.yaxis):
        low, high = sorted(axis.get_view_interval())
        labels = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
        yield [label for at, label in labels if low <= at <= high and axis.get_visible()]


def _overlap(texts: Sequence[Text], apart: float = 0) -> bool:
    boxes = [text.get_window_extent().padded(apart / 2) for text in texts if text.get_text() and text.get_visible()]
    return any(one.fully_overlaps(other) for one, other in pairwise(boxes))


def _make_room(axes: Axes) -> float:
    """Break long titles, and stand crowded names upright. Returns the height that those then take."""
    for side in ("left", "center", "right"):
        if title := axes.get_title(side):
            axes.set_title("\n".join(fonts.wrapped(title, axes.bbox.width + 1.5 * LETTERS)), loc=side)
    for label, room in ((axes.xaxis.label, axes.bbox.width), (axes.yaxis.label, axes.bbox.height)):
        label.set_text("\n".join(fonts.wrapped(label.get_text(), max(room, 6 * LETTERS) + 2 * LETTERS)))
    along_x, _ = _tick_labels(axes)
    if not _overlap(along_x, apart=2):
        return 0
    axes.tick_params("x", labelrotation=90)
    return max(label.get_window_extent().height for label in along_x) - _LINE


def _is_crowded(axes: Axes) -> bool:
    return any(_overlap(texts, apart=-1) for texts in (*_tick_labels(axes), list(axes.texts)))


def _needed_height(layout: Spec, width: float) -> float:
    """With a row for each name on the y axis."""
    grid = layout.get("grid", {"rows": 1, "columns": 1})
    rows = scales.tick_names(layout["yaxis"], _NAMES_SHARE * width)
    for_names = len(rows) * _LINE * max((row.count("\n") + 1 for row in rows), default=0) + 5 * _LINE
    shape = _NAMED_SHAPE if any(words["showarrow"] for words in layout.get("annotations", ())) else _SHAPE
    return grid["rows"] * max(shape * width / grid["columns"], for_names, 11 * _LINE)


def _room_along_x(axis: Spec, width: float) -> float:
    """For each name: its share of the width, if two lines there hold it. Else it stays whole, to stand upright."""
    share = (1 - _NAMES_SHARE) * width / max(len(axis.get("ticktext", ())), 1)
    fits = share > 8 * LETTERS and all(name.count("\n") <= 1 for name in scales.tick_names(axis, share))
    return share if fits else math.inf


def _number_crowded_columns(x: dict[str, Any], y: dict[str, Any], width: float) -> None:
    """If columns have the rows' names and are too narrow even for upright ones: number the rows, and some columns."""
    if not x.get("ticktext") or x["ticktext"] != y.get("ticktext"):
        return
    lines = "\n".join(scales.tick_names(y, _NAMES_SHARE * width)).splitlines()
    column = (width - max(map(fonts.width_of, lines), default=0) - _AROUND_CELLS) / len(x["ticktext"])
    if column >= LETTERS:
        return
    numbers = [f"#{at + 1}" for at in range(len(x["ticktext"]))]
    y["ticktext"] = [f"{name}\N{NO-BREAK SPACE}{number}" for name, number in zip(y["ticktext"], numbers, strict=True)]
    step = math.ceil((fonts.width_of(numbers[-1]) + LETTERS) / max(column, 1))
    x["tickvals"], x["ticktext"] = x["tickvals"][::step], numbers[::step]


def _clip_as_one(group: ElementTree.Element) -> None:
    """matplotlib clips each cell and each marker by itself, and the converter would paint a whole layer for each."""
    parts = [part for part in group if part.tag != f"{{{SVG}}}defs"]
    clips = {part.get("clip-path", "") for part in parts}
    if len(clips) == 1 and (clip := clips.pop()):
        group.set("clip-path", clip)
        for part in parts:
            del part.attrib["clip-path"]


def _as_svg(figure: Figure) -> ElementTree.Element:
    """To stand inside another picture, whose other parts matplotlib's style sheet must not reach."""
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    svg = ElementTree.fromstring(file.getvalue())
    for definitions in svg.findall(f"{{{SVG}}}defs[{{{SVG}}}style]"):
        svg.remove(definitions)
    for element in svg.iter():
        if element.get("id") in (marks.GUIDE, names.SIGN):  # many have these names, which only `names` needs
            del element.attrib["id"]
    for group in svg.iter(f"{{{SVG}}}g"):
        _clip_as_one(group)
    sides = {side: svg.attrib[side].removesuffix("pt") for side in ("width", "height")}
    svg.attrib |= sides | {"stroke-linejoin": "round"}
    return svg


def drawn(panel: Panel, size: PaperSize) -> tuple[ElementTree.Element, str]:
    """The plot as SVG, and advice if it is hard to read at this size."""
    content = as_sent(panel)
    layout, width = content["layout"], size.width
    _number_crowded_columns(layout["xaxis"], layout["yaxis"], width)
    figure = Figure(dpi=72, layout="constrained")
    FigureCanvasSVG(figure)
    plots = _subplots(figure, layout)
    keys = _draw_traces(content, plots, width)
    for shape in layout.get("shapes", ()):
        marks.shape(plots[axis_of({"yaxis": shape["yref"].split()[0]}, "y")], shape)
    for name, axes in plots.items():
        scales.set_up(axes, "y", layout[name], _NAMES_SHARE * width)
        if x := layout.get(name.replace("y", "x")):
            scales.set_up(axes, "x", x, _room_along_x(x, width))
    point_names = [words for words in layout.get("annotations", ()) if words["showarrow"]]
    for words in layout.get("annotations", ()):
        if not words["showarrow"]:
            _annotate(plots[axis_of({"yaxis": words.get("yref", "y").split()[0]}, "y")], words)

    def lay_out(needed: float) -> None:
        figure.set_size_inches(width / 72, (size.height or min(needed, size.tallest)) / 72)
        figure.draw_without_rendering()

    height = _needed_height(layout, width) + _add_legend(figure, keys, width)
    lay_out(height)
    lay_out(height + max(_make_room(axes) for axes in plots.values()))
    figure.set_layout_engine("none")
    for axes in plots.values():
        marks.drop_what_overflows(axes)
    is_crowded = any(_is_crowded(axes) for axes in figure.axes)
    is_cut = not all(figure.bbox.padded(2).contains(*corner) for corner in figure.get_tightbbox().get_points() * 72)
    left_out = names.name_points(plots["yaxis"], point_names, content["data"])
    return _as_svg(figure), _TOO_SMALL if is_crowded or is_cut or left_out else ""
