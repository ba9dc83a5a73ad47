"""Clauses as the small patches that they look for.

Whatever belongs to a clause has the class `clause-N`, where N counts through all banks. Pointing at something with
`data-clause="N"` lights them all.
"""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engines.pictures.bits import EDGES, PixelQuestions
from statelab.figures.palette import NEGATED, ORIGINAL
from statelab.figures.panel import Html, Panel, marked_if, message, tag, text_panel
from statelab.figures.tsetlin.clauses import NO_RULES_YET, heaviest_first

if TYPE_CHECKING:
    from engines.tsetlin.convolution.picture_classifier import PictureClassifierSnapshot

_MOST_CLASSES = 10
_IN_A_GROUP = 3  # clauses of one class
_MOST_GROUPS_DOWN = 5
_ALONG = {"above": "h1", "left": "v1"}  # from a pixel's top left corner, its border with that neighbour


class PatchClause(NamedTuple):
    """One of the current machine's clauses, as it votes on one class."""

    number: int  # among those of all banks
    weight: int
    name: str


def strongest(snapshot: "PictureClassifierSnapshot", of_class: int) -> Iterator[PatchClause]:
    """A class's clauses that are not empty, for it and against it, heaviest first."""
    machine, (_, weights) = snapshot.voters[-1], snapshot.states_and_weights(of_class)
    first = of_class // snapshot.weights.shape[1] * len(weights)
    for clause in heaviest_first(weights).tolist():
        if machine.included[first + clause].any():
            name = f"Clause {clause + 1} of {snapshot.classes[of_class]}, {weights[clause]:+d} votes"
            yield PatchClause(first + clause, int(weights[clause]), name)


def strongest_for(snapshot: "PictureClassifierSnapshot", of_class: int) -> Iterator[PatchClause]:
    return (clause for clause in strongest(snapshot, of_class) if clause.weight > 0)


def leading_clauses(snapshot: "PictureClassifierSnapshot") -> list[list[PatchClause]]:
    """Those that the first screen shows, by class."""
    classes = range(min(len(snapshot.classes), _MOST_CLASSES))
    each = _IN_A_GROUP if len(classes) > _MOST_GROUPS_DOWN else 2 * _IN_A_GROUP
    return [list(islice(strongest_for(snapshot, of_class), each)) for of_class in classes]


def _wanted(questions: PixelQuestions, features: np.ndarray) -> np.ndarray:
    """Which of a patch's bits are among these features, as [plane, row, column]."""
    window = questions.window
    return np.isin(np.arange(window.pixel_features), features).reshape(window.planes, window.side, window.side)


def marks(snapshot: "PictureClassifierSnapshot", clause: PatchClause) -> list[Html]:
    """What a clause asks of a patch's pixels, with the patch's top left corner at 0, 0."""
    questions, levels = snapshot.questions, len(snapshot.questions.levels)
    required, forbidden = (_wanted(questions, half) for half in snapshot.voters[-1].literals(clause.number))

    def path(cells: np.ndarray, shape: str) -> str:
        return "".join(f"M{column} {row}{shape}" for row, column in np.argwhere(cells).tolist())

    def borders(wanted: np.ndarray) -> str:
        return "".join(path(cells, _ALONG[edge.split()[-1]]) for edge, cells in zip(EDGES, wanted, strict=False))

    light, dark = required[:levels].max(axis=0), forbidden[:levels].max(axis=0)
    paths = {
        "lab-light": path(light, "m.06 .06h.88v.88h-.88z"),
        "lab-dark": path(dark, "m.2 .5a.3 .3 0 1 0 .6 0a.3 .3 0 1 0-.6 0"),
        "lab-smooth": borders(forbidden[levels:]),
        "lab-edge": borders(required[levels:]),
    }
    return [tag(f"path.{look}", d=outline) for look, outline in paths.items() if outline]


def _figure(snapshot: "PictureClassifierSnapshot", clause: PatchClause, fits: bool) -> Html:
    side = snapshot.questions.side
    frame = {"viewBox": f"0 0 {side} {side}", "role": "img", "aria_label": clause.name}
    patch = tag("svg.lab-patch", marks(snapshot, clause), **frame)
    name = marked_if(fits, f"figure.clause-{clause.number}", "lab-fits")
    return tag(name, patch, tag("figcaption", f"{clause.weight:+d}"), title=clause.name, data_clause=clause.number)


def _key(snapshot: "PictureClassifierSnapshot", more: str = "") -> Html:
    side = snapshot.questions.side
    light, dark = tag("span", "■", style=f"color:{ORIGINAL}"), tag("span", "●", style=f"color:{NEGATED}")
    edges = "" if snapshot.questions.edge is None else ", an edge at a bold line, no edge at a faint one"
    lead = f"Each square is a rule that looks for a patch of {side} × {side} pixels: "
    votes = ". It may also ask where. If it is found, it casts its votes. "
    return tag("p.lab-what-to-see", lead, light, " light, ", dark, " dark", edges, votes, more)


def leading_patches(snapshot: "PictureClassifierSnapshot", fits: np.ndarray | None = None) -> Panel:
    """A group for each class. `fits` says of every clause whether it holds in the picture that is shown beside them."""
    by_class = leading_clauses(snapshot)
    if not any(by_class):
        return message(NO_RULES_YET)
    rows = [
        tag(
            "div",
            tag("strong", name, title=name),
            [_figure(snapshot, clause, fits is not None and fits[clause.number]) for clause in clauses],
        )
        for name, clauses in zip(snapshot.classes, by_class, strict=False)
    ]
    classes = len(snapshot.classes)
    which = "each class" if classes == len(rows) else f"{len(rows)} of the {classes:,} classes"
    pointing = "" if fits is None else "Point at a framed one to see it found in the picture."
    return text_panel(
        tag("p.lab-heading", f"The strongest rules that it learned for {which}"),
        tag(marked_if(len(rows) > _MOST_GROUPS_DOWN, "div.lab-patches", "lab-two-across"), rows),
        _key(snapshot, pointing),
    )


def patches_of(snapshot: "PictureClassifierSnapshot", of_class: int, shown: slice) -> Panel:
    """One class's clauses, for it and against it, heaviest first."""
    clauses = islice(strongest(snapshot, of_class), shown.start, shown.stop)
    figures = [_figure(snapshot, clause, fits=False) for clause in clauses]
    heading = tag("p.lab-heading", f"The patches that vote on {snapshot.classes[of_class]}")
    return text_panel([heading, tag("div.lab-album.lab-all-patches", figures), _key(snapshot)] if figures else None)
