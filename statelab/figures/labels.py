"""Words that stand on a plot's marks."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

LONGEST_NAME = 20  # characters, which fit half of a phone's plot
_ROW = 0.07  # of the plot's height: a line of text, even in the frame of a GIF
_MOST_ROWS = 11  # in each half, which leaves three for the signs
_BESIDE = 22  # pixels
_PAPER = "rgba(255,255,255,0.8)"


class NamedPoint(NamedTuple):
    x: float
    y: float
    text: str  # escaped by `label`
    colour: str  # of the line that joins the text to the point


def _rows(heights: Sequence[float], low: float, high: float, row: float) -> list[float]:
    """Falling heights, moved a row apart: each is pushed down by the one above it, and then up by the one below."""
    rows = [high + row / 2]
    for height in heights:
        rows.append(min(height, rows[-1] - row))
    rows.append(low - row / 2)
    for at in range(len(heights), 0, -1):
        rows[at] = max(rows[at], rows[at + 1] + row)
    return rows[1:-1]


def _rows_around(line: float, heights: Sequence[float], low: float, high: float, row: float) -> list[float]:
    """Like `_rows`, but clear of the `signs` at a line: their strip is cut out first, and put back afterwards."""
    strip = 1.5 * row
    closed_up = [max(height - strip, line) if height > line else min(height + strip, line) for height in heights]
    rows = _rows(closed_up, low + strip, high - strip, row)
    return [at + strip if at >= line else at - strip for at in rows]


def point_names(
    points: Sequence[NamedPoint], x_range: Sequence[float], y_range: Sequence[float], signs_at: float | None = None
) -> list[dict[str, Any]]:
    """Annotations that name the points, of which the most important come first.

    Plotly does not keep texts apart. So within each half of the plot every name has a row to itself, and runs towards
    that half's middle. On a page, `assets/js/chart/labels.js` knows the pixels, and finds closer places.
    """
    (left, right), (low, high) = x_range, y_range
    quarters = [min(int(4 * (point.x - left) / (right - left)), 3) for point in points]
    rows: dict[int, float] = {}
    for half in (0, 1):
        members = [at for at, quarter in enumerate(quarters) if quarter // 2 == half][:_MOST_ROWS]
        members.sort(key=lambda at: -points[at].y)
        spread = _rows if half or signs_at is None else partial(_rows_around, signs_at)
        rows |= zip(members, spread([points[at].y for at in members], low, high, _ROW * (high - low)), strict=True)

    def name(at: int) -> dict[str, Any]:
        x, y, text, colour = points[at]
        anchor, across = ("right", -_BESIDE) if quarters[at] % 2 else ("left", _BESIDE)
        place = {"x": x, "y": y, "ax": across, "xanchor": anchor, "ay": rows[at], "ayref": "y", "yanchor": "middle"}
        line = {"showarrow": True, "arrowhead": 0, "arrowwidth": 1, "arrowcolor": colour}
        return {"text": text, "bgcolor": _PAPER, "borderpad": 0, **place, **line}

    return [name(at) for at in sorted(rows)]


def signs(above: str, below: str, y: float) -> list[dict[str, Any]]:
    """What lies on either side of a level line. The words end at the middle of the plot."""
    place = {"xref": "x domain", "x": 0.5, "xanchor": "right", "yref": "y", "y": y, "showarrow": False}
    return [
        place | {"text": f"<b>{above}</b>", "yanchor": "bottom"},
        place | {"text": f"<b>{below}</b>", "yanchor": "top"},
    ]
