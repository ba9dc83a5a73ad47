"""The fonts that figures are set in, and how much room words take in them."""

import importlib.metadata
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from engines.errors import InputError
from engines.wording import shortened
from statelab.paper.size import LETTERS

FAMILIES = ["DejaVu Sans", "Noto Sans CJK JP"]  # the second has Chinese and Korean too
LINE = 1.25  # of the letters' size
_LONGEST_TEXT = 1000  # characters; the time that breaking it into lines takes grows with their square
_CJK = ("noto-cjk-sans-jp-regular", "noto_cjk_sans_jp_regular/NotoSansCJKjp-Regular.otf")


@cache
def own_fonts() -> list[Path]:
    """Those that are installed with Statelab. Asking for them also makes them known to matplotlib."""
    package, file = _CJK
    cjk = Path(str(importlib.metadata.distribution(package).locate_file(file)))
    for weight in (400, 700):  # it has no bold, of which matplotlib would complain
        font_manager.fontManager.ttflist.append(
            font_manager.FontEntry(str(cjk), name=FAMILIES[1], weight=weight, size="scalable")
        )
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    return [folder / "DejaVuSans.ttf", folder / "DejaVuSans-Bold.ttf", cjk]


def _font_files() -> Iterator[Path | str]:
    yield from own_fonts()
    yield from font_manager.findSystemFonts()


def check_letters(text: str) -> None:
    """Refuse text with a letter that no font has, which would come out as a box."""
    missing = {letter for letter in text if unicodedata.category(letter)[0] not in "CZ"}
    for file in _font_files():
        with suppress(OSError, RuntimeError):  # a font that FreeType cannot read
            font = FT2Font(str(file))
            if "lastresort" not in font.postscript_name.lower():  # which has a box for every letter
                missing = {letter for letter in missing if not font.get_char_index(ord(letter))}
        if not missing:
            return
    raise InputError(
        f"No font on the computer that runs Statelab has the letters {' '.join(sorted(missing)[:5])}. "
        "Choose SVG, which uses the fonts of whatever opens it, or install a font that has them, such as one of "
        "the Noto fonts, and start Statelab again."
    )


def width_of(line: str, size: float = LETTERS, weight: str = "normal") -> float:
    """In points."""
    font = font_manager.FontProperties(family=FAMILIES, size=size, weight=weight)
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] if line else 0


def wrapped(text: str, room: float, size: float = LETTERS, weight: str = "normal") -> list[str]:
    """Lines of at most `room` points, broken at spaces, or else within a word."""
    lines = []
    for rest in shortened(text, _LONGEST_TEXT).splitlines():
        while len(rest) > 1 and (width := width_of(rest, size, weight)) > room:
            end = max(int(len(rest) * room / width), 1)
            while end > 1 and width_of(rest[:end], size, weight) > room:
                end -= 1
            end = space if (space := rest.rfind(" ", 0, end + 1)) > 0 else end
            lines.append(rest[:end])
            rest = rest[end:].lstrip(" ")
        lines.append(rest)
    return lines
