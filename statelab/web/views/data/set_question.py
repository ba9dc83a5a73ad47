"""Asking how a data set is to be read: the candidates over a preview, likeliest first, each one click away."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from engines.errors import InputError
from engines.files.kinds import glance
from engines.files.options import FileOptions
from engines.files.questions import PossibleAnswer, Question
from engines.files.report import Report
from statelab.data.sets import DataSet, Shelf
from statelab.figures import data_sets as figures
from statelab.figures.panel import encode
from statelab.web.ui.component import mount, say, show

_PREVIEW_ROWS = 8


def answer_to(question: Question, key: str) -> PossibleAnswer | None:
    """Put the question. Returns the answer in the rerun that a click on it caused."""
    say(question.asked)
    key = f"{key}-{hash(question.candidates)}-question"
    picked = mount("panel", key, "picked", id=key, panel=encode(figures.candidates(question.candidates)))
    return question.candidates[picked - 1] if picked in range(1, len(question.candidates) + 1) else None


def ask(shelf: Shelf, data_set: DataSet, question: Question, with_preview: bool = True) -> None:
    """The answer becomes one of the data set's options, and the page is drawn again with it."""
    if answer := answer_to(question, f"{data_set.key}-{hash(data_set.options)}"):
        shelf.set_options(data_set.key, **{answer.option: answer.value})
        st.rerun()
    if with_preview and (report := bare_table(data_set)).columns:
        show("data-preview", figures.rows(replace(report, first_rows=report.first_rows[:_PREVIEW_ROWS])))


def bare_table(data_set: DataSet) -> Report:
    """The rows of files that could not be read, with only the roles that their values show."""
    report = Report()
    with suppress(InputError):
        if isinstance(data_set.options, FileOptions) and (
            table := glance(data_set.files[0].read(), data_set.options)[1]
        ):
            table.describe({column: column.role for column in table.columns}, report)
    return report
