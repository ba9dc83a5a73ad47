"""The one way from a panel to a file."""

import io
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engines import limits
from engines.errors import InputError
from statelab.figures.panel import Panel
from statelab.paper.numbers import rows_of
from statelab.paper.size import PaperSize
from statelab.storage import FileKind, Output, format_named, to_csv

PICTURE_FORMATS = {
    "svg": FileKind("an SVG picture", rb"\s*(<\?xml.*)?<svg"),
    "png": FileKind("a PNG picture", rb"\x89PNG"),
    "pdf": FileKind("a PDF", rb"%PDF"),
}
# Any other CSV or NumPy file may be someone's data, so these are known by Statelab's own first words.
FIGURE_FORMATS = PICTURE_FORMATS | {
    "csv": FileKind("the numbers of a figure", rb"\xef\xbb\xbffigure,"),
    "npz": FileKind("the arrays of a figure", rb"PK\x03\x04.{26}figure\.npy"),
}

_DRAWING_BYTES = 100 * limits.MB  # with the libraries and their fonts
_DRAWING = threading.Lock()  # matplotlib's settings are the whole process's


class FigureFile(NamedTuple):
    content: bytes
    advice: str = ""  # if it is hard to read at this size


def formats_of_figure(panel: Panel) -> list[str]:
    suits = {"csv": panel["kind"] == "plot" or "numbers" in panel, "npz": "arrays" in panel}
    return [suffix for suffix in FIGURE_FORMATS if suits.get(suffix, True)]


def figure_file(panel: Panel, format_: str, size: PaperSize, caption: bool = False) -> FigureFile:
    """A plot or a picture, in one of `FIGURE_FORMATS`. With `caption`, its sentences on what to see stand under it."""
    if format_ not in formats_of_figure(panel):
        choices = ", ".join(f".{suffix}" for suffix in formats_of_figure(panel))
        raise InputError(f"This figure cannot be written as .{format_[:20]}. Choose one of {choices}.")
    if format_ == "csv":
        header, *rows = rows_of(panel)
        return FigureFile(to_csv([["figure", *header], *([panel["title"], *row] for row in rows)]))
    if format_ == "npz":
        return FigureFile(_npz(panel["title"], panel["arrays"]()))

    limits.check_memory(_DRAWING_BYTES, "the figure's size")
    from statelab.paper import sheet

    with _DRAWING:
        svg, advice = sheet.drawn(panel, size, caption)
    return FigureFile(as_format(svg, format_), advice)


def as_format(svg: str, format_: str) -> bytes:
    """SVG whose width and height are in "pt", in one of `PICTURE_FORMATS`."""
    if format_ == "svg":
        return svg.encode()
    limits.check_memory(_DRAWING_BYTES, "the figure's size")
    from statelab.paper import converting

    return converting.converted(svg, format_)


def _npz(title: str, arrays: Mapping[str, np.ndarray]) -> bytes:
    limits.check_memory(2 * sum(array.nbytes for array in arrays.values()), "the number of clauses or features")
    file = io.BytesIO()
    np.savez_compressed(file, figure=title, allow_pickle=False, **arrays)
    return file.getvalue()


def write_figure(panel: Panel, path: Path, size: PaperSize, caption: bool, inputs: tuple[Path, ...] = ()) -> str:
    """In the format that the suffix of `path` names. Returns any advice on its size."""
    format_ = format_named(path, formats_of_figure(panel))
    output = Output(path, FIGURE_FORMATS[format_], inputs)
    content, advice = figure_file(panel, format_, size, caption)
    output.write(content)
    return advice
