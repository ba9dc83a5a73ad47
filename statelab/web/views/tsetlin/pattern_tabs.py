"""The tabs under a classifier on the Patterns page, whether it reads rows or pictures."""

from collections.abc import Callable
from typing import Any

from statelab.data.spec import DataSpec
from statelab.learners.classifying import ClassifyingLearner
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.new_data.tab import NEW_DATA, use_on_new_data
from statelab.web.views.tsetlin import mistakes, tsetlin_views


def show_tabs(
    page: Page,
    live: Live[Any],
    learner: ClassifyingLearner[Any, Any],
    spec: DataSpec[Any] | None,
    view: tsetlin_views.AutomataView,
    show_rules: Callable[[], None],
) -> None:
    wrong, using, rules, scoring, memory = mistakes.tabs(page, [mistakes.TAB, NEW_DATA, "Rules", "Scores", "Memory"])
    with wrong:
        mistakes.show(page, live, learner, spec)
    with using:
        use_on_new_data(page, live)
    with rules:
        show_rules()
    with scoring:
        tsetlin_views.all_scores(live)
    with memory:
        live.panel("space", live.ghosted(view.space), 340)
        tsetlin_views.memory(live, view)
