"""The Patterns page for a table whose target is a number."""

from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import streamlit as st

from engines.settings import Setting
from engines.tables.measurements import Measurements
from statelab.data.spec import DataSpec
from statelab.figures.panel import Panel, message
from statelab.figures.regression import errors, rules
from statelab.learners import REGRESSOR
from statelab.learners.regression_screens import example_in_brief, example_row, leading_rules, picture
from statelab.web.ui import folds
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.new_data.tab import NEW_DATA, use_on_new_data
from statelab.web.views.tsetlin import mistakes, tsetlin_views
from statelab.web.views.tsetlin.example_views import another_button, turn_of

if TYPE_CHECKING:
    from engines.tsetlin.regression.snapshot import RegressorSnapshot

RegressorLive: TypeAlias = "Live[RegressorSnapshot]"

_HEIGHT = 480
_RULES_PER_PAGE = 50
_EXAMPLE = Setting(-1, "Example", "", -1, 100_000_000)  # among the test rows, or -1 for the first screen's


def show_regressor(page: Page, live: RegressorLive, spec: DataSpec[Measurements] | None) -> None:
    view = tsetlin_views.choose_view(page, can_find=False)
    mistakes.keep_choices(page)
    live.panel("verdict", errors.verdict)
    _first_screen(page, live, spec)

    why, using, all_rules, scoring, memory = folds.tabs("regressor", ["Why", NEW_DATA, "Rules", "Scores", "Memory"])
    with why:
        _why(page, live, spec)
    with using:
        use_on_new_data(page, live)
    with all_rules:
        shown = page.pager("rule_page", len(live.frame.sum.amounts) if live.frame else 0, _RULES_PER_PAGE)
        live.panel("rules", partial(rules.listed, shown=shown))
        tsetlin_views.rule_downloads(live)
    with scoring:
        live.row([1, 1], 400, curves=live.banded(errors.error_curves), scores=errors.scores)
    with memory:
        live.panel("space", live.ghosted(view.space), 340)
        tsetlin_views.memory(live, view)


def _first_screen(page: Page, live: RegressorLive, spec: DataSpec[Measurements] | None) -> None:
    turn = turn_of(page)
    left, right = st.columns(2, gap="medium")
    with left:
        live.panel("fit", partial(picture, spec, turn), _HEIGHT)
    with right:
        live.panel("leading", partial(leading_rules, spec))
        if spec:
            live.panel("explanation", partial(example_in_brief, spec, turn))
            another_button(page, "Another example", "example")


def _why(page: Page, live: RegressorLive, spec: DataSpec[Measurements] | None) -> None:
    """The sum for the first screen's row, or for one of the largest misses."""
    if spec is None:
        live.panel("example", lambda _: message("To see how the rules add up for a row, give this run its data again."))
        return
    left, right = st.columns(2, gap="medium")
    with right:
        clicked = live.panel("misses", lambda now: rules.largest_misses(now, REGRESSOR.dataset(now, spec.load()).test))
        if str(clicked).isdecimal():
            page.form.set(example=int(clicked))
    chosen, turn = page.value("example", _EXAMPLE), turn_of(page)

    def explanation(now: "RegressorSnapshot") -> Panel:
        test = REGRESSOR.dataset(now, spec.load()).test
        row = chosen if 0 <= chosen < len(test) else example_row(test, turn)
        return rules.of_row(now, test.table, row, test.amounts[row])

    with left:
        live.panel("example", explanation)
