"""Places for states, in formats that need them: on a ring, where no straight edge runs through a state."""

import math
from typing import NamedTuple


class Spot(NamedTuple):
    """A place, with y upward, and the direction away from the centre in degrees."""

    x: float
    y: float
    outward: float


def on_a_ring(count: int, gap: float) -> list[Spot]:
    """Clockwise from the first, which is on the left. Neighbours are `gap` apart."""
    radius = gap / (2 * math.sin(math.pi / max(count, 2)))
    angles = (math.pi - 2 * math.pi * index / count for index in range(count))
    return [Spot(radius * math.cos(angle), radius * math.sin(angle), math.degrees(angle)) for angle in angles]
