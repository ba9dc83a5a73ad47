"""The numbers behind a figure, as the rows of a table."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from statelab.figures.panel import Panel, PlotTrace, unlabelled

_UNNAMED = {"ghost": "previous run", "band": "range over seeds"}  # by a trace's `meta`


def axis_of(trace: PlotTrace, along: str) -> str:
    """The layout's name for one of a trace's axes, such as "yaxis2"."""
    return trace.get(f"{along}axis", along).replace(along, f"{along}axis")


def cell_centres(trace: PlotTrace) -> tuple[np.ndarray, np.ndarray]:
    """Of a heatmap's columns, and of its rows."""
    rows, columns = np.shape(trace["z"])
    x = trace.get("x0", 0) + trace.get("dx", 1) * np.arange(columns)
    return x, trace.get("y0", 0) + trace.get("dy", 1) * np.arange(rows)


def _title(axis: Mapping[str, Any]) -> str:
    return unlabelled(axis.get("title", {}).get("text", ""))


def _points(trace: PlotTrace) -> Iterator[dict[str, Any]]:
    columns: dict[str, Any]
    if trace["type"] == "heatmap":
        x, y = cell_centres(trace)
        columns = {"x": np.tile(x, len(y)), "y": np.repeat(y, len(x)), "value": np.ravel(trace["z"])}
    else:
        columns = {"x": trace["x"], "y": trace["y"], "spread": trace.get("error_y", {}).get("array", ())}
    columns["label"] = [unlabelled(text) for text in np.ravel(np.array(trace.get("text", ()), object))]
    given = {name: np.asarray(values).tolist() for name, values in columns.items() if len(values)}
    for values in zip(*given.values(), strict=True):
        yield {name: None if value != value else value for name, value in zip(given, values, strict=True)}


def _records(panel: Panel) -> Iterator[dict[str, Any]]:
    layout = panel["layout"]
    headings = {
        words["xref"].split()[0]: unlabelled(words["text"])
        for words in layout.get("annotations", ())
        if "grid" in layout
    }
    for trace in panel["data"]:
        x, y = (layout[axis_of(trace, along)] for along in "xy")
        series = ", ".join(filter(None, [unlabelled(trace.get("name", "")), _UNNAMED.get(trace.get("meta", ""))]))
        part = headings.get(trace.get("xaxis", "x"), _title(x)) if "grid" in layout else ""
        names = {
            along: dict(zip(axis["tickvals"], map(unlabelled, axis["ticktext"]), strict=True))
            for along, axis in (("x", x), ("y", y))
            if "ticktext" in axis and axis["tickvals"] == list(range(len(axis["tickvals"])))
        }
        for point in _points(trace):
            named = {along: ticks.get(point[along], point[along]) for along, ticks in names.items()}
            yield {"plot": part, "series": series} | point | named


def rows_of(panel: Panel) -> list[list[object]]:
    """A header, and then the figure's own `numbers`, or else a row for each point, bar or cell of a plot."""
    if "numbers" in panel:
        return [list(row) for row in panel["numbers"]()]
    records, layout = list(_records(panel)), panel["layout"]
    used = {name for record in records for name, value in record.items() if value != ""} | {"x", "y"}
    columns = [name for name in ("plot", "series", "x", "y", "value", "spread", "label") if name in used]
    titles = {along: _title(layout[f"{along}axis"]) for along in "xy" if f"{along}axis2" not in layout}
    header: list[object] = [titles.get(name) or name for name in columns]
    return [header, *([record.get(name) for name in columns] for record in records)]
