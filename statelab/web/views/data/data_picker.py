"""Choosing data of any kind. The widgets fill `page.shown`, which the kind then reads as it would any link."""

from collections.abc import Sequence
from pkgutil import resolve_name

import streamlit as st

from statelab.data.corpora import BuiltInCorpus
from statelab.data.kind import DataKind
from statelab.data.pictures import FashionMnist
from statelab.data.spec import D, DataSpec, Generated
from statelab.figures.panel import tag
from statelab.web.state.form import PUBLIC
from statelab.web.ui.component import say
from statelab.web.ui.page import Page
from statelab.web.views.data.set_picker import choose_source, pick_data_set

_NAMING_THE_DATA = ("data", "regex", "shape")  # the pickers' other settings only draw another sample of it


def pick_data(page: Page, kind: DataKind[D]) -> DataSpec[D] | None:
    """The spec that the page's fields name; else None, and the page says why."""
    if kind.picker:
        return resolve_name(kind.picker)(page)
    return pick_details(page, kind, choose_source(page, kind.label, kind.choices, [kind]))


def describe_data(spec: DataSpec[D]) -> None:
    """Its line, under the box that chose it."""
    if spec.description:
        st.html(tag("p.lab-summary", spec.description))


def pick_details(page: Page, kind: DataKind[D], chosen: str) -> DataSpec[D] | None:
    """What follows one of a kind's `choices`: an upload, some settings, a download, or nothing."""
    offered = kind.built_in.get(chosen)
    if offered is None:
        return pick_data_set(page, kind)
    describe_data(offered)
    if isinstance(offered, Generated) and not page.config(type(offered.config)):
        return None
    if isinstance(offered, BuiltInCorpus | FashionMnist) and not may_download(page, offered):
        return None
    return kind.from_link(page.shown)


def may_download(page: Page, *specs: BuiltInCorpus | FashionMnist) -> bool:
    """Nothing is fetched because a link said so: the visitor has to ask."""
    missing = [spec for spec in specs if spec.needs_download and spec.names[0] not in page.visitor.downloads]
    titles = " and ".join(spec.title for spec in missing)
    if missing:
        with page.notices.container():
            say(f"This needs {titles}. A download is made once, then checked and kept.")
            if st.button(f"Download {titles}", type="primary"):
                page.visitor.downloads.update(spec.names[0] for spec in missing)
                st.rerun()
    return not missing


def keep_with_data(page: Page, names: Sequence[str]) -> None:
    """These choices make sense for one data set only, and so are put away when another is picked.

    Call after the data is picked, and before any of them is read.
    """
    public_name = " ".join(str(page.shown[name]) for name in _NAMING_THE_DATA if name in page.shown)
    page.form.keep_with(public_name if page.about == PUBLIC else page.about, names)
