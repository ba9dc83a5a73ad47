"""A pad on which the visitor draws the example."""

import numpy as np

from engines.errors import InputError
from engines.settings import Setting
from engines.tables.pixels import FULL_INK, Pen, rasterise
from statelab.web.ui.component import mount
from statelab.web.ui.page import Page

DRAWN = "drawn"  # the field that holds the drawing
_INK_DIGITS = "0123456789abcdefg"  # a drawing has one for each pixel


def drawing_pad(page: Page, pen: Pen, title: str = "Draw a digit") -> str:
    """Returns the drawing as its link spells it, or "" if there is none."""
    if pad := mount("pad", "digit", "drawn", title=title):
        ink = rasterise(pad["strokes"], pen) if pad["strokes"] else ()
        page.form.set(drawn="".join(_INK_DIGITS[amount] for amount in ink))
    return page.value(DRAWN, Setting("", "Drawing", ""))


def ink_of(drawn: str, pen: Pen) -> np.ndarray:
    """Each pixel's ink, from 0 to `FULL_INK`."""
    if len(drawn) != pen.rows * pen.columns or not set(drawn) <= set(_INK_DIGITS[: FULL_INK + 1]):
        raise InputError("The link's drawing is damaged. Draw another.")
    return np.array([_INK_DIGITS.index(digit) for digit in drawn])
