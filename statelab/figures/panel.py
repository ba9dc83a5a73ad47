"""What a figure function returns, and the escaping that keeps users' text text."""

import html
import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from engines.wording import shortened
from statelab.figures.palette import DASHES, HALVES, MUTED, ORIGINAL, faded

Panel = dict[str, Any]
PlotTrace = dict[str, Any]
Draw = Callable[[Any], Panel]  # each takes the frames of its own kind of run


class Html(str):
    """Markup that is safe as it stands. Any other text is escaped on its way into a tag."""


def _markup(child: object) -> str:
    if isinstance(child, Html):
        return child
    if isinstance(child, Iterable) and not isinstance(child, str):
        return "".join(map(_markup, child))
    return "" if child is None else html.escape(str(child))


def tag(name: str, *children: object, **attributes: object) -> Html:
    """`tag("td.wrong", text, data_state=3)` is `<td class="wrong" data-state="3">text</td>`."""
    name, *classes = name.split(".")
    attributes = {"class": " ".join(filter(None, classes)) or None, **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{html.escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Html(f"<{name}{written}>{_markup(children)}</{name}>")


def number(value: object) -> object:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.5g}"
    return "–" if value is None else value


def table(header: Sequence[object], rows: Iterable[Iterable[object]]) -> Html:
    """A cell that is already a `td` stays as it is."""

    def cell(value: object) -> Html:
        return value if isinstance(value, Html) and value.startswith("<td") else tag("td", number(value))

    head = tag("thead", tag("tr", [tag("th", name, scope="col") for name in header]))
    return tag(
        "div.lab-scroll",
        tag("table", head, tag("tbody", [tag("tr", map(cell, row)) for row in rows])),
        tabindex=0,
    )


def text_panel(*children: object) -> Panel:
    return {"kind": "html", "html": _markup(children)}


def notice(text: str, level: str = "info") -> Html:
    return tag(f"div.lab-notice.lab-{level}", text, role="alert" if level == "error" else "note")


def message(text: str, level: str = "info") -> Panel:
    return text_panel(notice(text, level))


def marked_if(condition: bool, name: str, css_class: str) -> str:
    """A name for `tag`, with one more class if the condition holds."""
    return f"{name}.{css_class}" if condition else name


def picture(svg: str, title: str, note: str = "") -> Panel:
    return {"kind": "svg", "svg": svg[svg.index("<svg") :], "title": title, "note": note}


def explained(figure: Panel, what_to_see: str) -> Panel:
    """A picture or a plot with a sentence or two under it, which say what to see in it and what its words mean."""
    return figure | {"what_to_see": what_to_see}


def with_numbers(figure: Panel, rows: Callable[[], Iterable[Iterable[object]]]) -> Panel:
    """A figure whose numbers download as these rows, of which the first is a header. A plot's are else its points."""
    return figure | {"numbers": rows}


def label(text: object) -> str:
    """For Plotly, which reads tags in labels and hovers."""
    return html.escape(str(text), quote=False)


def xml_safe(text: str) -> str:
    """With a sign in place of each character that XML forbids."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "�", text)


def unlabelled(text: object) -> str:
    """The plain text of what was written for Plotly, with `label` and tags."""
    return xml_safe(html.unescape(re.sub("<[^>]*>", "", str(text).replace("<br>", "\n"))))


def axis(title: str, names: Sequence[object] | None = None, **more: Any) -> dict[str, Any]:
    """With `names`, position i is labelled names[i]: Plotly would merge "01" and "1" into one number."""
    if names is not None:
        shown = [label(shortened(str(name), 26)) for name in names]
        more = {"tickvals": list(range(len(names))), "ticktext": shown, "automargin": True, **more}
    # Plotly would otherwise measure every tick label on every frame.
    return {"title": {"text": title, "standoff": 6}, "ticklabeloverflow": "allow", "zeroline": False, **more}


def plot(
    title: str, traces: Sequence[PlotTrace], x: dict[str, Any], y: dict[str, Any], note: str = "", **layout: Any
) -> Panel:
    """Plain dicts, since building Plotly's objects would take longer than a frame."""
    return {
        "kind": "plot",
        "title": title,
        "note": note,
        "data": list(traces),
        "layout": {"xaxis": x, "yaxis": y, **layout},
    }


def subplot_suffix(at: int) -> str:
    """Plotly names the axes of its subplots x, x2, x3 and so on."""
    return str(at + 1) if at else ""


def small_plots(
    title: str,
    parts: Sequence[tuple[Sequence[PlotTrace], dict[str, Any], dict[str, Any]]],
    columns: int,
    gaps: tuple[float, float],
    **layout: Any,
) -> Panel:
    """A grid of plots, each given as its traces, its x axis and its y axis. They share the scale of y."""
    data = []
    for at, (traces, x, y) in enumerate(parts):
        suffix = subplot_suffix(at)
        data += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in traces]
        layout[f"xaxis{suffix}"] = x
        layout[f"yaxis{suffix}"] = y | {"showticklabels": at % columns == 0} | ({"matches": "y"} if at else {})
    shape = {"rows": math.ceil(len(parts) / columns), "columns": columns}
    grid = shape | {"pattern": "independent", "xgap": gaps[0], "ygap": gaps[1]}
    return plot(title, data, layout.pop("xaxis"), layout.pop("yaxis"), grid=grid, **layout)


