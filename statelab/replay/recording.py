"""Choosing the frames of a run that are worth keeping, and drawing them."""

import base64
import gzip
import heapq
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from engines.stream import Frame
from statelab.figures.panel import Draw, Panel, encode, message

MOST_FRAMES = 100
MOST_BYTES = 2_000_000  # of pictures, after which no frame is added


class Part(NamedTuple):
    """A panel, under the name that it has on its page."""

    name: str
    draw: Draw
    height: int | None = None


class Stack(NamedTuple):
    """Panels above one another. The stacks of a row share its width in proportion."""

    parts: Sequence[Part]
    width: int = 1


Rows = Sequence[Sequence[Stack]]


class Shot(NamedTuple):
    frame: Frame
    pictures: tuple[str, ...]  # one for each part, packed


def across(part: Part) -> list[Stack]:
    """A row with just this panel."""
    return [Stack([part])]


def packed(panel: Panel) -> str:
    """JSON, gzipped and spelled in Base64, so that nothing in it can be taken for the file's own markup."""
    if panel["kind"] == "plot" and not panel.get("canvas"):  # it would need Plotly, which is larger than a replay
        panel = message(f"{panel['title']}: only the dashboard can draw this figure.")
    return base64.b64encode(gzip.compress(encode(panel).encode(), mtime=0)).decode()


def record(frames: Sequence[Any], rows: Rows) -> list[Shot]:
    """The first frame, the last, and as many between as there is room for, thickest where the run changes most.

    The frames' screen times add up to a clock. The longest stretch on it is halved again and again, unless its two
    ends look the same. Of frames in a row that look the same, the last is kept.
    """
    parts = [part for row in rows for stack in row for part in stack.parts]
    clock = np.array([0, *accumulate(now.screen_time(before) for before, now in pairwise(frames))])
    drawn: dict[int, tuple[str, ...]] = {}
    stretches: list[tuple[float, int, int]] = []

    def draw(at: int) -> None:
        drawn[at] = tuple(packed(part.draw(frames[at])) for part in parts)

    def consider(start: int, end: int) -> None:
        if end - start > 1 and drawn[start] != drawn[end]:
            heapq.heappush(stretches, (clock[start] - clock[end], start, end))

    def size() -> int:
        return sum(map(len, set().union(*drawn.values())))

    for end in {0, len(frames) - 1}:
        draw(end)
    consider(0, len(frames) - 1)
    while stretches and len(drawn) < MOST_FRAMES and size() < MOST_BYTES:
        _, start, end = heapq.heappop(stretches)
        middle = int(np.clip(np.searchsorted(clock, (clock[start] + clock[end]) / 2), start + 1, end - 1))
        draw(middle)
        consider(start, middle)
        consider(middle, end)
    shots = [Shot(frames[at], drawn[at]) for at in sorted(drawn)]
    return [shot for shot, following in pairwise(shots) if shot.pictures != following.pictures] + shots[-1:]
