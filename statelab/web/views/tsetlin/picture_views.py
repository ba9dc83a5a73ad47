"""The Patterns page for pictures: the patches that the clauses look for, beside a picture and where they match."""

from functools import cache, partial
from typing import TYPE_CHECKING, TypeAlias

import streamlit as st

from engines.pictures.album import Album
from engines.pictures.handwriting import Handwriting, handwriting_in
from engines.tables.pixels import DIGIT_PEN
from statelab.data.pictures import DIGIT_PICTURES
from statelab.data.spec import DataSpec
from statelab.figures.pictures import patches
from statelab.figures.pictures.matches import ShownPicture
from statelab.figures.tsetlin.verdict import verdict
from statelab.learners import CONVOLUTION
from statelab.learners.first_screens import PictureOf, unseen_picture
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.tsetlin import mistakes, tsetlin_views
from statelab.web.views.tsetlin.drawing import DRAWN, drawing_pad, ink_of
from statelab.web.views.tsetlin.example_views import another_button, turn_of
from statelab.web.views.tsetlin.pattern_tabs import show_tabs

if TYPE_CHECKING:
    from engines.tsetlin.convolution.picture_classifier import PictureClassifierSnapshot

PictureLive: TypeAlias = "Live[PictureClassifierSnapshot]"

_HEIGHT = 480


def _handwriting(spec: DataSpec[Album]) -> Handwriting | None:
    if spec == DIGIT_PICTURES:
        return Handwriting(DIGIT_PEN)
    return None if spec.SLOW else spec.load().derived("handwriting", partial(handwriting_in, spec.load()))


def _example(page: Page, spec: DataSpec[Album]) -> PictureOf:
    """The controls that choose it. A drawing takes the place of a picture that was not trained on."""
    button, pad = st.columns([3, 5])
    with button:
        another_button(page, "Another example", DRAWN)
    if hand := _handwriting(spec):
        with pad:
            drawn = drawing_pad(page, hand.pen, "Draw a digit" if spec == DIGIT_PICTURES else "Draw one")
        if drawn:
            drawing = cache(
                lambda: ShownPicture(hand.picture(ink_of(drawn, hand.pen))[0], "Your drawing, as it sees it")
            )
            return lambda _: drawing()
    return unseen_picture(spec, turn_of(page))


def _first_screen(page: Page, live: PictureLive, spec: DataSpec[Album] | None) -> None:
    if spec is None:
        live.panel("patches", patches.leading_patches, _HEIGHT)
        return
    left, right = st.columns([6, 5], gap="medium")
    above = right.container()
    with right:
        picture_of = _example(page, spec)
    with left:
        live.panel("patches", lambda now: picture_of(now).leading_patches(now), _HEIGHT)
    with above:
        live.panel("explanation", lambda now: picture_of(now).in_brief(now))


def show_pictures(page: Page, live: PictureLive, spec: DataSpec[Album] | None) -> None:
    view = tsetlin_views.choose_view(page, live.frame.classes if live.frame else (), can_find=False)
    mistakes.keep_choices(page)
    live.panel("verdict", partial(verdict, example=CONVOLUTION.example))
    _first_screen(page, live, spec)

    def show_rules() -> None:
        above, shown = st.container(), tsetlin_views.class_rules(page, live, view)
        with above:
            live.panel("album", partial(patches.patches_of, of_class=view.of_class, shown=shown))

    show_tabs(page, live, CONVOLUTION, spec, view, show_rules)
