"""Picking one of the visitor's or the server's data sets on a training page, or dropping a new one there."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, NoReturn

import streamlit as st

from engines.errors import InputError
from engines.files.kinds import WrongKind
from engines.files.questions import Question
from engines.files.upload import Upload
from engines.sequences.reading.options import SequenceOptions
from statelab.data.corpora import CORPUS, LABELLED_CORPUS
from statelab.data.kind import DataKind
from statelab.data.registry import as_data_sets, kind_for
from statelab.data.request import Request
from statelab.data.sequences import SEQUENCES, may_lack_outputs
from statelab.data.sets import OFFERED, DataSet, Shelf, held
from statelab.data.spec import TEST_FIELD, D, DataSpec, config_in, names_of
from statelab.data.traces import TRACES
from statelab.figures import data_sets as figures
from statelab.learners.learner import Result
from statelab.web.state import session
from statelab.web.state.form import AWAITED, Form
from statelab.web.ui import uploads
from statelab.web.ui.component import say, small
from statelab.web.ui.page import Page
from statelab.web.views.data.set_question import ask
from statelab.web.views.new_data import offer

_IF_AN_INDEX = (
    " If it is an index, which cannot be uploaded, the server must offer it: "
    "put it in a folder, and start with statelab --data FOLDER."
)


def choose_source(
    page: Page, label: str, choices: Mapping[str, str], kinds: Sequence[DataKind[Any]], default: str = "", **more: Any
) -> str:
    """A page's first box. Above its `choices` stand the server's data sets, as short cuts to picking them."""
    form, shelf = page.form, page.visitor.shelf
    shelf.offerings.expect(wanted := str(form.values.get("data")))
    offered = {each.key: each for kind in kinds for each in _usable(shelf, kind) if each.is_offered}
    if chosen := offered.get(wanted):
        form.set(data=chosen.kind.files_spec.LINK_DATA)
        _choose(page, _request(form, chosen.kind), chosen.key)
    titles = {key: each.title for key, each in offered.items()}
    return page.choice("data", label, {**titles, **choices}, default or next(iter(choices)), **more)


def _usable(shelf: Shelf, kind: DataKind[Any]) -> list[DataSet]:
    """The visitor's own data sets of a kind, and then the server's."""
    fitting = (each for each in (*shelf, *shelf.offered().values()) if each.kind is kind.kept_as)
    return [each for each in fitting if not (each.lacks_labels and kind is LABELLED_CORPUS)]


def pick_data_set(page: Page, kind: DataKind[D]) -> DataSpec[D] | None:
    """The spec of a data set that can be read; else None, and the page says why. Its one line goes above the results.

    Call it before the page's other settings: beside an upload, their text stays out of the link.
    """
    shelf, chooser = page.visitor.shelf, st.container()
    dropped = uploads.receive(page, kind.files_spec.LINK_FIELD, "Add files", many=True, help=kind.formats)
    try:
        if dropped:
            _take(page, kind, dropped)
    except InputError as problem:
        page.complain(problem)

    _ask_again_if_gone(page, kind)
    request = _request(page.form, kind)
    picked = _picked(page, request, kind)
    fitting = picked if picked and picked.kind is request.kind else None
    with chooser:
        _chooser(page, request, fitting, kind)
    page.about = fitting.key if fitting else AWAITED
    page.shown |= (Request.of(fitting, kind.takes_test_set) if fitting else request).link
    with page.notices.container():
        if fitting:
            return _one_line(page, fitting, kind)
        if picked:
            _point_elsewhere(page, picked, kind)
        else:
            _ask_for_files(request, shelf, kind)
    return None


def open_in(page_name: str, data_set: DataSet) -> NoReturn:
    """Go to a training page with this data set. The page keeps its settings only if it already shows that set."""
    form, spec = session.current().form(page_name), data_set.kind.files_spec
    is_there = form.picks.get(spec.LINK_FIELD) == data_set.key and form.values.get("data") == spec.LINK_DATA
    form.picks[spec.LINK_FIELD] = data_set.key
    _withdraw(form, _request(form, data_set.kind))
    session.go(page_name, None if is_there else {"data": spec.LINK_DATA})


def _request(form: Form, kind: DataKind[Any]) -> Request:
    """What a link or a reopened run has left in the form. No widget shows these fields, so they are checked here."""
    for name, setting in kind.options.settings().items():
        try:
            setting.check(form.values.get(name, setting.default))
        except InputError as problem:
            form.link_problems.append(f"The link was not followed in full. {problem}")
            form.set(**{name: None})
    form.unchecked -= {kind.files_spec.LINK_FIELD, TEST_FIELD, *kind.options.settings()}
    return Request.in_link(form.values, kind, is_whole=not form.from_link)


def _withdraw(form: Form, request: Request) -> None:
    """So that its options reach no later file."""
    fields = (request.kind.files_spec.LINK_FIELD, TEST_FIELD, *request.options)
    form.set(**{name: None for name in fields if name in form.values})


def _take(page: Page, kind: DataKind[Any], dropped: Sequence[Upload]) -> None:
    """Keep dropped files. Those that were asked for get the options that were asked for."""
    shelf, request = page.visitor.shelf, _request(page.form, kind)
    if request.test and (lacking := request.with_its_files(shelf)) and names_of(held(dropped)) == request.test:
        keep = shelf.add if lacking[0].test else shelf.update
        keep(replace(lacking[0], test=held(dropped)))
        return
    for new in as_data_sets(dropped, request.kind):
        was_asked_for = request.files.rpartition("/")[2] in ("", names_of(new.files))
        kept = shelf.add(replace(new, options=kind.options.from_settings(request.options)) if was_asked_for else new)
        with page.notices.container(), st.spinner("Reading the files"):
            kept = _as_its_own_kind(kept, shelf, kind)
        if request.files != names_of(new.files) or not request.test:
            _choose(page, request, kept.key)


def _as_its_own_kind(data_set: DataSet, shelf: Shelf, kind: DataKind[Any]) -> DataSet:
    """Files that prove to be of another kind are kept as if they had been dropped for that one."""
    try:
        kind.contents(shelf.spec(data_set, kind))
    except WrongKind as wrong:
        dropped = [file.read() for file in data_set.files + data_set.test]
        shelf.remove(data_set.key)
        for new in as_data_sets(dropped, kind_for(dropped[0], wrong.found) or data_set.kind):
            data_set = shelf.add(new)
    except InputError:
        return data_set  # its line on the page will say what is wrong
    return data_set


def _choose(page: Page, request: Request, key: str) -> None:
    _withdraw(page.form, request)
    page.form.picks[request.kind.files_spec.LINK_FIELD] = key
    page.visitor.shelf.use(key)


def _ask_again_if_gone(page: Page, kind: DataKind[Any]) -> None:
    """For an offered data set that was picked here. Its file may be changing, or else the page says what is missing."""
    form, shelf, field = page.form, page.visitor.shelf, kind.files_spec.LINK_FIELD
    key = form.picks.get(field, "")
    if key.startswith(OFFERED) and field not in form.values:
        shelf.offerings.expect(key)
        if not shelf.get(key):
            form.set(**{field: key.removeprefix(OFFERED)})


def _picked(page: Page, request: Request, kind: DataKind[Any]) -> DataSet | None:
    """The one that is asked for; else the one that was picked here; else the last used of its kind."""
    shelf = page.visitor.shelf
    if request.files:
        found = _asked_for(page, request, kind)
    else:
        usable = {data_set.key for data_set in _usable(shelf, kind)}
        fitting = (data_set for data_set in shelf.last_used_first() if data_set.key in usable)
        found = shelf.get(page.form.picks.get(kind.files_spec.LINK_FIELD, "")) or next(fitting, None)
    if found:
        _choose(page, request, found.key)
    return found


def _asked_for(page: Page, request: Request, kind: DataKind[Any]) -> DataSet | None:
    """If the visitor and the server both have a file of that name, the one that was used last."""
    shelf, reopened = page.visitor.shelf, page.visitor.reopened.get(page.name)
    used = [data_set.key for data_set in shelf.last_used_first()]
    own, offered = request.answer(shelf, reopened.fingerprint if reopened else ""), request.among_offered(shelf)
    if offered is None or (reopened and _is_a_namesake(reopened, request, shelf.spec(offered, kind))):
        return own
    if own and next((key for key in used if key in (own.key, offered.key)), None) != offered.key:
        return own
    return shelf.update(offered)


def _is_a_namesake(reopened: Result[Any], request: Request, spec: DataSpec[Any]) -> bool:
    """Whether a run learned from another file of the same name, which may have been private."""
    link = reopened.spec.link
    if link.get(request.kind.files_spec.LINK_FIELD) != request.files:
        return False
    with suppress(InputError):
        return reopened.learner.data.from_link(link, spec).load().fingerprint != reopened.fingerprint
    return True


def _chooser(page: Page, request: Request, picked: DataSet | None, kind: DataKind[Any]) -> None:
    names = {each.key: each.title for each in (*_usable(page.visitor.shelf, kind), picked) if each}
    if not names:
        return
    index = list(names).index(picked.key) if picked else None
    key = f"{page.name}-data-set-{index}-{hash(tuple(names.items()))}"

    def changed() -> None:
        if st.session_state[key]:
            _choose(page, request, st.session_state[key])

    st.selectbox("Data set", names, index, names.__getitem__, key=key, on_change=changed)


def _ask_for_files(request: Request, shelf: Shelf, kind: DataKind[Any]) -> None:
    if not request.files:
        has_offers = any(each.kind is request.kind for each in shelf.offered().values())
        or_pick = ", or pick a data set above it" if has_offers else ""
        say(f"Nothing is uploaded yet. Drop a file on “Add files” in the sidebar{or_pick}.")
    else:
        missing = request.test if request.test and request.with_its_files(shelf) else request.files
        not_here = " It is not among those that this server offers." if shelf.offered() else ""
        or_index = _IF_AN_INDEX if kind is CORPUS else ""
        say(f"This run needs the file {missing}.{not_here} Upload it in the sidebar.{or_index}", "warning")


def _point_elsewhere(page: Page, data_set: DataSet, wanted: DataKind[Any]) -> None:
    """Inputs without their outputs may look like another kind of data."""
    problem = InputError(f"{data_set.name} looks like {data_set.kind.noun}, not {wanted.noun}.")
    if not offer.instead_of_failing(page, data_set, wanted, problem):
        say(f"{problem} It is kept with your data.")
    elif offer.is_accepted(page, data_set):
        return
    if wanted is TRACES and data_set.kind is not SEQUENCES:
        _offer_sequences(page, data_set)
    with st.container(horizontal=True):
        page_buttons(data_set)
        _data_page_button(data_set, "See how it was read")


def page_buttons(data_set: DataSet, unfit_for: Sequence[str] = ()) -> None:
    """One for each page that can learn from it."""
    for at, name in enumerate(name for name in data_set.kind.pages if name not in unfit_for):
        if st.button(data_set.kind.pages[name], type="secondary" if at else "primary"):
            open_in(name, data_set)


def _one_line(page: Page, data_set: DataSet, kind: DataKind[D]) -> DataSpec[D] | None:
    """Returns the data set's spec, if it could be read."""
    shelf = page.visitor.shelf
    spec = shelf.spec(data_set, kind)
    try:
        contents = kind.contents(spec)
        if contents.question:
            raise contents.question
        test = kind.test_contents(spec) if kind.takes_test_set and data_set.test else None
    except InputError as problem:
        _cannot_learn(page, data_set, kind, problem)
        return None
    if offer.instead_of_another_column(page, data_set, kind, contents.report):
        return None
    parts = [figures.digest(contents.summary, contents.report)]
    if test:
        parts.append(f"Tested on {names_of(data_set.test)}, {test.summary}.")
    with st.container(horizontal=True, vertical_alignment="center", key="data-line"):
        st.html(figures.one_line(data_set.name, " ".join(parts)))
        _data_page_button(data_set, "See how it was read", type="tertiary")
    for warning in test.warnings if test else ():
        say(warning, "warning")
    if contents.unfit_for:  # it can be shown, but perhaps not learned from
        try:
            spec.read()
        except InputError as problem:
            _cannot_learn(page, data_set, kind, problem, has_its_line=True)
            return None
    return spec