def on_canvas(panel: Panel) -> Panel:
    """A plot that changes with every frame. The page paints it itself, since Plotly takes longer than a frame.

    `assets/js/chart/` knows only the part of Plotly's language that `tests/scripts/canvas_subset.py` states.
    """
    return panel | {"canvas": True}


def line(name: str, x: Any, y: Any, colour: str, dash: str = "solid", **more: Any) -> PlotTrace:
    mode = "lines" if len(x) > 1 else "markers"
    style = {"color": colour, "dash": dash}
    return {"type": "scatter", "mode": mode, "name": name, "x": x, "y": y, "line": style, **more}


def markers(x: Any, y: Any, marker: dict[str, Any], **more: Any) -> PlotTrace:
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, **more}


def bars_across(lengths: Sequence[float], **more: Any) -> PlotTrace:
    """Bar i lies at y = i, where an `axis` with names labels it."""
    rows = list(range(len(lengths)))
    return {"type": "bar", "orientation": "h", "x": lengths, "y": rows, "marker": {"color": ORIGINAL}, **more}


def outlines(centres: Any, shares: Any) -> list[PlotTrace]:
    """Histograms of original and negated literals. An outline is one path, where bars would be fifty."""
    half_bin = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 0.5
    x = np.repeat([*np.subtract(centres, half_bin), *np.add(centres[-1:], half_bin)], 2)
    return [
        line(name, x, np.pad(np.repeat(share, 2), 1), colour, dash, fill="tozeroy", fillcolor=faded(colour, 0.3))
        for (name, colour), dash, share in zip(HALVES, DASHES, shares, strict=False)
    ]


def guide(along: str, at: float, colour: str = MUTED, dash: str = "solid", subplot: str = "") -> dict[str, Any]:
    """A line right across a plot, where its `along` axis ("x" or "y") reads `at`."""
    other = "y" if along == "x" else "x"
    here = {f"{along}ref": along + subplot, f"{along}0": at, f"{along}1": at}
    across = {f"{other}ref": f"{other}{subplot} domain", f"{other}0": 0, f"{other}1": 1}
    return {"type": "line", "line": {"color": colour, "width": 1, "dash": dash}, **here, **across}


def caption(text: str, x: float, subplot: str = "") -> dict[str, Any]:
    """Words above a plot, at the share `x` of its width."""
    place = {"xref": f"x{subplot} domain", "yref": f"y{subplot} domain", "x": x, "y": 1, "yanchor": "bottom"}
    return {"text": text, "showarrow": False, **place}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        rounded = value.astype(float).round(8 if np.abs(np.nan_to_num(value)).max(initial=0) < 100 else 2)
        return np.where(np.isfinite(value), rounded, None).tolist()  # type: ignore[call-overload]
    return value.tolist()


def encode(panel: Panel) -> str:
    """As JSON for the browser, which draws a diagram from its SVG alone, and is told which downloads there are."""
    shown = {key: True if callable(value) else value for key, value in panel.items() if key != "dot"}
    return json.dumps(shown, default=_plain, separators=(",", ":"), allow_nan=False)
