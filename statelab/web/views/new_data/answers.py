"""A model's answers to new data: the score, a table to sort and download, and any row's explanation."""

from collections.abc import Iterator
from functools import partial

import streamlit as st

from engines.errors import InputError
from engines.files.options import FileOptions
from engines.files.questions import Question
from engines.stream import Progress
from engines.wording import sentence_start
from statelab.applying.job import Model
from statelab.applying.models import model_of
from statelab.applying.predictions import Predictions, predict
from statelab.data.spec import describe
from statelab.figures.answers import Viewing, table_of
from statelab.figures.panel import encode, tag
from statelab.web.state.new_data import PASTED, NewData
from statelab.web.ui.component import download_button, mount, say, show
from statelab.web.ui.page import Page, setting_widget
from statelab.web.ui.working import working
from statelab.web.views.data.set_question import answer_to

_MOST_NOTES = 6
_UNFINISHED = "Training has not ended, so these answers, from {}, are only a rough guide."


def show_answers(page: Page, new: NewData, place: str) -> None:
    """Those of `new.result`. `place` tells apart two views on one page."""
    assert new.result
    model, key = model_of(new.result), f"{page.name}-new-{place}"
    found = new.answers.get((new.result.snapshot, *new.options.items()), partial(_answers, model, new))
    if isinstance(found, Predictions):
        st.html(tag("p.lab-new-result", f"{found.summary} {found.score.in_brief if found.score else ''}"))
        caveat = model.caveat if new.result.snapshot.done else _UNFINISHED.format(new.result.snapshot.caption)
        how_to_read = f"{found.job.KEY} Click a column's name to sort by it."
        lines = filter(None, [*describe(found.job.notes)[:_MOST_NOTES], caveat, how_to_read])
        st.html(tag("div", [tag("p.lab-small", line) for line in lines]))
    else:
        tell_of(found, new, key)
    with st.container(horizontal=True):
        if isinstance(found, Predictions):
            download_button("Download all rows (CSV)", found.to_csv, "answers.csv", key=f"{key}-download")
        reading_controls(page, model, new, key)
    if isinstance(found, Predictions):
        _table(found, new, key)


def tell_of(problem: InputError, new: NewData, key: str) -> None:
    """Why the data cannot be read. The answer to a question becomes one of its options."""
    if not isinstance(problem, Question):
        say(sentence_start(str(problem)) if new.upload.name == PASTED else str(problem), "error")
    elif answer := answer_to(problem, f"{key}-{id(new)}"):
        new.read_with(**{answer.option: answer.value})
        st.rerun()


def reading_controls(page: Page, model: Model, new: NewData, key: str) -> None:
    if model.TAKES_TEXT:
        _reading_options(model, new, key)
    st.button("Forget this data", key=f"{key}-forget", on_click=partial(_forget, page))


def paste_box(page: Page) -> str:
    """Its widget's key."""
    return f"pasted-{page.name}"


def _forget(page: Page) -> None:
    page.visitor.new_data.pop(page.name, None)
    st.session_state[paste_box(page)] = ""


def _answers(model: Model, new: NewData) -> Predictions | InputError:
    """A problem is kept like an answer, so that a bad file is not read again at each click."""
    try:
        with working("Working out the answers") as report:
            job = model.read(new.upload, new.options)

            def reported(pieces: list[slice]) -> Iterator[slice]:
                for piece in pieces:
                    report(Progress("", piece.start / pieces[-1].stop))
                    yield piece

            return predict(job, pieces=reported(job.pieces()))
    except InputError as problem:
        return problem.with_traceback(None)


def _reading_options(model: Model, new: NewData, key: str) -> None:
    declared = model.OPTIONS.settings()
    names, prefix = (*model.COLUMN_OPTIONS, *FileOptions.settings()), f"{key}-{id(new)}-{hash(str(new.options))}"
    with st.popover("Choose columns", key=f"{key}-columns"), st.form(f"{key}-options", border=False):
        for name in names:
            setting_widget(declared[name], new.options.get(name, declared[name].default), key=f"{prefix}-{name}")

        def chosen() -> None:
            values = {name: st.session_state.get(f"{prefix}-{name}", declared[name].default) for name in names}
            new.options = {}
            new.read_with(**{name: value for name, value in values.items() if value != declared[name].default})

        st.form_submit_button("Read it again", on_click=chosen)


def _table(found: Predictions, new: NewData, key: str) -> None:
    added = [column for column in found.added if column is found.added[0] or column.distinct]
    columns, lines = dict(enumerate([*added, *found.own])), found.job.table.lines
    order = found.order(None if new.sorted_by is None else columns.get(new.sorted_by), new.descending)
    view = Viewing(order, new.first, new.sorted_by, new.descending, new.opened)

    def clicked() -> None:
        new.hear(st.session_state.get(f"panel-{key}", {}).get("picked"))

    mount("panel", key, "picked", clicked, id=key, panel=encode(table_of(added, found.own, lines, view)))
    if new.opened is not None and 0 <= new.opened < len(found):
        st.html(tag("p.lab-new-result", f"Line {lines[new.opened]:,}"))
        figures = found.job.explanation(new.opened)
        for at, (figure, column) in enumerate(zip(figures, st.columns(len(figures)), strict=True)):
            with column:
                show(f"{key}-why-{at}", figure, None if figure["kind"] == "html" else 280)
