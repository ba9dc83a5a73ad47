"""Sending a figure that is on a page as a file. The server draws it again, and so takes no picture from a browser."""

import math
from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from engines.errors import InputError
from statelab.figures.panel import Panel
from statelab.paper.files import figure_file
from statelab.paper.size import PaperSize
from statelab.runs.budget import BUDGET
from statelab.web.state import visitor as visitors

_UNCACHED = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_GONE = "This figure is no longer on the page."
_FURTHEST = {"linear": 1e100, "log": 100}  # ends of a range; those of a logarithmic axis are exponents


def _on_show(screen: visitors.Screen, name: str) -> Panel | None:
    frame = screen.run.shown if screen.run else None
    return screen.panels[name](frame) if frame and name in screen.panels else screen.still_panels.get(name)


def _range(written: str, furthest: float) -> list[float]:
    try:
        start, end = map(float, written.split(","))
    except ValueError:
        start = end = math.nan
    if start == end or not (abs(start) < furthest and abs(end) < furthest):
        raise InputError("The figure cannot be drawn at this zoom. Choose Fit, and try again.")
    return [start, end]


def _zoomed(panel: Panel, asked: Mapping[str, str]) -> Panel:
    """A plot's zoom is asked for as `xaxis=0,5`."""
    layout = panel.get("layout", {})
    axes = {
        name: axis | {"range": _range(asked[name], _FURTHEST[axis.get("type", "linear")])}
        for name, axis in layout.items()
        if name in asked and name.startswith(("xaxis", "yaxis"))
    }
    return panel | {"layout": layout | axes} if axes else panel


def serve(request: Request) -> Response:
    """As with the live connection, the token in the path is the only key to a visitor's figures."""
    visitor, asked = visitors.find(request.path_params["token"]), request.query_params
    if visitor is None:
        return PlainTextResponse(_GONE, 404, _UNCACHED)
    try:
        size = PaperSize.of(asked.get("width", "column"), asked.get("height") or None)
        with BUDGET.serving(visitor.pause):
            panel = _on_show(visitor.screen, request.path_params["panel"])
            if panel is None or panel["kind"] == "html":
                return PlainTextResponse(_GONE, 404, _UNCACHED)
            content, advice = figure_file(_zoomed(panel, asked), asked.get("format", "svg"), size, "caption" in asked)
    except InputError as problem:
        return PlainTextResponse(str(problem), 400, _UNCACHED)
    return Response(content, headers=_UNCACHED | {"X-Advice": advice}, media_type="application/octet-stream")
