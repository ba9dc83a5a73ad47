"""The main picture of the Patterns page, for each kind of data: rectangles, pixels or rules."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import streamlit as st

from engines.errors import InputError
from engines.settings import Setting, Value
from engines.tables.measurements import Measurements
from engines.tables.pixels import FULL_INK, PIXELS, rasterise
from engines.tables.points import CLASSES, PointsConfig
from statelab.data.spec import DataSpec
from statelab.data.tables import DIGITS, NOISY_XOR, Points
from statelab.figures.panel import Panel, message
from statelab.figures.tsetlin import clauses, explanations, pixels, plane, scores
from statelab.learners import PATTERNS
from statelab.web.state.form import Form
from statelab.web.ui.component import mount
from statelab.web.ui.live import ClickedPoint, Live
from statelab.web.ui.page import Page

if TYPE_CHECKING:
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot

TableLive: TypeAlias = "Live[TableClassifierSnapshot]"

_HEIGHT = 470
_INK_DIGITS = "0123456789abcdefg"  # a drawing has one for each pixel
_DRAWN = Setting("", "Drawing", "")


def starting_settings(spec: DataSpec[Measurements] | None) -> Mapping[str, Value]:
    """Points get a machine so small that every clause can be drawn; noisy XOR gets the published one."""
    if isinstance(spec, Points):
        return {"clauses": 20, "average": 1}
    return {"preset": "classic"} if spec == NOISY_XOR else {}


def main_picture(page: Page, live: TableLive, spec: DataSpec[Measurements] | None) -> None:
    if spec == DIGITS:
        _digits(page, live)
    elif spec and plane.can_draw(spec.load()):
        _plane(page, live, spec)
    else:
        live.row([3, 2], 330, leading=partial(_leading_rules, spec), curves=live.banded(scores.accuracy_curves))


def _leading_rules(spec: DataSpec[Measurements] | None, now: "TableClassifierSnapshot") -> Panel:
    if spec is None:
        return clauses.rules(now, 0, slice(20))
    return clauses.leading_rules(now, PATTERNS.dataset(now, spec.load()).train)


def _plane(page: Page, live: TableLive, spec: DataSpec[Measurements]) -> None:
    """Only the generated points can be added to."""
    left, right = st.columns(2)
    regions = partial(plane.regions, table=spec.load())
    with left:
        if isinstance(spec, Points):
            live.clickable("plane", partial(regions, frame=plane.UNIT_SQUARE), _HEIGHT, partial(_add_point, page.form))
        else:
            live.panel("plane", regions, _HEIGHT)
    with right:
        if isinstance(spec, Points):
            signs = {name: f"{sign} {name}" for name, sign in zip(CLASSES, plane.SIGNS, strict=False)}
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown("A click adds a point of class", width="content")
                page.switch("adding", "Class to add", signs, label_visibility="collapsed")
        live.panel("clauses", plane.clause_list)


def _add_point(form: Form, place: ClickedPoint) -> None:
    so_far = PointsConfig(added=form.values.get("added", ""))
    form.set(added=so_far.with_point(place[0], place[1], form.values.get("adding", CLASSES[0])).added)


def _ink(drawn: str) -> np.ndarray:
    if len(drawn) != len(PIXELS) or not set(drawn) <= set(_INK_DIGITS[: FULL_INK + 1]):
        raise InputError("The link's drawing is damaged. Draw another.")
    return np.array([_INK_DIGITS.index(digit) for digit in drawn])


def _digits(page: Page, live: TableLive) -> None:
    gallery, drawing, votes = st.columns([9, 3, 5])
    with gallery:
        live.panel("pictures", pixels.heaviest_clauses)
    with drawing:
        if pad := mount("pad", "digit", "drawn"):
            ink = rasterise(pad["strokes"]) if pad["strokes"] else ()
            page.form.set(drawn="".join(_INK_DIGITS[amount] for amount in ink))
    drawn = page.value("drawn", _DRAWN)

    def votes_for_it(now: "TableClassifierSnapshot") -> Panel:
        return explanations.of_drawing(now, _ink(drawn)) if drawn else message("The votes on your digit appear here.")

    with votes:
        live.panel("votes", votes_for_it)
