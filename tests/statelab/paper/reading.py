"""What a reader of PDF finds in a file."""

import math
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw


class Printed(NamedTuple):
    width: float  # millimetres
    height: float
    text: str  # without its spaces and line breaks, which a reader can only guess at
    smallest_letters: float  # points
    bitmaps: int


def _letter_size(letters, at):
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(letters, at, matrix)
    return raw.FPDFText_GetFontSize(letters, at) * math.hypot(matrix.a, matrix.b)


def on_paper(pdf):
    (page,) = pypdfium2.PdfDocument(pdf)
    letters = page.get_textpage()
    inked = [at for at in range(letters.count_chars()) if not chr(raw.FPDFText_GetUnicode(letters, at)).isspace()]
    smallest = min(_letter_size(letters, at) for at in inked)
    bitmaps = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    width, height = (side * 25.4 / 72 for side in page.get_size())
    return Printed(width, height, "".join(letters.get_text_range().split()), smallest, len(bitmaps))
