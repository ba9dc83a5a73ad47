"""How large a figure is on paper."""

import re
from typing import NamedTuple, TypeAlias

from engines.errors import InputError

Length: TypeAlias = float | str  # millimetres, or text such as "8.5cm" or "3.3in"

LETTERS = 7.0  # points
SMALLEST_LETTERS = 6.0  # that journals accept
POINTS_PER_MM = 72 / 25.4
NAMED_SIZES = {"column": (85, None), "page": (175, None), "slide": (254, 143)}
SHORTEST, LONGEST = 40, 600  # millimetres
_MAGNIFIED_FROM = 140  # millimetres
_UNITS = {"": 1, "mm": 1, "cm": 10, "in": 25.4, "pt": 1 / POINTS_PER_MM}


class PaperSize(NamedTuple):
    """In points. A wide figure is drawn smaller and then magnified, so that its lettering grows with it."""

    width: float
    height: float | None  # None for as much as the figure needs
    magnified: float = 1

    @classmethod
    def of(cls, width: Length = "column", height: Length | None = None) -> "PaperSize":
        width, usual_height = NAMED_SIZES.get(str(width), (width, None))
        height = usual_height if height is None else height
        across = _millimetres(width, "width", f", or one of {', '.join(NAMED_SIZES)}")
        down = None if height is None else _millimetres(height, "height")
        magnified = max(min(across, 2 * (down or across)) / _MAGNIFIED_FROM, 1)
        scale = POINTS_PER_MM / magnified
        return cls(across * scale, down and down * scale, magnified)

    @property
    def tallest(self) -> float:
        return self.height or LONGEST * POINTS_PER_MM / self.magnified


def _millimetres(length: Length, name: str, otherwise: str = "") -> float:
    found = re.fullmatch(r"(\d+\.?\d*) *(mm|cm|in|pt|)", str(length).strip().lower())
    value = float(found[1]) * _UNITS[found[2]] if found else 0
    if not SHORTEST <= value <= LONGEST:
        raise InputError(
            f"The {name} cannot be {str(length)[:20]!r}. "
            f"Give {SHORTEST} to {LONGEST} mm, as in 85, 8.5cm or 3.3in{otherwise}."
        )
    return value
