"""The Compare page's view of the runs that a visitor has going, and has kept."""

import io
from functools import partial

import streamlit as st

from engines.stream import Snapshot
from statelab import saved
from statelab.figures.experiments import compare, run_names
from statelab.figures.panel import tag
from statelab.learners.learner import Result
from statelab.web.state import session
from statelab.web.state.visitor import Visitor
from statelab.web.ui import uploads
from statelab.web.ui.component import say, show, small
from statelab.web.ui.keeping import download_run
from statelab.web.ui.opening import reopen
from statelab.web.ui.page import Page


def _naming(visitor: Visitor, result: Result[Snapshot], title: str, name: str) -> None:
    """An empty name brings back the one that the run's differences give it."""
    with st.popover("Rename"), st.form(f"rename-{title}", border=False):
        typed = st.text_input("Name", name, max_chars=60, key=f"name-{title}-{id(result)}-{hash(name)}")
        if st.form_submit_button("Save the name"):
            visitor.run_names[result] = typed.strip()
            st.rerun()


def _current(visitor: Visitor) -> dict[str, Result[Snapshot]]:
    """Each page's run as it stands, unless that is kept already. The one last on show comes first."""
    kept = {result.snapshot for result in (*visitor.pins, *visitor.earlier)}
    results = {page: slot.result() for page, slot in reversed(visitor.slots.items())}
    return {page: result for page, result in results.items() if result and result.snapshot not in kept}


def _names(visitor: Visitor, kept: dict[str, Result[Snapshot]]) -> dict[str, str]:
    """By title, such as "Pin 1". Twins, and runs that were given one name, have their titles added."""
    apart = run_names.names(list(kept.values()))
    names = [visitor.run_names.get(result) or name for result, name in zip(kept.values(), apart, strict=True)]
    return {
        title: f"{name} ({title})" if names.count(name) > 1 else name for title, name in zip(kept, names, strict=True)
    }


def _alike(kept: dict[str, Result[Snapshot]]) -> list[str]:
    """The titles of the runs worth setting side by side: those of one learner, which is the first to have several."""
    by_learner: dict[str, list[str]] = {}
    for title, result in kept.items():
        by_learner.setdefault(result.learner.name, []).append(title)
    return max(by_learner.values(), key=lambda titles: len(titles) > 1)


def kept_runs(page: Page) -> None:
    """Up to four side by side, and the upload that reopens a saved one."""
    visitor = page.visitor
    with st.sidebar:
        for file in uploads.receive(page, "saved", "Reopen a .statelab file"):
            with page.attempt():
                result = saved.load(io.BytesIO(file.data), file.name)
                visitor.retire(result)
                reopen(result)

    current = _current(visitor)
    now = [(f"{session.TITLES[name]} now", result) for name, result in current.items()]
    pins = [(f"Pin {at}", result) for at, result in enumerate(visitor.pins, start=1)]
    pinned = {result.snapshot for result in visitor.pins}
    numbered = enumerate(visitor.earlier, start=1)
    earlier = [(f"Earlier {at}", result) for at, result in numbered if result.snapshot not in pinned]
    kept = dict([*pins, *now[:1], *earlier, *now[1:]])
    pages = {result: name for name, result in current.items()}
    if not kept:
        say(
            "Nothing is kept yet. Runs appear here once you have opened a training page. Or reopen a saved file in "
            "the sidebar."
        )
        return
    listed = _names(visitor, kept)
    titles = st.multiselect(
        "Runs to compare, up to four",
        kept,
        _alike(kept)[: min(max(len(pins + now[:1]), 2), 4)],
        lambda title: f"{title}: {listed[title]}",
        max_selections=4,
    )
    small("Under each run's name is the command that repeats it in a terminal.")
    chosen = {title: kept[title] for title in titles}
    names = _names(visitor, chosen) if len(titles) > 1 else listed
    for (title, result), column in zip(chosen.items(), st.columns(max(len(titles), 2)), strict=False):
        with column:
            st.html(tag("h2", names[title]))
            small(f"{title}: {result.command}")
            with st.container(horizontal=True):
                if st.button("Open", key=f"open-{title}"):
                    if result in pages:
                        session.go(pages[result])
                    reopen(result)
                download_run(partial(kept.__getitem__, title), f"save-{title}")
                if result not in pages:
                    _naming(visitor, result, title, names[title])
                if result in visitor.pins:
                    st.button("Unpin", key=f"unpin-{title}", on_click=partial(visitor.pins.remove, result))
            for at, panel in enumerate(result.learner.portraits(result.snapshot)):
                show(f"{title}-{at}", panel, 260 - 60 * at)
    if titles:
        show("differences", compare.differences(list(chosen.values()), [names[title] for title in titles]))
