"""The subset of Plotly's language that `assets/js/chart/` paints. Teach the scripts an attribute, then add it here.

A dict names the attributes that may be given, and a list the rule for each item. A tuple holds alternatives, a type
or a pattern allows whatever fits it, and anything else allows only itself. An attribute with one value is one that the
canvas never reads: the value has Plotly, which draws the GIFs, do what the canvas always does.
"""

import re

NUMBER = (int, float)
NUMBERS = [(*NUMBER, None)]  # None is a gap
COLOUR = re.compile(r"#[0-9a-f]{6}|rgba\(.*\)")
INKED = (COLOUR, "INK")
LINE = {"color": INKED, "width": NUMBER, "dash": ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")}
HOVER = re.compile(r"([^%<]|<br>|%\{(x|y|z|text)(:\.\df)?\})*<extra></extra>")

_TRACE = {
    "name": str,
    "showlegend": False,
    "meta": ("pick", "reference", "ghost", "band", "named"),
    "hoverinfo": ("skip", "x", "y"),
    "hovertemplate": HOVER,
}
SCATTER = _TRACE | {
    "type": "scatter",
    "mode": ("none", "lines", "markers", "lines+markers"),
    "x": [NUMBER],
    "y": NUMBERS,
    "yaxis": ("y", "y2"),
    "line": LINE,
    "marker": {
        "color": (*INKED, [INKED]),
        "size": (*NUMBER, [NUMBER]),
        "symbol": ("circle", "circle-open", "diamond", "diamond-open"),
        "line": {"width": NUMBER},
        "opacity": 1,
    },
    "fill": ("toself", "tozeroy"),
    "fillcolor": COLOUR,
    "text": [str],
    "customdata": list,
}
BAR = _TRACE | {"type": "bar", "orientation": "h", "x": [NUMBER], "y": [int], "marker": {"color": COLOUR}}
HEATMAP = _TRACE | {
    "type": "heatmap",
    "z": [NUMBERS],
    **dict.fromkeys(("x0", "dx", "y0", "dy", "zmin", "zmax"), NUMBER),
    "colorscale": [[(*NUMBER, COLOUR)]],
    "text": [[str]],
    "customdata": [list],
    "texttemplate": ("", "%{z}"),
    "textfont": {"color": "INK"},
    "showscale": False,
    "colorbar": dict,  # for figures on paper
    "hoverongaps": False,
}
TRACES = {"scatter": SCATTER, "bar": BAR, "heatmap": HEATMAP}
# Where these are left out, the canvas fails, or Plotly draws something else.
REQUIRED = {
    "scatter": {"mode", "x", "y"},
    "bar": {"orientation", "x", "y", "marker"},
    "heatmap": {"z", "zmin", "colorscale", "showscale"},
}

# The canvas finds room for its lettering by itself, so `standoff`, `automargin`, `nticks` and `margin` are for Plotly.
AXIS = {
    "title": {"text": str, "standoff": NUMBER},
    "type": "log",
    "range": [NUMBER],
    "rangemode": "tozero",
    "autorange": "reversed",
    "showgrid": bool,
    "tickvals": [NUMBER],
    "ticktext": [str],
    "dtick": (*NUMBER, None),
    "tickformat": ".0%",
    "tickfont": {"size": NUMBER},
    "automargin": True,
    "nticks": int,
    "tickmode": "auto",
    "ticklabeloverflow": "allow",
    "zeroline": False,
    "exponentformat": "power",
    "minorloglabels": "none",
}
SHAPE = {
    "type": ("line", "rect"),
    "xref": ("x", "x domain"),
    "yref": ("y", "y domain"),
    **dict.fromkeys(("x0", "x1", "y0", "y1"), NUMBER),
    "line": LINE,
    "fillcolor": COLOUR,
    "layer": "below",
}
CAPTION = {"text": str, "x": NUMBER, "y": 1, "xref": "x domain", "yref": "y domain", "yanchor": "bottom"}
SIGN = {"text": str, "x": NUMBER, "xref": "x domain", "xanchor": "right", "y": NUMBER, "yref": "y"}
# The canvas finds a place for a point's name by itself, so all but the first four are for Plotly.
POINT_NAME = {
    "text": str,
    "x": NUMBER,
    "y": NUMBER,
    "arrowcolor": COLOUR,
    **dict.fromkeys(("ax", "ay"), NUMBER),
    "ayref": "y",
    "xanchor": ("left", "right"),
    "yanchor": "middle",
    "arrowhead": 0,
    "arrowwidth": 1,
    "bgcolor": COLOUR,
    "borderpad": 0,
}
ANNOTATION = (
    CAPTION | {"showarrow": False},
    SIGN | {"showarrow": False, "yanchor": ("top", "bottom")},
    POINT_NAME | {"showarrow": True},
)
LAYOUT = {
    "xaxis": AXIS,
    "yaxis": AXIS,
    "yaxis2": AXIS | {"overlaying": "y", "side": "right"},
    "shapes": [SHAPE],
    "annotations": [ANNOTATION],
    "margin": dict,
    "showlegend": False,
}


def _breaches(value, rule, path):
    match rule:
        case dict() if isinstance(value, dict):
            for name, part in value.items():
                yield from _breaches(part, rule[name], f"{path}.{name}") if name in rule else [f"{path}.{name}"]
        case [each] if isinstance(rule, list) and isinstance(value, list):
            for item in value:
                yield from _breaches(item, each, path)
        case tuple() if not all(any(_breaches(value, option, path)) for option in rule):
            pass
        case type() if isinstance(value, rule):
            pass
        case re.Pattern() if isinstance(value, str) and rule.fullmatch(value):
            pass
        case _ if value != rule:
            yield f"{path} = {value!r:.60}"


def outside_the_subset(figure):
    """What a figure, as the browser gets it, asks for that the canvas would not paint."""
    found = set(_breaches(figure["layout"], LAYOUT, "layout"))
    for trace in figure["data"]:
        if (kind := trace["type"]) not in TRACES:
            found.add(f"type = {kind!r}")
            continue
        found |= set(_breaches(trace, TRACES[kind], kind))
        found |= {f"{kind} without {name}" for name in REQUIRED[kind] - trace.keys()}
        if trace.get("fill") == "tozeroy" and (trace["y"][0], trace["y"][-1]) != (0, 0):
            found.add("an outline filled to zero that does not end there")
        marker = trace.get("marker", {})
        if marker.get("line", {}).get("width") and not marker.get("symbol", "").endswith("open"):
            found.add("a border around a filled marker")
        has_key = "name" in trace and "line" in trace and trace.get("showlegend", True)
        if has_key and "showlegend" in figure["layout"]:
            found.add("a named line with no key")
    for shape in figure["layout"].get("shapes", ()):
        if shape["type"] == "rect" and shape.get("line") != {"width": 0}:
            found.add("a border around a band")
    return sorted(found)
