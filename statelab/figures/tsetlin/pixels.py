"""Small pictures, and clauses as the pixels that they want on and off."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from engines.tables.measurements import Measurements
from engines.tables.pixels import FULL_INK, PIXELS, SIDE
from engines.tsetlin.reading import strongest_first
from statelab.figures.palette import MUTED, NEGATED, ORIGINAL
from statelab.figures.panel import Html, Panel, message, tag, text_panel
from statelab.figures.tsetlin.clauses import NO_RULES_YET, heaviest_first

if TYPE_CHECKING:
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot

_CLAUSES_EACH = 5  # of a class


def can_draw(table: Measurements) -> bool:
    return table.layout.features == PIXELS


def _framed(marks: Iterable[Html], description: str) -> Html:
    frame = tag("rect", width=SIDE, height=SIDE, fill="none", stroke=MUTED, stroke_width=0.1)
    return tag("svg.lab-pixels", marks, frame, viewBox=f"0 0 {SIDE} {SIDE}", role="img", aria_label=description)


def _square(pixel: int, colour: str, opacity: float) -> Html:
    row, column = divmod(pixel, SIDE)
    return tag("rect", x=column, y=row, width=1, height=1, fill=colour, opacity=f"{opacity:.2f}")


def _dot(pixel: int, colour: str, opacity: float) -> Html:
    row, column = divmod(pixel, SIDE)
    return tag("circle", cx=column + 0.5, cy=row + 0.5, r=0.38, fill=colour, opacity=f"{opacity:.2f}")


def picture_of(ink: np.ndarray) -> Html:
    squares = [_square(pixel, "currentColor", ink[pixel] / FULL_INK) for pixel in np.flatnonzero(ink).tolist()]
    return _framed(squares, "The picture, in 8 × 8 pixels")


def picture_of_row(table: Measurements, row: int) -> Html:
    return picture_of(np.nan_to_num([values[row] for values in table.columns.values()]))


def _figures(snapshot: "TableClassifierSnapshot", of_class: int, clauses: np.ndarray) -> Iterator[Html]:
    """A square where there must be some ink, and a dot where there may be only so much; stronger if stricter.

    A clause that is empty has no picture, and nor has an ordinary one that contradicts itself.
    """
    states, weights = snapshot.states_and_weights(of_class)
    for clause in clauses.tolist():
        ranges = snapshot.thresholds.ranges(*strongest_first(states[clause], snapshot.config.N), snapshot.fuzzy)
        marks = []
        for pixel, (low, high) in enumerate(ranges or ()):
            if low > -np.inf:
                marks.append(_square(pixel, ORIGINAL, 0.3 + 0.7 * low / FULL_INK))
            if high < np.inf:
                marks.append(_dot(pixel, NEGATED, 1 - 0.7 * high / FULL_INK))
        name = f"Clause {clause + 1} of {snapshot.classes[of_class]}, {weights[clause]:+d} votes"
        if marks:
            yield tag("figure", _framed(marks, name), tag("figcaption", f"{weights[clause]:+d}"), title=name)


def _key(fuzzy: int) -> Html:
    on, off = tag("span", "■", style=f"color:{ORIGINAL}"), tag("span", "●", style=f"color:{NEGATED}")
    meaning = " blank. A picture that fits it gets the votes written under it."
    if fuzzy > 1:
        meaning = (
            f" blank. These rules are fuzzy: a picture that fits one gets the votes under it {fuzzy} times, "
            "and a near miss gets them fewer times."
        )
    return tag("p.lab-what-to-see", "Each square is one rule: it wants ", on, " inked and ", off, meaning)


def heaviest_clauses(snapshot: "TableClassifierSnapshot") -> Panel:
    """A column for each class, with the heaviest of the clauses that vote for it."""
    by_class = {}
    for of_class, name in enumerate(snapshot.classes):
        _, weights = snapshot.states_and_weights(of_class)
        order = heaviest_first(weights)
        by_class[name] = list(islice(_figures(snapshot, of_class, order[weights[order] > 0]), _CLAUSES_EACH))
    if not any(by_class.values()):
        return message(NO_RULES_YET)
    columns = [tag("div", tag("strong", name), figures) for name, figures in by_class.items()]
    heading = tag("p.lab-heading", "The strongest rules that it learned for each digit")
    return text_panel(heading, tag("div.lab-gallery", columns), _key(snapshot.fuzzy))


def clauses_of(snapshot: "TableClassifierSnapshot", of_class: int, shown: slice) -> Panel:
    """One class's clauses, for it and against it, heaviest first."""
    order = heaviest_first(snapshot.states_and_weights(of_class)[1])
    figures = list(islice(_figures(snapshot, of_class, order), shown.start, shown.stop))
    return text_panel([tag("div.lab-album", figures), _key(snapshot.fuzzy)] if figures else None)
