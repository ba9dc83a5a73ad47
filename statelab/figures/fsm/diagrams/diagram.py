"""What a state diagram shows. It knows nothing of machines, nor of the format that it will be written in."""

from typing import NamedTuple

# The panels that a diagram is made for, in pixels.
USUAL, LARGE, LOW, WIDE = (500, 220), (420, 300), (520, 250), (1000, 310)


class Circle(NamedTuple):
    number: int
    lines: tuple[str, ...]
    colour: str
    double: bool = False
    outline: float = 1
    faint: bool = False
    lit: bool = False
    is_start: bool = False


class Arrow(NamedTuple):
    """`source` and `target` are circles' numbers."""

    source: int
    target: int
    lines: tuple[str, ...]
    width: float = 1
    opacity: float = 1
    dashed: bool = False
    lit: bool = False
    hint: str = ""
    colour: str = "currentColor"


class Diagram(NamedTuple):
    circles: tuple[Circle, ...]
    arrows: tuple[Arrow, ...]
    panel: tuple[int, int] = USUAL
    crowded: bool = False  # it has too many arrows for all their labels to be read
    steady: bool = False  # it is one of many frames, in which the circles must not move
    brief: bool = False  # its labels name only inputs, or count them
    focused: bool = False  # all its arrows leave one circle
