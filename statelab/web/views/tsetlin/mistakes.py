"""Where a classifier goes wrong: from a cell of the confusion matrix to its examples, and on to their explanations."""

import re
from collections.abc import Sequence
from functools import partial

import streamlit as st

from engines.settings import Setting
from statelab.data.spec import DataSpec
from statelab.figures.panel import Panel, message
from statelab.figures.tsetlin import scores
from statelab.learners.classifying import ClassifyingLearner, S
from statelab.learners.learner import D
from statelab.web.ui import folds
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.data.data_picker import keep_with_data

TAB = "Mistakes"
_CLASS = Setting(-1, "Class", "", -1, 100_000)  # by number, or -1 for none
_EXAMPLE = Setting(-1, "Example", "", -1, 100_000_000)  # among the test rows
_CHOSEN = ("true", "predicted", "example", "another", "rule")


def keep_choices(page: Page) -> None:
    """A chosen cell, example or rule belongs to one data set. Call this before any of them is read."""
    keep_with_data(page, _CHOSEN)


def tabs(page: Page, names: Sequence[str]) -> list[folds.PageFold]:
    """Tabs that open on the mistakes if a link names a cell of the confusion matrix."""
    is_linked = min(page.value("true", _CLASS), page.value("predicted", _CLASS)) >= 0
    return folds.tabs(page.name, names, default=TAB if is_linked else None)


def show(page: Page, live: Live[S], learner: ClassifyingLearner[D, S], spec: DataSpec[D] | None) -> None:
    """The tab's content."""
    left, right = st.columns(2)
    with left:
        height = scores.confusion_height(len(live.frame.classes) if live.frame else 2)
        if cell := re.fullmatch(r"(\d+)-(\d+)", str(live.panel("confusion", scores.confusion, height))):
            page.form.set(true=int(cell[1]), predicted=int(cell[2]), example=None)
    true, predicted = page.value("true", _CLASS), page.value("predicted", _CLASS)

    def examples(now: S) -> Panel:
        if spec is None:
            return message("To see the examples, give this run its data again.")
        is_picked = min(true, predicted) >= 0 and max(true, predicted) < len(now.classes)
        test, in_brief = learner.dataset(now, spec.load()).test, partial(learner.in_brief, spec.load())
        return scores.examples_in_cell(now, test, in_brief, (true, predicted) if is_picked else None)

    with right:
        if str(clicked := live.panel("examples", examples)).isdecimal():
            page.form.set(example=int(clicked))
    example = page.value("example", _EXAMPLE)

    def explanation(now: S) -> Panel:
        test = learner.dataset(now, spec.load()).test if spec else None
        if not (spec and test and 0 <= example < len(test.labels)):
            return message("Click a cell of the confusion matrix to list its examples, and an example to see why.")
        return learner.explanation(now, spec.load(), int(test.places[example]), int(test.labels[example]))

    with right:
        live.panel("example", explanation)