def _cannot_learn(
    page: Page, data_set: DataSet, kind: DataKind[Any], problem: InputError, has_its_line: bool = False
) -> None:
    """Why not, and the ways on. A file without answers may be one for a trained model."""
    is_offered = offer.instead_of_failing(page, data_set, kind, problem)
    if offer.is_accepted(page, data_set) and is_offered:
        return
    if kind is TRACES:
        _offer_sequences(page, data_set)
    if isinstance(problem, Question):
        ask(page.visitor.shelf, data_set, problem)
    elif is_offered:
        small(f"It cannot be learned from as it is. {problem}")
    else:
        say(str(problem), "error")
    if not is_offered:
        offer.how_to_get_a_model(kind, problem)
    if not has_its_line:
        asks = isinstance(problem, Question)
        _data_page_button(data_set, "See all of it on the Data page" if asks else "Fix it on the Data page")


def _offer_sequences(page: Page, data_set: DataSet) -> None:
    """Traces without outputs are sequences. The data set becomes one of those, and keeps the options that fit."""
    if not may_lack_outputs([file.read() for file in data_set.files]):
        return
    say(f"If {data_set.name} has no outputs, a machine can still learn what is usual in it, and spot the odd ones.")
    if st.button(SEQUENCES.pages["sequences"], type="primary"):
        options = config_in(data_set.options.changed(), SequenceOptions)
        open_in("sequences", page.visitor.shelf.update(replace(data_set, kind=SEQUENCES, options=options)))


def _data_page_button(data_set: DataSet, words: str, type: Literal["secondary", "tertiary"] = "secondary") -> None:
    if st.button(words, type=type):
        session.current().shelf.use(data_set.key)
        session.go("data")
