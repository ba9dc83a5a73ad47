"""A table of two numbers as points in a plane, where each clause is a rectangle.

Whatever belongs to a clause has the class `clause-N`. Pointing at something with `data-clause="N"` lights them all.
"""

import math
from collections.abc import Iterator
from itertools import groupby, islice, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from engines.tables.measurements import Measurements, Range, in_digits
from engines.tsetlin.fuzzy import strength
from engines.tsetlin.reading import Rule, strongest_first
from engines.wording import counted
from statelab.figures.palette import ACCENT, HALVES, MUTED, SERIES, faded
from statelab.figures.panel import Html, Panel, explained, message, picture, tag, text_panel, with_numbers
from statelab.figures.soft_edges import MOST_EDGES, edge_levels, outline, strengths_by_cell
from statelab.figures.tsetlin.clauses import NO_RULES_YET, heaviest_first, rule_cell

if TYPE_CHECKING:
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot

_SIZE = 400  # of the picture, in its own units
_MOST_CLAUSES = 60
MOST_POINTS = 1000
_CLASS_COLOURS = (*SERIES[:4], "#56b4e9", MUTED)
SIGNS = "●■▲◆▼✚"
_MARKERS = (
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3-3h6v6h-6z",
    "m0-4l4 7h-8z",
    "m0-4.5l4 4.5l-4 4.5l-4-4.5z",
    "m0 4l4-7h-8z",
    "m-1.5-4h3v2.5h2.5v3h-2.5v2.5h-3v-2.5h-2.5v-3h2.5z",
)


def can_draw(table: Measurements) -> bool:
    return len(table.layout.numbers) == len(table.columns) == 2 and len(table.balance) <= len(_MARKERS)


class Viewport(NamedTuple):
    """The part of the plane that is in view."""

    x: Range
    y: Range

    @classmethod
    def around(cls, table: Measurements) -> "Viewport":
        def padded(values: np.ndarray) -> Range:
            known = values[~np.isnan(values)]
            low, high = (float(known.min()), float(known.max())) if len(known) else (0, 0)
            margin = 0.06 * (high - low) or 1
            return Range(low - margin, high + margin)

        return cls(*map(padded, table.columns.values()))

    def across(self, x: float) -> float:
        return round(_SIZE * min(max((x - self.x.low) / (self.x.high - self.x.low), 0), 1), 1)

    def down(self, y: float) -> float:
        return round(_SIZE * min(max((self.y.high - y) / (self.y.high - self.y.low), 0), 1), 1)

    def outline(self, x: Range, y: Range) -> str:
        """A rectangle as an SVG path."""
        return (
            f"M{self.across(x.low)} {self.down(y.low)}H{self.across(x.high)}V{self.down(y.high)}H{self.across(x.low)}z"
        )


UNIT_SQUARE = Viewport(Range(-1, 1), Range(-1, 1))


class Clause(NamedTuple):
    number: int  # among all classes' clauses
    of_class: int
    weight: int
    states: np.ndarray
    required: np.ndarray
    forbidden: np.ndarray
    rule: Rule

    @property
    def side(self) -> str:
        return "for" if self.weight >= 0 else "against"


def _clauses(snapshot: "TableClassifierSnapshot") -> list[Clause]:
    """The heaviest, heaviest first. One that is empty or contradicts itself never votes, and is left out."""
    banks = [snapshot.states_and_weights(of_class) for of_class in range(len(snapshot.classes))]
    weights = np.concatenate([weights for _, weights in banks])

    def clause(number: int) -> Clause:
        of_class, place = divmod(number, snapshot.config.clauses)
        states = banks[of_class][0][place]
        literals = strongest_first(states, snapshot.config.N)
        return Clause(number, of_class, int(weights[number]), states, *literals, snapshot.rule(*literals, shown=2))

    in_order = map(clause, heaviest_first(weights).tolist())
    most = _MOST_CLAUSES // min(snapshot.fuzzy, MOST_EDGES)
    return list(islice((each for each in in_order if each.rule.required), most))


def winners_by_cell(snapshot: "TableClassifierSnapshot") -> np.ndarray:
    """The thresholds cut the plane into cells, and all points of a cell get one class: this, or -1 in a tie."""
    x, y = (np.array([*column.cuts, np.inf]) for column in snapshot.thresholds.columns)
    corners = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1).reshape(-1, 2)
    votes = snapshot.votes(snapshot.thresholds.transform(Measurements.of_numbers(snapshot.layout.features, corners)))
    is_tie = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
    return np.where(is_tie, -1, votes.argmax(axis=1)).reshape(len(x), len(y))


