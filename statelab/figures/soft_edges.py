"""The edges of a fuzzy clause in the plane, which are steps rather than the sides of one rectangle."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Bool, Int

from engines.tsetlin.fuzzy import strength

if TYPE_CHECKING:
    from engines.tables.thresholds import Thresholds

MOST_EDGES = 3  # of one clause

Corner = tuple[int, int]


def strengths_by_cell(
    thresholds: "Thresholds", required: np.ndarray, forbidden: np.ndarray, fuzzy: int
) -> Int[np.ndarray, "x y"]:
    """A clause's strength in each cell that two columns' cuts make."""
    false, first = [], 0
    for column in thresholds.columns:
        answers = column.answers(np.array([*column.cuts, np.inf]))
        features = first + np.arange(len(column.names))
        false.append((~answers & np.isin(features, required) | answers & np.isin(features, forbidden)).sum(axis=1))
        first += len(column.names)
    along_x, along_y = false
    return strength(fuzzy, along_x[:, None] + along_y)


def edge_levels(strengths: Int[np.ndarray, "x y"]) -> list[int]:
    """The strengths that get an edge, from 1 to the clause's highest: [1, 5, 10] if that is 10."""
    highest = int(strengths.max())
    return np.linspace(1, highest, min(highest, MOST_EDGES), dtype=int).tolist()


def outline(inside: Bool[np.ndarray, "x y"], xs: Sequence[float], ys: Sequence[float]) -> str:
    """An SVG path round the cells that are `inside`. Cell (i, j) reaches from (xs[i], ys[j]) to the next of each.

    The path turns at the corners that touch an odd number of those cells, and along any line of the grid such
    corners pair off in order.
    """
    padded = np.pad(inside, 1)
    turns = np.argwhere(padded[1:, 1:] ^ padded[:-1, 1:] ^ padded[1:, :-1] ^ padded[:-1, :-1])
    corners = [(i, j) for i, j in turns.tolist()]
    partners = defaultdict[Corner, list[Corner]](list)  # first the one above or below, then the one to a side
    for in_lines in (corners, sorted(corners, key=lambda corner: corner[::-1])):
        for one, other in zip(in_lines[::2], in_lines[1::2], strict=True):
            partners[one].append(other)
            partners[other].append(one)
    path = ""
    while partners:
        corner = next(iter(partners))
        path += f"M{xs[corner[0]]} {ys[corner[1]]}"
        while corner in partners:
            vertically, _ = partners.pop(corner)
            _, corner = partners.pop(vertically)
            path += f"V{ys[vertically[1]]}H{xs[corner[0]]}"
        path += "z"
    return path
