"""Naming a plot's points, each where it covers no other name. It needs the plot's final size."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import islice, product, zip_longest
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from statelab.figures.panel import PlotTrace, unlabelled
from statelab.paper import fonts
from statelab.paper.marks import GUIDE, Spec
from statelab.paper.size import LETTERS

BACKING = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.3}  # of words that may stand on marks
SIGN = "sign"  # marks words about a level line, which may stand anywhere along it
_BESIDE = 3.5  # points from a point to a name that needs no line
_GAPS = (9, 15, 22, 30, 40, 52)  # and to one that has a line
_SIDES = np.array([(1, 0), (-1, 0), (1, 1), (-1, 1), (0, 1), (1, -1), (-1, -1), (0, -1)])  # right, and outward
_SLANTS = np.array([(2, 1), (-2, 1), (1, 2), (-1, 2), (2, -1), (-2, -1), (1, -2), (-1, -2)])  # between those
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
    size = np.array([fonts.width_of(unlabelled(name.text), weight=weight_of(name.text)) + 3, 1.15 * LETTERS])
    outward = 1 if point[1] >= middle else -1
    ways = [*product([_BESIDE], _SIDES), *product(_GAPS if name.is_wanted else (), [*_SIDES, *_SLANTS])]
    for gap, (right, out) in ways:
        direction = np.array([right, out * outward])
        nearest = point + gap * direction / np.hypot(*direction)
        box = _around(nearest + np.sign(direction) * size / 2, *size)
        yield _NamePlace(box, Path([point, nearest]), gap > _BESIDE)


def _slide_signs(axes: Axes, dots: Sequence[Bbox]) -> None:
    """Along their line, together, to the nearest place where they hide the fewest `dots`."""
    signs = [words for words in axes.texts if isinstance(words, Annotation) and words.get_gid() == SIGN]
    boxes = [sign.get_window_extent() for sign in signs]

    def faults(share: float) -> tuple[bool, int, float]:
        moved = [box.translated(share * axes.bbox.width, 0) for box in boxes]
        is_outside = any(box.x0 < axes.bbox.x0 or box.x1 > axes.bbox.x1 for box in moved)
        return is_outside, sum(box.count_overlaps(dots) for box in moved), abs(share)

    best = min((twentieths / 20 for twentieths in range(-20, 21)), key=faults)
    for sign in signs:
        sign.xy = (sign.xy[0] + best, sign.xy[1])


class _Naming:
    """Finds places for names, one after another. All is in points."""

    def __init__(self, axes: Axes, names: dict[_Name, np.ndarray]) -> None:
        self.centres = np.array(list(names.values()))
        self.dots = [_around(point, _DOT, _DOT) for point in self.centres]
        self.signs = [text.get_window_extent() for text in axes.texts]
        self.most = axes.bbox.width * axes.bbox.height / _AREA
        guides = [line.get_window_extent() for line in axes.lines if line.get_gid() == GUIDE]
        kept_clear = [*self.signs, *(dot for name, dot in zip(names, self.dots, strict=True) if name.is_wanted)]

        def is_open(place: _NamePlace) -> bool:
            is_across_a_guide = Bbox.union([place.box, Bbox(place.joint.vertices)]).count_overlaps(guides)
            return _holds(axes.bbox, place.box) and not (place.box.count_overlaps(kept_clear) or is_across_a_guide)

        middle = self.centres[:, 1].mean()
        self.open_places = cache(lambda name: list(filter(is_open, _places(name, names[name], middle))))

    def _is_plain(self, place: _NamePlace, taken: Collection[_NamePlace]) -> bool:
        """Whose name it is cannot be mistaken: no other point is as near, or it has a line that crosses no words."""
        box, joint, has_line = place
        if any(other.joint.intersects_bbox(box, False) or other.joint.intersects_path(joint, False) for other in taken):
            return False
        if has_line:
            words = [*self.signs, *(other.box for other in taken)]
            return not any(joint.intersects_bbox(other, filled=False) for other in words)
        return box.padded(_BESIDE + 0.1).count_contains(self.centres) <= 1

    def _best_place(self, name: _Name, taken: Collection[_NamePlace]) -> _NamePlace | None:
        """A name in bold takes even one that is not plain."""
        words = [other.box for other in taken]
        free = [place for place in self.open_places(name) if not place.box.count_overlaps(words)]
        plain = list(islice((place for place in free if self._is_plain(place, taken)), _NEAREST))
        clear = [place for place in plain if not place.box.count_overlaps(self.dots)]
        return next(iter(clear or plain or (free if weight_of(name.text) == "bold" else [])), None)

    def _all_in_turn(self, names: Sequence[_Name]) -> dict[_Name, _NamePlace] | None:
        placed: dict[_Name, _NamePlace] = {}
        for name in names:
            if (place := self._best_place(name, placed.values())) is None:
                return None
            placed[name] = place
        return placed

    def places(self, wanted: Sequence[_Name], spare: Sequence[_Name]) -> dict[_Name, _NamePlace]:
        """The most important come first. A wanted one that they shut in chooses before them, if all then have room."""
        placed: dict[_Name, _NamePlace] = {}
        for name in wanted:
            if place := self._best_place(name, placed.values()):
                placed[name] = place
            else:
                placed = self._all_in_turn([name, *placed]) or placed
        for name in spare:
            if len(placed) + 1 <= self.most and (place := self._best_place(name, placed.values())):
                placed[name] = place
        return placed


def name_points(axes: Axes, annotations: Sequence[Spec], traces: Sequence[PlotTrace]) -> int:
    """A name keeps to its point's side of each guide line. Returns how many names in bold found no room."""
    asked = [_Name(each["x"], each["y"], each["text"], True) for each in annotations]
    spots = {(round(name.x, 6), round(name.y, 6)) for name in asked}
    others = [name for name in _spare_names(traces) if (round(name.x, 6), round(name.y, 6)) not in spots]
    points = ((name, axes.transData.transform((name.x, name.y))) for name in [*asked, *others])
    in_view = {name: point for name, point in points if axes.bbox.contains(*point)}
    if not in_view:
        return 0
    _slide_signs(axes, [_around(point, _DOT, _DOT) for point in in_view.values()])
    wanted, spare = ([name for name in names if name in in_view] for names in (asked, others))
    placed = _Naming(axes, in_view).places(wanted, spare)
    for name, place in placed.items():
        _write(axes, name, place)
    return sum(weight_of(name.text) == "bold" and name not in placed for name in wanted)


def _write(axes: Axes, name: _Name, place: _NamePlace) -> None:
    to_values = axes.transData.inverted().transform
    if place.has_line:
        ends = to_values(place.joint.vertices)
        axes.plot(*ends.T, color="black", linewidth=0.3, scalex=False, scaley=False)
    x, y = to_values(place.box.get_points().mean(axis=0))
    axes.text(
        x, y, unlabelled(name.text), ha="center", va="center", weight=weight_of(name.text), bbox=BACKING, zorder=4
    )
