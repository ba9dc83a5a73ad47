"""Reading a panel as a browser gets it."""

import json
from xml.etree import ElementTree

import numpy as np

from statelab.figures.panel import encode


def traces(panel):
    return json.loads(encode(panel))["data"]


def by_name(panel):
    return {trace["name"]: trace for trace in traces(panel)}


def ticks(panel, axis):
    """Each place on an axis → its label."""
    return dict(zip(panel["layout"][axis]["tickvals"], panel["layout"][axis]["ticktext"], strict=True))


def bars(panel):
    """(label, length) for each bar, whichever way they point."""
    (trace,) = traces(panel)
    place, length = "yx" if trace.get("orientation") == "h" else "xy"
    return [(ticks(panel, f"{place}axis")[at], size) for at, size in zip(trace[place], trace[length], strict=True)]


def tree(panel):
    markup = panel.get("html") or panel["svg"]
    return ElementTree.fromstring(f"<panel>{markup.replace(' xmlns=', ' data-xmlns=')}</panel>")


def text(element):
    return "".join((tree(element) if isinstance(element, dict) else element).itertext())


def of_class(panel, name):
    return [element for element in tree(panel).iter() if name in element.get("class", "").split()]


def tables(panel):
    """Each table's rows, less its head, as text."""
    return [
        [[text(cell) for cell in row] for row in table.iter("tr") if row.find("td") is not None]
        for table in tree(panel).iter("table")
    ]


def close(drawn, expected, within=1e-6):
    drawn, expected = np.array(drawn, float), np.array(expected, float)
    return drawn.shape == expected.shape and np.allclose(drawn, expected, rtol=0, atol=within, equal_nan=True)