def _regions(snapshot: "TableClassifierSnapshot", frame: Viewport) -> Iterator[Html]:
    xs, ys = (list(pairwise([-np.inf, *column.cuts, np.inf])) for column in snapshot.thresholds.columns)
    outlines: dict[int, str] = {}
    for x, winners in zip(xs, winners_by_cell(snapshot).tolist(), strict=True):
        for winner, run in groupby(range(len(ys)), winners.__getitem__):
            cells = list(run)
            y = Range(ys[cells[0]][0], ys[cells[-1]][1])
            outlines[winner] = outlines.get(winner, "") + frame.outline(Range(*x), y)
    for winner in sorted(outlines.keys() - {-1}):
        fill = faded(_CLASS_COLOURS[winner], 0.2)
        yield tag("path.lab-region", d=outlines[winner], fill=fill, shape_rendering="crispEdges")


def _rectangles(snapshot: "TableClassifierSnapshot", clauses: list[Clause], frame: Viewport) -> Iterator[Html]:
    """The smallest come last, so that the pointer can reach them. A clause that holds only for gaps has none."""
    ranges = {
        clause.number: sides
        for clause in clauses
        if (sides := snapshot.thresholds.ranges(clause.required, clause.forbidden))
    }

    def area(clause: Clause) -> float:
        x, y = ranges[clause.number]
        return max(frame.across(x.high) - frame.across(x.low), 0) * max(frame.down(y.low) - frame.down(y.high), 0)

    for clause in sorted((clause for clause in clauses if clause.number in ranges), key=area, reverse=True):
        if area(clause):
            colour = _CLASS_COLOURS[clause.of_class]
            yield tag(
                f"path.lab-rectangle.lab-{clause.side}.clause-{clause.number}",
                d=frame.outline(*ranges[clause.number]),
                stroke=colour,
                fill=colour,
                fill_opacity=0,
                stroke_opacity=0.8 if clause.side == "for" else 0.0,
                data_clause=clause.number,
            )


def _soft_rectangles(snapshot: "TableClassifierSnapshot", clauses: list[Clause], frame: Viewport) -> Iterator[Html]:
    """A fuzzy clause has an edge where it votes most, and fainter ones further out."""
    x, y = (column.cuts for column in snapshot.thresholds.columns)
    xs, ys = [frame.across(cut) for cut in (-np.inf, *x, np.inf)], [frame.down(cut) for cut in (-np.inf, *y, np.inf)]
    for clause in clauses:
        strengths = strengths_by_cell(snapshot.thresholds, clause.required, clause.forbidden, snapshot.fuzzy)
        colour = _CLASS_COLOURS[clause.of_class]
        for level in edge_levels(strengths):
            yield tag(
                f"path.lab-rectangle.lab-soft.lab-{clause.side}.clause-{clause.number}",
                d=outline(strengths >= level, xs, ys),
                stroke=colour,
                fill=colour,
                fill_opacity=0.08 if clause.side == "for" else 0.0,
                fill_rule="evenodd",
                stroke_opacity=0.8 if clause.side == "for" else 0.0,
                opacity=f"{0.2 + 0.8 * (level / snapshot.fuzzy) ** 2:.2f}",
                data_clause=clause.number,
            )


def _points(
    snapshot: "TableClassifierSnapshot", table: Measurements, clauses: list[Clause], frame: Viewport
) -> Iterator[Html]:
    assert table.labels
    x, y = table.columns.values()
    rows = np.flatnonzero(~np.isnan(x + y))
    every = max(math.ceil(len(rows) / MOST_POINTS), 1)
    rows = rows[::-every][::-1]  # counted from the last, which are those added by hand
    drawn = snapshot.thresholds.answers(table.part(rows).columns)

    def covered_by(clause: Clause) -> Any:
        false = (~drawn[:, clause.required]).sum(axis=1) + drawn[:, clause.forbidden].sum(axis=1)
        return strength(snapshot.fuzzy, false) > 0

    covers = {f".clause-{clause.number}": covered_by(clause).tolist() for clause in clauses}
    for at, row in enumerate(rows.tolist()):
        of_class = snapshot.classes.index(table.labels[row])
        covering = "".join(name for name, covered in covers.items() if covered[at])
        path = f"M{frame.across(x.item(row))} {frame.down(y.item(row))}{_MARKERS[of_class]}"
        yield tag(f"path.lab-point{covering}", d=path, fill=_CLASS_COLOURS[of_class])


def _axes(table: Measurements, frame: Viewport) -> list[Html]:
    def along(name: str, shown: Range, y: float, shift: float, **turn: object) -> list[Html]:
        low, high = (in_digits(float(f"{end:.3g}")) for end in shown)
        places = ((low, 0, "start"), (name[:40], _SIZE / 2, "middle"), (high, _SIZE, "end"))
        look = {"fill": "currentColor", "font_size": 12, **turn}
        return [tag("text", words, x=x + shift, y=y, text_anchor=anchor, **look) for words, x, anchor in places]

    x_name, y_name = table.columns
    border = tag("rect", width=_SIZE, height=_SIZE, fill="none", stroke=MUTED)
    return [
        border,
        *along(x_name, frame.x, _SIZE + 14, 0),
        *along(y_name, frame.y, -5, -_SIZE, transform="rotate(-90)"),
    ]


