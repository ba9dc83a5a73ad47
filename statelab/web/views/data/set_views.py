"""One data set on the Data page: what was read from it, and what was left out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from engines.errors import InputError
from engines.files.formats.archive import check_together
from engines.files.questions import Question
from engines.files.report import Report
from statelab.data.corpora import CORPUS
from statelab.data.kind import Contents
from statelab.data.sets import DataSet, Shelf, held
from statelab.data.spec import DataSpec, describe, names_of
from statelab.figures import data_sets as figures
from statelab.figures.panel import Panel, tag
from statelab.web.ui import uploads
from statelab.web.ui.component import say, show, small
from statelab.web.ui.page import Page
from statelab.web.views.data.set_picker import page_buttons
from statelab.web.views.data.set_question import ask, bare_table
from statelab.web.views.data.set_reading import column_roles, kind_box, reading_options

_SKIPPED_PER_PAGE = 200
_MOST_NOTES = 8


def show_data_set(page: Page, data_set: DataSet) -> None:
    if data_set.is_index:
        _show_index(page, data_set)
        return
    shelf, heading = page.visitor.shelf, st.container(horizontal=True, vertical_alignment="center")
    with st.container():
        contents = _read(data_set.kind.contents, data_set, shelf)
    with heading:
        _name_box(shelf, data_set)
        kind_box(shelf, data_set)
        if contents:
            page_buttons(data_set, contents.unfit_for)
        if not data_set.is_offered:
            _delete_button(page, data_set)
    if contents is None:
        st.caption("If it is another kind of data, choose that beside its name. More choices are in the sidebar.")
    if data_set.options.settings():
        with st.sidebar, st.expander("How it is read", expanded=contents is None):
            reading_options(shelf, data_set)

    contents = contents or Contents("", bare_table(data_set))
    main, side = st.columns([5, 2]) if contents.figures else (st.container(), st.container())
    with main:
        column_roles(shelf, data_set, contents.report)
        _tabs(page, data_set, contents)
    with side:
        reading = hash((data_set.key, data_set.kind, data_set.options))  # a panel keeps its zoom while its key lasts
        for at, figure in enumerate(contents.figures):
            show(f"data-{reading}-figure-{at}", figure(), 235)


def _show_index(page: Page, data_set: DataSet) -> None:
    spec: Any = page.visitor.shelf.spec(data_set, CORPUS)
    contents = CORPUS.contents(spec)
    with st.container(horizontal=True, vertical_alignment="center"):
        _name_box(page.visitor.shelf, data_set)
        page_buttons(data_set, contents.unfit_for)
    st.html(figures.headline(contents.summary, contents.report))
    small("An index notes which words occur together, and keeps no texts or labels. So it serves only to learn words.")


def _read(read: Callable[[DataSpec[Any]], Contents], data_set: DataSet, shelf: Shelf) -> Contents | None:
    """Says what was read, or why nothing was."""
    try:
        with st.spinner("Reading the files"):
            contents = read(shelf.spec(data_set))
    except Question as question:
        ask(shelf, data_set, question, with_preview=False)
        return None
    except InputError as problem:
        say(str(problem), "error")
        return None
    st.html(figures.headline(contents.summary, contents.report))
    if contents.question:
        ask(shelf, data_set, contents.question, with_preview=False)
    elif contents.report.learning:
        small(contents.report.account)
    if notes := describe(contents.report.notes):
        small("; ".join(notes[:_MOST_NOTES]) + ".")
    for warning in contents.warnings:
        say(warning, "warning")
    return contents


def _name_box(shelf: Shelf, data_set: DataSet) -> None:
    if data_set.is_offered:  # links know it by its name
        st.html(tag("p.lab-headline", tag("strong", data_set.name)))
        return
    set_key, key = data_set.key, f"name-{data_set.key}-{hash(data_set.name)}"

    def renamed() -> None:
        if current := shelf.get(set_key):
            shelf.update(replace(current, name=st.session_state[key]))

    st.text_input(
        "Name", data_set.name, key=key, on_change=renamed, label_visibility="collapsed", icon=":material/edit:"
    )


def _delete_button(page: Page, data_set: DataSet) -> None:
    with st.popover("Delete", key=f"deleting-{data_set.key}"):
        st.caption("Its files and its live runs are dropped from the server. Pinned runs stay.")
        st.button("Delete this data set", on_click=partial(page.visitor.delete, data_set.key))


def _tabs(page: Page, data_set: DataSet, contents: Contents) -> None:
    report = contents.report
    table: dict[str, Callable[[], Panel]] = {"Rows": partial(figures.rows, report)} if report.columns else {}
    places: dict[str, Callable[[], None]] = {
        title: partial(_panel, title, draw()) for title, draw in {**table, **contents.views}.items()
    }
    if report.skipped_count:
        places[f"Skipped ({report.skipped_count:,})"] = partial(_skipped, page, report, "skipped_page")
    if data_set.kind.takes_test_set and contents.summary and (data_set.test or not data_set.is_offered):
        places["Test set"] = partial(_test_set, page, data_set)
    if places:
        for tab, draw in zip(st.tabs(list(places)), places.values(), strict=True):
            with tab:
                draw()


def _panel(title: str, panel: Panel) -> None:
    show(f"data-{title.lower()}", panel, None if panel["kind"] == "html" else 420)


def _skipped(page: Page, report: Report, name: str) -> None:
    shown = page.pager(name, report.skipped_count, _SKIPPED_PER_PAGE)
    del page.shown[name]  # this page has nothing to share
    show(f"data-{name.removesuffix('_page')}", figures.skipped(report, shown))


def _test_set(page: Page, data_set: DataSet) -> None:
    shelf = page.visitor.shelf
    if not data_set.test:
        st.caption("A classifier is scored on a fifth held out, unless its corpus has a test set.")
        if dropped := uploads.receive(page, "test", "Test files", many=True):
            with page.attempt():
                check_together(dropped)
                shelf.update(replace(data_set, test=held(dropped)))
                st.rerun()
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        small(f"{names_of(data_set.test)}, read with this data set's options. Its own columns are in the sidebar.")
        if not data_set.is_offered and st.button("Remove the test set"):
            shelf.update(replace(data_set, test=()))
            st.rerun()
    if contents := _read(data_set.kind.test_contents, data_set, shelf):
        report = contents.report
        show("data-test", figures.rows(report) if report.columns else next(iter(contents.views.values()))())
        if report.skipped_count:
            _skipped(page, report, "test_skipped_page")
