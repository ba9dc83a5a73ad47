"""Picking one of the visitor's data sets on a training page, or dropping a new one there."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NoReturn

import streamlit as st

from engines.errors import InputError
from engines.files.kinds import WrongKind
from engines.files.questions import Question
from engines.files.upload import Upload
from statelab.figures import data_sets as figures
from statelab.web.state import session
from statelab.web.state.data_sets import Contents, DataSet, SetKind, Shelf, held, names_of
from statelab.web.state.form import AWAITED
from statelab.web.ui import uploads
from statelab.web.ui.component import say
from statelab.web.ui.page import Page
from statelab.web.views.data.set_kinds import kind_for
from statelab.web.views.data.set_question import ask
from statelab.web.views.data.set_request import Request
from statelab.web.views.data.set_sorting import as_data_sets

Read = Callable[[DataSet, Shelf], Contents]


def pick_data_set(page: Page, kind: SetKind, with_test: bool = False, read: Read | None = None) -> DataSet | None:
    """A data set that can be read; else None, and the page says why. Its one line goes above the results.

    Call it before the page's other settings: from here on, their text stays out of the link.
    `read` is for a page that reads the files in its own way.
    """
    form, shelf, read = page.form, page.visitor.shelf, read or kind.contents
    chooser = st.container()
    dropped = uploads.receive(page, kind.link_field, "Add files", many=True, help=kind.formats)
    try:
        if dropped:
            _take(page, Request.in_form(form, kind, with_test), dropped, read)
    except InputError as problem:
        page.complain(problem)

    request = Request.in_form(form, kind, with_test)
    picked = _picked(page, request)
    fits = picked is not None and picked.kind is kind
    with chooser:
        _chooser(page, request, picked if fits else None)
    page.about = picked.key if picked and fits else AWAITED
    page.shown |= (Request.of(picked, with_test) if picked and fits else request).link
    with page.notices.container():
        if picked is None:
            _ask_for_files(request, shelf)
        elif not fits:
            _point_elsewhere(picked, kind)
        elif _one_line(picked, shelf, read, with_test):
            return picked
    return None


def open_in(page_name: str, data_set: DataSet) -> NoReturn:
    """Go to a training page with this data set. The page keeps its settings only if it already shows that set."""
    form, kind = session.current().form(page_name), data_set.kind
    is_there = form.picks.get(kind.link_field) == data_set.key and form.values.get("data") == kind.link_data
    form.picks[kind.link_field] = data_set.key
    Request.in_form(form, kind, with_test=False).withdraw(form)
    session.go(page_name, None if is_there else {"data": kind.link_data})


def _take(page: Page, request: Request, dropped: Sequence[Upload], read: Read) -> None:
    """Keep dropped files. Those that were asked for get the options that were asked for."""
    shelf, kind = page.visitor.shelf, request.kind
    if request.test and (lacking := request.with_its_files(shelf)) and names_of(held(dropped)) == request.test:
        keep = shelf.add if lacking[0].test else shelf.update
        keep(replace(lacking[0], test=held(dropped)))
        return
    for new in as_data_sets(dropped, kind):
        was_asked_for = request.files in ("", names_of(new.files))
        kept = shelf.add(replace(new, options=kind.options.from_settings(request.options)) if was_asked_for else new)
        with page.notices.container(), st.spinner("Reading the files"):
            shelf.update(_as_its_own_kind(kept, shelf, read))
        if request.files != names_of(new.files) or not request.test:
            _choose(page, request, kept.key)


def _as_its_own_kind(data_set: DataSet, shelf: Shelf, read: Read) -> DataSet:
    try:
        read(data_set, shelf)
    except WrongKind as wrong:
        return data_set.read_as(kind_for(wrong.found) or data_set.kind)
    except InputError:
        return data_set  # its line on the page will say what is wrong
    return data_set


def _choose(page: Page, request: Request, key: str) -> None:
    request.withdraw(page.form)
    page.form.picks[request.kind.link_field] = key
    page.visitor.shelf.use(key)


def _picked(page: Page, request: Request) -> DataSet | None:
    """The one that is asked for; else the one that was picked here; else the last used of its kind."""
    shelf, kind = page.visitor.shelf, request.kind
    if request.files:
        reopened = page.visitor.reopened.get(page.name)
        found = request.answer(shelf, reopened.fingerprint if reopened else "")
    else:
        fitting = (data_set for data_set in shelf.last_used_first() if data_set.kind is kind)
        found = shelf.get(page.form.picks.get(kind.link_field, "")) or next(fitting, None)
    if found:
        _choose(page, request, found.key)
    return found


def _chooser(page: Page, request: Request, picked: DataSet | None) -> None:
    names = {data_set.key: data_set.name for data_set in page.visitor.shelf if data_set.kind is request.kind}
    if not names:
        return
    index = list(names).index(picked.key) if picked else None
    key = f"{page.name}-data-set-{index}-{hash(tuple(names.items()))}"

    def changed() -> None:
        if st.session_state[key]:
            _choose(page, request, st.session_state[key])

    st.selectbox("Data set", names, index, names.__getitem__, key=key, on_change=changed)


def _ask_for_files(request: Request, shelf: Shelf) -> None:
    if not request.files:
        say("Nothing is uploaded yet. Drop a file on “Add files” in the sidebar.")
    else:
        missing = request.test if request.test and request.with_its_files(shelf) else request.files
        say(f"This run needs the file {missing}. Upload it in the sidebar.", "warning")


def _point_elsewhere(data_set: DataSet, wanted: SetKind) -> None:
    say(f"{data_set.name} looks like {data_set.kind.looks[0]}, not {wanted.looks[0]}. It is kept with your data.")
    with st.container(horizontal=True):
        page_buttons(data_set)
        _data_page_button(data_set, "See how it was read")


def page_buttons(data_set: DataSet, unfit_for: Sequence[str] = ()) -> None:
    """One for each page that can learn from it."""
    for at, name in enumerate(name for name in data_set.kind.pages if name not in unfit_for):
        if st.button(data_set.kind.pages[name], type="secondary" if at else "primary"):
            open_in(name, data_set)


def _one_line(data_set: DataSet, shelf: Shelf, read: Read, with_test: bool) -> bool:
    """Returns whether the data set could be read."""
    try:
        contents = read(data_set, shelf)
        if contents.question:
            raise contents.question
        test = data_set.kind.test_contents(data_set, shelf) if with_test and data_set.test else None
    except Question as question:
        ask(shelf, data_set, question)
        _data_page_button(data_set, "See all of it on the Data page")
        return False
    except InputError as problem:
        say(str(problem), "error")
        _data_page_button(data_set, "Fix it on the Data page")
        return False
    parts = [figures.digest(contents.summary, contents.report)]
    if test:
        parts.append(f"Tested on {names_of(data_set.test)}, {test.summary}.")
    with st.container(horizontal=True, vertical_alignment="center", key="data-line"):
        st.html(figures.one_line(data_set.name, " ".join(parts)))
        _data_page_button(data_set, "See how it was read", type="tertiary")
    for warning in test.warnings if test else ():
        say(warning, "warning")
    return True


def _data_page_button(data_set: DataSet, words: str, type: Literal["secondary", "tertiary"] = "secondary") -> None:
    if st.button(words, type=type):
        session.current().shelf.use(data_set.key)
        session.go("data")
