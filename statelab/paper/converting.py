"""SVG as PDF or PNG. In a PDF, shapes stay shapes, and text stays text, with its fonts embedded."""

import atexit
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from engines import limits
from engines.errors import InputError
from statelab.paper import fonts

SVG = "http://www.w3.org/2000/svg"
_DOTS_PER_INCH = 300
_MOST_DOTS = 5000  # along a side
_PER_DOT = 10  # bytes, while a PNG is painted and packed
_CONVERTER = Path(__file__).with_name("converter.py")
_MOST_SECONDS = 120

ElementTree.register_namespace("", SVG)
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


@cache
def _font_folders() -> list[str]:
    """The converter takes only whole folders, and matplotlib's holds a font of boxes, which it might prefer."""
    folder = tempfile.mkdtemp(prefix="statelab-fonts-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    *dejavu, cjk = fonts.own_fonts()
    for file in dejavu:
        shutil.copy(file, folder)
    return [folder, str(cjk.parent)]


def written(svg: ElementTree.Element) -> str:
    return ElementTree.tostring(svg, encoding="unicode")


def painted(svg: ElementTree.Element, format_: str, dots_per_inch: float = 72) -> bytes:
    """As "pdf" or "png". The picture's width and height are plain numbers, of points."""
    python = [sys.executable, "-P"]  # or this folder's `numbers.py` would hide Python's own
    command = [*python, str(_CONVERTER), format_, str(dots_per_inch), *_font_folders()]
    try:
        return subprocess.check_output(command, input=written(svg).encode(), timeout=_MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError("This figure takes too long to draw. Choose SVG, or a smaller size.") from None


def converted(source: str, format_: str) -> bytes:
    """`source` is SVG whose width and height are in "pt", and `format_` is "pdf" or "png"."""
    svg = ElementTree.fromstring(source)
    fonts.check_letters("".join(svg.itertext()))
    width, height = (float(svg.attrib[side].removesuffix("pt")) for side in ("width", "height"))
    svg.attrib |= {"width": str(width), "height": str(height)}  # the converter takes a pixel for a point
    if format_ == "pdf":
        return painted(svg, "pdf")
    dots_per_point = min(_DOTS_PER_INCH / 72, _MOST_DOTS / max(width, height))
    limits.check_memory(_PER_DOT * width * height * dots_per_point**2, "the figure's size")
    return painted(svg, "png", 72 * dots_per_point)
