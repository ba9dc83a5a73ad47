"""A picture, drawn with one unit of an SVG for each pixel, so that marks can be put on it."""

import base64
import io
from collections import defaultdict

import numpy as np
from jaxtyping import UInt8
from PIL import Image

from engines.pictures.album import Album
from statelab.figures.panel import Html, Panel, tag, text_panel

_MOST_CLASSES = 30
_EACH = 12  # of a class


def _address(picture: UInt8[np.ndarray, "row column channel"]) -> str:
    file = io.BytesIO()
    Image.fromarray(picture if picture.shape[-1] > 1 else picture[..., 0]).save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def thumbnail(picture: UInt8[np.ndarray, "row column channel"], description: str, *marks: object) -> Html:
    rows, columns, _ = picture.shape
    image = tag("image", href=_address(picture), width=columns, height=rows)
    frame = {"viewBox": f"0 0 {columns} {rows}", "role": "img", "aria_label": description}
    return tag("svg.lab-pixels.lab-picture", image, marks, **frame)


def contact_sheet(album: Album) -> Panel:
    """The first few pictures of each class, as they were read."""
    places = defaultdict[str, list[int]](list)
    for place, label in enumerate(album.labels or ()):
        places[label].append(place)
    rows = [
        [
            tag("p.lab-title", label),
            tag("div.lab-album", [thumbnail(album.pixels[at], f"One of {label}") for at in places[label][:_EACH]]),
        ]
        for label in sorted(places)[:_MOST_CLASSES]
    ]
    return text_panel(tag("p.lab-small", f"The first of each class, as the machine gets them: {album.size}."), rows)
