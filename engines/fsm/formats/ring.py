"""Places for states, in formats that need them: on a ring, where no straight edge runs through a state."""

import math
from typing import NamedTuple

from engines.fsm.model.machine import Machine


class Spot(NamedTuple):
    """A place, with y upward, and the direction away from the centre in degrees."""

    x: float
    y: float
    outward: float


def on_a_ring(machine: Machine, gap: float) -> dict[str, Spot]:
    """Clockwise from the start, which is on the left. Neighbours are `gap` apart."""
    count = len(machine.states)
    radius = gap / (2 * math.sin(math.pi / max(count, 2)))
    angles = {state: math.pi - 2 * math.pi * index / count for index, state in enumerate(machine.states)}
    return {
        state: Spot(radius * math.cos(angle), radius * math.sin(angle), math.degrees(angle))
        for state, angle in angles.items()
    }
