"""The Patterns page for each kind of data. A classifier opens with rectangles, pixels or rules, beside an example."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import streamlit as st

from engines.settings import Value
from engines.tables.measurements import Measurements
from engines.tables.pixels import DIGIT_PEN
from engines.tables.points import CLASSES, PointsConfig
from statelab.data.pictures import NOISY_XOR_2D
from statelab.data.spec import DataSpec
from statelab.data.tables import CURVE, DIGITS, NOISY_XOR, Points
from statelab.figures.experiments import changes
from statelab.figures.panel import Panel
from statelab.figures.tsetlin import clauses, examples, pixels, plane
from statelab.figures.tsetlin.verdict import verdict
from statelab.learners import CONVOLUTION, PATTERNS, REGRESSOR
from statelab.learners.first_screens import explained_row, leading_rules, unseen_row
from statelab.learners.learner import SomeLearner
from statelab.learners.patterns import suited_to
from statelab.web.state.form import Form
from statelab.web.ui.live import ClickedPoint, Live
from statelab.web.ui.page import Page
from statelab.web.views.tsetlin import mistakes, tsetlin_views
from statelab.web.views.tsetlin.drawing import DRAWN, drawing_pad, ink_of
from statelab.web.views.tsetlin.example_views import another_button, turn_of
from statelab.web.views.tsetlin.pattern_tabs import show_tabs
from statelab.web.views.tsetlin.picture_views import show_pictures
from statelab.web.views.tsetlin.regression_views import show_regressor

if TYPE_CHECKING:
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot

TableLive: TypeAlias = "Live[TableClassifierSnapshot]"

_HEIGHT = 480
_BUTTON = 50  # the height that a row of controls takes from a panel


class PatternView(NamedTuple):
    learner: SomeLearner
    measures: Sequence[changes.WordedMeasure]  # that say what a change of settings did
    show: Callable[[Page, Live[Any], DataSpec[Any] | None], None]
    main: Sequence[str] = ("clauses", "T", "s", "epochs")  # the settings that are not folded away


def view_for(page: Page, spec: DataSpec[Any] | None) -> PatternView:
    """The data decides. While there is none, a run that was reopened does."""
    if page.shown.get("data") in CONVOLUTION.data.choices:
        return PatternView(CONVOLUTION, changes.ACCURACY, show_pictures, ("patch", "clauses", "s", "epochs"))
    reopened = page.visitor.reopened.get(page.name)
    if suited_to(reopened.learner if reopened and not spec else PATTERNS, spec) is REGRESSOR:
        return PatternView(REGRESSOR, changes.EXPLAINED, show_regressor)
    return PatternView(PATTERNS, changes.ACCURACY, _show_classifier)


def starting_settings(spec: DataSpec[Any] | None) -> Mapping[str, Value]:
    """Points and the curve get a machine so small that its clauses can be seen; noisy XOR gets the published one."""
    if isinstance(spec, Points):
        return {"clauses": 20, "average": 1}
    if spec == NOISY_XOR_2D:
        return {"preset": "classic", "patch": 2, "clauses": 40, "T": 60, "epochs": 400}
    if spec == CURVE:
        return {"clauses": 40}
    return {"preset": "classic"} if spec == NOISY_XOR else {}


def _show_classifier(page: Page, live: TableLive, spec: DataSpec[Measurements] | None) -> None:
    view = tsetlin_views.choose_view(page, live.frame.classes if live.frame else (), can_find=False)
    mistakes.keep_choices(page)
    live.panel("verdict", verdict)
    main_picture(page, live, spec)

    def show_rules() -> None:
        shown = tsetlin_views.class_rules(page, live, view)
        if spec == DIGITS:
            live.panel("album", partial(pixels.clauses_of, of_class=view.of_class, shown=shown))

    show_tabs(page, live, PATTERNS, spec, view, show_rules)


def main_picture(page: Page, live: TableLive, spec: DataSpec[Measurements] | None) -> None:
    if spec is None:
        live.panel("leading", clauses.heaviest_of_each_class, _HEIGHT)
    elif spec == DIGITS:
        _digits(page, live, spec)
    elif plane.can_draw(spec.load()):
        _plane(page, live, spec)
    else:
        _rules(page, live, spec)


def _rules(page: Page, live: TableLive, spec: DataSpec[Measurements]) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        live.panel("leading", partial(leading_rules, spec), _HEIGHT)
    with right:
        live.panel("explanation", partial(explained_row, spec, turn_of(page)))
        another_button(page, "Another example")


def _plane(page: Page, live: TableLive, spec: DataSpec[Measurements]) -> None:
    """Only the generated points can be added to."""
    turn, frame = turn_of(page), plane.UNIT_SQUARE if isinstance(spec, Points) else None

    def regions(now: "TableClassifierSnapshot") -> Panel:
        place, _ = unseen_row(spec, turn, now)
        return plane.regions(now, spec.load(), frame, place)

    left, right = st.columns(2, gap="medium")
    with left:
        if frame:
            live.clickable("plane", regions, _HEIGHT - _BUTTON, partial(_add_point, page.form))
            signs = {name: f"{sign} {name}" for name, sign in zip(CLASSES, plane.SIGNS, strict=False)}
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown("A click adds a point of class", width="content")
                page.switch("adding", "Class to add", signs, label_visibility="collapsed")
        else:
            live.panel("plane", regions, _HEIGHT)
    with right:
        live.panel("explanation", partial(explained_row, spec, turn))
        another_button(page, "Another example")
        live.panel("clauses", plane.clause_list)


def _add_point(form: Form, place: ClickedPoint) -> None:
    so_far = PointsConfig(added=form.values.get("added", ""))
    form.set(added=so_far.with_point(place[0], place[1], form.values.get("adding", CLASSES[0])).added)


def _digits(page: Page, live: TableLive, spec: DataSpec[Measurements]) -> None:
    """A drawing takes the example's place."""
    left, right = st.columns([3, 2], gap="medium")
    with left:
        live.panel("pictures", pixels.heaviest_clauses, _HEIGHT)
    above, (button, drawing) = right.container(), right.columns([3, 5])
    with drawing:
        drawn = drawing_pad(page, DIGIT_PEN)
    turn = turn_of(page)

    def example(now: "TableClassifierSnapshot") -> Panel:
        return examples.of_drawing(now, ink_of(drawn, DIGIT_PEN)) if drawn else explained_row(spec, turn, now)

    with above:
        live.panel("explanation", example)
    with button:
        another_button(page, "Another example", DRAWN)