def _ring(table: Measurements, row: int, frame: Viewport) -> Html | None:
    x, y = (values.item(row) for values in (table.test or table).columns.values())
    look = {"r": 9, "fill": "none", "stroke": "currentColor", "stroke_width": 2.5, "pointer_events": "none"}
    return None if math.isnan(x + y) else tag("circle.lab-ring", cx=frame.across(x), cy=frame.down(y), **look)


def regions(
    snapshot: "TableClassifierSnapshot",
    table: Measurements,
    frame: Viewport | None = None,
    example: int | None = None,
    with_points: bool = True,
) -> Panel:
    """Each class's region, its clauses' rectangles and the points, with a ring at the `example` among the test places.

    Given a `frame`, a click picks a place in it.
    """
    view, clauses = frame or Viewport.around(table), _clauses(snapshot)
    pickable = {"data_plane": " ".join(map(str, (*view.x, *view.y, _SIZE)))} if frame else {}
    svg = tag(
        "svg.lab-plane",
        _regions(snapshot, view),
        (_rectangles if snapshot.fuzzy == 1 else _soft_rectangles)(snapshot, clauses, view),
        _points(snapshot, table, clauses, view) if with_points else None,
        None if example is None else _ring(table, example, view),
        _axes(table, view),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"-18 -2 {_SIZE + 20} {_SIZE + 20}",
        **pickable,
    )
    key = "  ".join(f"{sign} {name}" for sign, name in zip(SIGNS, snapshot.classes, strict=False))
    shapes = "Each rectangle is a rule that votes for a class."
    if snapshot.fuzzy > 1:
        shapes = "Each shape is a fuzzy rule for a class, which votes less towards its fainter edges."
    what_to_see = f"{shapes} The ground has the winner's colour, or none in a tie."
    ring = "" if example is None else " The ring is the example."
    figure = explained(picture(svg, "What it learned", f"classes: {key}"), what_to_see + ring)
    return with_numbers(figure, lambda: _point_rows(table))


def _point_rows(table: Measurements) -> list[tuple[object, ...]]:
    columns = [np.where(np.isnan(values), None, values).tolist() for values in table.columns.values()]  # type: ignore[call-overload]
    return [(*table.columns, "class"), *zip(*columns, table.labels or (), strict=True)]


def _automata(snapshot: "TableClassifierSnapshot", clause: Clause) -> Html:
    """A mark at each automaton's state: for each column, its "above" literals and then its "at most" ones.

    A bar starts at the edge of inclusion. Its length grows as the fourth root, so that one step past it shows.
    """
    n, width, height = snapshot.config.N, 100, 56
    parts = [tag("rect", width=4 * width, height=height / 2, fill=faded(ACCENT, 0.15))]
    first = 0
    above_the_edge = (clause.states + 0.5 - n) / n
    reaches = np.rint(height / 2 * (1 - np.sign(above_the_edge) * np.abs(above_the_edge) ** 0.25)).astype(int)
    for at, column in enumerate(snapshot.thresholds.columns):
        for half, sign in enumerate(">≤"):
            left, ends = (2 * at + half) * width, reaches[half, first : first + len(column.cuts)].tolist()
            step = (width - 10) / max(len(ends), 1)
            marks = "".join(
                f"M{int(left + 5 + step * (place + 0.5))} {height // 2}V{end}" for place, end in enumerate(ends)
            )
            name = f"{column.name[:11]} {sign} …"
            parts += [
                tag("path", d=marks, stroke=HALVES[half][1], stroke_width=f"{0.6 * step:.1f}"),
                tag("text", name, x=left + width / 2, y=height + 13, text_anchor="middle", fill="currentColor"),
            ]
        first += len(column.names)
    svg = tag("svg", parts, viewBox=f"0 0 {4 * width} {height + 18}", font_size=12)
    key = "Each bar is a possible condition. Those that reach into the band are in this rule."
    return tag(f"div.lab-automata.clause-{clause.number}", svg, tag("p.lab-what-to-see", key))


def _rule_row(snapshot: "TableClassifierSnapshot", clause: Clause) -> Html:
    sign = tag("span", SIGNS[clause.of_class], style=f"color:{_CLASS_COLOURS[clause.of_class]}")
    side = tag("td", sign, f" {clause.side} {snapshot.classes[clause.of_class]}")
    cells = [tag("td", counted(abs(clause.weight), "vote")), side, rule_cell(clause.rule)]
    return tag(f"tr.clause-{clause.number}", cells, data_clause=clause.number, tabindex=0)


def clause_list(snapshot: "TableClassifierSnapshot") -> Panel:
    """The clauses of `regions` in words, and the automata of the one that is pointed at."""
    clauses = _clauses(snapshot)
    if not clauses:
        return message(NO_RULES_YET)
    rows = [_rule_row(snapshot, clause) for clause in clauses]
    return text_panel(
        tag("p.lab-heading", "Its strongest rules", tag("span.lab-note", " Point at one to light its rectangle.")),
        tag("div.lab-scroll.lab-clauses", tag("table", tag("tbody", rows))),
        tag("div.lab-inspector", [_automata(snapshot, clause) for clause in clauses]),
    )
