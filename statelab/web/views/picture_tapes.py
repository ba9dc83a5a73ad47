"""The playground's example in which the tape is handwritten digits."""

from functools import partial

import streamlit as st

from engines.errors import InputError
from engines.picture_tapes.config import PictureTapeConfig
from engines.picture_tapes.snapshot import PictureTapeSnapshot
from engines.picture_tapes.tapes import RULES, TAPES, PictureTapeOptions, PictureTapes
from engines.settings import Setting
from statelab.data.picture_tapes import LINK_DATA, PICTURE_TAPES
from statelab.data.spec import DataSpec
from statelab.figures import picture_tapes as figures
from statelab.figures.experiments.changes import WordedMeasure
from statelab.learners import FSM, PICTURES
from statelab.web.ui import folds
from statelab.web.ui.live import Live, train
from statelab.web.ui.page import Page
from statelab.web.views.data.data_picker import describe_data
from statelab.web.views.fsm.machine_downloads import machine_downloads

CHOICES = PICTURE_TAPES.choices

_TAPE = Setting(1, "Tape", "", 1, TAPES)
_MEASURES = (
    WordedMeasure("states", "states", decimals=0),
    WordedMeasure("errors", "mistakes", decimals=0),
    WordedMeasure("encoder_accuracy", "pictures read correctly", is_share=True),
)
_HOW = """
1. A small neural network, the *encoder*, looks at each picture and says how likely it is to be x or y.
2. The machine reads those probabilities, and says how likely each output is.
3. Each step nudges both so that the wanted outputs become likelier. That is *gradient descent*. The nudge reaches
   the encoder by way of the machine, so no picture needs a label.
4. The tapes start short and grow. From halfway on, the machine is also pushed to use few states.
5. A few random starts are tried first. You watch the first one that gave every training output, or else the closest.

To put the machine behind an encoder of your own, use `statelab.layer` from Python. The notebook
`examples/layer.ipynb` builds such a pair step by step.
"""


def pick_tapes(page: Page) -> DataSpec[PictureTapes] | None:
    """The rule, with the digits folded away."""
    declared = PictureTapeOptions.settings()
    counted = page.value("counted", declared["counted"])
    titles = {name: rule.title.format(counted) for name, rule in RULES.items()}
    page.choice("rule", declared["rule"].label, titles, help=declared["rule"].help)
    line = st.container()
    with st.expander("Other digits"):
        for name in ("counted", "other", "sample"):
            page.field(name, declared[name])
    try:
        spec = page.visitor.shelf.remembered(PICTURE_TAPES.built_in[LINK_DATA].as_in(page.shown))
    except InputError as problem:
        page.complain(problem)
        return None
    with line:
        describe_data(spec)
    return spec


def is_chosen(page: Page) -> bool:
    """Call once, after `pick_traces`. A visitor who comes from the other learner leaves its settings behind."""
    form, chosen = page.form, page.shown["data"] in CHOICES
    if form.switched_from and chosen != (form.switched_from in CHOICES):
        form.set(**dict.fromkeys({*FSM.config.settings(), *PICTURES.config.settings()} - {"seed", "start"}))
    if chosen:
        form.switched_from = ""
    return chosen


def draw(page: Page) -> None:
    """The rest of the sidebar, and the page."""
    with st.sidebar:
        spec = pick_tapes(page)
        config = page.config(PictureTapeConfig, main=("states", "entropy_weight"))
    if spec and (live := train(page, PICTURES, spec, config, measures=_MEASURES)):
        _first_screen(page, live, spec.load())
        _tabs(live)


def _first_screen(page: Page, live: Live[PictureTapeSnapshot], data: PictureTapes) -> None:
    with st.container(key="verdict"):
        live.panel("outcome", figures.verdict)
    height = 230 if page.presenting else 330
    live.row([1, 1], height, sorting=partial(figures.sorting, data), reader=partial(figures.machine, data))
    match live.panel("picture-tape", partial(figures.tape, data, page.value("tape", _TAPE) - 1)):
        case {"tape": int(number)}:
            page.form.set(tape=number)
            st.rerun()


def _tabs(live: Live[PictureTapeSnapshot]) -> None:
    how, training, export = folds.tabs("picture-tapes", ["How it works", "Training", "Take it away"])
    with how:
        st.markdown(_HOW)
    with training:
        live.panel("picture-curves", live.banded(figures.curves), 240)
    with export:
        st.caption("These files hold the machine, which reads x and y. A run saved under Keep has the encoder too.")
        if live.frame:
            machine_downloads(lambda: live.latest().machine)
