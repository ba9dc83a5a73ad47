"""Naming a plot's points, each where it covers no other name. It needs the plot's final size."""

from collections.abc import Iterator, Sequence
from itertools import product, zip_longest
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from statelab.figures.panel import PlotTrace, unlabelled
from statelab.paper import fonts
from statelab.paper.marks import Spec
from statelab.paper.size import LETTERS

BACKING = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.3}  # of words that may stand on marks
_GAPS = (3.5, 9, 15, 22, 30, 40)  # points from a point to its name; the further ones need a line
_DIRECTIONS = np.array([(1, 0), (-1, 0), (1, 1), (-1, 1), (0, 1)])  # right or left, and level or outward
_AREA = 1600  # square points of the plot for each name
_NEAREST = 8  # places, among which a name prefers one that hides no point
_DOT = 4  # points


class _Name(NamedTuple):
    x: float
    y: float
    text: str
    is_wanted: bool = False  # otherwise it is spare, and must stand right beside its point


def weight_of(text: str) -> str:
    return "bold" if text.startswith("<b>") and text.endswith("</b>") else "normal"


def _around(centre: np.ndarray, width: float, height: float) -> Bbox:
    return Bbox.from_bounds(centre[0] - width / 2, centre[1] - height / 2, width, height)


def _holds(frame: Bbox, box: Bbox) -> bool:
    return frame.contains(*box.min) and frame.contains(*box.max)


def _spare_names(traces: Sequence[PlotTrace]) -> list[_Name]:
    """Of the traces that are marked "named", which take turns."""
    named = [map(_Name, trace["x"], trace["y"], trace["text"]) for trace in traces if trace.get("meta") == "named"]
    return [name for turn in zip_longest(*named) for name in turn if name]


class _NamePlace(NamedTuple):
    box: Bbox
    joint: Path  # from the point to the box
    has_line: bool


def _places(name: _Name, point: np.ndarray, middle: float) -> Iterator[_NamePlace]:
    """Those that it might take, the nearest first, and of those the ones away from the `middle` height."""
    size = np.array([fonts.width_of(unlabelled(name.text), weight=weight_of(name.text)) + 2, 1.15 * LETTERS])
    outward = 1 if point[1] >= middle else -1
    gaps = _GAPS if name.is_wanted else _GAPS[:1]
    for gap, turn in product(gaps, (outward, -outward)):
        if turn != outward and gap > _GAPS[1] and weight_of(name.text) != "bold":
            continue  # it would stand deep in the crowd of points
        for direction in _DIRECTIONS * (1, turn):
            box = _around(point + direction * (size / 2 + gap / np.hypot(*direction)), *size)
            yield _NamePlace(box, Path([point, np.clip(point, box.min, box.max)]), gap > _GAPS[0])


def name_points(axes: Axes, annotations: Sequence[Spec], traces: Sequence[PlotTrace]) -> int:
    """A name keeps to its point's side of each guide line. Returns how many names in bold found no room."""
    wanted = [_Name(each["x"], each["y"], each["text"], True) for each in annotations]
    spots = {(round(name.x, 6), round(name.y, 6)) for name in wanted}
    wanted += [name for name in _spare_names(traces) if (round(name.x, 6), round(name.y, 6)) not in spots]
    points = ((name, axes.transData.transform((name.x, name.y))) for name in wanted)
    names = [(name, point) for name, point in points if axes.bbox.contains(*point)]
    guides = [line.get_window_extent() for line in axes.lines if line.get_gid() == "guide"]
    words = [text.get_window_extent() for text in axes.texts]
    named_dots = [_around(point, _DOT, _DOT) for name, point in names if name.is_wanted]
    dots = [_around(point, _DOT, _DOT) for _, point in names]
    centres = np.array([point for _, point in names])
    joints: list[Path] = []

    def is_free(place: _NamePlace) -> bool:
        is_across_a_guide = Bbox.union([place.box, place.joint.get_extents()]).count_overlaps(guides)
        return _holds(axes.bbox, place.box) and not (
            place.box.count_overlaps([*words, *named_dots]) or is_across_a_guide
        )

    def is_plain(place: _NamePlace) -> bool:
        """Whose name it is cannot be mistaken: no other point is as near, or it has a line that crosses no words."""
        box, joint, has_line = place
        if any(other.intersects_bbox(box, False) or other.intersects_path(joint, False) for other in joints):
            return False
        if has_line:
            return not any(joint.intersects_bbox(other, filled=False) for other in words)
        return box.padded(_GAPS[0] + 0.1).count_contains(centres) <= 1

    middle = sum(point[1] for _, point in names) / max(len(names), 1)
    room, left_out = axes.bbox.width * axes.bbox.height / _AREA, 0
    for name, point in names:
        if not name.is_wanted and room < 1:
            break
        free = list(filter(is_free, _places(name, point, middle)))
        plain = list(filter(is_plain, free))
        clear = [place for place in plain[:_NEAREST] if not place.box.count_overlaps(dots)]
        if places := clear or plain or (free if weight_of(name.text) == "bold" else []):
            _write(axes, name, places[0])
            words.append(places[0].box)
            joints.append(places[0].joint)
            room -= 1
        elif weight_of(name.text) == "bold":
            left_out += 1
    return left_out


def _write(axes: Axes, name: _Name, place: _NamePlace) -> None:
    to_values = axes.transData.inverted().transform
    if place.has_line:
        ends = to_values(place.joint.vertices)
        axes.plot(*ends.T, color="black", linewidth=0.3, scalex=False, scaley=False)
    x, y = to_values(place.box.get_points().mean(axis=0))
    axes.text(
        x, y, unlabelled(name.text), ha="center", va="center", weight=weight_of(name.text), bbox=BACKING, zorder=4
    )
