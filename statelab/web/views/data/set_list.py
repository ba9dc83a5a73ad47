"""The Data page's sidebar: adding data sets, choosing one, and the other things that a tab keeps."""

import json
import math

import streamlit as st

from engines import limits
from engines.errors import InputError
from engines.wording import counted
from statelab.data.registry import KINDS, sort_files
from statelab.data.sets import DataSet, room
from statelab.figures.panel import Html, encode, tag, text_panel
from statelab.web.ui import uploads
from statelab.web.ui.component import mount
from statelab.web.ui.page import Page


def add_files(page: Page) -> None:
    formats = "\n\n".join(f"**{kind.title}:** {kind.formats}" for kind in KINDS)
    dropped = uploads.receive(page, "data", "Add files", many=True, help=formats)
    try:
        for data_set in sort_files(dropped):
            page.visitor.shelf.add(data_set)
    except InputError as problem:
        page.complain(problem)


def choose_data_set(page: Page) -> DataSet | None:
    """The last used, until another is clicked."""
    shelf = page.visitor.shelf
    offered = shelf.offered().values()
    if not (len(shelf) or offered):
        return None
    chosen = next(iter(shelf.last_used_first()), None)

    def entry(data_set: DataSet) -> Html:
        return tag(
            "button.lab-set",
            tag("strong", data_set.name),
            tag("span", _described(data_set)),
            type="button",
            data_pick=json.dumps(data_set.key),
            aria_pressed=str(chosen is not None and data_set.key == chosen.key).lower(),
        )

    heading = [tag("p.lab-small", "On this server, for everybody:")] if offered else []
    entries = [*map(entry, shelf), *heading, *map(entry, offered)]
    clicked = mount("panel", "data-sets", "picked", id="data-sets", panel=encode(text_panel(entries)))
    if clicked and shelf.get(clicked):
        shelf.use(clicked)
        st.rerun()
    return chosen


def also_kept(page: Page) -> None:
    visitor = page.visitor
    used = visitor.shelf.size
    st.caption(f"{_size(used)} of {_size(room())} in use. Only this tab sees its uploads, and a reload keeps them.")
    if visitor.has_typed:
        with st.popover("Delete typed examples", key="deleting-typed"):
            st.button("Delete them from every page", on_click=visitor.delete_typed)
    if visitor.shelf.class_work.files:
        with st.popover("Delete the class's answers", key="deleting-answers"):
            st.button("Delete the files that were uploaded for marking", on_click=visitor.shelf.remove_class_work)
    if runs := len(visitor.pins) + len(visitor.earlier):
        with st.popover(f"Delete {counted(runs, 'kept run')}", key="deleting-runs"):
            st.button("Delete pinned and earlier runs", on_click=visitor.delete_kept_runs)


def _described(data_set: DataSet) -> str:
    test = " with a test set" if data_set.test else ""
    return f"{'Index of a corpus' if data_set.is_index else data_set.kind.title}{test}, {_size(data_set.size)}"


def _size(size: int) -> str:
    return f"{size / limits.MB:,.0f} MB" if size >= 10 * limits.MB else f"{math.ceil(size / 1024):,} KB"
